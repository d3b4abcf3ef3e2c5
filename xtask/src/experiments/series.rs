//! Repeating trials, and the curves that come of them.

use anyhow::Result;
use itertools::Itertools;
use statrs::statistics::{Data, Median, Statistics};

/// Points `(setting, measurement)`.
pub(super) type Curve = Vec<(f64, f64)>;

/// Points at `first`, `first + 1` and so on.
pub(super) fn counted(first: u32, values: impl IntoIterator<Item = f64>) -> Curve {
    (first..).map(f64::from).zip(values).collect()
}

/// Points at the given sizes.
pub(super) fn at_sizes(sizes: &[usize], values: impl IntoIterator<Item = f64>) -> Curve {
    sizes.iter().map(|&size| size as f64).zip(values).collect()
}

pub(super) fn heights(curve: &Curve) -> impl Iterator<Item = f64> {
    curve.iter().map(|&(_, height)| height)
}

/// The greatest height, or NaN if any is.
pub(super) fn highest(curve: &Curve) -> f64 {
    Statistics::max(heights(curve))
}

/// The mean over `trials` of each of a trial's results.
pub(super) fn means<const N: usize>(
    trials: usize,
    trial: impl FnMut() -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    Ok(repeat(trials, trial)?.map(Statistics::mean))
}

/// The median over `trials` of each of a trial's results.
pub(super) fn medians<const N: usize>(
    trials: usize,
    trial: impl FnMut() -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    Ok(repeat(trials, trial)?.map(|results| Data::new(results).median()))
}

fn repeat<const N: usize>(
    trials: usize,
    mut trial: impl FnMut() -> Result<[f64; N]>,
) -> Result<[Vec<f64>; N]> {
    let results: Vec<_> = (0..trials).map(|_| trial()).try_collect()?;
    Ok(std::array::from_fn(|n| results.iter().map(|one| one[n]).collect()))
}

/// A curve for each of a trial's results, through its medians at the `settings`.
pub(super) fn sweep<const N: usize>(
    settings: &[f64],
    trials: usize,
    mut trial: impl FnMut(f64) -> Result<[f64; N]>,
) -> Result<[Curve; N]> {
    let rows: Vec<_> = settings.iter().map(|&at| medians(trials, || trial(at))).try_collect()?;
    Ok(std::array::from_fn(|n| settings.iter().zip(&rows).map(|(&at, row)| (at, row[n])).collect()))
}

/// A least-squares line.
pub(super) struct Line {
    pub(super) slope: f64,
    pub(super) correlation: f64,
}

impl Line {
    /// Through the points, after `axis` is applied to each x.
    pub(super) fn fit(curve: &Curve, axis: fn(f64) -> f64) -> Self {
        let (x, y): (Vec<f64>, Vec<f64>) = curve.iter().map(|&(x, y)| (axis(x), y)).unzip();
        let slope = x.iter().covariance(y.iter()) / x.iter().variance();
        Self { slope, correlation: slope * x.iter().std_dev() / y.iter().std_dev() }
    }
}

/// The least-squares slope on logarithmic axes.
pub(super) fn log_slope(curve: &Curve) -> f64 {
    Line::fit(&curve.iter().map(|&(x, y)| (x, y.ln())).collect(), f64::ln).slope
}
