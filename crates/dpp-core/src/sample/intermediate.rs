//! Sampling through a small intermediate set, without forming the kernel.
//!
//! A sketch L̂ ≤ L gives each item the weight l = diag(L - L̂ + L̂(I + L̂)⁻¹), with sum s. Draw
//! t ~ Poisson(q e^(s/q)) items by weight, and let L̃ be their kernel with each copy rescaled by
//! s/(q l). Accept them with probability exp(tr L̂(I + L̂)⁻¹ - ts/q) det(I + L̃) / det(I + L̂), and
//! draw from the DPP of L̃. That is exact for any sketch and any q; they decide only the speed.

use std::sync::Arc;

use linalg_core::{Progress, dense, parallel};
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt};
use rand_distr::Poisson;

use super::Engine;
use super::elimination::LikelihoodLdl;
use crate::Error;
use crate::process::{Factorized, Likelihood};
use crate::spectrum::Outline;

/// Proposals that estimate the rate of acceptance.
const PILOTS: u32 = 6;
/// The most items that a proposal may have on average.
pub(super) const LARGEST_POOL: f64 = 8192.0;

#[derive(Debug)]
pub(super) struct Intermediate<'a> {
    kernel: Arc<Likelihood<'a>>,
    /// What multiplies the kernel.
    factor: f64,
    weights: Vec<f64>,
    by_weight: WeightedIndex<f64>,
    count: Poisson<f64>,
    /// s and q.
    total: f64,
    pool: f64,
    /// tr L̂(I + L̂)⁻¹ - ln det(I + L̂).
    offset: f64,
}

/// q for a total weight s. A proposal costs q³ and is accepted with probability e^(-s²/2q).
pub(super) fn pool_for(total: f64) -> f64 {
    total * (total / 4.0).max(2.0)
}

impl<'a> Intermediate<'a> {
    /// For the kernel times `factor`. `None` if the sketch is too coarse to accept often, which a
    /// few proposals from `pilot` show.
    pub(super) fn new(
        kernel: &Arc<Likelihood<'a>>,
        outline: &Outline,
        factor: f64,
        pilot: &mut dyn Rng,
    ) -> Result<Option<Self>, Error> {
        let values: Vec<f64> =
            outline.eigen.values.iter().map(|value| factor * value.max(0.0)).collect();
        let rank = values.len();
        let mut weights = vec![0.0; kernel.scales.len()];
        parallel::for_each_chunk(
            &mut weights,
            256,
            outline.factor.as_slice().len() * rank,
            |first, weights| {
                let rows = outline.factor.view().rows(first..first + weights.len());
                let rotated = dense::multiply(rows, outline.eigen.vectors.view().transpose());
                for (row, weight) in weights.iter_mut().enumerate() {
                    *weight = rotated
                        .row(row)
                        .iter()
                        .zip(&values)
                        .map(|(entry, value)| factor * entry * entry / (1.0 + value))
                        .sum();
                }
            },
        );
        outline.remainder.iter().for_each(|&(item, variance)| weights[item] += factor * variance);

        let total: f64 = weights.iter().sum();
        let pool = pool_for(total);
        let mean = pool * (total / pool).exp();
        let (true, Ok(by_weight), Ok(count)) =
            (mean <= LARGEST_POOL, WeightedIndex::new(&weights), Poisson::new(mean))
        else {
            return Ok(None);
        };
        let offset = values.iter().map(|value| value / (1.0 + value) - value.ln_1p()).sum();
        let sampler = Self {
            kernel: Arc::clone(kernel),
            factor,
            weights,
            by_weight,
            count,
            total,
            pool,
            offset,
        };

        let mut acceptance = 0.0;
        for _ in 0..PILOTS {
            let (items, count) = sampler.propose(pilot);
            kernel.kernel.check_among(
                &items.iter().map(|&(item, _)| item).collect::<Vec<_>>(),
                Progress::default(),
            )?;
            acceptance += sampler.weigh(&items, count).map_or(0.0, |(_, acceptance)| acceptance)
                / f64::from(PILOTS);
        }
        let with_perfect_sketch = (total + pool - mean).exp();
        Ok((acceptance >= with_perfect_sketch / 5.0).then_some(sampler))
    }

    /// The distinct items of a proposal with their numbers of copies, and the sum of those.
    fn propose(&self, rng: &mut dyn Rng) -> (Vec<(usize, f64)>, f64) {
        let count = self.count.sample(rng);
        let mut items: Vec<usize> =
            (0..count as usize).map(|_| self.by_weight.sample(rng)).collect();
        items.sort_unstable();
        (items.chunk_by(usize::eq).map(|copies| (copies[0], copies.len() as f64)).collect(), count)
    }

    /// A proposal's kernel, and the probability of accepting it.
    fn weigh(&self, proposal: &[(usize, f64)], count: f64) -> Option<(Factorized, f64)> {
        let share = self.total / self.pool;
        let scale = |&(item, copies): &(usize, f64)| {
            self.kernel.scales[item] * (self.factor * copies * share / self.weights[item]).sqrt()
        };
        let items: Vec<usize> = proposal.iter().map(|&(item, _)| item).collect();
        let matrix = self.kernel.submatrix(&items, &proposal.iter().map(scale).collect::<Vec<_>>());
        let inner = Factorized::new(items, matrix, Progress::default()).ok()??;
        let acceptance = (self.offset - count * share + inner.log_partition).exp();
        Some((inner, acceptance))
    }
}

impl Engine for Intermediate<'_> {
    fn draw(&self, rng: &mut dyn Rng, progress: Progress<'_>) -> Result<Vec<usize>, Error> {
        loop {
            progress.report("drawing", 0, 1)?;
            let (proposal, count) = self.propose(rng);
            if let Some((inner, acceptance)) = self.weigh(&proposal, count)
                && rng.random::<f64>() < acceptance
            {
                return LikelihoodLdl(inner).draw(rng, progress);
            }
        }
    }

    fn cost(&self) -> usize {
        (self.pool as usize + 32).pow(3)
    }
}
