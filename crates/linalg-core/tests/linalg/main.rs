//! Each fast routine against plain nalgebra or scalar code, at sizes around its lanes and blocks.

#[cfg(feature = "faer")]
mod dense;
mod gram;
mod lbfgs;
mod simd;

use linalg_core::nalgebra::DMatrix;
use linalg_core::{View, row_major};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn random(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
}

/// Runs `check` on one matrix stored by column, by row, and with NaN between its entries.
fn for_each_layout(matrix: &DMatrix<f64>, check: impl Fn(View<'_, f64>)) {
    let (rows, columns) = matrix.shape();
    let entry = |i: usize, j: usize| {
        if i % 2 + j % 3 == 0 { matrix[(i / 2, j / 3)] } else { f64::NAN }
    };
    check(matrix.into());
    check(row_major(matrix.transpose().as_slice(), rows, columns).unwrap().into());
    check(
        DMatrix::from_fn(2 * rows, 3 * columns, entry)
            .view_with_steps((0, 0), (rows, columns), (1, 2))
            .into(),
    );
}
