//! Designs against enumeration, published values and plain linear algebra.

mod certificate;
mod factors;
mod faults;
mod geometry;
mod reference;
#[cfg(feature = "serde")]
mod saved;

use opt_design::nalgebra::DMatrix;
use opt_design::{Criterion, Factor, Model, RowMatrix, Terms};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const CRITERIA: [Criterion; 6] =
    [Criterion::D, Criterion::A, Criterion::I, Criterion::E, Criterion::Esp(2), Criterion::Esp(3)];

fn random(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
}

fn ranges(count: usize, levels: usize) -> Vec<Factor> {
    (0..count).map(|at| Factor::range(format!("x{at}"), -1.0, 1.0, levels)).collect()
}

fn cube(count: usize, terms: Terms) -> Model {
    Model::new(ranges(count, terms.levels()), terms).unwrap()
}

fn candidates(model: &Model) -> RowMatrix {
    model.matrix(&model.grid().unwrap()).unwrap()
}

/// Each loss from its definition.
fn loss(criterion: Criterion, information: &DMatrix<f64>, candidates: &DMatrix<f64>) -> f64 {
    let values = information.symmetric_eigenvalues();
    if values.min() < 1e-11 * values.max() {
        return f64::INFINITY;
    }
    let elementary = |order: usize| {
        let mut sums = vec![0.0; values.len() + 1];
        sums[0] = 1.0;
        for value in &values {
            (1..sums.len()).rev().for_each(|degree| sums[degree] += sums[degree - 1] / value);
        }
        sums[order].ln() / order as f64
    };
    match criterion {
        Criterion::D => elementary(values.len()),
        Criterion::A => elementary(1),
        Criterion::Esp(order) => elementary(order),
        Criterion::E => -values.min().ln(),
        _ => {
            let product =
                information.clone().try_inverse().unwrap() * candidates.tr_mul(candidates);
            (product.trace() / candidates.nrows() as f64).ln()
        }
    }
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}
