//! Quick signs, from a few of the items, that no sampler can serve a large kernel.
//!
//! Finding that out from a sketch of all the items would take minutes.

use linalg_core::{Progress, Residual, dense};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use crate::Error;
use crate::process::{Factorized, Likelihood};
use crate::spectrum::Sketch;

/// Enough items to show a size of several hundred, in a few hundredths of a second.
const PROBED: usize = 1024;

/// An estimate from below of the expected size under the kernel times `factor`, which must
/// [keep the identity](Likelihood::keeps_identity).
///
/// A subset, with its weights raised to stand for all, has the right spectrum on average. The size
/// is concave in that, so the subset's is lower on average.
pub(super) fn least_size(
    kernel: &Likelihood<'_>,
    factor: f64,
    progress: Progress<'_>,
) -> Result<f64, Error> {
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

/// Whether some of the items alone have a numerical rank above `rank`.
pub(super) fn has_rank_above(
    kernel: &Likelihood<'_>,
    rank: usize,
    progress: Progress<'_>,
) -> Result<bool, Error> {
    let mut sketch = Sketch::among(kernel, spread(kernel, 2 * rank));
    sketch.grow(rank, progress)?;
    Ok(!sketch.is_complete())
}

/// Up to `count` open items, drawn with a fixed seed.
fn spread(kernel: &Likelihood<'_>, count: usize) -> Vec<Residual> {
    kernel.open.sample(&mut ChaCha8Rng::seed_from_u64(0), count).copied().collect()
}
