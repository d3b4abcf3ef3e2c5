//! Laws written out set by set.

use dpp_learn::nalgebra::DMatrix;
use dpp_learn::{Baskets, Model};
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

pub(crate) fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub(crate) fn uniform(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = rng(seed);
    DMatrix::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
}

/// A kernel of rank three, plus a diagonal.
pub(crate) fn kernel(items: usize, seed: u64) -> DMatrix<f64> {
    let factor = uniform(items, 3, seed);
    &factor * factor.transpose() + DMatrix::identity(items, items) * 0.2
}

/// Every possible set, with its probability.
pub(crate) struct Law {
    items: usize,
    pub(crate) sets: Vec<(Vec<usize>, f64)>,
}

impl Law {
    pub(crate) fn power(kernel: &DMatrix<f64>, exponent: f64, size: Option<usize>) -> Self {
        let items = kernel.nrows();
        let mut sets: Vec<(Vec<usize>, f64)> = (0..1 << items)
            .map(|mask| (0..items).filter(|item| mask >> item & 1 == 1).collect::<Vec<_>>())
            .filter(|set| size.is_none_or(|size| set.len() == size))
            .map(|set| {
                let minor = kernel.select_rows(&set).select_columns(&set);
                (set, minor.determinant().max(0.0).powf(exponent))
            })
            .collect();
        let total: f64 = sets.iter().map(|set| set.1).sum();
        sets.iter_mut().for_each(|set| set.1 /= total);
        Self { items, sets }
    }

    pub(crate) fn of(kernel: &DMatrix<f64>) -> Self {
        Self::power(kernel, 1.0, None)
    }

    pub(crate) fn draw(&self, count: usize, seed: u64) -> Baskets {
        let index = WeightedIndex::new(self.sets.iter().map(|set| set.1)).unwrap();
        Baskets::new(
            self.items,
            index.sample_iter(rng(seed)).take(count).map(|at| &self.sets[at].0),
        )
        .unwrap()
    }

    /// The Kullback-Leibler divergence from this law to another, given by its logarithm.
    pub(crate) fn divergence(&self, other: impl Fn(usize, &[usize]) -> f64) -> f64 {
        self.sets
            .iter()
            .enumerate()
            .map(|(at, (set, chance))| chance * (chance.ln() - other(at, set)))
            .sum()
    }

    pub(crate) fn misfit(&self, model: &Model) -> f64 {
        self.divergence(|_, set| model.log_probability(set).unwrap())
    }
}
