use dpp_core::Sampler;
use rand::Rng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::seq::SliceRandom;

use super::{RowSample, Volume};
use crate::{CoreError, Error};

/// The sampler of [`Volume::leveraged`]. With q a row's leverage over d, a sequence has probability
/// proportional to det(Σ xxᵀ/q) Π q, and each of its k rows has the weight 1/(kq).
///
/// A draw is d rows from the projection DPP and k - d independent ones from q, shuffled, so none
/// is rejected.
#[derive(Debug)]
pub struct LeveragedSampler<'a> {
    volume: &'a Volume,
    projection: Sampler<'a>,
    by_leverage: WeightedIndex<f64>,
    size: usize,
}

impl<'a> LeveragedSampler<'a> {
    pub(super) fn new(volume: &'a Volume, size: usize) -> Result<Self, Error> {
        let by_leverage = WeightedIndex::new(&volume.leverages)
            .map_err(|_| Error::Core(CoreError::Empty("rows with leverage")))?;
        Ok(Self { volume, projection: volume.projection()?, by_leverage, size })
    }
}

impl Distribution<RowSample> for LeveragedSampler<'_> {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> RowSample {
        let mut rows = self.projection.sample(rng);
        let share = rows.len() as f64 / self.size as f64;
        rows.resize_with(self.size, || self.by_leverage.sample(rng));
        rows.shuffle(rng);
        let weights = rows.iter().map(|&row| share / self.volume.leverages[row]).collect();
        RowSample { rows, weights }
    }
}
