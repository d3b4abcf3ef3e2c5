//! Each rule picks what it says that it picks.

use dpp_apps::{Landmarks, Nystrom, Similarity};
use nalgebra::DMatrix;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::{minor, rbf, skewed, subsets, unexplained, uniform};

const DRAWS: u64 = 3000;

fn small_kernel() -> DMatrix<f64> {
    let (points, lengths) = (uniform(6, 2, 1), DMatrix::from_fn(6, 1, |i, _| 1.0 + i as f64 / 4.0));
    rbf(&points, &points, 1.0).component_mul(&(&lengths * lengths.transpose()))
}

fn settings(count: usize, rule: Landmarks) -> Nystrom<'static> {
    Nystrom::new(count).similarity(Similarity::Precomputed).landmarks(rule)
}

/// The p-value of a rule's sets of three, against weights for them.
fn p_value(rule: Landmarks, weight: impl Fn(&[usize]) -> f64) -> f64 {
    let (kernel, sets) = (small_kernel(), subsets(6, 3));
    let mut counts = vec![0.0; sets.len()];
    for seed in 0..DRAWS {
        let mut drawn = settings(3, rule).seed(seed).fit(&kernel).unwrap().indices().to_vec();
        drawn.sort_unstable();
        counts[sets.iter().position(|set| *set == drawn).unwrap()] += 1.0;
    }
    let total: f64 = sets.iter().map(|set| weight(set)).sum();
    let expected = sets.iter().map(|set| DRAWS as f64 * weight(set) / total);
    let statistic = expected.zip(counts).map(|(mean, count)| (count - mean).powi(2) / mean).sum();
    ChiSquared::new(sets.len() as f64 - 1.0).unwrap().sf(statistic)
}

#[test]
fn dpp_landmarks_follow_the_determinants() {
    let kernel = small_kernel();
    let weight = |set: &[usize]| minor(&kernel, set).determinant();
    assert!(p_value(Landmarks::Dpp, weight) > 1e-4);
    assert!(p_value(Landmarks::RandomPivots, weight) < 1e-4);
}

#[test]
fn blocked_random_pivots_follow_the_law_of_single_ones() {
    let kernel = small_kernel();
    let chance = |before: &[usize], next: usize| {
        let left = if before.is_empty() { kernel.clone() } else { unexplained(&kernel, before) };
        left[(next, next)] / left.trace()
    };
    let weight = |set: &[usize]| {
        let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        let of_order =
            |[a, b, c]: [usize; 3]| chance(&[], a) * chance(&[a], b) * chance(&[a, b], c);
        orders.iter().map(|order| of_order(order.map(|at| set[at]))).sum()
    };
    assert!(p_value(Landmarks::RandomPivots, weight) > 1e-4);
    assert!(p_value(Landmarks::Uniform, weight) < 1e-4);
}

#[test]
fn the_mean_error_of_a_dpp_is_a_ratio_of_symmetric_polynomials() {
    let kernel = small_kernel();
    let volume = |set: &[usize]| minor(&kernel, set).determinant();
    let polynomial = |size| subsets(6, size).iter().map(|set| volume(set)).sum::<f64>();
    // Uniform draws reach every set, and so give the library's own error for each.
    let mut errors = std::collections::BTreeMap::new();
    for seed in 0..400 {
        let found = settings(3, Landmarks::Uniform).seed(seed).approximate(&kernel).unwrap();
        let mut set = found.model.indices().to_vec();
        set.sort_unstable();
        errors.insert(set, found.trace_error);
    }
    assert_eq!(errors.len(), 20);
    let weighted: f64 = errors.iter().map(|(set, error)| volume(set) * error).sum();
    assert!((weighted / (4.0 * polynomial(4)) - 1.0).abs() < 1e-10);
}

#[test]
fn greedy_rules_match_their_slow_definitions() {
    type Score = fn(&DMatrix<f64>, usize) -> f64;
    let residual: Score = |left, i| left[(i, i)];
    let gain: Score = |left, i| left.column(i).norm_squared() / left[(i, i)];
    // The pool of the trace rule holds all of so few rows.
    for (rule, rows, score) in [(Landmarks::Greedy, 300, residual), (Landmarks::Trace, 100, gain)] {
        let points = uniform(rows, 40, 2);
        let mut left = &points * points.transpose();
        let settings = Nystrom::new(25).similarity(Similarity::Linear).landmarks(rule);
        for &pick in settings.fit(&points).unwrap().indices() {
            let open = (0..rows).filter(|&i| left[(i, i)] > 1e-9);
            assert_eq!(
                open.max_by(|&a, &b| score(&left, a).total_cmp(&score(&left, b))),
                Some(pick)
            );
            left = unexplained(&left, &[pick]);
        }
    }
}

#[test]
fn the_default_has_the_least_error_on_skewed_rows() {
    let points = skewed(3000, 4, 3);
    let error = |rule| Nystrom::new(100).landmarks(rule).approximate(&points).unwrap().trace_error;
    let default = error(Landmarks::default());
    assert!(default < 0.5 * error(Landmarks::Uniform));
    assert!(default < error(Landmarks::RandomPivots) && default < error(Landmarks::Greedy));
}
