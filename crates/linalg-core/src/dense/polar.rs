use super::{SymmetricEigen, multiply};
use crate::real::unit_scale;
use crate::{Error, RowMatrix, View};

/// The orthogonal matrix nearest to a square one: UVᵀ from its singular value decomposition. It
/// may be a reflection. For the matrix AᵀB, it is the one that turns A closest to B.
///
/// # Errors
/// [`Error::NotSquare`] or [`Error::NotFinite`].
pub fn nearest_orthogonal(matrix: View<'_, f64>) -> Result<RowMatrix, Error> {
    let (order, scale) = (matrix.order()?, unit_scale(matrix.largest_magnitude()?));
    let scaled = RowMatrix::from_fn(order, order, |row, column| matrix[(row, column)] * scale);
    by_svd(&scaled).map_or_else(|| by_eigenvectors(&scaled), Ok)
}

fn by_svd(matrix: &RowMatrix) -> Option<RowMatrix> {
    use faer::dyn_stack::{MemBuffer, MemStack};
    use faer::linalg::svd::{ComputeSvdVectors::Full, svd, svd_scratch};
    use faer::{MatMut, Par, diag::DiagMut};

    let order = matrix.nrows();
    let (mut left, mut right) = (RowMatrix::zeros(order, order), RowMatrix::zeros(order, order));
    svd(
        matrix.view().to_faer(),
        DiagMut::from_slice_mut(&mut vec![0.0; order]),
        Some(MatMut::from_column_major_slice_mut(left.as_mut_slice(), order, order)),
        Some(MatMut::from_column_major_slice_mut(right.as_mut_slice(), order, order)),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(svd_scratch::<f64>(
            order,
            order,
            Full,
            Full,
            Par::Seq,
            Default::default(),
        ))),
        Default::default(),
    )
    .ok()?;
    Some(multiply(left.view().transpose(), right.view()))
}

/// For when the decomposition does not converge. The leading eigenvectors of [[0, M], [Mᵀ, 0]]
/// are the pairs of singular vectors.
fn by_eigenvectors(matrix: &RowMatrix) -> Result<RowMatrix, Error> {
    let order = matrix.nrows();
    let entry = |row: usize, column| {
        if row >= order && column < order { matrix[(column, row - order)] } else { 0.0 }
    };
    let eigen = SymmetricEigen::new(RowMatrix::from_fn(2 * order, 2 * order, entry).view())?;
    let pairs = eigen.vectors.view().rows(0..order);
    let mut turn = multiply(pairs.columns(0..order).transpose(), pairs.columns(order..2 * order));
    turn.as_mut_slice().iter_mut().for_each(|value| *value *= 2.0);
    Ok(turn)
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;

    use super::*;

    #[test]
    fn both_routes_strip_a_stretch_from_a_reflection() {
        let reflection = DMatrix::from_row_slice(2, 2, &[0.6, 0.8, 0.8, -0.6]);
        let stretched = RowMatrix::from_view(
            (&(&reflection * DMatrix::from_row_slice(2, 2, &[2.0, 0.5, 0.5, 1.0]))).into(),
        );
        for turn in [nearest_orthogonal(stretched.view()), by_eigenvectors(&stretched)] {
            assert!((turn.unwrap().to_matrix() - &reflection).amax() < 1e-14);
        }
    }
}
