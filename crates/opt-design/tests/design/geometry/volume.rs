//! The samplers against their enumerated laws, and the identities that those laws obey.

use std::collections::HashMap;

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use opt_design::CoreError;
use opt_design::{Error, RowSample, Volume};
use rand::RngExt;
use rand::distr::Distribution;
use rand::seq::index;
use statrs::distribution::{ChiSquared, ContinuousCDF};
use statrs::function::factorial::binomial;

use super::{gaussian, rng};
use crate::assert_near;

const DRAWS: usize = 30_000;

type Law = Vec<(Vec<usize>, f64)>;

fn gram(x: &DMatrix<f64>, rows: &[usize]) -> DMatrix<f64> {
    x.select_rows(rows).tr_mul(&x.select_rows(rows))
}

fn inverse(matrix: DMatrix<f64>) -> DMatrix<f64> {
    matrix.try_inverse().unwrap()
}

fn fit(x: &DMatrix<f64>, y: &DVector<f64>) -> DVector<f64> {
    inverse(x.tr_mul(x)) * x.tr_mul(y)
}

fn dual_law(x: &DMatrix<f64>, k: usize) -> Law {
    let (m, d) = x.shape();
    let total = binomial((m - d) as u64, (k - d) as u64) * x.tr_mul(x).determinant();
    possible((0..m).combinations(k), |set| gram(x, set).determinant() / total)
}

fn leveraged_law(x: &DMatrix<f64>, k: usize) -> Law {
    let (m, d) = x.shape();
    let q = (x * inverse(x.tr_mul(x)) * x.transpose()).diagonal() / d as f64;
    let rescaled = DMatrix::from_fn(m, d, |row, column| x[(row, column)] / q[row].sqrt());
    let total = (k - d + 1..=k).product::<usize>() as f64 * x.tr_mul(x).determinant();
    possible((0..k).map(|_| 0..m).multi_cartesian_product(), |rows| {
        gram(&rescaled, rows).determinant() * rows.iter().map(|&i| q[i]).product::<f64>() / total
    })
}

fn possible(all: impl Iterator<Item = Vec<usize>>, probability: impl Fn(&[usize]) -> f64) -> Law {
    let law: Law =
        all.map(|rows| (rows.clone(), probability(&rows))).filter(|o| o.1 > 1e-13).collect();
    assert_near(law.iter().map(|(_, probability)| probability).sum(), 1.0, 1e-10);
    law
}

fn draws(sampler: impl Distribution<RowSample> + Send + Sync) -> impl Iterator<Item = RowSample> {
    sampler.sample_iter(rng(1)).take(DRAWS)
}

fn rows_of(
    sampler: impl Distribution<RowSample> + Send + Sync,
) -> impl Iterator<Item = Vec<usize>> {
    draws(sampler).map(|sample| sample.rows().to_vec())
}

/// Pearson's test on counts, with rare outcomes pooled. An impossible draw fails it.
fn fits(law: &Law, draws: impl Iterator<Item = Vec<usize>>) -> bool {
    let mut counts = draws.counts();
    let (mut cells, rare): (Vec<_>, Vec<_>) = (law.iter())
        .map(|(rows, p)| (p * DRAWS as f64, counts.remove(rows).unwrap_or(0) as f64))
        .partition(|cell| cell.0 >= 20.0);
    cells.extend(rare.into_iter().reduce(|a, b| (a.0 + b.0, a.1 + b.1)));
    let statistic =
        cells.iter().map(|(expected, found)| (found - expected).powi(2) / expected).sum();
    counts.is_empty() && ChiSquared::new(cells.len() as f64 - 1.0).unwrap().sf(statistic) > 1e-4
}

/// Not in general position: a row of zeros, a repeated row, and one that the rank needs.
fn degenerate() -> DMatrix<f64> {
    let mut x = gaussian(7, 3, 2);
    x.row_mut(2).fill(0.0);
    x.set_row(3, &x.row(4).clone_owned());
    x.view_mut((1, 0), (6, 1)).fill(0.0);
    x
}

#[test]
fn both_dual_samplers_follow_the_law_in_any_units() {
    for x in [gaussian(7, 3, 1), degenerate()] {
        let units = DMatrix::from_diagonal(&DVector::from_vec(vec![1e-200, 1.0, 1e200]));
        let volume = Volume::new(&(&x * units)).unwrap();
        for k in [3, 5] {
            let law = dual_law(&x, k);
            assert!(fits(&law, rows_of(volume.dual(k).unwrap())));
            assert!(fits(&law, rows_of(volume.reverse_iterative(k).unwrap())));
            let mut rng = rng(2);
            let uniform =
                (0..DRAWS).map(|_| index::sample(&mut rng, 7, k).iter().sorted().collect());
            assert!(!fits(&law, uniform));
        }
        assert_eq!(rng(0).sample(volume.dual(7).unwrap()).rows(), [0, 1, 2, 3, 4, 5, 6]);
    }
}

#[test]
fn the_leveraged_sampler_follows_its_law() {
    let x = gaussian(4, 2, 3);
    let volume = Volume::new(&x).unwrap();
    for k in [2, 3, 4] {
        let (law, sampler) = (leveraged_law(&x, k), volume.leveraged(k).unwrap());
        assert!(fits(&law, rows_of(&sampler)));
        assert!(!fits(&law, rows_of(&sampler).map(|rows| rows.into_iter().sorted().collect())));
    }
}

#[test]
fn the_mean_inverse_and_its_symmetric_polynomials_are_multiples_of_the_whole() {
    let (x, m, d) = (gaussian(8, 3, 4), 8, 3);
    let whole = inverse(x.tr_mul(&x));
    let symmetric = |matrix: &DMatrix<f64>, order| -> f64 {
        let values = matrix.symmetric_eigenvalues();
        values.iter().combinations(order).map(|some| some.into_iter().product::<f64>()).sum()
    };
    for k in d..=m {
        let law = dual_law(&x, k);
        let inverses = law.iter().map(|(set, p)| (inverse(gram(&x, set)), *p)).collect_vec();
        let factor = |j: usize| (m - d + j) as f64 / (k - d + j) as f64;
        let mean: DMatrix<f64> = inverses.iter().map(|(inverse, p)| inverse * *p).sum();
        assert!((mean - &whole * factor(1)).amax() < 1e-9);
        for order in 1..=d {
            let mean: f64 = inverses.iter().map(|(inverse, p)| p * symmetric(inverse, order)).sum();
            let expected = (1..=order).map(factor).product::<f64>() * symmetric(&whole, order);
            assert_near(mean / expected, 1.0, 1e-8);
        }
        let spectral: f64 = inverses.iter().map(|(i, p)| p * i.symmetric_eigenvalues().max()).sum();
        let bound = 1.0 + (d * (m - k)) as f64 / (k - d + 1) as f64;
        assert!(spectral <= bound * whole.symmetric_eigenvalues().max() * (1.0 + 1e-9));
    }
}

#[test]
fn out_of_general_position_the_mean_inverse_is_smaller() {
    let x = degenerate();
    let mean: f64 = dual_law(&x, 4).iter().map(|(set, p)| p * inverse(gram(&x, set)).trace()).sum();
    assert!(mean < 0.99 * 5.0 / 2.0 * inverse(x.tr_mul(&x)).trace());
}

#[test]
fn inclusion_probabilities_match_enumeration() {
    for (x, k) in [(gaussian(7, 3, 5), 5), (degenerate(), 4), (gaussian(3, 3, 6), 3)] {
        let (law, volume) = (dual_law(&x, k), Volume::new(&x).unwrap());
        for (row, found) in volume.dual(k).unwrap().inclusion_probabilities().iter().enumerate() {
            let holding = law.iter().filter(|(set, _)| set.contains(&row));
            assert_near(*found, holding.map(|(_, p)| p).sum(), 1e-10);
        }
    }
}

/// The library's fit to every outcome of a law, with its probability.
fn every_fit(
    x: &DMatrix<f64>,
    y: &DVector<f64>,
    law: Law,
    sampler: impl Distribution<RowSample>,
) -> Vec<(DVector<f64>, f64)> {
    let mut unseen: HashMap<_, _> = law.into_iter().collect();
    let count = unseen.len();
    let first_fit = |sample: RowSample| {
        let probability = unseen.remove(sample.rows())?;
        let responses = y.select_rows(sample.rows());
        Some((sample.regress(x, responses.as_slice()).unwrap().into(), probability))
    };
    let samples = sampler.sample_iter(rng(3)).take(100 * DRAWS);
    samples.filter_map(first_fit).take(count).collect()
}

#[test]
fn regression_is_unbiased_and_on_d_rows_loses_a_factor_of_d_plus_one() {
    let x = DMatrix::from_row_slice(5, 2, &[1., -2., 1., 0., 2., 1., 1., 3., -1., 1.]);
    let y = DVector::from_vec(vec![1.0, -2.0, 0.5, 4.0, 3.0]);
    let (volume, best) = (Volume::new(&x).unwrap(), fit(&x, &y));
    let loss = |coefficients: &DVector<f64>| (&x * coefficients - &y).norm_squared();
    for k in [2, 3, 4] {
        for fits in [
            every_fit(&x, &y, dual_law(&x, k), volume.dual(k).unwrap()),
            every_fit(&x, &y, leveraged_law(&x, k), volume.leveraged(k).unwrap()),
        ] {
            let mean: DVector<f64> = fits.iter().map(|(fit, p)| fit * *p).sum();
            assert!((mean - &best).amax() < 1e-10);
            if k == 2 {
                let mean_loss: f64 = fits.iter().map(|(fit, p)| p * loss(fit)).sum();
                assert_near(mean_loss / loss(&best), 3.0, 1e-10);
            }
        }
    }
}

#[test]
fn a_sample_recovers_an_exact_model_in_any_units() {
    let unit = |column: usize| 10f64.powi(10 * column as i32 - 200);
    let normal = gaussian(3000, 40, 8);
    let x = DMatrix::from_fn(3000, 40, |row, column| normal[(row, column)] * unit(column));
    let volume = Volume::new(&x).unwrap();
    let (dual, leveraged) = (volume.dual(40).unwrap(), volume.leveraged(100).unwrap());
    for sample in [rng(0).sample(dual), rng(0).sample(leveraged)] {
        let responses = sample.rows().iter().map(|&row| normal.row(row).sum()).collect_vec();
        for (column, found) in sample.regress(&x, &responses).unwrap().iter().enumerate() {
            assert_near(found * unit(column), 1.0, 1e-9);
        }
    }
}

#[test]
fn bad_input_is_named() {
    let mut x = gaussian(6, 3, 7);
    let volume = Volume::new(&x).unwrap();
    assert!(volume.dual(2).is_err() && volume.dual(7).is_err());
    assert!(volume.reverse_iterative(2).is_err() && volume.leveraged(usize::MAX).is_err());
    let sample = rng(0).sample(volume.dual(6).unwrap());
    assert!(matches!(sample.regress(&x, &[0.0; 5]), Err(Error::Core(CoreError::Length { .. }))));
    assert!(sample.regress(&x, &[f64::NAN; 6]).is_err());
    assert!(sample.regress(x.rows(0, 5), &[0.0; 6]).is_err());

    assert!(Volume::new(x.rows(0, 2)).is_err());
    x.set_column(1, &(x.column(0) * 1e7));
    assert!(Volume::new(&x).unwrap_err().to_string().contains("column 1 is aliased with column 0"));
    assert!(Volume::new(&DMatrix::<f64>::zeros(0, 2)).is_err());
}

#[test]
fn preparing_can_be_cancelled() {
    let cancel = |_| std::ops::ControlFlow::Break(());
    let cancelled = Volume::with_progress(&gaussian(20, 3, 0), &cancel).err();
    assert_eq!(cancelled, Some(opt_design::CoreError::Cancelled.into()));
}
