use crate::CoreError;
use linalg_core::checks::check_memory;
use linalg_core::{Real, RowMatrix, View, simd};

use crate::Error;
use crate::problem::orthonormalize;

/// An orthonormal basis for a matrix's columns, which their units do not affect.
pub(super) struct Basis {
    /// A vector a row.
    pub(super) vectors: RowMatrix,
    /// Each vector as a combination of the columns, once those are divided by their scales.
    transform: RowMatrix,
    scales: Vec<f64>,
}

impl Basis {
    pub(super) fn of<T: Real>(matrix: View<'_, T>) -> Result<Self, Error> {
        let (rows, columns) = (matrix.nrows(), matrix.ncols());
        if rows == 0 || columns == 0 {
            return Err(CoreError::Empty("values in the matrix").into());
        }
        if rows < columns {
            let (name, requirement) = ("number of rows", "at least the number of columns");
            return Err(CoreError::Setting { name, value: rows as f64, requirement }.into());
        }
        check_memory(rows, columns, "use fewer rows or columns")?;
        matrix.largest_magnitude()?;
        let mut vectors: RowMatrix = RowMatrix::from_view(matrix.transpose());
        let to_unit_scale = |column: &mut [f64]| {
            let scale = column.iter().fold(f64::MIN_POSITIVE, |most, x| most.max(x.abs()));
            column.iter_mut().for_each(|x| *x /= scale);
            scale
        };
        let scales = vectors.as_mut_slice().chunks_exact_mut(rows).map(to_unit_scale).collect();
        let (transform, ..) = orthonormalize(&mut vectors)?;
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
