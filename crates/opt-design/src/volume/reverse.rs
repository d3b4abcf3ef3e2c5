use linalg_core::{RowMatrix, simd};
use rand::distr::Distribution;
use rand::{Rng, RngExt};

use super::{RowSample, Volume};

/// A row whose leverage is within this of 1 is needed for the rank, and is never removed.
const ESSENTIAL: f64 = 1e-10;

/// The sampler of [`Volume::reverse_iterative`]. A sample's rows are in ascending order, with
/// weights of 1.
#[derive(Debug, Clone, Copy)]
pub struct ReverseSampler<'a> {
    pub(super) volume: &'a Volume,
    pub(super) size: usize,
}

impl Distribution<RowSample> for ReverseSampler<'_> {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> RowSample {
        let Volume { basis, leverages } = self.volume;
        let columns = basis.ncols();
        let mut inverse: RowMatrix = RowMatrix::from_fn(columns, columns, |i, j| f64::from(i == j));
        // Each row that is left, with 1 less its leverage among those.
        let mut left: Vec<(usize, f64)> = leverages.iter().map(|h| 1.0 - h).enumerate().collect();
        while left.len() > self.size {
            // Those values sum to at least 1, so rejection takes at most d + 1 tries on average.
            let position = rng.random_range(0..left.len());
            if left[position].1 <= rng.random::<f64>().max(ESSENTIAL) {
                continue;
            }
            let (removed, spare) = left.swap_remove(position);
            let mut solved = vec![0.0; columns];
            simd::add_combination(&mut solved, basis.row(removed), &inverse.first_rows(columns));
            for (index, entry) in solved.iter().enumerate() {
                simd::add_scaled(inverse.row_mut(index), entry / spare, &solved);
            }
            for (row, rest) in &mut left {
                *rest -= simd::dot(basis.row(*row), &solved).powi(2) / spare;
            }
        }
        RowSample::unweighted(left.into_iter().map(|(row, _)| row).collect())
    }
}
