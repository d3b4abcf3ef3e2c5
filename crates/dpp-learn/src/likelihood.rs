//! The log-likelihood of factored weights, and its gradient.

use linalg_core::dense::{Cholesky, cross_product, multiply};
use linalg_core::{RowMatrix, View, simd};

use crate::Baskets;
use crate::minors::{dense_minors, factored_minors};
use crate::weights::Weights;

/// The mean log-probability of the baskets. It is not finite where it cannot be computed.
pub(crate) fn log_likelihood(weights: &Weights, baskets: &Baskets) -> (f64, Weights) {
    let (mean, mut gradient) = mean_log_det(weights, baskets);
    let (normalizer, pull) = log_normalizer(weights);
    gradient.add_scaled(-1.0, &pull);
    (mean - normalizer, gradient)
}

/// The mean of log det `L_Y` over the baskets.
pub(crate) fn mean_log_det(weights: &Weights, baskets: &Baskets) -> (f64, Weights) {
    // Forming L costs less than forming each minor once pairs recur, while L stays in the cache.
    let items = weights.items();
    if items > 2000 || items * items > 2 * baskets.pairs() || weights.width() == 0 {
        return factored_minors(weights, baskets);
    }
    let (mean, scattered) = dense_minors(&weights.dense(), baskets);
    (mean, weights.pull_back(&scattered))
}

/// log det(I + L), or NaN if rounding hides it.
///
/// With E = (I + diag(d))⁻¹, the determinant is det(Wᵀ + FᵀEF) / det E.
pub(crate) fn log_normalizer(weights: &Weights) -> (f64, Weights) {
    let width = weights.width();
    let mut value: f64 = weights.diagonal.iter().map(|entry| entry.ln_1p()).sum();
    let mut diagonal: Vec<f64> = weights.diagonal.iter().map(|entry| 1.0 / (1.0 + entry)).collect();
    if width == 0 {
        return (value, Weights { diagonal, ..weights.zeros_like() });
    }
    let Some((log_det, inverse)) = inverse_core(weights) else {
        return (f64::NAN, weights.zeros_like());
    };
    value += log_det;
    let folded = RowMatrix::from_fn(width, width, |i, j| inverse[(i, j)] + inverse[(j, i)]);
    let mut factor = multiply(weights.factor.view(), folded.view());
    for (item, shrink) in diagonal.iter_mut().enumerate() {
        simd::scale(factor.row_mut(item), *shrink);
        *shrink *= 1.0 - simd::dot(factor.row(item), weights.factor.row(item)) / 2.0;
    }
    (value, Weights { diagonal, factor, rank: weights.rank })
}

/// The log-determinant and the inverse of Wᵀ + FᵀEF, for a factor with at least one column.
pub(crate) fn inverse_core(weights: &Weights) -> Option<(f64, RowMatrix)> {
    let width = weights.width();
    let mut core = cross_product(weights.items(), width, &|rows| {
        let mut block = RowMatrix::from_view(weights.factor.view().rows(rows.clone()));
        for (row, entry) in weights.diagonal[rows].iter().enumerate() {
            simd::scale(block.row_mut(row), 1.0 / (1.0 + entry).sqrt());
        }
        block
    });
    if weights.rank == width {
        (0..width).for_each(|at| core[(at, at)] += 1.0);
        return Cholesky::new(core.view()).map(|root| (root.log_det(), root.inverse()));
    }
    // The skew block may have zeros on its diagonal, so this needs pivoting.
    let lu = (core.to_matrix() + weights.core().to_matrix().transpose()).lu();
    let log_det: f64 = lu.u().diagonal().iter().map(|pivot| pivot.abs().ln()).sum();
    let inverse = lu.try_inverse().filter(|_| log_det.is_finite())?;
    Some((log_det, RowMatrix::from_view(View::from(&inverse))))
}
