//! The few operations on symmetric matrices that the learners share.

use linalg_core::dense::{self, SymmetricEigen};
use linalg_core::{RowMatrix, simd};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

/// Independent normal entries about zero.
pub(super) fn gaussian(
    rows: usize,
    columns: usize,
    deviation: f64,
    rng: &mut impl Rng,
) -> RowMatrix {
    RowMatrix::from_fn(rows, columns, |_, _| deviation * rng.sample::<f64, _>(StandardNormal))
}

/// A random dense kernel, safely positive definite, whose trace is about `trace`.
pub(super) fn wishart(order: usize, trace: f64, rng: &mut impl Rng) -> RowMatrix {
    let factor = gaussian(order, 2 * order, (trace / 2.0).sqrt() / order as f64, rng);
    dense::multiply(factor.view(), factor.view().transpose())
}

/// The symmetric matrix with these eigenvectors, one a row, and eigenvalues.
pub(super) fn compose(vectors: &RowMatrix, values: impl IntoIterator<Item = f64>) -> RowMatrix {
    let mut scaled = vectors.clone();
    for (row, value) in values.into_iter().enumerate() {
        simd::scale(scaled.row_mut(row), value);
    }
    let mut matrix = dense::multiply(vectors.view().transpose(), scaled.view());
    symmetrize(&mut matrix);
    matrix
}

/// The decomposition of a semi-definite matrix, without the negative eigenvalues of rounding.
pub(super) fn spectrum(matrix: &RowMatrix) -> Result<SymmetricEigen, linalg_core::Error> {
    let mut eigen = SymmetricEigen::new(matrix.view())?;
    eigen.values.iter_mut().for_each(|value| *value = value.max(0.0));
    Ok(eigen)
}

/// `outer * inner * outer`ᵀ.
pub(super) fn sandwich(outer: &RowMatrix, inner: &RowMatrix) -> RowMatrix {
    let half = dense::multiply(outer.view(), inner.view());
    let mut product = dense::multiply(half.view(), outer.view().transpose());
    symmetrize(&mut product);
    product
}

/// Replaces a square matrix with its symmetric part.
pub(super) fn symmetrize(matrix: &mut RowMatrix) {
    for i in 0..matrix.nrows() {
        for j in 0..i {
            let mean = matrix[(i, j)].midpoint(matrix[(j, i)]);
            (matrix[(i, j)], matrix[(j, i)]) = (mean, mean);
        }
    }
}

pub(super) fn add_scaled(target: &mut RowMatrix, scale: f64, source: &RowMatrix) {
    simd::add_scaled(target.as_mut_slice(), scale, source.as_slice());
}

pub(super) fn trace(matrix: &RowMatrix) -> f64 {
    (0..matrix.nrows()).map(|i| matrix[(i, i)]).sum()
}
