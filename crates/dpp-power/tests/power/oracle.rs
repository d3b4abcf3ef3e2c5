//! Laws by enumeration, from kernels of whole numbers so that a singular set is exactly so.

use std::collections::HashMap;

use dpp_power::{Kernel, PowerDpp, Sampling};
use nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use statrs::distribution::{ChiSquared, ContinuousCDF};

/// The p-value below which counts are said not to fit.
pub(crate) const REJECTED: f64 = 1e-5;

pub(crate) fn features(items: usize, rank: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(items, rank, |_, _| rng.random_range(-3..=3).into())
}

/// Rank 3, with a copy, a multiple, a sum of two rows and a row of zeros.
pub(crate) fn degenerate() -> DMatrix<f64> {
    let rows = [1, 2, 0, 1, 2, 0, 3, 6, 0, 0, 1, 3, 1, 3, 3, 2, 0, 1, 0, 0, 0, 1, 1, 1];
    DMatrix::from_row_slice(8, 3, &rows.map(f64::from))
}

pub(crate) fn process(features: &DMatrix<f64>, power: f64, size: Option<usize>) -> PowerDpp<'_> {
    let dpp = PowerDpp::new(Kernel::linear(features).unwrap(), power).unwrap();
    size.map_or(dpp.clone(), |size| dpp.with_size(size).unwrap())
}

pub(crate) fn determinant(features: &DMatrix<f64>, set: &[usize]) -> f64 {
    let rows = features.select_rows(set);
    if set.len() > features.ncols() {
        0.0
    } else {
        (&rows * rows.transpose()).determinant().round()
    }
}

pub(crate) struct Law {
    pub(crate) weights: HashMap<Vec<usize>, f64>,
    pub(crate) total: f64,
}

impl Law {
    pub(crate) fn new(
        features: &DMatrix<f64>,
        power: f64,
        allows: impl Fn(&[usize]) -> bool,
    ) -> Self {
        let items = features.nrows();
        let sets = (0..1u32 << items)
            .map(|mask| (0..items).filter(|item| mask >> item & 1 == 1).collect::<Vec<_>>());
        let weighed = sets.filter(|set| allows(set)).map(|set| (determinant(features, &set), set));
        Self::of(weighed.filter(|&(det, _)| det > 0.0).map(|(det, set)| (set, det.powf(power))))
    }

    pub(crate) fn sized(features: &DMatrix<f64>, power: f64, size: Option<usize>) -> Self {
        Self::new(features, power, |set| size.is_none_or(|size| size == set.len()))
    }

    pub(crate) fn of(weights: impl IntoIterator<Item = (Vec<usize>, f64)>) -> Self {
        let weights: HashMap<_, _> = weights.into_iter().collect();
        Self { total: weights.values().sum(), weights }
    }

    /// Pearson's test, with the rare sets pooled. An impossible set gives zero.
    pub(crate) fn p_value(&self, draws: &[Vec<usize>]) -> f64 {
        let mut counts: HashMap<&[usize], f64> = HashMap::new();
        draws.iter().for_each(|set| *counts.entry(set).or_default() += 1.0);
        let (mut cells, mut pool) = (Vec::new(), (1.0, 1.0));
        for (set, weight) in &self.weights {
            let cell =
                (weight / self.total * draws.len() as f64, counts.remove(&set[..]).unwrap_or(0.0));
            if cell.0 < 10.0 { pool = (pool.0 + cell.0, pool.1 + cell.1) } else { cells.push(cell) }
        }
        let freedom = cells.len() as f64;
        let statistic =
            cells.iter().chain([&pool]).map(|(mean, count)| (count - mean).powi(2) / mean).sum();
        if counts.is_empty() { ChiSquared::new(freedom).unwrap().sf(statistic) } else { 0.0 }
    }

    #[track_caller]
    pub(crate) fn assert_sampled_by(&self, dpp: &PowerDpp<'_>, draws: usize) {
        let draws = Sampling::new().draws(draws).seed(1).run(dpp).unwrap();
        let (fit, diagnostic) = (self.p_value(&draws.sets), draws.diagnostic);
        assert!(
            fit > REJECTED && diagnostic.converged,
            "p = {}, size {:?}: {fit}, {diagnostic:?}",
            dpp.power(),
            dpp.size()
        );
    }
}
