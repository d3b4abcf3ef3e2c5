//! Ellipsoids and volume sampling.

mod ellipsoid;
mod rounding;
mod volume;

use nalgebra::{DMatrix, DVector};
use opt_design::{Ellipsoid, Enclose};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

fn gaussian(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = rng(seed);
    DMatrix::from_fn(rows, columns, |_, _| rng.sample(StandardNormal))
}

/// The ellipsoid, once every point has passed the test that a user would make, in two orders of
/// summation.
#[track_caller]
fn enclose(points: &DMatrix<f64>) -> Ellipsoid {
    covered(points, Enclose::new().run(points).unwrap())
}

#[track_caller]
fn covered(points: &DMatrix<f64>, ellipsoid: Ellipsoid) -> Ellipsoid {
    let (center, shape) = (DVector::from_column_slice(ellipsoid.center()), ellipsoid.shape());
    for point in points.row_iter() {
        let offset = point.transpose() - &center;
        let nested = offset.dot(&(shape * &offset));
        let termwise = (&offset * offset.transpose()).dot(shape);
        assert!(nested <= 1.0 && termwise <= 1.0, "{nested} and {termwise}");
    }
    assert!(ellipsoid.log_volume().is_finite() && ellipsoid.gap().is_finite());
    ellipsoid
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}
