use linalg_core::checks::{check_memory, check_setting, check_some};
use linalg_core::{Progress, Real, RowMatrix, View, simd};

use crate::Error;
use crate::orthonormal::orthonormalize;

/// An orthonormal basis for a matrix's columns, which their units do not affect.
pub(super) struct Basis {
    /// A vector a row.
    pub(super) vectors: RowMatrix,
    /// Each vector as a combination of the columns, once those are divided by their scales.
    transform: RowMatrix,
    scales: Vec<f64>,
}

impl Basis {
    pub(super) fn of<T: Real>(matrix: View<'_, T>, progress: Progress<'_>) -> Result<Self, Error> {
        let (rows, columns) = (matrix.nrows(), matrix.ncols());
        check_some("values in the matrix", rows.min(columns))?;
        let requirement = "at least the number of columns";
        check_setting("number of rows", rows as f64, requirement, rows >= columns)?;
        check_memory(rows, columns, "use fewer rows or columns")?;
        matrix.largest_magnitude()?;
        Self::of_columns(RowMatrix::from_view(matrix.transpose()), progress)
    }

    fn of_columns(mut vectors: RowMatrix, progress: Progress<'_>) -> Result<Self, Error> {
        let rows = vectors.ncols();
        let to_unit_scale = |column: &mut [f64]| {
            let scale = column.iter().fold(f64::MIN_POSITIVE, |most, x| most.max(x.abs()));
            column.iter_mut().for_each(|x| *x /= scale);
            scale
        };
        let scales = vectors.as_mut_slice().chunks_exact_mut(rows).map(to_unit_scale).collect();
        let (transform, ..) = orthonormalize(&mut vectors, progress)?;
        Ok(Self { vectors, transform, scales })
    }

    /// The coefficients of least squared error.
    pub(super) fn solve(&self, responses: &[f64]) -> Vec<f64> {
        let mut solution = vec![0.0; self.scales.len()];
        for index in 0..solution.len() {
            let coordinate = simd::dot(self.vectors.row(index), responses);
            simd::add_scaled(&mut solution, coordinate, self.transform.row(index));
        }
        solution.iter().zip(&self.scales).map(|(value, scale)| value / scale).collect()
    }
}
