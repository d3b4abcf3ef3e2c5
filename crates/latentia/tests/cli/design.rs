use std::io::Write;
use std::process::{Command, Stdio};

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

const KINDS: (&str, &str) = ("kinds.csv", "x,kind,lot\n0,A,p\n1,A,q\n0,B,q\n1,B,p\n0.5,B,p\n");

fn terms(desk: &Desk, flags: &str) -> Vec<String> {
    serde_json::from_value(desk.json(&format!("design {flags} -k 4"))["terms"].clone()).unwrap()
}

fn notes(desk: &Desk, line: &str) -> String {
    String::from_utf8(desk.run(line).stderr).unwrap()
}

#[test]
fn the_reading_flags_choose_among_text_columns() {
    let desk = Desk::with(&[
        KINDS,
        ("few.csv", "x,kind\n0,A\n1,A\n0,B\n1,B\n0.5,C\n"),
        ("slip.csv", "x,y\n0,1\n1,2\n0,1\n1,two\n"),
        ("wide.csv", "f,a,b,c,d\nx,0,0,1,1\ny,0,1,0,1\n"),
    ]);
    assert_eq!(terms(&desk, "kinds.csv"), ["intercept", "x", "kind[B]", "lot[q]"]);
    assert_eq!(terms(&desk, "kinds.csv --label kind"), ["intercept", "x", "lot[q]"]);
    assert_eq!(terms(&desk, "kinds.csv --columns x"), ["intercept", "x"]);
    assert_eq!(terms(&desk, "kinds.csv --columns x,lot"), ["intercept", "x", "lot[q]"]);
    assert_eq!(terms(&desk, "wide.csv --transpose"), ["intercept", "x", "y"]);
    assert!(notes(&desk, "design few.csv -k 4").contains("3 values in 5 rows"));
    assert_eq!(terms(&desk, "few.csv --columns x,kind").len(), 4);
    for columns in ["x,y", "y"] {
        desk.assert_fails(&format!("design slip.csv -k 4 --columns {columns}"), 1, "line 5");
    }
}

#[test]
fn a_pipe_gives_its_categories() {
    let mut child = Command::new(env!("CARGO_BIN_EXE_latentia"))
        .args(["design", "-", "-k", "4"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(KINDS.1.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("kind[B], lot[q]"));
}

#[test]
fn candidates_need_no_column_of_numbers() {
    let all = ("all.csv", "kind,lot\nA,p\nA,q\nB,p\nB,q\n");
    let desk = Desk::with(&[all, ("done.csv", "lot,kind\np,A\nq,B\n")]);
    assert_eq!(terms(&desk, "all.csv"), ["intercept", "kind[B]", "lot[q]"]);
    assert!(!notes(&desk, "design all.csv -k 4").contains("mixture"));
    assert_eq!(sorted_indices(&desk.json("design all.csv -k 2 --fixed done.csv")), [1, 2]);
    desk.assert_fails("design all.csv -k 4 --drop 0,1", 1, "no column");
}

#[test]
fn a_gap_is_no_category() {
    for gap in ["", "NA", "?"] {
        let desk = Desk::with(&[("t.csv", &format!("x,kind\n9,{gap}\n0,A\n1,A\n0,B\n1,B\n"))]);
        desk.assert_fails("design t.csv -k 4", 1, "row 0, column \"kind\": a value is missing");
        assert_eq!(sorted_indices(&desk.json("design t.csv -k 4 --missing drop")), [1, 2, 3, 4]);
        let rest = desk.json("design t.csv -k 2 --missing drop --fixed 1,4 --no-repeats");
        assert_eq!(sorted_indices(&rest), [2, 3]);
    }
}

#[test]
fn a_fixed_row_is_not_offered_again_in_place_of_its_twin() {
    let pool = ("pool.csv", "id,x\np,0\nq,0\nr,1\ns,1\n");
    let desk = Desk::with(&[pool, ("done.csv", "id,x\nq,0\ns,1\n")]);
    for fixed in ["1,3", "done.csv"] {
        let report = desk.json(&format!("design pool.csv -k 2 --no-repeats --fixed {fixed}"));
        assert_eq!(sorted_indices(&report), [0, 2]);
    }
}

#[test]
fn with_factors_the_reading_flags_serve_the_fixed_runs() {
    let desk = Desk::with(&[("done.csv", "x;c\n1.000;A\n2.000;B\n")]);
    let line = "design --factor x=1:2 --factor c=A,B -k 1 --fixed done.csv --decimal point";
    assert!(desk.text(line).contains("besides 2 fixed"));
    assert!(notes(&desk, line).contains("header"));
}

#[test]
fn slips_are_pointed_out() {
    let desk = Desk::with(&[KINDS, ("bare.csv", "1,2\n2,4\n4,8\n")]);
    desk.assert_fails("design kinds.csv -k 4 -o runs.npy", 1, "cannot hold the factor \"kind\"");
    desk.assert_fails("design --factor x=0,5:1,5 -k 4", 1, "decimals take a point");
    desk.assert_fails("design --factor x=0:1 -k 4 --fixed 0,1", 1, "only with a TABLE");
    desk.assert_fails("design --factor x=0:1 -k 4 --prior -1", 1, "the prior precision is -1");
    desk.assert_fails("design bare.csv -k 2", 1, "x1 is aliased with x0; --drop");
    assert!(notes(&desk, "design bare.csv -k 2").contains("adds an intercept"));
    assert!(notes(&desk, "design --factor x=1,2,3x -k 4").contains("as categorical"));
    assert_eq!(terms(&desk, "--factor ratio=1:1,2:1"), ["intercept", "ratio[2:1]"]);
    let text = desk.text("design --factor c=A,B --factor d=X,Y,Z -k 4");
    assert!(text.contains("log det     0.00000"), "{text}");
}

#[test]
fn a_rounded_mixture_is_pointed_out() {
    let desk = Desk::with(&[("m.csv", "a,b,c\n1,0,0\n0,1,0\n0,0,1\n0.5,0.5,0\n0.33,0.33,0.33\n")]);
    assert!(notes(&desk, "design m.csv -k 4").contains("for a mixture"));
    assert!(!notes(&desk, "design m.csv -k 4 --drop c").contains("for a mixture"));
}
