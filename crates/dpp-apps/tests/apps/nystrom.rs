//! The factor, new points, regression and bad input.

use std::ops::ControlFlow;

use dpp_apps::{CoreError, Error, Landmarks, Nystrom, Similarity, Step, row_major};
use nalgebra::{DMatrix, DVector};

use crate::{rbf, skewed, unexplained, uniform};

#[test]
fn every_rule_and_kernel_gives_the_formula_for_its_landmarks() {
    let points = skewed(230, 50, 0).map(|value| value - 1.5);
    let linear = &points * points.transpose();
    let lengths = linear.diagonal().map(f64::sqrt);
    let cases = [
        (Similarity::Rbf, &points, rbf(&points, &points, 9.0)),
        (Similarity::Linear, &points, linear.clone()),
        (Similarity::Cosine, &points, linear.component_div(&(&lengths * lengths.transpose()))),
        (Similarity::Precomputed, &linear, linear.clone()),
    ];
    for (similarity, table, kernel) in cases {
        for rule in Landmarks::ALL {
            let mut settings = Nystrom::new(40).similarity(similarity).landmarks(rule);
            if similarity == Similarity::Rbf {
                settings = settings.bandwidth(9.0);
            }
            let found = settings.approximate(table).unwrap();
            let (factor, bound) = (found.factor.to_matrix(), 1e-9 * kernel.trace());
            let left = unexplained(&kernel, found.model.indices());
            assert_eq!(found.model.rank(), 40);
            assert!((&kernel - &factor * factor.transpose() - &left).amax() < bound);
            assert!((found.trace_error - left.trace()).abs() < bound);
            assert!((found.trace - kernel.trace()).abs() < bound);
            assert!((found.model.transform(table).unwrap().to_matrix() - factor).amax() < bound);
        }
    }
}

#[test]
fn a_kernel_of_low_rank_gets_fewer_landmarks_and_stays_accurate() {
    let repeated = uniform(5, 3, 0).select_rows(&Vec::from_iter((0..300).map(|row| row % 5)));
    let tables = [uniform(500, 1, 0), uniform(500, 2, 1), repeated, DMatrix::zeros(300, 2)];
    for (points, rule) in tables.iter().flat_map(|table| Landmarks::ALL.map(|rule| (table, rule))) {
        let found = Nystrom::new(200).bandwidth(1.0).landmarks(rule).approximate(points).unwrap();
        assert!(found.model.rank() < 200 && found.factor.ncols() == found.model.rank());
        let (fitted, kernel) = (found.factor.to_matrix(), rbf(points, points, 1.0));
        for factor in [fitted, found.model.transform(points).unwrap().to_matrix()] {
            let error = (&kernel - &factor * factor.transpose()).amax();
            assert!(error < 1e-6, "{rule:?} is off by {error} in {} columns", points.ncols());
        }
    }
}

#[test]
fn new_points_meet_the_landmarks_exactly() {
    let (points, fresh) = (uniform(400, 5, 0), uniform(450, 5, 1));
    let found = Nystrom::new(70).bandwidth(0.8).approximate(&points).unwrap();
    let (set, features) = (found.model.indices(), found.model.transform(&fresh).unwrap());
    let products = features.to_matrix() * found.factor.to_matrix().select_rows(set).transpose();
    assert!((products - rbf(&fresh, &points.select_rows(set), 0.8)).amax() < 1e-11);
}

#[test]
fn units_offsets_layouts_and_threads_change_nothing() {
    let points = skewed(3000, 4, 0).map(|value| f64::from(value as f32));
    let settings = Nystrom::new(50);
    let plain = settings.approximate(&points).unwrap();
    let (by_rows, wider) = (points.transpose(), points.clone().insert_row(0, 0.0));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for other in [
        settings.approximate(&(&points * 2f64.powi(-600))),
        settings.approximate(&(&points * 2f64.powi(600))),
        settings.approximate(&points.add_scalar(2f64.powi(26))),
        settings.approximate(&points.clone().cast::<f32>()),
        settings.approximate(row_major(by_rows.as_slice(), 3000, 4).unwrap()),
        settings.approximate(wider.rows(1, 3000)),
        pool.install(|| settings.approximate(&points)),
    ] {
        let other = other.unwrap();
        assert_eq!(other.model.indices(), plain.model.indices());
        assert!((other.factor.to_matrix() - plain.factor.to_matrix()).amax() < 1e-10);
    }
}

#[test]
fn ridge_with_every_row_as_a_landmark_is_exact_kernel_ridge() {
    let (points, fresh) = (uniform(60, 3, 0), uniform(20, 3, 1));
    let targets = DVector::from_fn(60, |row, _| 100.0 + (3.0 * points[(row, 0)]).sin());
    let model = Nystrom::new(60).bandwidth(0.5).fit(&points).unwrap();
    let found = model.ridge(&points, targets.as_slice(), 0.1).unwrap().predict(&fresh).unwrap();
    let system = rbf(&points, &points, 0.5) + DMatrix::identity(60, 60) * 0.1;
    let dual = system.lu().solve(&targets.add_scalar(-targets.mean())).unwrap();
    let expected = (rbf(&fresh, &points, 0.5) * dual).add_scalar(targets.mean());
    assert!((expected - DVector::from_vec(found)).amax() < 1e-9);

    assert!(matches!(
        model.ridge(&points, &[1.0], 0.1),
        Err(Error::Core(CoreError::Length { .. }))
    ));
    assert!(matches!(
        model.ridge(&points, &[f64::NAN; 60], 0.1),
        Err(Error::Core(CoreError::Value { .. }))
    ));
    assert!(matches!(
        model.ridge(&points, &[1.0; 60], 0.0),
        Err(Error::Core(CoreError::Setting { .. }))
    ));
}

#[test]
fn ridge_on_many_rows_solves_the_normal_equations() {
    let points = uniform(60_000, 2, 0);
    let targets = points.column(0).map(f64::cos);
    let model = Nystrom::new(8).fit(&points).unwrap();
    let ridge = model.ridge(&points, targets.as_slice(), 2.0).unwrap();
    let misses = targets - DVector::from_vec(ridge.predict(&points).unwrap());
    let pull = model.transform(&points).unwrap().to_matrix().tr_mul(&misses);
    assert!((pull - 2.0 * DVector::from_column_slice(ridge.weights())).amax() < 1e-7);
}

#[test]
fn bad_input_is_named() {
    let mut points = uniform(300, 2, 0);
    let (settings, model) = (Nystrom::new(3), Nystrom::new(3).fit(&points).unwrap());
    for count in [0, 301, usize::MAX] {
        assert!(matches!(Nystrom::new(count).fit(&points), Err(Error::Count { limit: 300, .. })));
    }
    let linear = settings.similarity(Similarity::Linear);
    assert!(matches!(
        settings.fit(&uniform(0, 2, 0)),
        Err(Error::Core(dpp_apps::CoreError::Empty(_)))
    ));
    assert!(matches!(linear.fit(&(&points * 0.0)), Err(Error::ZeroKernel)));
    assert!(matches!(linear.fit(&(&points * 1e200)), Err(Error::Overflow(_))));
    assert!(matches!(
        linear.bandwidth(1.0).fit(&points),
        Err(Error::Core(CoreError::Setting { .. }))
    ));
    assert!(matches!(
        model.transform(&uniform(4, 3, 0)),
        Err(Error::Core(CoreError::Length { .. }))
    ));

    let stop = |_: Step| ControlFlow::Break(());
    let cancelled = settings.progress(&stop).fit(&points).unwrap_err();
    assert_eq!(cancelled, CoreError::Cancelled.into());

    points[(250, 1)] = f64::INFINITY;
    let expected = CoreError::NotFinite { row: 250, column: 1, value: f64::INFINITY };
    assert_eq!(settings.fit(&points).unwrap_err(), expected.clone().into());
    assert_eq!(model.transform(&points).unwrap_err(), expected.into());
}

#[test]
fn a_large_indefinite_kernel_is_refused() {
    let kernel = DMatrix::from_fn(1100, 1100, |i, j| if i == j { 1.0 } else { -0.6 });
    let found = Nystrom::new(5).similarity(Similarity::Precomputed).fit(&kernel);
    assert!(matches!(found, Err(Error::Indefinite { .. })));
}

#[test]
fn more_effort_lowers_the_error_and_regression_can_be_cancelled() {
    let points = crate::skewed(3000, 4, 5);
    let error = |effort| -> f64 {
        let found = |seed| Nystrom::new(30).effort(effort).seed(seed).approximate(&points).unwrap();
        (0..4).map(|seed| found(seed).trace_error).sum()
    };
    assert!(error(4.0) < error(0.125));
    assert!(Nystrom::new(30).effort(f64::NAN).fit(&points).is_err());

    let (model, targets) = (Nystrom::new(5).fit(&points).unwrap(), vec![1.0; 3000]);
    let cancel = |_| std::ops::ControlFlow::Break(());
    let cancelled = Some(Error::Core(dpp_apps::CoreError::Cancelled));
    assert_eq!(model.ridge_with_progress(&points, &targets, 1.0, &cancel).err(), cancelled);
    let ridge = model.ridge(&points, &targets, 1.0).unwrap();
    assert_eq!(ridge.predict_with_progress(&points, &cancel).err(), cancelled);
}
