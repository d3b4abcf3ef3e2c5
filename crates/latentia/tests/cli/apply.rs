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
    assert_eq!(desk.json("apply model b.csv -o out.npy")["rms_error"], fitted["rms_error"]);

    let binary = desk.text("apply model a.csv -o - --top-k 2");
    assert_eq!(binary.lines().count(), 201);
    let active = |line: &str| line.split(',').skip(1).filter(|&code| code != "0.0").count();
    for (bits, codes) in binary.lines().zip(desk.read("codes.csv").lines()).skip(1) {
        assert_eq!(bits.matches(",1.0").count(), active(codes).min(2), "{codes}");
    }
}

#[test]
fn a_blank_row_has_no_strongest_unit() {
    let desk = Desk::with(&[("t.csv", "a,b\n2,0\n0,0\n0,1\n")]);
    desk.text("parts t.csv --units 2 -o model");
    let binary = desk.text("apply model t.csv -o - --top-k 1");
    let ones = binary.lines().skip(1).map(|line| line.matches("1.0").count());
    assert_eq!(ones.collect_vec(), [1, 0, 1]);
}

#[test]
fn a_table_on_its_side_is_told_to_transpose() {
    let ones = |rows, columns| (vec!["1.000000"; columns].join(",") + "\n").repeat(rows);
    // The long one is read in several blocks.
    let tables = [ones(2, 40), ones(40, 5), ones(40, 20_000), ones(41, 5)];
    let desk = Desk::with(&[
        ("t.csv", &tables[0]),
        ("short.csv", &tables[1]),
        ("long.csv", &tables[2]),
        ("other.csv", &tables[3]),
    ]);
    desk.text("parts t.csv --units 2 --epochs 1 -o model");
    desk.assert_fails("apply model short.csv -o out.csv", 1, "pass --transpose");
    desk.assert_fails("apply model long.csv -o out.csv", 1, "pass --transpose");
    desk.assert_fails("apply model other.csv -o out.csv", 1, "--columns or --drop");
    assert_eq!(desk.json("apply model short.csv -o out.csv --transpose")["rows"], 5);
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
    latentia_io::write_model(desk.path("other"), "predict", &()).unwrap();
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
