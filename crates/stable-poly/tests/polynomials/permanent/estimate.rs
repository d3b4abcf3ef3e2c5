use stable_poly::permanent::{Estimator, Matrix};

use super::{derangements, dominoes, exact, log_factorial, menage, rng, scattered, square};

#[test]
fn known_counts_lie_within_the_error_bar() {
    let cases = [
        (derangements(50), log_factorial(50) - 1.0, 2e-4),
        (menage(20), 312_400_218_671_253_762_f64.ln(), 1e-3),
        (dominoes(8), 12_988_816_f64.ln(), 0.03),
    ];
    for (matrix, log, largest_error) in cases {
        let found = Estimator::new().run(&matrix).unwrap();
        let error = found.relative_standard_error;
        assert!(error < largest_error && found.is_reliable(), "{found:?}");
        assert!((found.value.log_abs() - log).abs() < 4.0 * error, "{found:?}");
    }
}

#[test]
fn two_standard_errors_cover_the_truth_about_95_times_in_100() {
    let matrix = Matrix::real(&scattered((8, 10), 0.6, 2.0, &mut rng(6))).unwrap();
    let truth = exact(&matrix).log_abs();
    let runs: Vec<_> = (0..300)
        .map(|seed| Estimator::new().samples(500).seed(seed).run(&matrix).unwrap())
        .collect();
    let covered = |log: f64| {
        let misses =
            runs.iter().map(|run| (run.value.log_abs() - log) / run.relative_standard_error);
        misses.filter(|miss| miss.abs() < 2.0).count()
    };
    assert!((270..=297).contains(&covered(truth)), "{}", covered(truth));
    assert!(covered(truth + 0.1) < 270, "a bias must show");
}

#[test]
fn a_zero_permanent_is_estimated_as_zero() {
    let found = Estimator::new().run(&square(3, |_, j| f64::from(j > 0))).unwrap();
    assert_eq!((found.value.to_f64(), found.relative_standard_error), (0.0, 0.0));
    assert!(Estimator::new().samples(1).run(&derangements(3)).is_err());
}
