//! The Wolfe-Atwood method: cheap steps, and few of them unless many points are nearly on the surface.

use linalg_core::{Progress, RowMatrix, simd};

use super::lifted::{Whitened, normalize};
use crate::Error;

/// Rows are padded with zeros to whole vectors, since a scalar tail would take most of a step.
const LANES: usize = 8;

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
    let gather = |values: &[f64]| {
        let mut gathered = vec![0.0; width];
        gathered.iter_mut().zip(&active).for_each(|(slot, &point)| *slot = values[point]);
        gathered
    };
    let rows: Vec<Vec<f64>> = (0..order).map(|row| gather(whitened.columns.row(row))).collect();
    let rows: Vec<&[f64]> = rows.iter().map(Vec::as_slice).collect();
    let mut moved = gather(weights);
    take_steps(&rows, gather(&whitened.variances), &mut moved, tolerance, steps);
    active.iter().zip(moved).for_each(|(&point, weight)| weights[point] = weight);
}

/// Each step moves weight to the point of greatest variance, or from the support's of least.
fn take_steps(
    rows: &[&[f64]],
    mut variances: Vec<f64>,
    weights: &mut [f64],
    tolerance: f64,
    steps: usize,
) {
    let (order, ideal) = (rows.len(), rows.len() as f64);
    let enough = 1.0 + (ideal - 1.0) * (1.8 * tolerance / (ideal - 1.0)).exp();
    let stride = order.next_multiple_of(LANES);
    let mut inverse = RowMatrix::from_fn(order, stride, |row, column| f64::from(row == column));
    let (mut solved, mut overlaps) = (vec![0.0; stride], vec![0.0; weights.len()]);
    // The design is `weights / total`, so that a step changes one weight.
    let mut total = 1.0;
    for _ in 0..steps {
        let (high, low) = extremes(&variances, weights);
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

        solve_and_update(inverse.as_mut_slice(), rows, chosen, shrink, &mut solved);
        overlaps.fill(0.0);
        simd::add_combination(&mut overlaps, &solved[..order], rows);
        simd::vectorized(
            #[inline(always)]
            || variances.iter_mut().zip(&overlaps).for_each(|(v, x)| *v -= shrink * x * x),
        );
    }
}

/// Sets `solved` to the inverse times a point, and takes `shrink` times its square from the inverse.
fn solve_and_update(
    inverse: &mut [f64],
    rows: &[&[f64]],
    point: usize,
    shrink: f64,
    solved: &mut [f64],
) {
    let stride = solved.len();
    simd::vectorized(
        #[inline(always)]
        || {
            for (part, lanes) in solved.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let mut sum = [0.0; LANES];
                for (line, row) in inverse.chunks_exact(stride).zip(rows) {
                    let (entries, x) = (line.as_chunks::<LANES>().0[part], row[point]);
                    sum = std::array::from_fn(|lane| sum[lane] + x * entries[lane]);
                }
                *lanes = sum;
            }
            for (line, factor) in inverse.chunks_exact_mut(stride).zip(&*solved) {
                let parts = line.as_chunks_mut::<LANES>().0.iter_mut();
                for (entries, &lanes) in parts.zip(solved.as_chunks::<LANES>().0) {
                    let scale = shrink * factor;
                    *entries = std::array::from_fn(|lane| entries[lane] - scale * lanes[lane]);
                }
            }
        },
    );
}

/// Where the variance is greatest, and where on the support it is least.
fn extremes(variances: &[f64], weights: &[f64]) -> (usize, usize) {
    // Positive floats sort as their bits do. With the position in the lowest of those, which is
    // about a relative 1e-12 of the value, each search is one vectorised reduction.
    let mask = weights.len().next_power_of_two() as i64 - 1;
    simd::vectorized(
        #[inline(always)]
        || {
            let (mut high, mut low) = (0, i64::MAX & !mask);
            for (position, (variance, &weight)) in variances.iter().zip(weights).enumerate() {
                let key = variance.to_bits() as i64 & !mask | position as i64;
                high = high.max(key);
                low = low.min(if weight > 0.0 { key } else { i64::MAX });
            }
            ((high & mask) as usize, (low & mask) as usize)
        },
    )
}
