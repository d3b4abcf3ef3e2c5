//! How far each of some vectors lies from the non-negative combinations of the others.

use linalg_core::dense::Cholesky;
use linalg_core::{RowMatrix, simd};

const MOST_SWEEPS: usize = 50;

/// Vectors of unit length, known by their inner products.
pub(super) struct Directions {
    cosines: RowMatrix,
}

impl Directions {
    /// From the inner products of vectors of any length.
    pub(super) fn new(count: usize, product: impl Fn(usize, usize) -> f64) -> Self {
        let scales: Vec<f64> =
            (0..count).map(|index| product(index, index).max(1e-30).sqrt().recip()).collect();
        let cosine = |i, j| if i == j { 1.0 } else { product(i, j) * scales[i] * scales[j] };
        Self { cosines: RowMatrix::from_fn(count, count, cosine) }
    }

    /// Each one's squared distance from the span of the others: a cheap bound on that from their cone.
    pub(super) fn span_distances(&self) -> Vec<f64> {
        const SHIFT: f64 = 1e-5;
        let mut shifted = self.cosines.clone();
        let mut inverse_diagonal = vec![0.0; shifted.nrows()];
        (0..shifted.nrows()).for_each(|index| shifted[(index, index)] += SHIFT);
        let Some(factor) = Cholesky::new(shifted.view()) else {
            return inverse_diagonal;
        };
        for row in factor.inverse_lower().first_rows(shifted.nrows()) {
            inverse_diagonal.iter_mut().zip(row).for_each(|(sum, entry)| *sum += entry * entry);
        }
        inverse_diagonal.iter().map(|entry| entry.recip() - SHIFT).collect()
    }

    /// The squared distance of `target` from the cone of the others that are `present`, by
    /// coordinate descent. Stopping early can only overstate it.
    pub(super) fn cone_distance(&self, target: usize, present: &[bool]) -> f64 {
        let mut weights = vec![0.0; present.len()];
        let mut overlaps = self.cosines.row(target).to_vec();
        let mut distance = 1.0;
        for _ in 0..MOST_SWEEPS {
            let before = distance;
            for other in (0..present.len()).filter(|&other| present[other] && other != target) {
                let step = overlaps[other].max(-weights[other]);
                if step != 0.0 {
                    distance -= step * (2.0 * overlaps[other] - step);
                    weights[other] += step;
                    simd::add_scaled(&mut overlaps, -step, self.cosines.row(other));
                }
            }
            if before - distance < 1e-3 * distance {
                break;
            }
        }
        distance.max(0.0)
    }
}
