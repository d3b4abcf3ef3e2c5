use latentia_io::{Schema, TableModel, Values, kind};
use linalg_core::{Real, RowMatrix, Stop, View};
use nnsae::{Autoencoder, Fit, FullGradient, Lateral, Nnsae, Published, Rule};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::map_rows;
use crate::arrays::{Matrix, from_rows, indices, with_view};
use crate::call::{Outcome, invalid, progress, run};
use crate::columns::Columns;
use crate::options::{Fields, Options, fields};
use crate::saved;

type Saved<T> = TableModel<Autoencoder<T>>;

/// A model learns and encodes in the precision of its first table.
enum Precision {
    F32(Saved<f32>),
    F64(Saved<f64>),
}

impl From<Saved<f32>> for Precision {
    fn from(saved: Saved<f32>) -> Self {
        Self::F32(saved)
    }
}

impl From<Saved<f64>> for Precision {
    fn from(saved: Saved<f64>) -> Self {
        Self::F64(saved)
    }
}

macro_rules! with_saved {
    ($precision:expr, |$saved:ident| $body:expr) => {
        match $precision {
            Precision::F32($saved) => $body,
            Precision::F64($saved) => $body,
        }
    };
}

#[pyclass(module = "latentia._latentia")]
pub(crate) struct PartsModel(Precision);

#[pymethods]
impl PartsModel {
    #[new]
    fn new(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        let file = saved::open(source)?;
        Ok(Self(if file.is_single_precision() {
            Precision::F32(saved::load(&file, kind::PARTS)?)
        } else {
            Precision::F64(saved::load(&file, kind::PARTS)?)
        }))
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        with_saved!(&self.0, |saved| saved::to_bytes(kind::PARTS, saved))
    }

    #[staticmethod]
    fn fit<'py>(
        py: Python<'py>,
        table: Matrix<'py>,
        columns: &Columns,
        options: Options<'py>,
    ) -> PyResult<(Self, Bound<'py, PyDict>)> {
        let (nnsae, columns) = (settings(&options)?, columns.0.clone());
        with_view!(table.values(), |view| {
            let Fit { model, convergence, rms_errors, .. } = run(py, || Ok(nnsae.fit(view)?))?;
            let summary = fields!(py,
                n_iter_: convergence.iterations,
                converged_: convergence.stop == Stop::Converged,
                rms_errors_: rms_errors,
            );
            Ok((Self(TableModel { columns, model }.into()), summary))
        })
    }

    /// A model that has seen nothing, in the table's precision.
    #[staticmethod]
    fn start(table: Matrix<'_>, columns: &Columns, options: Options<'_>) -> PyResult<Self> {
        fn start<T: Real>(nnsae: Nnsae<'_>, columns: Schema, _: View<'_, T>) -> PyResult<Saved<T>> {
            Ok(TableModel { model: nnsae.start(columns.ncols()).map_err(invalid)?, columns })
        }
        let (nnsae, columns) = (settings(&options)?, columns.0.clone());
        Ok(Self(with_view!(table.values(), |view| start(nnsae, columns, view)?.into())))
    }

    fn partial_fit(&mut self, py: Python<'_>, table: Matrix<'_>) -> PyResult<()> {
        let values = table.values();
        with_saved!(&mut self.0, |saved| {
            run(py, || Ok(saved.model.partial_fit_with_progress(matching(values)?, progress())?))
        })
    }

    #[getter]
    fn columns(&self) -> Columns {
        Columns(with_saved!(&self.0, |saved| saved.columns.clone()))
    }

    fn attributes<'py>(&self, py: Python<'py>) -> Fields<'py> {
        with_saved!(&self.0, |saved| {
            let used = saved.model.used_units();
            Ok(fields!(py,
                n_components_: saved.model.units(),
                components_: from_rows(py, saved.model.basis())?,
                used_: indices(py, &used),
                used_units_: used.len(),
            ))
        })
    }

    fn transform<'py>(
        &self,
        py: Python<'py>,
        table: Matrix<'py>,
        options: Options<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (values, top_k) = (table.values(), options.get("top_k")?);
        with_saved!(&self.0, |saved| {
            let (model, width) = (&saved.model, saved.model.units());
            let encode = || map_rows(matching(values)?, width, &|rows| codes(model, rows, top_k));
            from_rows(py, run(py, encode)?)
        })
    }

    fn inverse_transform<'py>(
        &self,
        py: Python<'py>,
        codes: Matrix<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let values = codes.values();
        with_saved!(&self.0, |saved| {
            let (model, width) = (&saved.model, saved.model.inputs());
            let decode = || map_rows(matching(values)?, width, &|rows| Ok(model.decode(rows)?));
            from_rows(py, run(py, decode)?)
        })
    }

    fn error(&self, py: Python<'_>, table: Matrix<'_>) -> PyResult<f64> {
        let values = table.values();
        with_saved!(&self.0, |saved| run(py, || Ok(saved.model.error(matching(values)?)?)))
    }
}

fn settings(options: &Options<'_>) -> PyResult<Nnsae<'static>> {
    let rules = [
        ("lateral", Rule::Lateral(Lateral::default())),
        ("published", Rule::Published(Published::default())),
        ("full-gradient", Rule::FullGradient(FullGradient::default())),
    ];
    let mut nnsae = Nnsae::new(options.require("n_components")?).progress(progress());
    nnsae = options.choose("rule", &rules)?.into_iter().fold(nnsae, Nnsae::rule);
    nnsae = options.set(nnsae, "batch_size", Nnsae::batch)?;
    nnsae = options.set(nnsae, "epochs", Nnsae::epochs)?;
    options.set(nnsae, "random_state", Nnsae::seed)
}

fn matching<T: Real>(values: Values<'_>) -> Outcome<View<'_, T>> {
    with_view!(values, |view| view.downcast()).ok_or("the table is in another precision".into())
}

fn codes<T: Real>(
    model: &Autoencoder<T>,
    rows: View<'_, T>,
    top_k: Option<usize>,
) -> Outcome<RowMatrix<T>> {
    let Some(k) = top_k else { return Ok(model.encode(rows)?) };
    let mut codes = RowMatrix::zeros(rows.nrows(), model.units());
    for (row, units) in model.top_k(rows, k)?.into_iter().enumerate() {
        units.into_iter().for_each(|unit| codes[(row, unit)] = T::nearest(1.0));
    }
    Ok(codes)
}
