use dpp_apps::{Landmarks, Nystrom, NystromModel};
use latentia_io::{TableModel, kind};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Matrix, from_rows, indices, with_view};
use crate::call::{progress, run};
use crate::columns::Columns;
use crate::dpp::{similarity, similarity_name};
use crate::options::{Fields, Options, fields};
use crate::saved;

#[pyclass(frozen, module = "latentia._latentia")]
pub(crate) struct LandmarkModel(TableModel<NystromModel>);

#[pymethods]
impl LandmarkModel {
    #[new]
    fn new(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        saved::load(&saved::open(source)?, kind::NYSTROM).map(Self)
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        saved::to_bytes(kind::NYSTROM, &self.0)
    }

    /// The model, how well it fits, and the table's own features.
    #[staticmethod]
    fn fit<'py>(
        py: Python<'py>,
        table: Matrix<'py>,
        columns: &Columns,
        options: Options<'py>,
    ) -> PyResult<(Self, Bound<'py, PyDict>, Bound<'py, PyAny>)> {
        let rules = Landmarks::ALL.map(|rule| (rule.name(), rule));
        let mut nystrom = Nystrom::new(options.require("n_components")?).progress(progress());
        nystrom = similarity(&options)?.into_iter().fold(nystrom, Nystrom::similarity);
        nystrom =
            options.choose("landmarks", &rules)?.into_iter().fold(nystrom, Nystrom::landmarks);
        nystrom = options.set(nystrom, "bandwidth", Nystrom::bandwidth)?;
        nystrom = options.set(nystrom, "random_state", Nystrom::seed)?;
        let values = table.values();
        let result = run(py, || Ok(with_view!(values, |view| nystrom.approximate(view))?))?;
        let summary =
            fields!(py, trace_error_: result.trace_error, relative_error_: result.relative_error());
        let model = Self(TableModel { columns: columns.0.clone(), model: result.model });
        Ok((model, summary, from_rows(py, result.factor)?))
    }

    #[getter]
    fn columns(&self) -> Columns {
        Columns(self.0.columns.clone())
    }

    #[getter]
    fn similarity(&self) -> Option<&'static str> {
        similarity_name(self.0.model.similarity())
    }

    fn attributes<'py>(&self, py: Python<'py>) -> Fields<'py> {
        let model = &self.0.model;
        Ok(fields!(py,
            n_components_: model.rank(),
            component_indices_: indices(py, model.indices()),
            bandwidth_: model.bandwidth(),
        ))
    }

    fn transform<'py>(&self, py: Python<'py>, table: Matrix<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (model, values) = (&self.0.model, table.values());
        let work =
            || Ok(with_view!(values, |view| model.transform_with_progress(view, progress()))?);
        from_rows(py, run(py, work)?)
    }
}
