use linalg_core::checks::{check_length, check_memory};
use linalg_core::{AnyView, Real, RowMatrix, View, simd};
use nalgebra::DMatrix;

use crate::error::Error;
use crate::layer::map_rows;

/// Tensors of one shape, one after another, each with its last index running fastest.
#[derive(Clone)]
pub(super) struct Tensors {
    pub(super) values: Vec<f64>,
    shape: Vec<usize>,
}

impl Tensors {
    pub(super) fn new(rows: AnyView<'_>, shape: Vec<usize>) -> Result<Self, Error> {
        let size = shape.iter().fold(1usize, |size, &side| size.saturating_mul(side));
        check_length("columns", rows.ncols(), size)?;
        check_memory(rows.nrows(), size, "use fewer tensors")?;
        rows.largest_magnitude()?;
        Ok(Self { values: rows.to_rows().as_slice().to_vec(), shape })
    }

    /// Adds a multiple of one tensor to each.
    pub(super) fn shift(&mut self, factor: f64, tensor: &[f64]) {
        let each = self.values.chunks_exact_mut(tensor.len());
        each.for_each(|values| simd::add_scaled(values, factor, tensor));
    }

    /// All the vectors along `mode`, one after another.
    pub(super) fn fibres(&self, mode: usize) -> Vec<f64> {
        transpose_each(&self.values, self.shape[mode], self.shape[mode + 1..].iter().product())
    }

    /// Multiplies each vector along `mode` by `matrix`.
    pub(super) fn times(mut self, mode: usize, matrix: &DMatrix<f64>) -> Self {
        let (fibres, size) = (self.fibres(mode), self.shape[mode]);
        let fibres = View::of_rows(&fibres, fibres.len() / size, size, size);
        let mapped: RowMatrix = map_rows(AnyView::of(fibres), &[], matrix, &[]);
        let inner = self.shape[mode + 1..].iter().product();
        self.values = transpose_each(mapped.as_slice(), inner, matrix.nrows());
        self.shape[mode] = matrix.nrows();
        self
    }

    pub(super) fn into_rows<T: Real>(self) -> Result<RowMatrix<T>, Error> {
        let size: usize = self.shape.iter().product();
        let rows =
            RowMatrix::from_view(View::of_rows(&self.values, self.values.len() / size, size, size));
        rows.view().largest_magnitude().map_err(|_| Error::Overflow("result"))?;
        Ok(rows)
    }
}

fn transpose_each(matrices: &[f64], rows: usize, columns: usize) -> Vec<f64> {
    let mut transposed = Vec::with_capacity(matrices.len());
    for matrix in matrices.chunks_exact(rows * columns) {
        (0..columns).for_each(|column| transposed.extend(matrix[column..].iter().step_by(columns)));
    }
    transposed
}
