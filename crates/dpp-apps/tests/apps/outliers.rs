//! Outlier scores.

use dpp_apps::{Error, Outliers, Similarity};
use nalgebra::DMatrix;

use crate::{minor, rbf, subsets, uniform};

#[test]
fn scores_are_the_inclusion_probabilities_of_their_own_power() {
    let points = uniform(9, 2, 0);
    let (kernel, sets) = (rbf(&points, &points, 1.0), subsets(9, 3));
    let distance = |scores: &[f64], power: f64| {
        let weight = |set: &Vec<usize>| minor(&kernel, set).determinant().powf(power);
        let total: f64 = sets.iter().map(weight).sum();
        let exact = |row| sets.iter().filter(|set| set.contains(&row)).map(weight).sum::<f64>();
        (0..9).map(|row| (scores[row] - exact(row) / total).abs()).fold(0.0, f64::max)
    };
    for (power, other) in [(0.5, 2.0), (2.0, 0.5)] {
        let found = Outliers::new().power(power).bandwidth(1.0).run(&points).unwrap();
        assert!(distance(&found.scores, power) < 0.05 && distance(&found.scores, other) > 0.1);
    }
}

#[test]
fn a_stray_row_ranks_first_at_any_size_and_scale() {
    for (rows, columns, scale) in
        [(4, 2, 1.0), (12, 1, 1e-200), (100, 30, 1e200), (300, 1, 1.0), (5000, 3, 1.0)]
    {
        let mut points = uniform(rows, columns, 1);
        points.row_mut(2).fill(6.0);
        let found = Outliers::new().run(&(points * scale)).unwrap();
        assert_eq!(found.ranking()[0], 2, "{rows} x {columns}");
        assert!((found.scores.iter().sum::<f64>() - found.size as f64).abs() < 1e-6);
    }
}

#[test]
fn copies_share_their_score() {
    let points =
        DMatrix::from_fn(100, 1, |row, _| [5.0, 1.0, 1.0].get(row).copied().unwrap_or(0.0));
    let found = Outliers::new().run(&points).unwrap();
    assert_eq!(found.size, 3);
    for (row, share) in [(0, 1.0), (1, 0.5), (2, 0.5), (50, 1.0 / 97.0)] {
        assert!((found.scores[row] / share - 1.0).abs() < 0.15);
    }
    for rows in [1, 2, 50] {
        let scores = Outliers::new().run(&DMatrix::<f64>::zeros(rows, 2)).unwrap().scores;
        assert!(scores.iter().all(|score| (score * rows as f64 - 1.0).abs() < 1e-9));
    }
}

#[test]
fn bad_input_is_refused() {
    let (points, settings) = (uniform(30, 2, 0), Outliers::new);
    let linear = settings().similarity(Similarity::Linear);
    assert_eq!(linear.run(&points).unwrap().size, 2);
    assert_eq!(linear.run(&(&points * 0.0)), Err(Error::ZeroKernel));
    assert!(linear.size(3).run(&points).is_err());
    assert!(settings().power(-1.0).run(&points).is_err());
    assert!(matches!(settings().size(0).run(&points), Err(Error::Count { .. })));
    assert!(matches!(
        settings().run(&uniform(0, 2, 0)),
        Err(Error::Core(dpp_apps::CoreError::Empty(_)))
    ));
    assert!(matches!(settings().run(&(points / 0.0)), Err(Error::Core(_))));
}
