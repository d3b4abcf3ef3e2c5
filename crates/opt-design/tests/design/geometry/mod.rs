//! Ellipsoids and volume sampling.

mod ellipsoid;
mod rounding;
mod volume;

use nalgebra::{DMatrix, DVector};
use opt_design::{Enclose, Enclosure};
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
fn enclose(points: &DMatrix<f64>) -> Enclosure {
    covered(points, Enclose::new().run(points).unwrap())
}

#[track_caller]
fn covered(points: &DMatrix<f64>, found: Enclosure) -> Enclosure {
    let (center, shape) =
        (DVector::from_column_slice(found.ellipsoid.center()), found.ellipsoid.shape());
    for point in points.row_iter() {
        let offset = point.transpose() - &center;
        let nested = offset.dot(&(shape * &offset));
        let termwise = (&offset * offset.transpose()).dot(shape);
        assert!(nested <= 1.0 && termwise <= 1.0, "{nested} and {termwise}");
    }
    assert!(found.ellipsoid.log_volume().is_finite() && found.gap.is_finite());
    found
}
