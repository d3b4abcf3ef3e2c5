//! What the samplers can afford, and quick signs, from a few of the items, that none can serve.
//!
//! Finding that out from a sketch of all the items would take minutes.

use linalg_core::checks::check_memory;
use linalg_core::{Progress, Residual, dense};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::intermediate::{LARGEST_POOL, pool_for};
use crate::Error;
use crate::process::{Factorized, Likelihood};
use crate::spectrum::Sketch;

/// Multiply-adds that take about a quarter of an hour.
pub(super) const OUT_OF_REACH: f64 = 5e13;
/// The most to spend on one refinement of a sketch.
pub(super) const SKETCH_BUDGET: f64 = OUT_OF_REACH / 20.0;
/// Enough items to show a size of several hundred, in a few hundredths of a second.
const PROBED: usize = 1024;

pub(super) fn fits(rows: usize, columns: usize) -> bool {
    check_memory(rows, columns, "").is_ok()
}

pub(super) fn sketching_cost(kernel: &Likelihood<'_>, rank: usize) -> f64 {
    let (items, rank) = (kernel.open.len() as f64, rank as f64);
    4.0 * items * rank * (rank + kernel.gram().entry_cost() as f64) + 8.0 * rank.powi(3)
}

pub(super) fn can_sketch(kernel: &Likelihood<'_>, rank: usize, budget: f64) -> bool {
    fits(kernel.scales.len(), 4 * rank) && sketching_cost(kernel, rank) <= budget
}

/// An estimate from below of the expected size under the kernel times `factor`. It is
/// infinite at a scale that no sampler of free size could serve.
///
/// A subset, with its weights raised to stand for all, has the right spectrum on average. The size
/// is concave in that, so the subset's is lower on average.
pub(super) fn least_size(
    kernel: &Likelihood<'_>,
    factor: f64,
    progress: Progress<'_>,
) -> Result<f64, Error> {
    if !kernel.keeps_identity(factor) {
        return Ok(f64::INFINITY);
    }
    let items: Vec<usize> = spread(kernel, PROBED).into_iter().map(Residual::item).collect();
    let root = (factor * kernel.open.len() as f64 / items.len() as f64).sqrt();
    let scales: Vec<f64> = items.iter().map(|&item| kernel.scales[item] * root).collect();
    let matrix = kernel.submatrix(&items, &scales);
    Ok(Factorized::new(items, matrix, progress)?.map_or(
        0.0,
        |Factorized { factor, pivots, .. }| {
            dense::inverse_diagonal(factor, &pivots).iter().map(|excluded| 1.0 - excluded).sum()
        },
    ))
}

/// Whether `size` is too large for the intermediate sampler, and some of the items alone have a
/// higher numerical rank than any sketch that doubles from `rank` could reach.
pub(super) fn is_hopeless(
    kernel: &Likelihood<'_>,
    size: f64,
    mut rank: usize,
    progress: Progress<'_>,
) -> Result<bool, Error> {
    if pool_for(size) <= LARGEST_POOL {
        return Ok(false);
    }
    while can_sketch(kernel, 2 * rank, SKETCH_BUDGET) {
        rank *= 2;
    }
    let mut sketch = Sketch::among(kernel, spread(kernel, 2 * rank));
    sketch.grow(rank, progress)?;
    Ok(!sketch.is_complete())
}

/// Up to `count` open items, drawn with a fixed seed.
fn spread(kernel: &Likelihood<'_>, count: usize) -> Vec<Residual> {
    kernel.open.sample(&mut ChaCha8Rng::seed_from_u64(0), count).copied().collect()
}
