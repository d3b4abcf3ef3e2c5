//! Flat, thin, distant and badly scaled points.

use nalgebra::DMatrix;
use rand::RngExt;

use super::{enclose, gaussian, rng};
use crate::assert_near;

/// Orthonormal rows.
fn frame(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    gaussian(columns, rows, seed).qr().q().transpose()
}

#[test]
fn collinear_points_give_their_segment() {
    let segment = enclose(&DMatrix::from_fn(4, 2, |row, _| row as f64));
    assert_eq!(segment.ellipsoid.dimension(), 1);
    assert_near(segment.ellipsoid.log_volume(), 18f64.sqrt().ln(), 1e-7);
    assert_near(segment.ellipsoid.center()[1], 1.5, 1e-7);
    assert_near(segment.ellipsoid.axes()[(0, 0)], 0.5f64.sqrt(), 1e-12);
}

#[test]
fn one_point_and_its_copies_give_that_point() {
    for rows in [1, 1000] {
        let point = enclose(&DMatrix::from_fn(rows, 3, |_, column| 1e300 * column as f64));
        assert_eq!(
            (point.ellipsoid.dimension(), point.ellipsoid.center()),
            (0, &[0.0, 1e300, 2e300][..])
        );
    }
}

#[test]
fn a_flat_ellipsoid_is_that_of_its_plane() {
    for (rows, dimension, columns) in [(2000, 2, 3), (300, 4, 9), (6, 5, 200)] {
        let (inner, frame) = (gaussian(rows, dimension, 1), frame(dimension, columns, 2));
        let (flat, full) = (enclose(&(&inner * &frame).add_scalar(7.0)), enclose(&inner));
        assert_eq!(flat.ellipsoid.dimension(), dimension);
        assert_near(flat.ellipsoid.log_volume(), full.ellipsoid.log_volume(), 2e-7);
        assert!(
            (flat.ellipsoid.shape() - frame.transpose() * full.ellipsoid.shape() * frame).amax()
                < 1e-5
        );
    }
}

#[test]
fn one_point_off_the_plane_of_many_counts() {
    let mut inner = gaussian(20_000, 4, 3);
    inner.columns_mut(2, 2).fill(0.0);
    inner[(12_345, 2)] = 1e-3;
    let found = enclose(&(inner * frame(4, 4, 4)));
    assert_eq!(found.ellipsoid.dimension(), 3);
    assert!(found.support.iter().any(|&(row, _)| row == 12_345));
}

#[test]
fn duplicates_units_and_constant_columns_change_nothing() {
    let points = gaussian(200, 4, 5);
    let expected = enclose(&points).ellipsoid.log_volume();
    let repeated = DMatrix::from_fn(5000, 4, |row, column| points[(row % 200, column)]);
    assert_near(enclose(&repeated).ellipsoid.log_volume(), expected, 1e-7);
    for units in [[1e-9, 1e9, 1e-3, 1e3], [1e-120, 1.0, 1e120, 1.0]] {
        let mixed = DMatrix::from_fn(200, 4, |row, column| points[(row, column)] * units[column]);
        let found = enclose(&mixed);
        assert_near(found.ellipsoid.log_volume(), expected, 1e-7);
        let ball = (std::f64::consts::PI.powi(2) / 2.0).ln();
        assert_near(
            found.ellipsoid.radii().iter().map(|r| r.ln()).sum::<f64>() + ball,
            expected,
            1e-7,
        );
        assert_near(enclose(&mixed.insert_column(1, 5.0)).ellipsoid.log_volume(), expected, 1e-7);
    }
}

#[test]
fn an_offset_costs_only_the_rounding_of_the_centre() {
    let points = gaussian(500, 3, 6).map(|x| (64.0 * x).round() / 64.0);
    let expected = enclose(&points).ellipsoid.log_volume();
    for offset in [1e6, 1e9, 1e12] {
        let distant = enclose(&points.add_scalar(offset));
        assert!(distant.gap <= 1e-7 + offset * 1e-15);
        assert_near(distant.ellipsoid.log_volume(), expected, distant.gap + 1e-7);
    }
    let line = gaussian(500, 1, 7) * frame(1, 3, 8);
    assert_eq!(enclose(&line.add_scalar(1e11)).ellipsoid.dimension(), 1);
}

#[test]
fn any_mix_of_thinness_offset_and_units_is_covered() {
    for seed in 0..400 {
        let mut rng = rng(seed);
        let (rows, columns) = (rng.random_range(1..300), rng.random_range(1..7));
        let mut points = gaussian(rows, columns, seed);
        for mut column in points.column_iter_mut().skip(1) {
            column *= 10f64.powf(rng.random_range(-14.0..4.0f64).min(0.0));
        }
        points *= frame(columns, columns, seed + 1);
        for mut column in points.column_iter_mut() {
            column.add_scalar_mut(10f64.powf(rng.random_range(-20.0..15.0)));
            column *= 10f64.powf(rng.random_range(-10.0..10.0));
        }
        let found = enclose(&points);
        assert!(found.convergence.residual < 1e-6, "{seed}: {found:?}");
        assert!(found.gap < 3.0, "{seed}: {found:?}");
    }
}
