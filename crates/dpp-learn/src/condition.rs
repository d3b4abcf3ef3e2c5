//! Conditioning a factored kernel on a basket, for all items at once.

use linalg_core::dense::{multiply, multiply_add};
use linalg_core::{RowMatrix, simd};

use crate::likelihood::inverse_core;
use crate::minors::invert;
use crate::weights::Weights;

/// Candidates scored at a time, so that their products stay in the cache.
const BLOCK: usize = 256;

/// A kernel diag(d) + FMFᵀ, whose M has a positive semi-definite symmetric part.
#[derive(Debug, Clone)]
pub(crate) struct Conditioner {
    pub(crate) own: Vec<f64>,
    /// Fᵀ.
    pub(crate) columns: RowMatrix,
    /// M.
    pub(crate) core: RowMatrix,
    /// The kernel's whole diagonal.
    alone: Vec<f64>,
}

impl Conditioner {
    /// L, whose gains are in proportion to the probability of being the one next item.
    pub(crate) fn of_likelihood(weights: &Weights) -> Self {
        Self {
            own: weights.diagonal.clone(),
            columns: RowMatrix::from_view(weights.factor.view().transpose()),
            core: weights.core(),
            alone: (0..weights.items()).map(|item| weights.entry(item, item)).collect(),
        }
    }

    /// K = I - (I + L)⁻¹, whose gains are the probabilities of inclusion, or `None` if rounding
    /// hides it.
    pub(crate) fn of_marginal(weights: &Weights) -> Option<Self> {
        if weights.width() == 0 {
            let own: Vec<f64> = weights.diagonal.iter().map(|d| d / (1.0 + d)).collect();
            return Some(Self { alone: own.clone(), own, ..Self::of_likelihood(weights) });
        }
        let (core, mut factor) = (inverse_core(weights)?.1, weights.factor.clone());
        for (item, entry) in weights.diagonal.iter().enumerate() {
            simd::scale(factor.row_mut(item), 1.0 / (1.0 + entry));
        }
        let own: Vec<f64> = weights.diagonal.iter().map(|d| d / (1.0 + d)).collect();
        let product = multiply(factor.view(), core.view());
        let whole = |(item, own)| own + simd::dot(product.row(item), factor.row(item)).max(0.0);
        let alone = own.iter().enumerate().map(whole).collect();
        Some(Self { own, columns: RowMatrix::from_view(factor.view().transpose()), core, alone })
    }

    /// The factor by which each item j would multiply the determinant of the basket A, which for a
    /// kernel N is `N_jj - N_jA N_A⁻¹ N_Aj`, or `None` if that determinant is zero.
    pub(crate) fn gains(&self, basket: &[usize]) -> Option<Vec<f64>> {
        let (mut gains, size) = (self.alone.clone(), basket.len());
        if size > 0 && self.core.nrows() > 0 {
            let (sides, mut products) = (self.sides(basket)?, vec![0.0; 2 * size * BLOCK]);
            for (first, gains) in (0..).step_by(BLOCK).zip(gains.chunks_mut(BLOCK)) {
                let candidates = self.columns.view().columns(first..first + gains.len());
                products.fill(0.0);
                multiply_add(&mut products, BLOCK, 1.0, sides.view(), candidates);
                simd::vectorized(
                    #[inline(always)]
                    || self.subtract(&products, first, gains),
                );
            }
        }
        basket.iter().for_each(|&item| gains[item] = 0.0);
        Some(gains)
    }

    /// Rows that, times an item's row of F, give by turns an entry of `N_jA` and of `N_A⁻¹ N_Aj`.
    fn sides(&self, basket: &[usize]) -> Option<RowMatrix> {
        let (size, width, core) = (basket.len(), self.core.nrows(), self.core.view());
        let rows = RowMatrix::from_fn(size, width, |at, column| self.columns[(column, basket[at])]);
        let [outward, inward] = [core, core.transpose()].map(|core| multiply(rows.view(), core));
        let mut minor = multiply(outward.view(), rows.view().transpose());
        basket.iter().enumerate().for_each(|(at, &item)| minor[(at, at)] = self.alone[item]);
        if invert(minor.as_mut_slice(), size) == f64::NEG_INFINITY {
            return None;
        }
        let sides = [inward, multiply(minor.view(), outward.view())];
        Some(RowMatrix::from_fn(2 * size, width, |row, column| sides[row % 2][(row / 2, column)]))
    }

    #[inline(always)]
    fn subtract(&self, products: &[f64], first: usize, gains: &mut [f64]) {
        for (inward, solved) in products.chunks_exact(2 * BLOCK).map(|pair| pair.split_at(BLOCK)) {
            for ((gain, inward), solved) in gains.iter_mut().zip(inward).zip(solved) {
                *gain -= inward * solved;
            }
        }
        // No gain is truly below the item's own weight, nor is rounding a gain.
        let floors = self.own[first..].iter().zip(&self.alone[first..]);
        for (gain, (&own, alone)) in gains.iter_mut().zip(floors) {
            *gain = if *gain > own + 1e-12 * alone { gain.min(f64::MAX) } else { own };
        }
    }
}
