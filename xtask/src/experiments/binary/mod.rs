//! How long random networks of binary neurons remember.

mod capacity;
mod map;
mod memory;

use statrs::statistics::Statistics;

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] =
    &[map::EXPERIMENT, memory::EXPERIMENT, capacity::EXPERIMENT];

type Curve = Vec<(f64, f64)>;

/// A least-squares line.
struct Line {
    slope: f64,
    correlation: f64,
}

impl Line {
    /// Through the points, after `axis` is applied to each x.
    fn fit(curve: &Curve, axis: fn(f64) -> f64) -> Self {
        let (x, y): (Vec<f64>, Vec<f64>) = curve.iter().map(|&(x, y)| (axis(x), y)).unzip();
        let slope = x.iter().covariance(y.iter()) / x.iter().variance();
        Self { slope, correlation: slope * x.iter().std_dev() / y.iter().std_dev() }
    }
}

fn heights(curve: &Curve) -> impl Iterator<Item = f64> {
    curve.iter().map(|&(_, y)| y)
}

/// Points at 0, 1, 2 and so on.
fn over_steps(values: impl IntoIterator<Item = f64>) -> Curve {
    (0..).map(f64::from).zip(values).collect()
}
