use dpp_core::Sampler;
use rand::Rng;
use rand::distr::Distribution;
use rand::seq::index;

use super::{RowSample, Volume};

/// The sampler of [`Volume::dual`]. A sample's rows are in ascending order, with weights of 1.
///
/// By the Cauchy-Binet formula a draw is d rows from the projection DPP, and the rest uniform.
#[derive(Debug)]
pub struct DualSampler<'a> {
    pub(super) volume: &'a Volume,
    pub(super) projection: Sampler<'a>,
    pub(super) size: usize,
}

impl DualSampler<'_> {
    /// For each row, the probability that a sample holds it.
    pub fn inclusion_probabilities(&self) -> Vec<f64> {
        let (rows, columns) = (self.volume.basis.nrows(), self.volume.basis.ncols());
        let filled = (self.size - columns) as f64 / (rows - columns).max(1) as f64;
        self.volume.leverages.iter().map(|leverage| leverage + (1.0 - leverage) * filled).collect()
    }
}

impl Distribution<RowSample> for DualSampler<'_> {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> RowSample {
        let core = self.projection.sample(rng);
        let others = self.volume.basis.nrows() - core.len();
        let skip_core =
            |rank| core.iter().fold(rank, |row, &taken| row + usize::from(taken <= row));
        let fill = index::sample(rng, others, self.size - core.len()).into_iter().map(skip_core);
        RowSample::unweighted(fill.chain(core.iter().copied()).collect())
    }
}
