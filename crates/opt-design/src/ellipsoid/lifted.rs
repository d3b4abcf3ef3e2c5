//! The working set, as the candidates (1, z) of a design.

use linalg_core::dense::{Cholesky, multiply};
use linalg_core::{RowMatrix, simd};

use super::{gap, largest};
use crate::vectors::add_squares;

/// Up to so many rows, a matrix product would spend most of its time on packing them.
const FEW_ROWS: usize = 24;

/// Candidates, a column each, in coordinates in which a design's information matrix is the identity.
pub(super) struct Whitened {
    pub(super) columns: RowMatrix,
    /// Each column's squared length: the variance of the prediction there.
    pub(super) variances: Vec<f64>,
}

impl Whitened {
    /// `None` if the design is singular.
    pub(super) fn new(candidates: &RowMatrix, weights: &[f64]) -> Option<Self> {
        let root = Cholesky::new(moments(candidates, weights).view())?.inverse_lower();
        let columns = multiply(root.view(), candidates.view());
        let mut variances = vec![0.0; weights.len()];
        add_squares(&mut variances, columns.as_slice(), weights.len());
        Some(Self { columns, variances })
    }

    /// The certified gap of the design, whose weights have this sum.
    pub(super) fn gap(&self, total: f64) -> f64 {
        gap(self.columns.nrows() - 1, total * largest(&self.variances) - 1.0)
    }
}

/// The certified gap of weights that sum to 1.
pub(super) fn gap_of(candidates: &RowMatrix, weights: &[f64]) -> f64 {
    Whitened::new(candidates, weights).map_or(f64::INFINITY, |whitened| whitened.gap(1.0))
}

/// The weighted sum of the columns' outer products.
pub(super) fn moments(columns: &RowMatrix, weights: &[f64]) -> RowMatrix {
    let mut weighted = columns.clone();
    for row in weighted.as_mut_slice().chunks_exact_mut(weights.len()) {
        row.iter_mut().zip(weights).for_each(|(entry, weight)| *entry *= weight);
    }
    let order = columns.nrows();
    if order > FEW_ROWS {
        return multiply(weighted.view(), columns.view().transpose());
    }
    let mut sums = RowMatrix::zeros(order, order);
    simd::dots(&columns.first_rows(order), &weighted.first_rows(order), sums.as_mut_slice());
    sums
}

pub(super) fn normalize(weights: &mut [f64]) {
    simd::scale(weights, weights.iter().sum::<f64>().recip());
}

/// The free entries of a symmetric matrix, which is the most points that a design needs.
pub(super) fn free_entries(order: usize) -> usize {
    order * (order + 1) / 2
}
