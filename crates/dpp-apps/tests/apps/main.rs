//! The crate's tests, in one binary.

mod landmarks;
mod nystrom;
mod outliers;
mod prune;
#[cfg(feature = "serde")]
mod saved;

use nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Independent entries from -1 to 1.
fn uniform(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
}

/// Positive entries with a long tail.
fn skewed(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    uniform(rows, columns, seed).map(|value| (1.0001 - value.abs()).powf(-0.4))
}

fn rbf(left: &DMatrix<f64>, right: &DMatrix<f64>, bandwidth: f64) -> DMatrix<f64> {
    DMatrix::from_fn(left.nrows(), right.nrows(), |i, j| {
        (-(left.row(i) - right.row(j)).norm_squared() / (2.0 * bandwidth * bandwidth)).exp()
    })
}

fn minor(kernel: &DMatrix<f64>, set: &[usize]) -> DMatrix<f64> {
    kernel.select_rows(set).select_columns(set)
}

/// K - K_:S K_SS⁻¹ K_S:, by the formula.
fn unexplained(kernel: &DMatrix<f64>, set: &[usize]) -> DMatrix<f64> {
    let columns = kernel.select_columns(set);
    kernel - &columns * minor(kernel, set).try_inverse().unwrap() * columns.transpose()
}

fn subsets(items: usize, size: u32) -> Vec<Vec<usize>> {
    let masks = (0u32..1 << items).filter(|mask| mask.count_ones() == size);
    masks.map(|mask| (0..items).filter(|item| mask >> item & 1 == 1).collect()).collect()
}
