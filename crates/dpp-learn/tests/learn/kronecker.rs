use std::collections::HashMap;

use dpp_learn::CoreError;
use dpp_learn::nalgebra::DMatrix;
use dpp_learn::{Baskets, Error, Kind, KroneckerDpp, Learn, Model};
use rand::distr::Distribution;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::laws::{Law, kernel, rng, uniform};

/// Pearson's test of a sampler's counts against a law, with the rare sets pooled.
fn p_value(sampler: &KroneckerDpp, law: &Law) -> f64 {
    const DRAWS: usize = 60_000;
    let mut counts = HashMap::new();
    sampler
        .sample_iter(rng(0))
        .take(DRAWS)
        .for_each(|set| *counts.entry(set).or_insert(0.0) += 1.0);
    let cells = law
        .sets
        .iter()
        .map(|(set, chance)| (chance * DRAWS as f64, counts.remove(set).unwrap_or(0.0)));
    let (mut cells, rare): (Vec<_>, Vec<_>) = cells.partition(|cell| cell.0 >= 20.0);
    cells.push(rare.iter().fold((1e-9, 0.0), |pool, cell| (pool.0 + cell.0, pool.1 + cell.1)));
    assert!(counts.is_empty(), "not sets in order: {counts:?}");
    let statistic =
        cells.iter().map(|(expected, found)| (found - expected).powi(2) / expected).sum();
    ChiSquared::new(cells.len() as f64 - 1.0).unwrap().sf(statistic)
}

#[test]
fn draws_match_enumeration() {
    let thin = uniform(3, 2, 5);
    for (first, second) in [
        (kernel(2, 0), kernel(4, 1)),
        (kernel(3, 2) * 5.0, kernel(3, 3)),
        (&thin * thin.transpose(), kernel(2, 4) * 3.0),
        (DMatrix::identity(2, 2) * 0.1, kernel(4, 6)),
    ] {
        let dpp = KroneckerDpp::new(&first, &second).unwrap();
        assert!(p_value(&dpp, &Law::of(&first.kronecker(&second))) > 1e-4);
        let too_large = KroneckerDpp::new(&(&first * 1.1), &second).unwrap();
        assert!(p_value(&too_large, &Law::of(&first.kronecker(&second))) < 1e-6);
    }
}

#[test]
fn probabilities_match_enumeration_however_the_scale_is_shared() {
    let (first, second) = (kernel(2, 0), kernel(3, 1));
    let law = Law::of(&first.kronecker(&second));
    for scale in [1.0, 1e-100, 7.0] {
        let dpp = KroneckerDpp::new(&(&first * scale), &(&second / scale)).unwrap();
        for (set, chance) in &law.sets {
            assert!((dpp.log_probability(set).unwrap() - chance.ln()).abs() < 1e-10);
        }
        assert!(law.misfit(&dpp.to_model().unwrap()).abs() < 1e-10);
    }
}

#[test]
fn planted_factors_are_recovered() {
    for seed in 0..4 {
        let law = Law::of(&kernel(3, seed).kronecker(&kernel(3, seed + 10)));
        let baskets = law.draw(20_000, seed);
        let independent = law.misfit(&Model::independent(&baskets));
        for learn in [Learn::new(), Learn::new().kind(Kind::Picard)] {
            let model = learn.fit_kronecker(&baskets, 3, 3).unwrap().model;
            let misfit = law.divergence(|_, set| model.log_probability(set).unwrap());
            assert!(
                misfit < 0.1 * independent,
                "{seed}, {learn:?}: {misfit} against {independent}"
            );
            let [first, second] = model.factors();
            assert!((first.trace() - second.trace()).abs() < 1e-9);
        }
    }
}

#[test]
fn a_large_grid_is_sampled_without_its_kernel() {
    let (first, second) = (kernel(300, 0) * 0.02, kernel(200, 1) * 0.01);
    let dpp = KroneckerDpp::new(&first, &second).unwrap();
    let values = first.symmetric_eigenvalues() * second.symmetric_eigenvalues().transpose();
    let expected = values.map(|value| value / (1.0 + value)).sum();
    let mean =
        (&dpp).sample_iter(rng(0)).take(1000).map(|set| set.len() as f64).sum::<f64>() / 1000.0;
    assert!(
        (mean - expected).abs() < 5.0 * (expected / 1000.0).sqrt(),
        "{mean} against {expected}"
    );
    assert!(matches!(dpp.to_model(), Err(Error::TooManyForDense { items: 60_000, .. })));
}

#[test]
fn bad_grids_and_factors_are_errors() {
    let baskets = Baskets::new(6, [[0, 5]]).unwrap();
    for (rows, columns) in [(2, 2), (0, 6), (usize::MAX, 2)] {
        assert!(matches!(
            Learn::new().fit_kronecker(&baskets, rows, columns),
            Err(Error::Core(CoreError::Length { .. }))
        ));
    }
    assert!(Learn::new().fit_kronecker(&baskets, 2, 3).unwrap().log_likelihood > -2.0);
    let good = kernel(2, 0);
    for bad in [-&good, uniform(2, 2, 0), uniform(2, 3, 0), &good * f64::NAN] {
        assert!(KroneckerDpp::new(&good, &bad).is_err());
    }
    assert!(KroneckerDpp::new(&(&good * 1e180), &(&good * 1e180)).is_err());
    assert!(KroneckerDpp::new(&good, &(&good * 0.0)).unwrap().sample(&mut rng(0)).is_empty());
}
