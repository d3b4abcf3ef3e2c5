//! The crate against a slow simulator, closed forms and bad input.

mod inputs;
mod memory;
mod simulation;

type Outcome = Result<(), binary_net::Error>;

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}
