//! The Wolfe-Atwood method: cheap steps, and few of them unless many points are nearly on the surface.

use linalg_core::{Progress, RowMatrix, simd};

use super::lifted::{Whitened, normalize};
use crate::Error;
use crate::vectors::LANES;

/// Improves `weights` for about `steps` steps at most, and tells whether they met the tolerance.
pub(super) fn improve(
    candidates: &RowMatrix,
    weights: &mut [f64],
    tolerance: f64,
    steps: usize,
    progress: Progress<'_>,
) -> Result<bool, Error> {
    // Starting afresh clears the rounding of the updates, for the price of 2d steps.
    let stretch = 12 * candidates.nrows();
    for done in (0..steps).step_by(stretch) {
        progress.report("weighing", done, steps)?;
        let Some(whitened) = Whitened::new(candidates, weights) else { break };
        if whitened.gap(1.0) <= tolerance {
            return Ok(true);
        }
        burst(&whitened, weights, tolerance, stretch);
        normalize(weights);
    }
    Ok(false)
}

/// Takes steps among the support and the points outside the ellipsoid, which stay in cache.
fn burst(whitened: &Whitened, weights: &mut [f64], tolerance: f64, steps: usize) {
    let order = whitened.columns.nrows();
    let active: Vec<usize> = (0..weights.len())
        .filter(|&point| weights[point] > 0.0 || whitened.variances[point] > order as f64)
        .collect();
    let width = active.len().next_multiple_of(2 * LANES);
    // The candidates' rows, then their variances and their weights.
    let mut table = RowMatrix::zeros(order + 2, width);
    let rows = (0..order).map(|row| whitened.columns.row(row));
    for (row, values) in rows.chain([&whitened.variances[..], weights]).enumerate() {
        table.row_mut(row).iter_mut().zip(&active).for_each(|(slot, &point)| *slot = values[point]);
    }
    let (rows, state) = table.as_mut_slice().split_at_mut(order * width);
    let (variances, moved) = state.split_at_mut(width);
    simd::vectorized(
        #[inline(always)]
        || take_steps(rows, variances, moved, tolerance, steps),
    );
    active.iter().zip(moved).for_each(|(&point, weight)| weights[point] = *weight);
}

/// Each step moves weight to the point of greatest variance, or from the support's of least.
#[inline(always)]
fn take_steps(
    rows: &[f64],
    variances: &mut [f64],
    weights: &mut [f64],
    tolerance: f64,
    steps: usize,
) {
    let order = rows.len() / weights.len();
    let ideal = order as f64;
    let enough = 1.0 + (ideal - 1.0) * (1.8 * tolerance / (ideal - 1.0)).exp();
    let stride = order.next_multiple_of(LANES);
    let mut inverse = RowMatrix::from_fn(order, stride, |row, column| f64::from(row == column));
    let mut solved = RowMatrix::zeros(1, stride);
    let (inverse, solved) = (inverse.as_mut_slice(), solved.as_mut_slice());
    // The design is `weights / total`, so that a step changes one weight.
    let mut total = 1.0;
    for _ in 0..steps {
        let (high, low) = extremes(variances, weights);
        let (most, least) = (total * variances[high], total * variances[low]);
        if most <= enough {
            return;
        }
        let (chosen, variance) =
            if most - ideal >= ideal - least { (high, most) } else { (low, least) };
        let step = (total * (variance - ideal) / ((ideal - 1.0) * variance)).max(-weights[chosen]);
        let shrink = step / (1.0 + step * variances[chosen]);
        weights[chosen] += step;
        total += step;

        solve_and_update(inverse, &rows[chosen..], weights.len(), shrink, solved);
        lower_variances(variances, rows, &solved[..order], shrink);
    }
}

/// Sets `solved` to the inverse times a point, whose entries lie `width` apart, and takes `shrink`
/// times its square from the inverse.
#[inline(always)]
fn solve_and_update(
    inverse: &mut [f64],
    point: &[f64],
    width: usize,
    shrink: f64,
    solved: &mut [f64],
) {
    let (inverse, solved) = (inverse.as_chunks_mut::<LANES>().0, solved.as_chunks_mut::<LANES>().0);
    let (parts, order) = (solved.len(), inverse.len() / solved.len());
    for (part, lanes) in solved.iter_mut().enumerate() {
        let mut sum = [0.0; LANES];
        for row in 0..order {
            let (x, entries) = (point[row * width], inverse[row * parts + part]);
            sum = std::array::from_fn(|lane| sum[lane] + x * entries[lane]);
        }
        *lanes = sum;
    }
    for (row, factor) in solved.as_flattened()[..order].iter().enumerate() {
        let scale = shrink * factor;
        for (entries, &lanes) in inverse[row * parts..].iter_mut().zip(&*solved) {
            *entries = std::array::from_fn(|lane| entries[lane] - scale * lanes[lane]);
        }
    }
}

/// Takes `shrink` times its squared product with `solved` from each point's variance.
#[inline(always)]
fn lower_variances(variances: &mut [f64], rows: &[f64], solved: &[f64], shrink: f64) {
    const RUN: usize = 2 * LANES;
    let (variances, rows) = (variances.as_chunks_mut::<RUN>().0, rows.as_chunks::<RUN>().0);
    let runs = variances.len();
    for (run, variances) in variances.iter_mut().enumerate() {
        let mut sum = [0.0; RUN];
        for (row, &x) in solved.iter().enumerate() {
            let entries = rows[row * runs + run];
            sum = std::array::from_fn(|lane| sum[lane] + x * entries[lane]);
        }
        *variances = std::array::from_fn(|lane| variances[lane] - shrink * sum[lane] * sum[lane]);
    }
}

/// Where the variance is greatest, and where on the support it is least.
#[inline(always)]
fn extremes(variances: &[f64], weights: &[f64]) -> (usize, usize) {
    // Positive floats sort as their bits do. With the position in the lowest of those, which is
    // about a relative 1e-12 of the value, each search is one vectorised reduction.
    let mask = weights.len().next_power_of_two() as i64 - 1;
    let (mut high, mut low) = (0, i64::MAX & !mask);
    for (position, (variance, &weight)) in variances.iter().zip(weights).enumerate() {
        let key = variance.to_bits() as i64 & !mask | position as i64;
        high = high.max(key);
        low = low.min(if weight > 0.0 { key } else { i64::MAX });
    }
    ((high & mask) as usize, (low & mask) as usize)
}
