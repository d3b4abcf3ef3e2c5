//! Completing a covariance from overlapping blocks. Every error is relative, and is measured on
//! the entries that were never observed.

mod exact;
mod length;
mod noise;
mod private;
mod real;

use anyhow::Result;
use itertools::Itertools;
use statrs::statistics::{Data, Median, Statistics};

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[
    exact::EXPERIMENT,
    noise::EXPERIMENT,
    length::EXPERIMENT,
    private::EXPERIMENT,
    real::EXPERIMENT,
];

const ERROR_AXIS: &str = "relative error on unseen entries";

/// Points `(setting, error)`.
type Curve = Vec<(f64, f64)>;

/// The median over `trials` of each of a trial's results.
fn medians<const N: usize>(
    trials: usize,
    mut trial: impl FnMut() -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let results: Vec<_> = (0..trials).map(|_| trial()).try_collect()?;
    Ok(std::array::from_fn(|n| Data::new(results.iter().map(|one| one[n]).collect_vec()).median()))
}

/// A curve for each of a trial's results, through its medians at the `settings`.
fn sweep<const N: usize>(
    settings: &[f64],
    trials: usize,
    mut trial: impl FnMut(f64) -> Result<[f64; N]>,
) -> Result<[Curve; N]> {
    let rows: Vec<_> = settings.iter().map(|&at| medians(trials, || trial(at))).try_collect()?;
    Ok(std::array::from_fn(|n| settings.iter().zip(&rows).map(|(&at, row)| (at, row[n])).collect()))
}

fn errors(curve: &Curve) -> impl Iterator<Item = f64> {
    curve.iter().map(|&(_, error)| error)
}

/// The largest error, or NaN if any is.
fn worst(curve: &Curve) -> f64 {
    Statistics::max(errors(curve))
}

/// The least-squares slope on logarithmic axes.
fn slope(curve: &Curve) -> f64 {
    let (x, y): (Vec<f64>, Vec<f64>) = curve.iter().map(|(x, y)| (x.ln(), y.ln())).unzip();
    x.iter().covariance(y.iter()) / x.iter().variance()
}
