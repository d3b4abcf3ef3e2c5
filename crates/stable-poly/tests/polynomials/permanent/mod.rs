//! Permanents against closed forms, published counts and expansion by minors.

mod bounds;
mod estimate;
mod exact;
mod reference;

use nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use stable_poly::permanent::{Exact, Matrix, Permanent};

fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

fn square(n: usize, entry: impl FnMut(usize, usize) -> f64) -> Matrix {
    Matrix::real(&DMatrix::from_fn(n, n, entry)).unwrap()
}

fn exact(matrix: &Matrix) -> Permanent {
    Exact::new().run(matrix).unwrap()
}

fn derangements(n: usize) -> Matrix {
    square(n, |i, j| f64::from(i != j))
}

fn menage(n: usize) -> Matrix {
    square(n, |i, j| f64::from(i != j && (i + 1) % n != j))
}

/// Which black squares of a board touch which white ones.
fn dominoes(side: usize) -> Matrix {
    let place = |k: usize, colour: usize| {
        let row = k / (side / 2);
        (row, 2 * (k % (side / 2)) + (row + colour) % 2)
    };
    square(side * side / 2, |i, j| {
        let (black, white) = (place(i, 0), place(j, 1));
        f64::from(black.0.abs_diff(white.0) + black.1.abs_diff(white.1) == 1)
    })
}

/// Entries whose logarithms are uniform within `spread`, on a random pattern.
fn scattered(
    shape: (usize, usize),
    density: f64,
    spread: f64,
    rng: &mut ChaCha8Rng,
) -> DMatrix<f64> {
    DMatrix::from_fn(shape.0, shape.1, |_, _| {
        f64::from(rng.random_bool(density)) * rng.random_range(-spread..spread).exp()
    })
}

fn log_factorial(n: usize) -> f64 {
    (1..=n).map(|k| (k as f64).ln()).sum()
}
