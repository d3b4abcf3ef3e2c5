//! Finite differences, for the tests of every gradient.

use linalg_core::RowMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::Baskets;

pub(super) fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Baskets of six items, of every size from none to five, some of them repeated.
pub(super) fn mixed_baskets() -> Baskets {
    let mut rng = rng(7);
    let mut sets: Vec<Vec<usize>> =
        (0..60).map(|_| (0..6).filter(|_| rng.random_bool(0.35)).collect()).collect();
    sets.extend([vec![], vec![0, 1, 2, 4, 5]]);
    Baskets::new(6, sets).unwrap()
}

pub(super) fn assert_gradient(point: &[f64], function: impl Fn(&[f64], &mut [f64]) -> f64) {
    let mut gradient = vec![f64::NAN; point.len()];
    assert!(function(point, &mut gradient).is_finite());
    for (index, slope) in gradient.iter().enumerate() {
        let value = |shift: f64| {
            let mut moved = point.to_vec();
            moved[index] += shift;
            function(&moved, &mut vec![0.0; point.len()])
        };
        let difference = (value(1e-6) - value(-1e-6)) / 2e-6;
        assert!((difference - slope).abs() < 1e-6, "{index}: {slope} against {difference}");
    }
}

/// For a function of symmetric matrices.
pub(super) fn assert_matrix_gradient(
    at: &RowMatrix,
    function: impl Fn(&RowMatrix) -> (f64, RowMatrix),
) {
    let order = at.nrows();
    assert_gradient(at.as_slice(), |point, gradient| {
        let entry = |i, j| f64::midpoint(point[i * order + j], point[j * order + i]);
        let (value, slopes) = function(&RowMatrix::from_fn(order, order, entry));
        gradient.copy_from_slice(slopes.as_slice());
        value
    });
}
