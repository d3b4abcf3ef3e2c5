//! Whether several chains have mixed.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Sums of random marks on the members, which tell apart sets of equal weight.
const MARKS: usize = 4;
const MOST_R_HAT: f64 = 1.1;
/// The autocorrelation times that each chain must be watched for.
const TIMES_WATCHED: f64 = 10.0;

/// How well the chains mixed, judged at the end of the burn-in. Each measure is the worst over a
/// set's log determinant, its size and four random sums over its members.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether R̂ is below 1.1 and each chain was watched for ten autocorrelation times, or else
    /// the walk's mixing bound set the burn-in. Chains can agree and still all miss a mode.
    pub converged: bool,
    /// Split R̂: the spread of all the half-chains together over the spread within one. It is
    /// rough when the burn-in is short.
    pub r_hat: f64,
    /// The sweeps that are worth one independent draw.
    pub autocorrelation_time: f64,
    /// The sweeps that each chain made before its draws.
    pub burn_in: usize,
    /// The sweeps between one chain's draws.
    pub thinning: usize,
    /// The number of powers that were tempered over; 1 means no tempering.
    pub rungs: usize,
}

/// A set that a chain held.
#[derive(Debug)]
pub(super) struct Visit {
    pub(super) set: Vec<usize>,
    pub(super) log_det: f64,
}

impl Diagnostic {
    /// Judges equally long traces, of at least four sweeps. The schedule is left to fill in.
    pub(super) fn of(traces: &[Vec<Visit>]) -> Self {
        let summaries: Vec<Vec<_>> =
            traces.iter().map(|trace| trace.iter().map(summarize).collect()).collect();
        let (mut r_hat, mut time) = (1f64, 1f64);
        for statistic in 0..MARKS + 2 {
            let origin = summaries[0][0][statistic];
            let series = |trace: &Vec<[f64; MARKS + 2]>| {
                trace.iter().map(|all| all[statistic] - origin).collect()
            };
            if let Some((spread, slowness)) =
                judge(&summaries.iter().map(series).collect::<Vec<_>>())
            {
                (r_hat, time) = (r_hat.max(spread), time.max(slowness));
            }
        }
        let converged = r_hat < MOST_R_HAT && TIMES_WATCHED * time <= traces[0].len() as f64;
        Self { converged, r_hat, autocorrelation_time: time, burn_in: 0, thinning: 0, rungs: 1 }
    }
}

fn summarize(visit: &Visit) -> [f64; MARKS + 2] {
    let mut summary = [0.0; MARKS + 2];
    for &item in &visit.set {
        let mut marks = ChaCha8Rng::seed_from_u64(item as u64);
        summary[..MARKS].iter_mut().for_each(|sum| *sum += marks.random::<f64>() - 0.5);
    }
    summary[MARKS..].copy_from_slice(&[visit.log_det, visit.set.len() as f64]);
    summary
}

/// Split R̂ and the integrated autocorrelation time, unless the series vary only by rounding.
fn judge(series: &[Vec<f64>]) -> Option<(f64, f64)> {
    let (mean, variance) = moments(&series.concat());
    if variance < 1e-12 {
        return None;
    }
    let length = series[0].len();
    let halves = series.iter().flat_map(|values| values.chunks_exact(length / 2));
    let unbiased = (length / 2) as f64 / (length / 2 - 1) as f64;
    let within =
        unbiased * halves.map(|half| moments(half).1).sum::<f64>() / (2 * series.len()) as f64;
    // About the common mean, so that chains which disagree count as correlated.
    let correlation = |lag: usize| {
        let pairs = series.iter().flat_map(|values| values.iter().zip(&values[lag..]));
        pairs.map(|(a, b)| (a - mean) * (b - mean)).sum::<f64>()
            / (variance * (series.len() * length) as f64)
    };
    // Geyer's rule: true sums of neighbouring lags are positive and fall, so the rest is noise.
    let pairs = (0..length / 2).map(|pair| correlation(2 * pair) + correlation(2 * pair + 1));
    let falling = pairs.take_while(|&pair| pair > 0.0).scan(f64::INFINITY, |least, pair| {
        *least = pair.min(*least);
        Some(*least)
    });
    Some(((variance / within.max(1e-12 * variance)).sqrt(), 2.0 * falling.sum::<f64>() - 1.0))
}

pub(crate) fn moments(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count)
}
