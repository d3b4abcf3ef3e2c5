use serde_json::{Value, from_value, json};

use crate::Desk;

/// The command's answer, once every point has passed the test that its `center` and `shape` state.
fn cover(points: &[[f64; 2]]) -> Value {
    let text: String = points.iter().map(|[x, y]| format!("{x:e},{y:e}\n")).collect();
    let answer = Desk::with(&[("points.csv", &text)]).json("ellipsoid points.csv");
    let center: [f64; 2] = from_value(answer["center"].clone()).unwrap();
    let [[a, b], [c, d]]: [[f64; 2]; 2] = from_value(answer["shape"].clone()).unwrap();
    for [x, y] in points.iter().map(|[x, y]| [x - center[0], y - center[1]]) {
        assert!(x * (a * x + b * y) + y * (c * x + d * y) <= 1.0, "{answer}");
    }
    answer
}

fn log_volume(answer: &Value) -> f64 {
    answer["log_volume"].as_f64().unwrap()
}

#[test]
fn the_printed_ellipse_covers_in_any_units_and_at_any_offset() {
    let points = [[0.0, 0.0], [4.0, 0.0], [0.0, 3.0], [3.0, 3.0], [1.0, 4.0]];
    let plain = log_volume(&cover(&points));
    let mixed = cover(&points.map(|[x, y]| [x * 1e-9, y * 1e9]));
    let distant = cover(&points.map(|[x, y]| [x + 1e12, y - 1e9]));
    assert!((log_volume(&mixed) - plain).abs() < 1e-7);
    assert!((log_volume(&distant) - plain).abs() < 1e-3);
}

#[test]
fn flat_points_give_a_segment_or_a_point() {
    let segment = cover(&[[0.0, 0.0], [1.0, 1.0], [2.0, 2.0], [3.0, 3.0]]);
    assert_eq!((&segment["dimension"], &segment["indices"]), (&json!(1), &json!([0, 3])));
    assert!((log_volume(&segment) - 18f64.sqrt().ln()).abs() < 1e-7);
    assert_eq!(cover(&[[1.5, 2.0]])["dimension"], 0);
}

#[test]
fn rows_keep_their_numbers_and_labels() {
    let desk = Desk::with(&[("a.csv", "site,x,y\ngap,1,\nP,0,0\nin,1,1\nQ,4,0\n<R>,0,3\n")]);
    desk.assert_fails("ellipsoid a.csv", 1, "--missing");
    let answer = desk.json("ellipsoid a.csv --missing drop --plot a.svg");
    assert_eq!(answer["indices"], json!([1, 3, 4]));
    assert_eq!(answer["labels"], json!(["P", "Q", "<R>"]));
    assert!(desk.read("a.svg").contains("rests on"));
    assert!(desk.text("ellipsoid a.csv --missing drop").contains("center      1.33333 1\n"));
}

#[test]
fn the_text_keeps_the_digits_of_a_distant_centre() {
    let desk = Desk::with(&[("a.csv", "1700000000\n1700000001\n1700000003\n")]);
    assert!(desk.text("ellipsoid a.csv").contains("center      1700000001.5\nradii       1.5\n"));
}

#[test]
fn bad_input_is_refused() {
    let desk = Desk::with(&[("a.csv", "x,mass\n0,1e-200\n1,3e-200\n2,0\n")]);
    desk.assert_fails("ellipsoid a.csv", 1, "mass");
    desk.assert_fails("ellipsoid a.csv --tolerance 0", 2, "positive");
}

#[test]
fn a_gap_past_the_tolerance_is_not_convergence() {
    let thin = cover(&[[0.0, 0.0], [1.0, 1.000_003], [2.0, 1.999_998], [3.0, 3.0]]);
    assert!(thin["gap"].as_f64().unwrap() > 1e-7, "{thin}");
    assert_eq!(thin["converged"], false);
    assert_eq!(cover(&[[0.0, 0.0], [4.0, 0.0], [0.0, 3.0]])["converged"], true);
}

#[test]
fn a_projection_is_called_one() {
    let desk = Desk::with(&[("a.csv", "0,0,0\n4,0,0\n0,3,0\n0,0,2\n")]);
    desk.text("ellipsoid a.csv --plot a.svg");
    assert!(desk.read("a.svg").contains("Projected from 3 columns"));
}
