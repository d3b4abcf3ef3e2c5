use std::ops::ControlFlow;

use itertools::Itertools;
use nalgebra::DMatrix;
use stable_poly::*;

use crate::oracle::*;

#[track_caller]
fn assert_finds(polynomial: &impl Polynomial, target: &[f64], truth: f64) {
    for steps in [0, 1, 2, 4, 8, 16] {
        let early = Solver::new().max_iterations(steps).capacity(polynomial, target).unwrap();
        assert!(early.range.contains(truth), "{truth} after {steps}: {early:?}");
    }
    let bounds = Solver::new().capacity(polynomial, target).unwrap();
    assert!(
        bounds.range.contains(truth) && bounds.range.upper - bounds.range.lower < 1e-6,
        "{truth}: {bounds:?}"
    );
    assert_eq!(bounds.convergence.stop, Stop::Converged);
}

/// A tilt gives the exact capacity at its own marginals.
fn assert_finds_tilt(polynomial: &impl Polynomial, seed: u64) {
    let tilt = uniform(polynomial.variables(), 2.0, &mut rng(seed));
    let (log_value, target) = polynomial.at(&tilt).unwrap();
    assert_finds(
        polynomial,
        &target,
        log_value - target.iter().zip(&tilt).map(|(a, y)| a * y).sum::<f64>(),
    );
}

#[test]
fn interior_targets_are_bracketed_at_every_stop() {
    for seed in 0..12 {
        assert_finds_tilt(
            &dpp(6, 4, [None, Some(2), Some(4)][seed as usize % 3], 1.0, seed).0,
            seed,
        );
        assert_finds_tilt(&complete_graph(5), seed);
        assert_finds_tilt(&fano(), seed);
        let forms = DMatrix::from_vec(3, 5, uniform(15, 2.0, &mut rng(seed))).map(f64::exp);
        assert_finds_tilt(&LinearForms::new(&forms).unwrap(), seed);
    }
}

#[test]
fn a_vertex_has_its_coefficient_as_capacity() {
    for (measure, law) in dpps() {
        let (set, log) = &law[law.len() / 2];
        assert_finds(
            &measure,
            &(0..6).map(|item| f64::from(set.contains(&item))).collect_vec(),
            *log,
        );
    }
}

#[test]
fn the_triangle_of_ones_has_capacity_one() {
    let triangle = DMatrix::from_fn(10, 10, |i, j| f64::from(j >= i));
    assert_finds(&LinearForms::new(&triangle).unwrap(), &[1.0; 10], 0.0);
}

#[test]
fn a_face_has_the_capacity_of_its_terms() {
    let a = 0.1_f64.sqrt();
    let entropy = -a * a.ln() - (1.0 - a) * (1.0 - a).ln();
    assert_finds(&Elementary::new(4, 2).unwrap(), &[1.0, a, 1.0 - a, 0.0], entropy);
}

#[test]
fn targets_outside_the_polytope_have_capacity_zero() {
    // Edges 0, 1 and 3 of K4 are a triangle, of which a tree holds at most two.
    for excess in [0.3, 1e-2, 1e-4, 1e-7] {
        let (inner, outer) = (2.0 / 3.0 + excess, 1.0 / 3.0 - excess);
        let target = [inner, inner, outer, inner, outer, outer];
        let bounds = Solver::new().capacity(&complete_graph(4), &target).unwrap();
        assert_eq!(bounds.range.upper, f64::NEG_INFINITY, "{excess}: {bounds:?}");
    }
    let no_matching = DMatrix::from_fn(4, 4, |i, j| f64::from(i == 0 || j == 0));
    let forms = LinearForms::new(&no_matching).unwrap();
    for target in [[1.0; 4], [0.5; 4]] {
        assert!(Solver::new().capacity(&forms, &target).unwrap().range.upper.is_infinite());
    }
}

#[test]
fn many_variables_are_certified_without_a_hessian() {
    let logs = uniform(400, 3.0, &mut rng(0));
    let sets = Elementary::new(400, 50).unwrap();
    let truth = sets.log_total().unwrap() + logs.iter().sum::<f64>() / 8.0;
    let bounds = Solver::new().capacity(&Scaled::new(sets, &logs).unwrap(), &[0.125; 400]).unwrap();
    assert!(bounds.range.contains(truth) && bounds.range.upper - bounds.range.lower < 0.01);
}

#[test]
fn bad_targets_and_cancelled_solves_are_errors() {
    let trees = complete_graph(3);
    assert!(Solver::new().capacity(&trees, &[1.0]).is_err());
    assert!(Solver::new().capacity(&trees, &[1.0, f64::NAN, 1.0]).is_err());
    let cancel = |_: Step| ControlFlow::Break(());
    let cancelled = Solver::new().progress(&cancel).capacity(&trees, &[0.5, 0.6, 0.9]);
    assert_eq!(cancelled, Err(linalg_core::Error::Cancelled.into()));
}
