//! Planted sources, the likelihood written out plainly, and the inputs that break other programs.

mod cases;
mod likelihood;

use infomax::nalgebra::DMatrix;
use infomax::{Ica, Unmixing};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn uniform(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
}

fn laplace(samples: usize, count: usize, seed: u64) -> DMatrix<f64> {
    uniform(samples, count, seed).map(|value| value.signum() * value.abs().ln())
}

/// Every other source is flat.
fn peaky_and_flat(samples: usize, count: usize, seed: u64) -> DMatrix<f64> {
    let (peaky, flat) = (laplace(samples, count, seed), uniform(samples, count, seed));
    DMatrix::from_fn(samples, count, |i, j| if j % 2 == 0 { peaky[(i, j)] } else { flat[(i, j)] })
}

fn standardized(mut table: DMatrix<f64>) -> DMatrix<f64> {
    for mut column in table.column_iter_mut() {
        column.add_scalar_mut(-column.mean());
        column.normalize_mut();
    }
    table
}

/// The worst true source's best correlation with a found one.
fn recovery(model: &Unmixing, data: &DMatrix<f64>, truth: &DMatrix<f64>) -> f64 {
    let found = standardized(model.transform(data).unwrap().to_matrix());
    let correlations = standardized(truth.clone()).transpose() * found;
    correlations.row_iter().map(|row| row.amax()).fold(1.0, f64::min)
}

fn fit(data: &DMatrix<f64>) -> Unmixing {
    Ica::new().fit(data).unwrap().model
}
