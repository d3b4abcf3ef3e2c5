//! Separating the voices in a recording or in its spectrogram, and other complex sources.

use infomax::audio::Separator;
use infomax::iva::{Iva, Model, Spectrogram, complex_sources};
use linalg_core::Stop;
use nalgebra::DMatrix;
use numpy::ndarray::Array3;
use numpy::prelude::*;
use numpy::{Complex32, Complex64, PyArray2, PyArray3, PyReadonlyArray2, PyReadonlyArray3};
use pyo3::prelude::*;

use crate::arrays::{Matrix, from_columns, with_view};
use crate::call::{progress, run};
use crate::options::{Fields, Options, fields};

const MODELS: [(&str, Model); 2] = [("gauss", Model::Gauss), ("laplace", Model::Laplace)];

#[pyfunction]
pub(crate) fn separate<'py>(
    py: Python<'py>,
    mixture: Matrix<'py>,
    options: Options<'py>,
) -> Fields<'py> {
    let mut separator = Separator::new().progress(progress());
    separator = options.set(separator, "sources", Separator::sources)?;
    separator = options.set(separator, "reference", Separator::reference)?;
    separator = options.set(separator, "window", Separator::window)?;
    let (values, rate) = (mixture.values(), options.require("rate")?);
    let separation = run(py, || Ok(with_view!(values, |view| separator.run(view, rate))?))?;
    Ok(fields!(py,
        sources: from_columns(py, separation.sources),
        reference: separation.reference,
        silent_channels: separation.silent_channels,
        sweeps: separation.convergence.iterations,
        converged: separation.convergence.stop == Stop::Converged,
    ))
}

/// The sources, and whether the sweeps met their tolerance.
#[pyfunction]
pub(crate) fn iva<'py>(
    py: Python<'py>,
    spectrogram: PyReadonlyArray3<'py, Complex32>,
    options: Options<'py>,
) -> PyResult<(Bound<'py, PyArray3<Complex32>>, bool)> {
    let mut iva = Iva::new().progress(progress());
    iva = options.choose("model", &MODELS)?.into_iter().fold(iva, Iva::model);
    iva = options.set(iva, "bases", |iva, bases| iva.model(Model::LowRank { bases }))?;
    iva = options.set(iva, "sources", Iva::sources)?;
    iva = options.set(iva, "reference", Iva::reference)?;
    iva = options.set(iva, "max_iterations", Iva::max_iterations)?;
    iva = options.set(iva, "tolerance", Iva::tolerance)?;
    let values = spectrogram.as_array();
    let (frames, bins, channels) = values.dim();
    let (sources, stop) = run(py, || {
        let value = |frame, bin, channel| values[(frame, bin, channel)];
        let mixture = Spectrogram::from_fn(frames, bins, channels, value)?;
        let fit = iva.fit(&mixture)?;
        let sources = fit.model.apply(&mixture)?;
        let value = |(frame, bin, source)| sources.get(frame, bin, source);
        Ok((Array3::from_shape_fn((frames, bins, sources.channels()), value), fit.convergence.stop))
    })?;
    Ok((sources.into_pyarray(py), stop == Stop::Converged))
}

#[pyfunction]
pub(crate) fn complex_ica<'py>(
    py: Python<'py>,
    channels: PyReadonlyArray2<'py, Complex64>,
) -> PyResult<Bound<'py, PyArray2<Complex32>>> {
    let values = channels.as_array();
    let entry = |sample, channel| values[(sample, channel)];
    let work = || Ok(complex_sources(&DMatrix::from_fn(values.nrows(), values.ncols(), entry))?);
    Ok(run(py, work)?.to_pyarray(py))
}
