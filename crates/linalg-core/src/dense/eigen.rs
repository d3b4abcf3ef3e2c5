use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{MatMut, Par};

use super::orthogonalize_rows;
use crate::real::unit_scale;
use crate::{Error, RowMatrix, View, simd};

/// The eigenvalues and eigenvectors of a symmetric matrix, at any scale.
#[derive(Debug, Clone)]
pub struct SymmetricEigen {
    /// The eigenvalues, largest first.
    pub values: Vec<f64>,
    /// One unit eigenvector a row. Each has its largest entry positive.
    pub vectors: RowMatrix,
}

impl SymmetricEigen {
    /// Decomposes the symmetric matrix whose lower triangle `matrix` holds, in O(n³).
    ///
    /// # Errors
    /// [`Error::NotSquare`] or [`Error::NotFinite`].
    pub fn new(matrix: View<'_, f64>) -> Result<Self, Error> {
        let order = matrix.order()?;
        // Above order 128, faer's deflation has an absolute threshold that suits a scale of 1.
        let scale = unit_scale(matrix.largest_magnitude()?);
        let scaled = RowMatrix::from_fn(order, order, |row, column| {
            matrix[(row.max(column), row.min(column))] * scale
        });
        let mut eigen =
            Self::by_divide_and_conquer(&scaled).unwrap_or_else(|| Self::by_jacobi(scaled));
        for (index, value) in eigen.values.iter_mut().enumerate() {
            *value /= scale;
            fix_sign(eigen.vectors.row_mut(index));
        }
        Ok(eigen)
    }

    fn by_divide_and_conquer(matrix: &RowMatrix) -> Option<Self> {
        let order = matrix.nrows();
        let (mut values, mut vectors) = (vec![0.0; order], RowMatrix::zeros(order, order));
        // The number of jobs, unlike that of the threads that run them, decides the last bits.
        let threads = if order < 400 { Par::Seq } else { Par::rayon(2) };
        let scratch = self_adjoint_evd_scratch::<f64>(
            order,
            ComputeEigenvectors::Yes,
            threads,
            Default::default(),
        );
        self_adjoint_evd(
            matrix.view().transpose().to_faer(),
            DiagMut::from_slice_mut(&mut values),
            Some(MatMut::from_column_major_slice_mut(vectors.as_mut_slice(), order, order)),
            threads,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .ok()?;
        // faer sorts upwards. Reversing everything, and then each row back, reverses the rows.
        values.reverse();
        vectors.as_mut_slice().reverse();
        (0..order).for_each(|index| vectors.row_mut(index).reverse());
        Some(Self { values, vectors }).filter(|eigen| eigen.reproduces(matrix))
    }

    /// Whether VᵀΛV acts as the matrix does on one dense vector, which any gross fault would change.
    fn reproduces(&self, matrix: &RowMatrix) -> bool {
        let probe: Vec<f64> =
            (0..self.values.len()).map(|index| (index as f64).cos() + 2.0).collect();
        let mut gap: Vec<f64> =
            (0..probe.len()).map(|row| simd::dot(matrix.row(row), &probe)).collect();
        for (index, value) in self.values.iter().enumerate() {
            let vector = self.vectors.row(index);
            simd::add_scaled(&mut gap, -value * simd::dot(vector, &probe), vector);
        }
        simd::dot(&gap, &gap)
            <= 1e-22 * simd::dot(&probe, &probe) * simd::dot(matrix.as_slice(), matrix.as_slice())
    }

    /// Slow, but it always converges. After a shift that makes the matrix positive definite, its
    /// singular vectors are its eigenvectors.
    fn by_jacobi(mut matrix: RowMatrix) -> Self {
        let shift = 2.0 * simd::dot(matrix.as_slice(), matrix.as_slice()).sqrt() + 1.0;
        for index in 0..matrix.nrows() {
            matrix[(index, index)] += shift;
        }
        let (singular_values, vectors) = orthogonalize_rows(matrix);
        Self { values: singular_values.iter().map(|value| value - shift).collect(), vectors }
    }
}

/// Near ties go to the lowest index, or rounding would flip the vectors of symmetric inputs.
fn fix_sign(vector: &mut [f64]) {
    let largest = vector.iter().fold(0.0, |largest, value| value.abs().max(largest));
    if vector
        .iter()
        .find(|value| value.abs() >= largest * (1.0 - 1e-8))
        .is_some_and(|&value| value < 0.0)
    {
        vector.iter_mut().for_each(|value| *value = -*value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fallback_finds_the_known_spectrum_of_a_path() {
        let order = 9;
        let path =
            RowMatrix::from_fn(order, order, |row, column| f64::from(row.abs_diff(column) == 1));
        let eigen = SymmetricEigen::by_jacobi(path);
        for (index, value) in eigen.values.iter().enumerate() {
            let angle = std::f64::consts::PI * (index + 1) as f64 / 10.0;
            assert!((value - 2.0 * angle.cos()).abs() < 1e-12);
            assert!((eigen.vectors[(index, 0)].abs() - 0.2f64.sqrt() * angle.sin()).abs() < 1e-12);
        }
    }
}
