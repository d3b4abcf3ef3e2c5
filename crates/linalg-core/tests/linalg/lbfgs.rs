use linalg_core::{Lbfgs, Objective, Progress, Stop};

/// Rosenbrock's valley, whose minimum is at (1, 1), with a wall that the first step runs into.
struct Valley;

impl Objective for Valley {
    fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let (x, bend) = (point[0], point[1] - point[0] * point[0]);
        gradient.copy_from_slice(&[2.0 * (x - 1.0) - 400.0 * x * bend, 200.0 * bend]);
        if x > 5.0 { f64::NAN } else { (x - 1.0).powi(2) + 100.0 * bend * bend }
    }
}

#[test]
fn it_finds_the_minimum_or_says_why_not() {
    for (max_iterations, stop) in [(1000, Stop::Converged), (5, Stop::IterationLimit)] {
        let (search, mut point) =
            (Lbfgs { tolerance: 1e-9, resolution: 1e-20, max_iterations }, vec![-1.2, 1.0]);
        assert_eq!(search.minimize(&Valley, &mut point, Progress::default()).unwrap().stop, stop);
        assert_eq!(point.iter().all(|value| (value - 1.0).abs() < 1e-6), stop == Stop::Converged);
    }
}
