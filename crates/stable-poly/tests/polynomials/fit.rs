use itertools::Itertools;
use stable_poly::*;

use crate::oracle::*;

#[test]
fn weights_are_recovered_from_trees_in_exact_proportion() {
    let (graph, logs) = (complete_graph(4), [1.0, 2.0, 3.0, 1.0, 4.0, 2.0].map(f64::ln));
    let law = Explicit::expand(&Scaled::new(&graph, &logs).unwrap()).unwrap();
    let trees =
        law.terms().flat_map(|(tree, weight)| vec![tree; weight.round() as usize]).collect_vec();
    let fit = WeightFit::new().fit(&graph, &trees).unwrap();
    assert_eq!((fit.prior, fit.convergence.stop), (0.0, Stop::Converged));
    (0..6).for_each(|edge| {
        assert_close(fit.log_weights[edge] - fit.log_weights[0], logs[edge], 1e-8)
    });
    let shares = law.terms().map(|(_, weight)| weight / trees.len() as f64);
    assert_close(fit.log_likelihood, shares.map(|share| share * share.ln()).sum(), 1e-9);
}

#[test]
fn a_free_size_process_matches_the_frequencies() {
    let sets: [&[usize]; 5] = [&[], &[0, 1], &[2], &[0, 3], &[0, 1, 2]];
    let fit = WeightFit::new().fit(&dpp(4, 4, None, 1.0, 0).0, &sets).unwrap();
    fit.marginals
        .iter()
        .zip([0.6, 0.4, 0.4, 0.2])
        .for_each(|(&found, seen)| assert_close(found, seen, 1e-8));
}

#[test]
fn items_always_or_never_seen_keep_finite_weights() {
    let (pairs, sets) = (Elementary::new(4, 2).unwrap(), [[0, 1], [0, 2], [0, 1]]);
    let fit = WeightFit::new().fit(&pairs, &sets).unwrap();
    assert_eq!(fit.prior, 1.0);
    assert_close(fit.marginals[0], 3.5 / 4.0, 1e-8);
    assert_close(fit.marginals[3], 0.5 / 4.0, 1e-8);
    let plain = WeightFit::new().prior(0.0).fit(&pairs, &sets).unwrap();
    assert_close(plain.log_likelihood, (4.0_f64 / 27.0).ln() / 3.0, 1e-8);
    assert!(plain.log_weights.iter().all(|log| log.abs() < 100.0));
}

#[test]
fn the_prior_is_added_just_when_the_maximum_does_not_exist() {
    // Every tree has two edges of the triangle 0, 1, 3, though no edge is always or never seen.
    let trees = [[0, 1, 2], [0, 3, 4], [1, 3, 5]];
    assert_eq!(WeightFit::new().fit(&complete_graph(4), &trees).unwrap().prior, 1.0);
    let bridged = SpanningTrees::new(3, &[(0, 1), (1, 2), (1, 2), (0, 0)]).unwrap();
    let fit = WeightFit::new().fit(&bridged, &[[0, 1], [0, 1], [0, 2]]).unwrap();
    assert_eq!(fit.prior, 0.0);
    assert_close(fit.log_weights[1] - fit.log_weights[2], 2_f64.ln(), 1e-8);
}

#[test]
fn impossible_sets_are_named() {
    let fit = WeightFit::new().fit(&complete_graph(4), &[[0, 1, 2], [0, 1, 3]]);
    assert_eq!(fit, Err(Error::ImpossibleSet(1)));
}
