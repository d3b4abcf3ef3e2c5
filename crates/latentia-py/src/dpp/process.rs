//! A DPP with a given kernel.

use dpp_core::{Dpp, Kernel, Method, Sampling};
use dpp_power::{Diagnostic, PowerDpp};
use latentia_io::Values;
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::KernelOptions;
use crate::arrays::{Matrix, with_view};
use crate::call::{Outcome, invalid, progress, run};
use crate::options::{Options, fields};

const METHODS: [(&str, Method); 6] = [
    ("auto", Method::Auto),
    ("spectral", Method::Spectral),
    ("dual", Method::Dual),
    ("accept-reject", Method::AcceptReject),
    ("ldl", Method::Ldl),
    ("intermediate", Method::Intermediate),
];

type Sets = Vec<Vec<usize>>;

/// It lasts from call to call, so that the spectrum is worked out once.
#[pyclass(frozen, module = "latentia._latentia")]
pub(crate) struct Process {
    dpp: Dpp<'static>,
    /// L before any conditioning, which a marginal kernel lacks.
    kernel: Option<Kernel<'static>>,
    /// The array that the two above borrow. It is last, so that it is dropped last.
    table: Py<PyAny>,
}

#[pymethods]
impl Process {
    #[new]
    fn new(py: Python<'_>, table: Matrix<'_>, options: Options<'_>) -> PyResult<Self> {
        let values = table.values();
        if options.is_on("marginal")? {
            let dpp = run(py, || Ok(with_view!(values, |view| Dpp::from_marginal(view))?))?;
            return Ok(Self { dpp, kernel: None, table: py.None() });
        }
        #[expect(unsafe_code, reason = "a Python object has no lifetime, and a copy costs memory")]
        // SAFETY: every process that holds these values holds their array too, and lends them only
        // for the length of a call. NumPy does not move the entries of an array that is shared.
        let values = unsafe { std::mem::transmute::<Values<'_>, Values<'static>>(values) };
        let settings = KernelOptions::new(&options)?;
        let quality: Option<Vec<f64>> = options.get("quality")?;
        let (dpp, kernel) = run(py, || {
            let mut kernel = settings.kernel(values)?;
            if let Some(quality) = quality {
                kernel = kernel.with_quality(&quality)?;
            }
            let kernel = kernel.verify(progress())?;
            Ok((Dpp::with_progress(kernel.clone(), progress())?, kernel))
        })?;
        Ok(Self { dpp, kernel: Some(kernel), table: table.owner() })
    }

    fn __len__(&self) -> usize {
        self.dpp.items()
    }

    fn given(&self, py: Python<'_>, options: Options<'_>) -> PyResult<Self> {
        let [include, exclude] = condition(&options)?;
        let dpp = run(py, || Ok(self.dpp.given(&include, &exclude)?))?;
        Ok(Self { dpp, kernel: self.kernel.clone(), table: self.table.clone_ref(py) })
    }

    fn sample(&self, py: Python<'_>, options: Options<'_>) -> PyResult<Sets> {
        let mut sampling = Sampling::new().seed(options.require("seed")?);
        sampling = options.choose("method", &METHODS)?.into_iter().fold(sampling, Sampling::method);
        sampling = options.set(sampling, "draws", Sampling::draws)?;
        let (size, expected) = (options.get("k")?, options.get::<f64>("expected_size")?);
        run(py, || match expected {
            Some(size) => Ok(sampling.run(&self.dpp.with_expected_size(size)?)?),
            None => self.at_size(size, |dpp| sampling.run(dpp)),
        })
    }

    /// Draws by Markov chains, under the condition in `options`, and says how they mixed.
    fn sample_power<'py>(
        &self,
        py: Python<'py>,
        options: Options<'py>,
    ) -> PyResult<(Sets, Bound<'py, PyDict>)> {
        use dpp_power::Sampling;
        let kernel = self.kernel.clone();
        let kernel = kernel.ok_or_else(|| invalid("powers and quotas need a likelihood kernel"))?;
        let mut sampling = Sampling::new().seed(options.require("seed")?).progress(progress());
        sampling = options.set(sampling, "draws", Sampling::draws)?;
        sampling = options.set(sampling, "burn_in", Sampling::burn_in)?;
        sampling = options.set(sampling, "thinning", Sampling::thinning)?;
        let ([include, exclude], power) = (condition(&options)?, options.require("power")?);
        let (size, quotas) = (options.get("k")?, options.get::<[Vec<usize>; 2]>("quotas")?);
        let draws = run(py, || {
            let dpp = PowerDpp::new(kernel, power)?.given(&include, &exclude)?;
            Ok(sampling.run(&match (quotas, size) {
                (Some([groups, quotas]), _) => dpp.with_quotas(&groups, &quotas)?,
                (None, Some(size)) => dpp.with_size(size)?,
                (None, None) => dpp,
            })?)
        })?;
        let Diagnostic { converged, r_hat, autocorrelation_time, burn_in, thinning, rungs, .. } =
            draws.diagnostic;
        let diagnostic = fields!(py,
            converged: converged,
            r_hat: r_hat,
            autocorrelation_time: autocorrelation_time,
            burn_in: burn_in,
            thinning: thinning,
            rungs: rungs,
        );
        Ok((draws.sets, diagnostic))
    }

    fn log_probability(&self, py: Python<'_>, options: Options<'_>) -> PyResult<f64> {
        let (items, size): (Vec<usize>, _) = (options.require("items")?, options.get("k")?);
        run(py, || self.at_size(size, |dpp| dpp.log_probability(&items)))
    }

    fn inclusion_probabilities<'py>(
        &self,
        py: Python<'py>,
        options: Options<'py>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let size = options.get("k")?;
        Ok(PyArray1::from_vec(py, run(py, || self.at_size(size, Dpp::inclusion_probabilities))?))
    }
}

impl Process {
    fn at_size<T>(
        &self,
        size: Option<usize>,
        ask: impl FnOnce(&Dpp<'static>) -> Result<T, dpp_core::Error>,
    ) -> Outcome<T> {
        Ok(match size {
            Some(size) => ask(&self.dpp.with_size(size)?)?,
            None => ask(&self.dpp)?,
        })
    }
}

/// The items that are known to be in the set, and those known to be out.
pub(super) fn condition(options: &Options<'_>) -> PyResult<[Vec<usize>; 2]> {
    Ok([options.require("include")?, options.require("exclude")?])
}
