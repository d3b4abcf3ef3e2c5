//! Random inputs that experiments and benchmarks share.

use nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::seq::index;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::StandardNormal;

/// The generator for a seed. Unlike `StdRng`, it is the same in every release of rand.
pub(crate) fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Independent standard normal entries.
pub(crate) fn gaussian(rows: usize, columns: usize, rng: &mut impl Rng) -> DMatrix<f64> {
    DMatrix::from_fn(rows, columns, |_, _| rng.sample(StandardNormal))
}

/// Rows like text embeddings: row `i` lies near centre `i % clusters`, at a cosine of about 0.8
/// to the others there.
pub(crate) fn clustered(
    rows: usize,
    columns: usize,
    clusters: usize,
    rng: &mut impl Rng,
) -> DMatrix<f32> {
    let centres = gaussian(clusters, columns, rng).cast::<f32>();
    DMatrix::from_fn(rows, columns, |row, column| {
        centres[(row % clusters, column)] + 0.5 * rng.sample::<f32, _>(StandardNormal)
    })
}

/// `size` distinct items, with every such set equally likely.
pub(crate) fn uniform_subset(items: usize, size: usize, rng: &mut impl Rng) -> Vec<usize> {
    index::sample(rng, items, size).into_vec()
}
