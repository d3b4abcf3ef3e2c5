//! The heterarchical prediction memory.

use hpm_stack::{Hpm, Stack, Tally};
use latentia_io::kind;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::call::{invalid, progress, run};
use crate::options::{Fields, Options, fields};
use crate::saved;

const CURVE_POINTS: usize = 60;

type Preset = fn(usize) -> Hpm;
const WIRINGS: [(&str, Preset); 2] = [("window", Hpm::new), ("source", Hpm::source)];

#[pyclass(module = "latentia._latentia")]
pub(crate) struct MemoryModel(Stack);

#[pymethods]
impl MemoryModel {
    #[new]
    fn new(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        saved::load(&saved::open(source)?, kind::PREDICT).map(Self)
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        saved::to_bytes(kind::PREDICT, &self.0)
    }

    #[staticmethod]
    fn start(options: Options<'_>) -> PyResult<Self> {
        let preset = options.choose("wiring", &WIRINGS)?.unwrap_or(Hpm::new);
        let mut hpm = preset(options.require("alphabet")?);
        hpm = options.set(hpm, "layers", Hpm::layers)?;
        hpm = options.set(hpm, "memory", Hpm::memory)?;
        hpm = options.set(hpm, "memory_limit", |hpm, mebibytes: usize| {
            hpm.memory_limit(mebibytes.saturating_mul(1 << 20))
        })?;
        options.set(hpm, "seed", Hpm::seed)?.start().map(Self).map_err(invalid)
    }

    #[getter]
    fn alphabet(&self) -> usize {
        self.0.alphabet()
    }

    #[getter]
    fn seen(&self) -> u64 {
        self.0.seen()
    }

    fn learn<'py>(&mut self, py: Python<'py>, symbols: PyReadonlyArray1<'py, u32>) -> Fields<'py> {
        let symbols = symbols.as_slice()?;
        let report = run(py, || Ok(self.0.learn_with_progress(symbols, progress())?))?;
        let (total, curve) = (report.total(), report.curve(CURVE_POINTS));
        let scored = Some(&total).filter(|total| total.symbols > 0);
        let point = |span: &Tally| (span.end, span.bits_per_symbol(), span.accuracy());
        Ok(fields!(py,
            bits_per_symbol: scored.map(Tally::bits_per_symbol),
            accuracy: scored.map(Tally::accuracy),
            symbols: total.symbols,
            seen: self.0.seen(),
            curve: curve.iter().map(point).collect::<Vec<_>>(),
        ))
    }

    fn probabilities<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(PyArray1::from_vec(py, run(py, || Ok(self.0.probabilities()))?))
    }

    fn generate<'py>(
        &self,
        py: Python<'py>,
        prompt: PyReadonlyArray1<'py, u32>,
        options: Options<'py>,
    ) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let (prompt, length) = (prompt.as_slice()?, options.require("length")?);
        let (temperature, seed) = (options.require("temperature")?, options.require("seed")?);
        let work =
            || Ok(self.0.generate_with_progress(prompt, length, temperature, seed, progress())?);
        Ok(PyArray1::from_vec(py, run(py, work)?))
    }
}
