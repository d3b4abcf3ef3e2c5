use std::f64::consts::LN_2;

use rand::RngExt;
use stable_poly::Error;
use stable_poly::permanent::{Bounding, Bounds, Matrix};

use super::{derangements, dominoes, exact, log_factorial, rng, scattered, square};

fn bounds(matrix: &Matrix) -> Bounds {
    Bounding::new().run(matrix).unwrap()
}

#[track_caller]
fn assert_hold(bounds: Bounds, log: f64) {
    let ranges = [bounds.capacity, bounds.bethe, bounds.best()];
    let hold = ranges.iter().all(|range| range.contains(log)) && log <= bounds.log_soules;
    assert!(hold, "{log} against {bounds:?}");
}

#[test]
fn every_bound_holds_wherever_the_solves_stop() {
    let mut rng = rng(4);
    for case in 0..200 {
        let n = rng.random_range(1..=10);
        let shape = (n, if case % 5 == 0 { rng.random_range(1..=10) } else { n });
        let spread = [0.1, 3.0, 30.0, 600.0][case % 4];
        let entries = scattered(shape, rng.random_range(0.3..1.0), spread, &mut rng);
        let matrix = Matrix::real(&entries).unwrap();
        let log = exact(&matrix).log_abs();
        for limit in [0, 1, 3] {
            assert_hold(Bounding::new().max_iterations(limit).run(&matrix).unwrap(), log);
        }
        let full = bounds(&matrix);
        assert_hold(full, log);
        let widest = shape.0.max(shape.1) as f64 * LN_2 / 2.0 + 0.05;
        let gap = full.bethe.upper - full.bethe.lower;
        assert!(log.is_infinite() || gap < widest, "case {case}: {full:?}");
    }
}

#[test]
fn known_gaps() {
    let cases = [
        (derangements(50), log_factorial(50) - 1.0, 2.9e20, 10.7),
        (dominoes(8), 12_988_816_f64.ln(), 6.8e9, 42.7),
    ];
    for (matrix, log, capacity_over, over_bethe) in cases {
        let found = bounds(&matrix);
        assert!(((found.capacity.upper - log).exp() / capacity_over - 1.0).abs() < 0.02);
        assert!(((log - found.bethe.lower).exp() - over_bethe).abs() < 0.05, "{found:?}");
    }
}

#[test]
fn cases_of_equality() {
    let ones = bounds(&square(9, |_, _| 1.0));
    assert!((ones.capacity.lower - log_factorial(9)).abs() < 1e-9);
    assert!((ones.log_soules - log_factorial(9)).abs() < 1e-9);
    let pairs = bounds(&square(10, |i, j| f64::from(i / 2 == j / 2)));
    assert!((pairs.bethe.upper - 5.0 * LN_2).abs() < 1e-9);
    let triangle = bounds(&square(10, |i, j| f64::from(i <= j)));
    assert!(triangle.capacity.upper.abs() < 1e-9 && triangle.capacity.lower.abs() < 1e-9);
}

#[test]
fn nearly_decomposable_and_long_sparse_matrices_stay_tight() {
    let (n, mut rng) = (3000_usize, rng(5));
    let band = (0..n).flat_map(|i| (i.saturating_sub(2)..n.min(i + 3)).map(move |j| (i, j)));
    let band = Matrix::sparse(n, n, band.map(|(i, j)| (i, j, rng.random_range(0.1..2.0)))).unwrap();
    let weak = square(16, |i, j| if i / 2 > j / 2 { 1e-14 } else { 1.0 + (i * j % 3) as f64 });
    for matrix in [band, weak] {
        let found = Bounding::new().max_iterations(300).run(&matrix).unwrap();
        assert_hold(found, exact(&matrix).log_abs());
        let gap = (found.best().upper - found.best().lower) / matrix.shape().0 as f64;
        assert!(gap < LN_2 / 2.0 + 0.01, "{found:?}");
    }
}

#[test]
fn a_large_dense_matrix_is_bounded_tightly_after_any_number_of_steps() {
    let matrix = Matrix::real(&scattered((500, 500), 1.0, 1.0, &mut rng(7))).unwrap();
    for limit in [0, 8] {
        let best = Bounding::new().max_iterations(limit).run(&matrix).unwrap().best();
        assert!(best.upper - best.lower < 100.0, "{best:?}");
    }
}

#[test]
fn negative_entries_are_refused() {
    let signed = square(3, |i, j| if (i, j) == (1, 2) { -1.0 } else { 1.0 });
    assert_eq!(Bounding::new().run(&signed), Err(Error::Negative { row: 1, column: 2 }));
}
