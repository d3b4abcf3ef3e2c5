//! Small random models, and their laws by enumeration.

use dpp_learn::nalgebra::{DMatrix, DVector};
use dpp_learn::{Baskets, Model};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// A model, and its kernel as multiplied out by nalgebra.
pub(crate) fn random_model(
    items: usize,
    rank: usize,
    skew: usize,
    seed: u64,
) -> (Model, DMatrix<f64>) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let diagonal = DVector::from_fn(items, |_, _| rng.random_range(0.05..0.5));
    let [v, b, c] = [rank, skew, skew]
        .map(|columns| DMatrix::from_fn(items, columns, |_, _| rng.random_range(-1.0..1.0)));
    let kernel = DMatrix::from_diagonal(&diagonal) + &v * v.transpose() + &b * c.transpose()
        - &c * b.transpose();
    (Model::new(diagonal.as_slice(), &v).unwrap().with_skew(&b, &c).unwrap(), kernel)
}

pub(crate) fn subsets(items: usize) -> Vec<Vec<usize>> {
    (0..1 << items).map(|mask| (0..items).filter(|item| mask >> item & 1 == 1).collect()).collect()
}

pub(crate) fn determinant(kernel: &DMatrix<f64>, set: &[usize]) -> f64 {
    kernel.select_rows(set).select_columns(set).determinant()
}

/// Baskets in the proportions of the kernel's law, about `total` in all.
pub(crate) fn exact_baskets(kernel: &DMatrix<f64>, total: f64) -> Baskets {
    let sets = subsets(kernel.nrows());
    let normalizer: f64 = sets.iter().map(|set| determinant(kernel, set)).sum();
    let count = |set| (total * determinant(kernel, set) / normalizer).round() as usize;
    Baskets::new(kernel.nrows(), sets.iter().flat_map(|set| vec![set; count(set)])).unwrap()
}

/// Baskets that each take a few items from one of several groups of five.
pub(crate) fn themed_baskets(groups: usize, count: usize, seed: u64) -> Baskets {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let basket = |_| {
        let (group, size) = (rng.random_range(0..groups), rng.random_range(1..5));
        (0..size).map(|_| 5 * group + rng.random_range(0..5)).collect::<Vec<_>>()
    };
    Baskets::new(5 * groups, (0..count).map(basket)).unwrap()
}
