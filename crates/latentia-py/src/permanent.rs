//! The permanent of a matrix: exactly, between bounds, or by sampling.

use linalg_core::Stop;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyComplex;
use stable_poly::permanent::{BigInt, Bounding, Estimator, Exact, Matrix, Permanent};

use crate::arrays::Doubles;
use crate::call::{invalid, progress, run};
use crate::options::{Fields, Options, fields};

#[pyclass(frozen, module = "latentia._latentia")]
pub(crate) struct PermanentMatrix(Matrix);

#[pymethods]
impl PermanentMatrix {
    #[new]
    fn new(real: Doubles<'_>, imaginary: Option<Doubles<'_>>) -> PyResult<Self> {
        let matrix = match imaginary {
            Some(imaginary) => Matrix::complex(real.view(), imaginary.view()),
            None => Matrix::real(real.view()),
        };
        matrix.map(Self).map_err(invalid)
    }

    #[staticmethod]
    fn of_integers(rows: usize, columns: usize, entries: Vec<BigInt>) -> PyResult<Self> {
        Matrix::integer(rows, columns, entries).map(Self).map_err(invalid)
    }

    fn exact<'py>(&self, py: Python<'py>, options: Options<'py>) -> Fields<'py> {
        let mut exact = Exact::new().progress(progress());
        exact = options.set(exact, "tolerance", Exact::tolerance)?;
        exact = options.set(exact, "max_seconds", Exact::max_seconds)?;
        let value = run(py, || Ok(exact.run(&self.0)?))?;
        let (range, phase) = (value.log_range(), value.phase());
        Ok(fields!(py,
            value: number(py, &value)?,
            log_value: value.log_abs(),
            log_lower: range.lower,
            log_upper: range.upper,
            phase: PyComplex::from_doubles(py, phase.re, phase.im),
            relative_error: value.relative_error(),
        ))
    }

    fn bounds<'py>(&self, py: Python<'py>) -> Fields<'py> {
        let bounds = run(py, || Ok(Bounding::new().progress(progress()).run(&self.0)?))?;
        Ok(fields!(py,
            log_lower: bounds.best().lower,
            log_upper: bounds.best().upper,
            log_capacity_bounds: (bounds.capacity.lower, bounds.capacity.upper),
            log_bethe_bounds: (bounds.bethe.lower, bounds.bethe.upper),
            log_soules: bounds.log_soules,
            converged: bounds.convergence.stop == Stop::Converged,
        ))
    }

    fn estimate<'py>(&self, py: Python<'py>, options: Options<'py>) -> Fields<'py> {
        let seed = options.require("seed")?;
        let estimator = Estimator::new().seed(seed).progress(progress());
        let estimator = options.set(estimator, "samples", Estimator::samples)?;
        let estimate = run(py, || Ok(estimator.run(&self.0)?))?;
        Ok(fields!(py,
            value: number(py, &estimate.value)?,
            log_value: estimate.value.log_abs(),
            relative_standard_error: estimate.relative_standard_error,
            effective_samples: estimate.effective_samples,
            reliable: estimate.is_reliable(),
            samples: estimate.samples,
            seed: seed,
        ))
    }
}

/// An `int` if it is exact, a `float` if it is real, and otherwise a `complex`.
fn number<'py>(py: Python<'py>, value: &Permanent) -> PyResult<Bound<'py, PyAny>> {
    match (value.integer(), value.to_complex()) {
        (Some(integer), _) => integer.into_bound_py_any(py),
        (None, number) if value.phase().im == 0.0 => number.re.into_bound_py_any(py),
        (None, number) => Ok(PyComplex::from_doubles(py, number.re, number.im).into_any()),
    }
}
