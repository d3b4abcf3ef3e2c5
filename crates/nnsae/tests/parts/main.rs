//! Planted parts, a plain transcription of the published rule, and awkward input.

mod cases;
mod planted;
mod published;
#[cfg(feature = "serde")]
mod saving;

use nnsae::nalgebra::DMatrix;
use nnsae::{Autoencoder, Real, Rule};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn rules() -> [Rule; 3] {
    [Rule::default(), Rule::Published(Default::default()), Rule::FullGradient(Default::default())]
}

fn uniform(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(rows, columns, |_, _| rng.random())
}

/// The rows and then the columns of a square grid.
fn true_bars(side: usize) -> DMatrix<f64> {
    DMatrix::from_fn(2 * side, side * side, |bar, pixel| {
        f64::from(bar == pixel / side || bar == side + pixel % side)
    })
}

/// Images of two random rows and two random columns each.
fn bars(side: usize, count: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut causes = DMatrix::zeros(count, 2 * side);
    for image in 0..count {
        for offset in [0, 0, side, side] {
            causes[(image, offset + rng.random_range(0..side))] = 1.0;
        }
    }
    (causes * true_bars(side)).map(|value| value.min(1.0))
}

/// Whether the model uses exactly one unit for each true part.
fn has_exactly<T: Real>(model: &Autoencoder<T>, truth: &DMatrix<f64>) -> bool {
    let (basis, used) = (model.basis().to_matrix().map(Into::<f64>::into), model.used_units());
    let is_found = |part: usize| {
        let part = truth.row(part).normalize();
        used.iter().any(|&unit| basis.row(unit).normalize().dot(&part) > 0.9)
    };
    used.len() == truth.nrows() && (0..truth.nrows()).all(is_found)
}
