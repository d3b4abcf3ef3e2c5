//! Completions against planted truth, and orders against brute force.

mod fitting;
mod inputs;
mod orders;
mod stitching;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use spsd_complete::nalgebra::DMatrix;
use spsd_complete::{Blocks, Completion};

fn gaussian(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(rows, columns, |_, _| rng.sample(StandardNormal))
}

fn low_rank(order: usize, rank: usize, seed: u64) -> DMatrix<f64> {
    let factor = gaussian(order, rank, seed);
    &factor * factor.transpose()
}

/// As many blocks of `size` as fit, each overlapping the last.
fn chain(matrix: &DMatrix<f64>, size: usize, overlap: usize) -> Blocks<'_> {
    let mut blocks = Blocks::new();
    for start in (0..=matrix.nrows() - size).step_by(size - overlap) {
        blocks
            .add(
                &Vec::from_iter(start..start + size),
                matrix.view((start, start), (size, size)),
                None,
            )
            .unwrap();
    }
    blocks
}

fn error(completion: &Completion, truth: &DMatrix<f64>) -> f64 {
    let scale = truth.amax();
    ((completion.covariance.to_matrix().unwrap() - truth) / scale).norm() / (truth / scale).norm()
}
