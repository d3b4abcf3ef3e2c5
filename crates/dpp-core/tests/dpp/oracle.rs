//! Brute force, in plain nalgebra.

use std::collections::BTreeMap;

use dpp_core::nalgebra::DMatrix;
use dpp_core::rand::rngs::ChaCha8Rng;
use dpp_core::rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use statrs::distribution::{ChiSquared, ContinuousCDF};

pub(crate) type Law = BTreeMap<Vec<usize>, f64>;

/// A right sampler fails one test in a million.
pub(crate) const LEVEL: f64 = 1e-6;

pub(crate) fn gaussian(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(rows, columns, |_, _| rng.sample(StandardNormal))
}

pub(crate) fn linear(features: &DMatrix<f64>) -> DMatrix<f64> {
    features * features.transpose()
}

pub(crate) fn cosine(features: &DMatrix<f64>) -> DMatrix<f64> {
    let products = linear(features);
    products
        .map_with_location(|i, j, product| product / (products[(i, i)] * products[(j, j)]).sqrt())
}

pub(crate) fn rbf(points: &DMatrix<f64>, bandwidth: f64) -> DMatrix<f64> {
    let entry = |i, j| {
        (-(points.row(i) - points.row(j)).norm_squared() / (2.0 * bandwidth * bandwidth)).exp()
    };
    DMatrix::from_fn(points.nrows(), points.nrows(), entry)
}

pub(crate) fn minor(kernel: &DMatrix<f64>, set: &[usize]) -> f64 {
    kernel.select_rows(set).select_columns(set).determinant()
}

pub(crate) fn subsets(items: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..1usize << items).map(move |bits| (0..items).filter(|item| bits >> item & 1 == 1).collect())
}

/// The law of the DPP, given that `allowed` holds.
pub(crate) fn enumerate(kernel: &DMatrix<f64>, allowed: impl Fn(&[usize]) -> bool) -> Law {
    let weighted = subsets(kernel.nrows())
        .filter(|set| allowed(set))
        .map(|set| (set.clone(), minor(kernel, &set)));
    let weights: Law = weighted.filter(|&(_, weight)| weight > 1e-12).collect();
    let total: f64 = weights.values().sum();
    weights.into_iter().map(|(set, weight)| (set, weight / total)).collect()
}

/// Pearson's test on counts, with rare outcomes pooled. An impossible outcome gives zero.
pub(crate) fn p_value(samples: &[Vec<usize>], law: &Law) -> f64 {
    let mut counts: BTreeMap<&[usize], f64> = BTreeMap::new();
    for sample in samples {
        if !law.contains_key(sample) {
            return 0.0;
        }
        *counts.entry(sample).or_default() += 1.0;
    }
    let mut cells: Vec<(f64, f64)> = law
        .iter()
        .map(|(set, p)| {
            (p * samples.len() as f64, counts.get(set.as_slice()).copied().unwrap_or(0.0))
        })
        .collect();
    cells.sort_by(|a, b| b.0.total_cmp(&a.0));
    while let [.., before, last] = cells.as_mut_slice()
        && last.0.min(before.0) < 10.0
    {
        *before = (before.0 + last.0, before.1 + last.1);
        cells.pop();
    }
    if cells.len() == 1 {
        return 1.0;
    }
    let statistic =
        cells.iter().map(|(expected, count)| (count - expected).powi(2) / expected).sum();
    ChiSquared::new(cells.len() as f64 - 1.0).unwrap().sf(statistic)
}

/// The variance of `item` given `picks`.
pub(crate) fn residual(kernel: &DMatrix<f64>, picks: &[usize], item: usize) -> f64 {
    minor(kernel, &[picks, &[item]].concat()) / minor(kernel, picks)
}

#[track_caller]
pub(crate) fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}
