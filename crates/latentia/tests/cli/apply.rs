//! `latentia apply`.

use itertools::Itertools;

use crate::Desk;
use crate::parts::bars;

#[test]
fn columns_in_any_order_give_the_same_codes() {
    let table = bars(200, 1.0);
    let reverse = |(i, line): (usize, &str)| {
        format!("{},{}\n", if i == 0 { "extra" } else { "-5" }, line.rsplit(',').join(","))
    };
    let reversed: String = table.lines().enumerate().map(reverse).collect();
    let desk = Desk::with(&[("a.csv", &table), ("b.csv", &reversed)]);
    let fitted = desk.json("parts a.csv --units 12 --epochs 3 -o model --codes codes.csv");
    let output = desk.run("apply model b.csv -o -");
    assert_eq!(String::from_utf8_lossy(&output.stdout), desk.read("codes.csv"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("column 0 (\"extra\")"));
    assert_eq!(desk.json("apply model b.csv -o out.npy")["error"], fitted["error"]);

    let binary = desk.text("apply model a.csv -o - --top-k 2");
    assert_eq!(binary.lines().count(), 201);
    assert!(binary.lines().skip(1).all(|line| line.matches(",1.0").count() == 2));
}

#[test]
fn a_failure_names_its_cause_and_keeps_the_earlier_output() {
    let desk = Desk::with(&[
        ("t.csv", "a,b\n1,2\n3,0\n0,1\n"),
        ("short.csv", "a,c\n1,2\n"),
        ("negative.csv", "b,a\n1,2\n3,-4\n"),
        ("out.csv", "earlier"),
    ]);
    desk.text("parts t.csv --units 2 --epochs 1 -o model");
    latentia_io::write_model(desk.0.path().join("other"), "predict", &()).unwrap();
    for (line, cause) in [
        ("model short.csv", "missing: \"b\""),
        ("model negative.csv", "line 3 (row 1), column 1 (\"a\"): the value is negative"),
        ("model t.csv --top-k 3", "2 units"),
        ("t.csv model", "not a Latentia model"),
        ("other t.csv", "\"predict\" model does not apply"),
    ] {
        desk.assert_fails(&format!("apply {line} -o out.csv"), 1, cause);
    }
    assert_eq!(desk.read("out.csv"), "earlier");
}
