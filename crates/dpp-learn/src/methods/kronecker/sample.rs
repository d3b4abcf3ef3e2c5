//! Exact draws that never touch a vector as long as the catalogue.

use linalg_core::{RowMatrix, simd};
use rand::distr::Distribution;
use rand::{Rng, RngExt};

use super::KroneckerDpp;

/// A draw of k items takes about n₁ + k³ log k operations.
impl Distribution<Vec<usize>> for KroneckerDpp {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> Vec<usize> {
        let chosen = self.eigenvectors(rng);
        let [first, second] = &self.spectra;
        let (mut basket, mut basis) = (Vec::new(), Vec::<Vec<f64>>::new());
        // The projection's chain rule, by rejection: propose an item by its marginal, which is a
        // mixture of products, and keep it by the share of its row that is still unspanned.
        while basket.len() < chosen.len() {
            let (a, b) = chosen[rng.random_range(0..chosen.len())];
            let (i, u) = (pick(&self.cumulative[0], a, rng), pick(&self.cumulative[1], b, rng));
            let item = i * second.values.len() + u;
            let mut row: Vec<f64> = chosen
                .iter()
                .map(|&(a, b)| first.vectors[(a, i)] * second.vectors[(b, u)])
                .collect();
            let whole = simd::dot(&row, &row);
            let span: Vec<&[f64]> = basis.iter().map(Vec::as_slice).collect();
            let (_, left) = simd::remove_span(&mut row, &span);
            if rng.random::<f64>() * whole < left && !basket.contains(&item) {
                simd::scale(&mut row, left.sqrt().recip());
                basis.push(row);
                basket.push(item);
            }
        }
        basket.sort_unstable();
        basket
    }
}

impl KroneckerDpp {
    /// Keeps each pair of eigenvectors with probability λ/(1 + λ). The eigenvalues fall along a row,
    /// so geometric jumps at the current rate, thinned where they land, skip most of the coins.
    fn eigenvectors<R: Rng + ?Sized>(&self, rng: &mut R) -> Vec<(usize, usize)> {
        let [first, second] = self.spectra.each_ref().map(|spectrum| &spectrum.values);
        let chance = |value: f64| value / (1.0 + value);
        let mut chosen = Vec::new();
        for (a, scale) in first.iter().enumerate() {
            let mut b = 0;
            while let Some(bound) =
                second.get(b).map(|value| scale * value).filter(|&bound| bound > 0.0)
            {
                b = b.saturating_add((-(1.0 - rng.random::<f64>()).ln() / bound.ln_1p()) as usize);
                let Some(value) = second.get(b) else { break };
                if rng.random::<f64>() * chance(bound) < chance(scale * value) {
                    chosen.push((a, b));
                }
                b += 1;
            }
        }
        chosen
    }
}

/// The running sums of each eigenvector's squares.
pub(super) fn cumulative_squares(vectors: &RowMatrix) -> RowMatrix {
    let mut sums = vectors.clone();
    for row in 0..sums.nrows() {
        let mut sum = 0.0;
        for entry in sums.row_mut(row) {
            sum += *entry * *entry;
            *entry = sum;
        }
    }
    sums
}

/// A coordinate of one eigenvector, drawn by its square.
fn pick<R: Rng + ?Sized>(cumulative: &RowMatrix, vector: usize, rng: &mut R) -> usize {
    let (sums, level) = (cumulative.row(vector), rng.random::<f64>());
    sums.partition_point(|&sum| sum <= level).min(sums.len() - 1)
}
