use dpp_apps::Outliers;
use numpy::PyArray1;
use pyo3::prelude::*;

use super::similarity;
use crate::arrays::{Matrix, indices, with_view};
use crate::call::{progress, run};
use crate::options::{Fields, Options, fields};

#[pyfunction]
pub(crate) fn outliers<'py>(
    py: Python<'py>,
    points: Matrix<'py>,
    options: Options<'py>,
) -> Fields<'py> {
    let mut settings = Outliers::new().progress(progress());
    settings = similarity(&options)?.into_iter().fold(settings, Outliers::similarity);
    settings = options.set(settings, "power", Outliers::power)?;
    settings = options.set(settings, "bandwidth", Outliers::bandwidth)?;
    settings = options.set(settings, "size", Outliers::size)?;
    settings = options.set(settings, "seed", Outliers::seed)?;
    let values = points.values();
    let result = run(py, || Ok(with_view!(values, |view| settings.run(view))?))?;
    Ok(fields!(py,
        indices: options.is_on("details")?.then(|| indices(py, &result.ranking())),
        scores: PyArray1::from_vec(py, result.scores),
        size: result.size,
        bandwidth: result.bandwidth,
    ))
}
