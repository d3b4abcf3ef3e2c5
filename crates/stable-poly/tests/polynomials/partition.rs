use itertools::Itertools;
use nalgebra::DMatrix;
use stable_poly::*;

use crate::oracle::*;

/// The bounds hold wherever the solve stops, and end at most `gap` apart.
#[track_caller]
fn assert_brackets(truth: f64, gap: f64, solve: impl Fn(Solver<'_>) -> Result<Bounds, Error>) {
    for steps in [0, 1, 3, 9, 1000] {
        let bounds = solve(Solver::new().max_iterations(steps)).unwrap();
        assert!(bounds.range.contains(truth), "{truth} after {steps}: {bounds:?}");
        let narrow = bounds.range.upper - bounds.range.lower <= gap + 0.02
            || bounds.range.upper == f64::NEG_INFINITY;
        assert!(
            steps < 1000 || (narrow && bounds.convergence.stop == Stop::Converged),
            "{truth}, {gap}: {bounds:?}"
        );
    }
}

fn most_items(measure: &Determinantal) -> f64 {
    measure.degree().unwrap_or(measure.rank()) as f64
}

#[test]
fn powers_are_bracketed() {
    for (measure, law) in dpps() {
        for power in [0.0, 0.01, 0.2, 0.5, 0.8, 0.999, 1.0, 1.001, 1.5, 2.0, 3.0, 6.0, 40.0] {
            let truth = log_sum(law.iter().map(|(_, log)| power * log));
            let gap = (power - 1.0_f64).abs() * most_items(&measure);
            assert_brackets(truth, gap, |solver| solver.power(&measure, power));
        }
    }
}

#[test]
fn a_sixteen_item_rbf_process_is_bracketed() {
    let points = DMatrix::from_vec(16, 2, uniform(32, 2.0, &mut rng(0)));
    let kernel =
        DMatrix::from_fn(16, 16, |i, j| (-(points.row(i) - points.row(j)).norm_squared()).exp());
    let measure = Determinantal::from_kernel(&kernel).unwrap().with_size(5).unwrap();
    let minor = |set: Vec<usize>| kernel.select_rows(&set).select_columns(&set).determinant().ln();
    let logs = (0..16).combinations(5).map(minor).collect_vec();
    for (power, gap) in [(0.5, 2.5), (2.0, 5.0)] {
        let truth = log_sum(logs.iter().map(|log| power * log));
        assert_brackets(truth, gap, |solver| solver.power(&measure, power));
    }
}

#[test]
fn products_are_bracketed() {
    let (trees, parts) =
        (complete_graph(4), PartitionMatroid::new(&[0, 0, 1, 1, 1, 2], &[1, 2, 0]).unwrap());
    fn check(measure: &Determinantal, law: &Law, other: &impl SetWeight) {
        let logs = law.iter().map(|(set, log)| log + other.log_weight(set));
        let truth = log_sum(logs.filter(|log| log.is_finite()));
        assert_brackets(truth, most_items(measure), |solver| solver.product(measure, other));
    }
    for (seed, (measure, law)) in dpps().enumerate() {
        check(&measure, &law, &trees);
        check(&measure, &law, &parts);
        check(&measure, &law, &dpp(6, 4, None, 1.0, 100 + seed as u64).0);
    }
}

#[test]
fn measures_with_no_common_set_have_product_zero() {
    let triangle = PartitionMatroid::new(&[0, 0, 1, 0, 1, 1], &[3, 0]).unwrap();
    let bounds = Solver::new().product(&complete_graph(4), &triangle).unwrap();
    assert_eq!(bounds.range.upper, f64::NEG_INFINITY);
}

#[test]
fn quotas_are_bracketed_and_found_exactly() {
    let parts = [0, 1, 0, 2, 1, 0];
    for (measure, law) in dpps() {
        for quotas in [[1, 1, 0], [1, 1, 1], [3, 0, 0], [2, 2, 1], [0, 0, 0]] {
            let meets = |set: &[usize]| {
                (0..3).all(|part| set.iter().filter(|&&i| parts[i] == part).count() == quotas[part])
            };
            let truth = log_sum(law.iter().filter(|(set, _)| meets(set)).map(|(_, log)| *log));
            let quotas = PartitionMatroid::new(&parts, &quotas).unwrap();
            assert_brackets(truth, quotas.size() as f64, |solver| solver.quotas(&measure, &quotas));
            assert_close(Solver::new().quotas_exact(&measure, &quotas).unwrap(), truth, 1e-8);
        }
    }
}

#[test]
fn a_quota_past_the_rank_of_its_part_has_weight_zero() {
    let features = matrix(&[[1.0, 2.0, 0.0], [2.0, 4.0, 0.0], [0.0, 1.0, 1.0], [1.0, 0.0, 3.0]]);
    let measure = Determinantal::from_features(&features).unwrap();
    let quotas = PartitionMatroid::new(&[0, 0, 1, 1], &[2, 1]).unwrap();
    assert_eq!(Solver::new().quotas_exact(&measure, &quotas), Ok(f64::NEG_INFINITY));
}

#[test]
fn what_cannot_be_certified_is_refused() {
    assert_eq!(Solver::new().power(&fano(), 2.0), Err(Error::NotStable));
    assert!(Solver::new().power(&complete_graph(3), -1.0).is_err());
    let measure = Determinantal::from_kernel(&DMatrix::<f64>::identity(60, 60)).unwrap();
    let pairs =
        PartitionMatroid::new(&(0..60).map(|item| item / 2).collect_vec(), &[1; 30]).unwrap();
    assert!(matches!(Solver::new().quotas_exact(&measure, &pairs), Err(Error::Intractable(_))));
    assert!(Solver::new().quotas(&measure, &pairs).unwrap().range.contains(30.0 * 2_f64.ln()));
}
