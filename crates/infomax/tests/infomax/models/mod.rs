//! The densities, the models beyond batch ICA and the metrics, against planted truth and oracles.

mod conditional;
mod densities;
mod metrics;
mod online;
mod structure;

use infomax::Unmixing;
use infomax::nalgebra::DMatrix;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal, Uniform};

fn draw(rows: usize, columns: usize, law: impl Distribution<f64>, seed: u64) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(rows, columns, |_, _| law.sample(&mut rng))
}

fn gaussian(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    draw(rows, columns, StandardNormal, seed)
}

/// Of variance 1. Every other source is flat.
fn peaky_and_flat(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let uniform = draw(rows, columns, Uniform::new(-1.0, 1.0).unwrap(), seed);
    uniform.map_with_location(|_, j, u| match j % 2 {
        0 => u.signum() * u.abs().ln() / 2f64.sqrt(),
        _ => u * 3f64.sqrt(),
    })
}

fn distance(model: &Unmixing, mixing: &DMatrix<f64>) -> f64 {
    infomax::metrics::amari_distance(model.unmixing(), mixing).unwrap()
}
