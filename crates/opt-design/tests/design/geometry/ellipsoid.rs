//! Closed forms, and the certificate recomputed from the dual design.

use std::f64::consts::PI;
use std::ops::ControlFlow;

use nalgebra::{DMatrix, RowDVector};
use opt_design::{CoreError, Enclose, Error, Step, Stop, row_major};
use rand::RngExt;

use super::{covered, enclose, gaussian, rng};
use crate::assert_near;

/// Checks by weak duality, with nothing but the weights and the shape, that the volume is least.
#[track_caller]
fn assert_optimal(points: &DMatrix<f64>) {
    let found = enclose(points);
    let (support, n) = (found.support, points.ncols());
    assert_near(support.iter().map(|(_, weight)| weight).sum(), 1.0, 1e-12);
    assert!(support.iter().all(|&(_, weight)| weight > 0.0));
    let add = |sum, &(row, weight): &(usize, f64)| sum + points.row(row) * weight;
    let mean = support.iter().fold(RowDVector::zeros(n), add);
    let outer = |&(row, weight): &(usize, f64)| {
        let offset = points.row(row) - &mean;
        offset.transpose() * offset * (weight * n as f64)
    };
    let covariance: DMatrix<f64> = support.iter().map(outer).sum();
    let gap = -(found.ellipsoid.shape() * covariance).determinant().ln() / 2.0;
    assert_eq!(found.convergence.stop, Stop::Converged, "{:?}", points.shape());
    assert!(gap <= Enclose::DEFAULT_TOLERANCE, "{gap} for {:?}", points.shape());
    assert_near(found.gap, gap, 1e-9);
}

fn sphere(rows: usize, columns: usize, noise: f64, seed: u64) -> DMatrix<f64> {
    let (mut points, mut rng) = (gaussian(rows, columns, seed), rng(seed + 1));
    for mut point in points.row_iter_mut() {
        point *= (1.0 + noise * rng.random::<f64>()) / point.norm();
    }
    points
}

#[test]
fn a_triangle_has_its_steiner_ellipse() {
    let found = enclose(&DMatrix::from_row_slice(4, 2, &[0., 0., 4., 0., 1., 1., 0., 3.]));
    assert_near(found.ellipsoid.log_volume(), (6.0 * 4.0 * PI / 27f64.sqrt()).ln(), 1e-7);
    assert_near(found.ellipsoid.center()[0], 4.0 / 3.0, 1e-6);
    assert_eq!(found.support.iter().map(|&(row, _)| row).collect::<Vec<_>>(), [0, 1, 3]);
}

#[test]
fn a_box_has_radii_of_root_n_half_sides() {
    let corners = DMatrix::from_fn(8, 3, |row, axis| ((row >> axis & 1) * (axis + 1)) as f64 * 2.0);
    let found = enclose(&corners);
    for (axis, half_side) in [3.0, 2.0, 1.0].into_iter().enumerate() {
        assert_near(found.ellipsoid.radii()[axis], half_side * 3f64.sqrt(), 1e-5);
        assert_near(found.ellipsoid.axes()[(axis, 2 - axis)], 1.0, 1e-5);
    }
    assert_near(found.ellipsoid.log_volume(), (8.0 * PI * 27f64.sqrt()).ln(), 1e-7);
    assert_near(found.ellipsoid.level(&[1.0, 2.0, 6.0]).unwrap(), 1.0 / 3.0, 1e-5);
}

#[test]
fn five_points_that_a_loose_stop_leaves_outside_are_covered() {
    let points = DMatrix::from_row_slice(5, 2, &[0., 0., 4., 0., 0., 3., 3., 3., 1., 4.]);
    assert_optimal(&points);
    covered(&points, Enclose::new().tolerance(0.1).run(&points).unwrap());
}

#[test]
fn clouds_of_every_kind_are_solved() {
    for (seed, (rows, columns)) in
        (0..).zip([(2, 1), (500, 1), (5000, 2), (9, 8), (3000, 3), (2000, 7), (700, 24)])
    {
        let normal = gaussian(rows, columns, seed);
        assert_optimal(&normal);
        assert_optimal(&normal.map(|x| x.powi(5)));
        assert_optimal(&normal.map(|x| (100.0 * x).fract()));
        if rows > 100 {
            assert_optimal(&normal.map(f64::round));
            assert_optimal(&normal.map(f64::signum));
        }
    }
}

#[test]
fn points_that_all_but_tie_are_solved() {
    for (seed, columns) in (0..).zip([2, 3, 5, 9]) {
        for noise in [0.0, 1e-9, 1e-7, 1e-5, 1e-2] {
            assert_optimal(&sphere(4000, columns, noise, seed));
        }
    }
    assert_near(
        enclose(&sphere(1000, 4, 0.0, 9)).ellipsoid.log_volume(),
        (PI * PI / 2.0).ln(),
        1e-7,
    );
}

#[test]
fn an_early_stop_covers_and_bounds_its_loss() {
    let points = gaussian(5000, 6, 1);
    let early = covered(&points, Enclose::new().max_iterations(1).run(&points).unwrap());
    let excess = early.ellipsoid.log_volume() - enclose(&points).ellipsoid.log_volume();
    assert_eq!(early.convergence.stop, Stop::IterationLimit);
    assert!(0.0 < excess && excess <= early.gap);

    let strict = covered(&points, Enclose::new().tolerance(1e-300).run(&points).unwrap());
    assert!(strict.gap < 1e-9);
}

#[test]
fn layout_precision_and_threads_do_not_matter() {
    let single = gaussian(30_000, 5, 2).cast::<f32>();
    let points = single.clone().cast::<f64>();
    let expected = enclose(&points);
    let by_rows = points.transpose();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let view = row_major(by_rows.as_slice(), 30_000, 5).unwrap();
    assert_eq!(pool.install(|| Enclose::new().run(view)).unwrap(), expected);
    let padded = points.clone().insert_row(30_000, 1e9);
    assert_eq!(Enclose::new().run(padded.rows(0, 30_000)).unwrap(), expected);
    let rounded = covered(&points, Enclose::new().run(&single).unwrap());
    assert_near(rounded.ellipsoid.log_volume(), expected.ellipsoid.log_volume(), 1e-7);
}

#[test]
fn bad_input_is_named() {
    let message = |values: &[f64]| {
        let points = DMatrix::from_row_slice(values.len() / 2, 2, values);
        Enclose::new().run(&points).unwrap_err().to_string()
    };
    assert!(message(&[]).contains("no points"));
    assert!(message(&[0.0, 1.0, f64::NAN, 2.0]).contains("row 1, column 0"));
    assert!(message(&[0.0, f64::MIN, 1.0, f64::MAX]).contains("column 1"));
    assert!(message(&[0.0, 0.0, 1e-200, 1.0]).contains("column 0"));

    let points = gaussian(50, 2, 3);
    assert!(Enclose::new().tolerance(f64::NAN).run(&points).is_err());
    assert!(Enclose::new().max_iterations(0).run(&points).is_err());
    assert!(enclose(&points).ellipsoid.level(&[1.0]).is_err());
    let cancel = |_: Step| ControlFlow::Break(());
    let cancelled = Enclose::new().progress(&cancel).run(&points);
    assert_eq!(cancelled, Err(Error::Core(CoreError::Cancelled)));
}

#[test]
fn an_ellipsoid_of_known_shape_has_the_same_axes() {
    let found = enclose(&gaussian(50, 3, 9)).ellipsoid;
    let known = opt_design::Ellipsoid::new(found.center(), found.shape()).unwrap();
    assert_near(known.log_volume(), found.log_volume(), 1e-10);
    assert_near((known.axes() - found.axes()).norm(), 0.0, 1e-8);
    known.radii().iter().zip(found.radii()).for_each(|(a, b)| assert_near(*a, *b, 1e-10));
    let unbounded = opt_design::Ellipsoid::new(&[0.0; 2], &DMatrix::from_element(2, 2, 1.0));
    assert_eq!(unbounded, Err(opt_design::Error::Unbounded));
}
