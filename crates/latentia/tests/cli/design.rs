use serde_json::Value;

use crate::Desk;

fn sorted_indices(report: &Value) -> Vec<u64> {
    let mut indices: Vec<u64> = serde_json::from_value(report["indices"].clone()).unwrap();
    indices.sort_unstable();
    indices
}

const LINE: (&str, &str) = ("line.csv", "x\n-1\n-0.5\n0\n0.5\n1\n");

#[test]
fn named_columns_get_an_intercept_and_bare_ones_do_not() {
    let desk = Desk::with(&[LINE, ("bare.csv", "1,-1\n1,0\n1,1\n")]);
    let report = desk.json("design line.csv -k 4");
    assert_eq!(sorted_indices(&report), [0, 0, 4, 4]);
    assert!((report["log_det"].as_f64().unwrap() - 16_f64.ln()).abs() < 1e-9);
    assert!(report["efficiency"].as_f64().unwrap() > 0.999_999);
    assert_eq!(sorted_indices(&desk.json("design line.csv -k 4 --no-repeats")), [0, 1, 3, 4]);
    assert_eq!(sorted_indices(&desk.json("design bare.csv -k 2 --criterion a")), [0, 2]);
}

#[test]
fn fixed_runs_come_from_a_file_or_by_number() {
    let desk = Desk::with(&[LINE, ("done.csv", "x,yield\n-1,3\n1,4\n")]);
    for fixed in ["done.csv", "0,4"] {
        let report = desk.json(&format!("design line.csv -k 1 --terms quadratic --fixed {fixed}"));
        assert_eq!(sorted_indices(&report), [2]);
    }
    desk.assert_fails("design line.csv -k 1 --fixed 9", 1, "no row 9");
}

#[test]
fn a_sheet_is_in_natural_units_and_reads_back_as_fixed_runs() {
    let desk = Desk::with(&[]);
    let factors = "design --factor temp=150:200 --factor cat=A,=B1,007 --no-repeats";
    let text = desk.text(&format!("{factors} -k 4 -o first.csv --plot runs.svg"));
    assert!(text.contains("intercept, temp, cat[=B1], cat[007]"), "{text}");
    desk.text(&format!("{factors} -k 2 --fixed first.csv -o second.csv"));
    let both = desk.read("first.csv") + &desk.read("second.csv");
    let mut runs: Vec<&str> = both.lines().map(|line| line.split_once(',').unwrap().1).collect();
    runs.retain(|&run| run != "temp,cat");
    runs.sort_unstable();
    let cells = |temp| ["\"'=B1\"", "\"007\"", "A"].map(|cat| format!("{temp},{cat}"));
    assert_eq!(runs, [cells(150), cells(200)].concat());
}

#[test]
fn excluded_combinations_are_never_run() {
    let line = "design --factor t=0:10 --factor c=A,B --levels 3 -k 8 --exclude t>5,c=B";
    let report = Desk::with(&[]).json(&format!("{line} --terms interactions"));
    let runs = report["runs"].as_array().unwrap();
    let count = |t: f64| runs.iter().filter(|run| run["c"] == "B" && run["t"] == t).count();
    assert_eq!([count(0.0), count(5.0), count(10.0)], [2, 2, 0]);
}

#[test]
fn text_columns_are_categories_unless_they_name_rows() {
    let table = "id,x,kind\np,0,A\nq,1,A\nr,0,B\ns,1,B\nt,0.5,B\n";
    let desk = Desk::with(&[("t.csv", table)]);
    let report = desk.json("design t.csv -k 4 -o runs.csv");
    assert_eq!(report["terms"], serde_json::json!(["intercept", "x", "kind[B]"]));
    assert_eq!(sorted_indices(&report), [0, 1, 2, 3]);
    assert!(desk.read("runs.csv").lines().all(|line| table.contains(line)));
    let report = desk.json("design t.csv -k 4 --drop kind");
    assert_eq!(report["terms"], serde_json::json!(["intercept", "x"]));
}

#[test]
fn a_model_that_cannot_be_estimated_is_explained() {
    let desk = Desk::with(&[LINE, ("prior.csv", "1,0\n0,1\n")]);
    let square = "design --factor x=0:1 --levels 2 --terms quadratic -k 5";
    desk.assert_fails(square, 1, "x^2 is aliased with intercept");
    desk.assert_fails("design line.csv -k 1", 1, "at least 2");
    desk.assert_fails("design -k 1", 2, "required");
    for prior in ["1", "prior.csv"] {
        let report = desk.json(&format!("design line.csv -k 1 --prior {prior}"));
        assert!((report["log_det"].as_f64().unwrap() - 3_f64.ln()).abs() < 1e-9);
    }
}
