//! Values in either precision, between the files and the libraries.

use anyhow::Result;
use latentia_io::Values;
use linalg_core::{Real, RowMatrix, View, row_major};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) trait Float: Real + Serialize + DeserializeOwned {
    /// The matrix as the writers take it.
    fn values(matrix: &RowMatrix<Self>) -> Result<Values<'_>>;

    fn into_single(matrix: RowMatrix<Self>) -> RowMatrix<f32>;
}

impl Float for f32 {
    fn into_single(matrix: RowMatrix<Self>) -> RowMatrix<f32> {
        matrix
    }

    fn values(matrix: &RowMatrix<Self>) -> Result<Values<'_>> {
        Ok(row_major(matrix.as_slice(), matrix.nrows(), matrix.ncols())?.into())
    }
}

impl Float for f64 {
    fn into_single(matrix: RowMatrix<Self>) -> RowMatrix<f32> {
        RowMatrix::from_view(matrix.view())
    }

    fn values(matrix: &RowMatrix<Self>) -> Result<Values<'_>> {
        Ok(row_major(matrix.as_slice(), matrix.nrows(), matrix.ncols())?.into())
    }
}

/// Calls `work` on the values in precision `T`, which are copied only if they have another.
pub(crate) fn with_precision<T: Real, R>(
    values: Values<'_>,
    work: impl FnOnce(View<'_, T>) -> R,
) -> R {
    fn convert<S: Real, T: Real, R>(view: View<'_, S>, work: impl FnOnce(View<'_, T>) -> R) -> R {
        match view.downcast() {
            Some(view) => work(view),
            None => work(RowMatrix::from_view(view).view()),
        }
    }
    match values {
        Values::F32(view) => convert(view.into(), work),
        Values::F64(view) => convert(view.into(), work),
    }
}
