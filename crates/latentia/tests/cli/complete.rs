use serde_json::json;

use crate::Desk;

/// Blocks of vvᵀ for v = (1, 2, 3).
const FIRST: &str = ",a,b\na,1,2\nb,2,4\n";
const SECOND: &str = "c,b\n9,6\n6,4\n";

#[track_caller]
fn assert_numbers(text: &str, expected: &[f64]) {
    let numbers: Vec<f64> = text.split([',', '\n']).filter_map(|cell| cell.parse().ok()).collect();
    assert_eq!(numbers.len(), expected.len(), "{text}");
    assert!(
        numbers.iter().zip(expected).all(|(found, expected)| (found.abs() - expected).abs() < 1e-9),
        "{text}"
    );
}

#[test]
fn blocks_gaps_and_recordings_give_the_same_matrix() {
    let desk = Desk::with(&[
        ("first.csv", FIRST),
        ("second.csv", SECOND),
        ("shuffled.csv", ",a,b\nb,2,4\nz,0,0\na,1,2\n"),
        ("gaps.csv", "1,2,\n2,4,6\nNA,6,9\n"),
        ("monday.csv", "a,b\n-1,-2\n0,0\n1,2\n"),
        ("friday.csv", "c,b\n7,1\n10,3\n13,5\n"),
    ]);
    for tables in [
        "first.csv second.csv",
        "gaps.csv",
        "shuffled.csv second.csv",
        "monday.csv friday.csv",
        "monday.csv second.csv",
    ] {
        let result =
            desk.json(&format!("complete {tables} -o full.csv --factor factor.csv --plot fit.svg"));
        assert_eq!((&result["rank"], &result["exact"]), (&json!(1), &json!(true)));
        assert_numbers(&desk.read("full.csv"), &[1.0, 2.0, 3.0, 2.0, 4.0, 6.0, 3.0, 6.0, 9.0]);
        assert_numbers(&desk.read("factor.csv"), &[1.0, 2.0, 3.0]);
    }
    assert!(desk.read("full.csv").lines().next().unwrap().ends_with("a,b,c"));
    assert!(desk.read("fit.svg").contains("Observed"));
}

#[test]
fn what_cannot_be_completed_is_an_error_and_no_file() {
    let desk = Desk::with(&[
        ("first.csv", FIRST),
        ("apart.csv", "x,y\n9,6\n6,4\n"),
        ("unnamed.csv", "9,6\n6,4\n"),
        ("numbered.csv", "V1,V2\n9,6\n6,4\n"),
        ("square.csv", "b,c\n1,5\n2,7\n"),
        ("full.csv", "earlier"),
    ]);
    desk.assert_fails(
        "complete first.csv apart.csv -o full.csv",
        1,
        "apart.csv (variables x, y): needs 1 more shared variable",
    );
    desk.assert_fails("complete first.csv unnamed.csv -o full.csv", 1, "matched only by name");
    desk.assert_fails(
        "complete numbered.csv numbered.csv -o full.csv",
        1,
        "only number their columns",
    );
    desk.assert_fails("complete first.csv square.csv -o full.csv", 1, "--recordings");
    desk.assert_fails("complete first.csv", 2, "--output");
    assert_eq!(desk.read("full.csv"), "earlier");
}
