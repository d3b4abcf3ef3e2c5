use super::{SymmetricEigen, eliminate, multiply};
use crate::gram::NEGATIVE_TOLERANCE;
use crate::real::unit_scale;
use crate::{Error, Progress, RowMatrix, View, simd};

/// Checks that the symmetric matrix whose lower triangle `build` makes has no eigenvalue below
/// -10⁻⁶ times its Frobenius norm, which allows for data that passed through `f32`.
///
/// Success costs one Cholesky factorisation.
///
/// # Errors
/// [`Error::Indefinite`] with the lowest eigenvalue, [`Error::NotFinite`] or [`Error::Cancelled`].
pub fn check_semidefinite(
    build: &dyn Fn() -> RowMatrix,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let mut matrix = build();
    let order = matrix.view().order()?;
    let scale = unit_scale(
        (0..order).fold(0.0, |largest, index| matrix[(index, index)].abs().max(largest)),
    );
    let mut squares = 0.0;
    for index in 0..order {
        let row = &mut matrix.row_mut(index)[..=index];
        row.iter_mut().for_each(|entry| *entry *= scale);
        squares += 2.0 * simd::dot(row, row) - row[index] * row[index];
    }
    let shift = NEGATIVE_TOLERANCE * squares.sqrt() + f64::MIN_POSITIVE;
    let mut failed_at = None;
    eliminate(&mut matrix, order, progress, &mut |index, pivot| {
        if pivot + shift > 0.0 && shift.is_finite() {
            return pivot + shift;
        }
        failed_at.get_or_insert(index);
        f64::INFINITY
    })?;
    let Some(index) = failed_at else {
        return Ok(());
    };
    // By interlacing, the block that failed bounds the whole matrix's lowest eigenvalue.
    let block = order.min(256.max(index + 1));
    let eigen = SymmetricEigen::new(build().view().rows(0..block).columns(0..block))?;
    Err(Error::Indefinite { eigenvalue: eigen.values[block - 1] })
}

/// The positive semi-definite matrix nearest to a square one in the Frobenius norm: its symmetric
/// part, with the negative eigenvalues set to zero.
///
/// # Errors
/// [`Error::NotSquare`] or [`Error::NotFinite`].
pub fn nearest_semidefinite(matrix: View<'_, f64>) -> Result<RowMatrix, Error> {
    let order = matrix.order()?;
    matrix.largest_magnitude()?;
    let symmetric =
        RowMatrix::from_fn(order, order, |i, j| matrix[(i, j)] / 2.0 + matrix[(j, i)] / 2.0);
    let SymmetricEigen { values, mut vectors } = SymmetricEigen::new(symmetric.view())?;
    let rank = values.partition_point(|&value| value > 0.0);
    for (index, value) in values[..rank].iter().enumerate() {
        vectors.row_mut(index).iter_mut().for_each(|entry| *entry *= value.sqrt());
    }
    let root = vectors.view().rows(0..rank);
    Ok(multiply(root.transpose(), root))
}
