//! A table's column names and scaling, as a model file stores them.

use latentia_io::{Scale, Scaling, Schema, Values};
use linalg_core::{Real, RowMatrix, View};
use pyo3::prelude::*;

use crate::arrays::{Matrix, from_rows, with_view};
use crate::call::{invalid, run};
use crate::options::Options;

const SCALES: [(&str, Scale); 3] =
    [("auto", Scale::Auto), ("standard", Scale::Standard), ("none", Scale::None)];

#[pyclass(frozen, module = "latentia._latentia")]
pub(crate) struct Columns(pub(crate) Schema);

#[pymethods]
impl Columns {
    #[new]
    fn new(py: Python<'_>, table: Matrix<'_>, options: Options<'_>) -> PyResult<Self> {
        let (values, scale) = (table.values(), options.choose("scale", &SCALES)?);
        let scaling = run(py, || Ok(scale.unwrap_or_default().scaling_of(values)))?;
        Ok(Self(Schema::new(values.shape().1, options.get("names")?).with_scaling(scaling)))
    }

    #[getter]
    fn count(&self) -> usize {
        self.0.ncols()
    }

    #[getter]
    fn names(&self) -> Option<&[String]> {
        self.0.names()
    }

    #[getter]
    fn is_scaled(&self) -> bool {
        self.0.scaling().is_some()
    }

    /// The table, standardised as the first was, in its own precision.
    fn scaled<'py>(&self, py: Python<'py>, table: Matrix<'py>) -> PyResult<Bound<'py, PyAny>> {
        let Some(scaling) = self.0.scaling() else { return Ok(table.owner().into_bound(py)) };
        let values: Values<'_> = table.values();
        let (found, expected) = (values.shape().1, scaling.means.len());
        if found != expected || scaling.deviations.len() != expected {
            return Err(invalid(format!("there are {found} columns, where {expected} are needed")));
        }
        with_view!(values, |view| from_rows(py, run(py, || Ok(standardised(view, scaling)))?))
    }
}

fn standardised<T: Real>(view: View<'_, T>, scaling: &Scaling) -> RowMatrix<T> {
    RowMatrix::from_fn(view.nrows(), view.ncols(), |row, column| {
        T::nearest(scaling.apply(column, view[(row, column)].into()))
    })
}
