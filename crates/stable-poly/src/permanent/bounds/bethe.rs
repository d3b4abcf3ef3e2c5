//! The Bethe permanent, enclosed from both sides at every step of its solve.

use linalg_core::{Convergence, Progress, Stop};

use super::feasible::doubly_stochastic;
use crate::logs::largest;
use crate::permanent::scaling::Logs;
use crate::{Error, LogRange};

/// The gap for each row at which the solve stops.
const TOLERANCE: f64 = 1e-7;
/// Iterations between two looks at the lower side, which costs several.
const CHECK_EVERY: usize = 8;

pub(super) fn x_log_x(x: f64) -> f64 {
    if x > 0.0 { x * x.ln() } else { 0.0 }
}

/// The Bethe objective at a doubly stochastic matrix.
pub(super) fn objective(logs: &[f64], shares: &[f64]) -> f64 {
    logs.iter().zip(shares).map(|(log, &q)| q * log - x_log_x(q) + x_log_x(1.0 - q)).sum()
}

/// A range for the logarithm of the Bethe permanent of a block of order two or more.
///
/// `tilt` scales the block, and `lower` is a value of the objective that is known already.
pub(super) fn solve(
    block: Logs<'_>,
    mut tilt: Vec<f64>,
    lower: f64,
    max_iterations: usize,
    progress: Progress<'_>,
) -> Result<(LogRange, Convergence), Error> {
    let Logs { pattern, logs } = block;
    let mut range = LogRange::new(lower, f64::INFINITY);
    let (mut weights, mut log_rests) = (logs.to_vec(), Vec::new());
    let mut iterations = 0;
    loop {
        progress.report("bounding", iterations, max_iterations)?;
        let (shares, log_sums) = Logs { pattern, logs: &weights }.normalized(&tilt);
        // The objective is concave where rows sum to 1, so its tangent plane there bounds it,
        // with any prices for the columns' constraints. Twice the tilt is best at the optimum.
        let mut upper = -2.0 * tilt.iter().sum::<f64>();
        let mut size = 0.0;
        for (i, span) in pattern.spans().enumerate() {
            let (row, columns) = (&mut weights[span.clone()], pattern.row(i));
            row.iter_mut().zip(columns).for_each(|(weight, &j)| *weight += tilt[j] - log_sums[i]);
            log_complements(row, &shares[span.clone()], &mut log_rests);
            let mut steepest = f64::NEG_INFINITY;
            for (k, at) in span.enumerate() {
                steepest = steepest.max(logs[at] - row[k] - log_rests[k] + 2.0 * tilt[columns[k]]);
                row[k] = 0.5 * (row[k] + logs[at] - log_rests[k]);
            }
            let rests: f64 = log_rests.iter().sum();
            upper += steepest + rests;
            size += steepest.abs() + rests.abs() + tilt[i].abs();
        }
        range.upper = range.upper.min(upper + super::rounding(pattern.ncols, size));
        let is_last = iterations == max_iterations;
        if is_last || (iterations + 1).is_multiple_of(CHECK_EVERY) {
            range.lower = range.lower.max(objective(logs, &doubly_stochastic(pattern, &shares)));
        }
        let residual = (range.upper - range.lower) / pattern.ncols as f64;
        if residual <= TOLERANCE || is_last {
            let stop = if residual <= TOLERANCE { Stop::Converged } else { Stop::IterationLimit };
            return Ok((range, Convergence { stop, iterations, residual }));
        }
        if iterations == 0 {
            // From here on the weights hold the square root of the matrix.
            tilt.iter_mut().for_each(|tilt| *tilt *= 0.5);
        }
        Logs { pattern, logs: &weights }.sweep(&mut tilt, 4, 0.0);
        iterations += 1;
    }
}

/// The logarithm of one less each share, which for a share near 1 comes from the others.
fn log_complements(log_shares: &[f64], shares: &[f64], out: &mut Vec<f64>) {
    out.clear();
    out.extend(shares.iter().map(|share| (-share).ln_1p()));
    if let Some(at) = shares.iter().position(|&share| share > 0.9) {
        let (before, after) = (&log_shares[..at], &log_shares[at + 1..]);
        let top = largest(before).max(largest(after));
        out[at] = top + before.iter().chain(after).map(|log| (log - top).exp()).sum::<f64>().ln();
    }
}
