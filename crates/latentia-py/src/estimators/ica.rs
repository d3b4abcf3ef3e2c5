use infomax::{Ica, IcaFit, Method, Sobi, SobiFit, Sources, Unmixing};
use latentia_io::{TableModel, kind};
use linalg_core::Stop;
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::map_rows;
use crate::arrays::{Matrix, from_columns, from_rows, indices, with_view};
use crate::call::{invalid, progress, run};
use crate::columns::Columns;
use crate::options::{Fields, Options, fields};
use crate::saved;

/// SOBI has no likelihood, and so no optimiser of one.
const METHODS: [(&str, Option<Method>); 4] = [
    ("picard", Some(Method::Picard)),
    ("orthogonal", Some(Method::Orthogonal)),
    ("infomax", Some(Method::Infomax)),
    ("sobi", None),
];

const DENSITIES: [(&str, Sources); 4] = [
    ("adaptive", Sources::Adaptive),
    ("extended", Sources::Extended),
    ("cosh", Sources::Cosh),
    ("logistic", Sources::Logistic),
];

#[pyclass(frozen, module = "latentia._latentia")]
pub(crate) struct IcaModel(TableModel<Unmixing>);

#[pymethods]
impl IcaModel {
    #[new]
    fn new(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        saved::load(&saved::open(source)?, kind::ICA).map(Self)
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        saved::to_bytes(kind::ICA, &self.0)
    }

    #[staticmethod]
    fn fit<'py>(
        py: Python<'py>,
        table: Matrix<'py>,
        columns: &Columns,
        options: Options<'py>,
    ) -> PyResult<(Self, Bound<'py, PyDict>)> {
        let (values, method) = (table.values(), options.choose("method", &METHODS)?);
        let (model, convergence, flat_channels) = if let Some(None) = method {
            let sobi = options.set(Sobi::new(), "n_components", Sobi::components)?;
            let sobi = sobi.progress(progress());
            let SobiFit { model, convergence, .. } =
                run(py, || Ok(with_view!(values, |view| sobi.fit(view))?))?;
            (model, convergence, Vec::new())
        } else {
            let ica = method.flatten().into_iter().fold(settings(&options)?, Ica::method);
            let IcaFit { model, convergence, flat_channels, .. } =
                run(py, || Ok(with_view!(values, |view| ica.fit(view))?))?;
            (model, convergence, flat_channels)
        };
        let summary = fields!(py,
            n_iter_: convergence.iterations,
            converged_: convergence.stop == Stop::Converged,
            gradient_: convergence.residual,
            flat_channels_: indices(py, &flat_channels),
        );
        Ok((Self(TableModel { columns: columns.0.clone(), model }), summary))
    }

    #[getter]
    fn columns(&self) -> Columns {
        Columns(self.0.columns.clone())
    }

    fn attributes<'py>(&self, py: Python<'py>) -> Fields<'py> {
        let model = &self.0.model;
        Ok(fields!(py,
            n_components_: model.components(),
            components_: from_columns(py, model.unmixing().clone()),
            mixing_: from_columns(py, model.mixing().clone()),
            mean_: PyArray1::from_slice(py, model.mean()),
            variance_shares_: PyArray1::from_vec(py, model.variance_shares()),
        ))
    }

    fn transform<'py>(&self, py: Python<'py>, table: Matrix<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (model, width) = (&self.0.model, self.0.model.components());
        with_view!(table.values(), |view| {
            from_rows(py, run(py, || map_rows(view, width, &|rows| Ok(model.transform(rows)?)))?)
        })
    }

    fn inverse_transform<'py>(
        &self,
        py: Python<'py>,
        sources: Matrix<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (model, width) = (&self.0.model, self.0.model.mean().len());
        with_view!(sources.values(), |view| {
            let mix = || map_rows(view, width, &|rows| Ok(model.inverse_transform(rows)?));
            from_rows(py, run(py, mix)?)
        })
    }

    fn remove<'py>(
        &self,
        py: Python<'py>,
        table: Matrix<'py>,
        options: Options<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (model, removed) = (&self.0.model, options.require::<Vec<usize>>("components")?);
        with_view!(table.values(), |view| {
            let clean = || map_rows(view, view.ncols(), &|rows| Ok(model.remove(rows, &removed)?));
            from_rows(py, run(py, clean)?)
        })
    }

    /// Of the sources as a fit with these options sees them.
    fn kurtosis<'py>(
        &self,
        py: Python<'py>,
        table: Matrix<'py>,
        options: Options<'py>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (values, ica) = (table.values(), settings(&options)?);
        let kurtosis = run(py, || {
            let sources = with_view!(values, |view| ica.fitted_sources(&self.0.model, view))?;
            Ok(infomax::kurtosis(&sources)?)
        })?;
        Ok(PyArray1::from_vec(py, kurtosis))
    }
}

fn settings(options: &Options<'_>) -> PyResult<Ica<'static>> {
    let mut ica = Ica::new().progress(progress());
    ica = options.choose("density", &DENSITIES)?.into_iter().fold(ica, Ica::sources);
    ica = options.set(ica, "n_components", Ica::components)?;
    ica = options.set(ica, "tol", Ica::tolerance)?;
    ica = options.set(ica, "max_iter", Ica::max_iterations)?;
    ica = options.set(ica, "random_state", Ica::seed)?;
    match (options.get("highpass")?, options.get("rate")?) {
        (Some(cutoff), Some(rate)) => Ok(ica.highpass(cutoff, rate)),
        (Some(_), None) => Err(invalid("highpass needs the sampling rate; give it as rate")),
        (None, _) => Ok(ica),
    }
}
