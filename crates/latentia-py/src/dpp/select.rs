use dpp_core::{Select, Until, Window};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::KernelOptions;
use crate::arrays::{Matrix, indices, with_view};
use crate::call::{progress, run};
use crate::options::{Fields, Options, fields};

#[pyfunction]
pub(crate) fn select<'py>(
    py: Python<'py>,
    features: Matrix<'py>,
    scores: Option<PyReadonlyArray1<'py, f64>>,
    query: Option<PyReadonlyArray1<'py, f64>>,
    options: Options<'py>,
) -> Fields<'py> {
    let (values, kernel) = (features.values(), KernelOptions::new(&options)?);
    let scores = scores.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
    let query = query.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
    let include: Vec<usize> = options.require("include")?;
    let window = if options.is_on("disjoint")? { Window::Disjoint } else { Window::Sliding };
    let until = if options.is_on("stop_at_rank")? { Until::Rank } else { Until::Count };

    let mut select = Select::new(options.require("k")?).include(&include).progress(progress());
    select = select.until(until).refine(options.is_on("refine")?);
    select = options.set(select, "diversity", Select::diversity)?;
    select = options.set(select, "window", |select, width| select.window(window(width)))?;
    let selection = run(py, || {
        let likeness = match (query, kernel.similarity.query_measure()) {
            (None, _) => None,
            (Some(query), Some(measure)) => {
                Some(with_view!(values, |view| measure.scores(view, query))?)
            }
            (_, None) => return Err("a precomputed kernel has no features to query".into()),
        };
        let select = likeness.as_deref().or(scores).into_iter().fold(select, Select::scores);
        Ok(select.run(&kernel.kernel(values)?)?)
    })?;
    Ok(fields!(py,
        indices: indices(py, &selection.indices),
        gains: PyArray1::from_vec(py, selection.gains),
        rank_reached: selection.rank_reached,
    ))
}
