use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, evd_real, evd_scratch};
use faer::{MatMut, Par};
use nalgebra::Complex;

use crate::real::unit_scale;
use crate::{Error, RowMatrix, View};

/// The eigenvalues of any square matrix, and if asked for, its right eigenvectors.
#[derive(Debug, Clone)]
pub struct GeneralEigen {
    /// In no order, except that conjugates are neighbours.
    pub values: Vec<Complex<f64>>,
    /// One a row, of any length. The two rows of a conjugate pair are the real and imaginary parts
    /// of one of its vectors. Empty unless asked for.
    pub vectors: RowMatrix,
}

impl GeneralEigen {
    /// Decomposes `matrix`, in O(n³).
    ///
    /// # Errors
    /// [`Error::NotSquare`], [`Error::NotFinite`] or [`Error::NoConvergence`].
    pub fn new(matrix: View<'_, f64>, with_vectors: bool) -> Result<Self, Error> {
        let (order, scale) = (matrix.order()?, unit_scale(matrix.largest_magnitude()?));
        let transposed =
            RowMatrix::from_fn(order, order, |row, column| matrix[(column, row)] * scale);
        let (mut real, mut imaginary) = (vec![0.0; order], vec![0.0; order]);
        let mut vectors = RowMatrix::zeros(if with_vectors { order } else { 0 }, order);
        let right = if with_vectors { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
        let scratch =
            evd_scratch::<f64>(order, ComputeEigenvectors::No, right, Par::Seq, Default::default());
        evd_real(
            transposed.view().transpose().to_faer(),
            DiagMut::from_slice_mut(&mut real),
            DiagMut::from_slice_mut(&mut imaginary),
            None,
            with_vectors
                .then(|| MatMut::from_column_major_slice_mut(vectors.as_mut_slice(), order, order)),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .map_err(|_| Error::NoConvergence)?;
        let values = real
            .iter()
            .zip(&imaginary)
            .map(|(re, im)| Complex::new(re / scale, im / scale))
            .collect();
        Ok(Self { values, vectors })
    }
}
