//! The tasks of `latentia.distributed`, whose graph is in Python.

use dpp_core::distributed::{CoreSets, Moments, Part};
use dpp_core::{Error, median_distance};
use latentia_io::Values;
use linalg_core::{Real, View};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{Matrix, indices, with_view};
use crate::call::{invalid, progress, run};
use crate::dpp::similarity;
use crate::options::Options;

type Items<'py> = PyReadonlyArray1<'py, usize>;
type Vector<'py> = PyReadonlyArray1<'py, f64>;
type Positions<'py> = Bound<'py, PyArray1<isize>>;
/// The count, mean and deviation.
type Summary = (u64, f64, f64);

/// Python's `_Part`.
#[derive(FromPyObject)]
struct Candidates<'py> {
    items: Items<'py>,
    rows: Matrix<'py>,
    relevance: Vector<'py>,
    covered: usize,
    bound: f64,
}

/// Evaluates `$body` without the GIL, with the picks and the part in their common precision.
macro_rules! with_part {
    ($py:expr, $picks:expr, $candidates:expr, |$picked:ident, $part:ident| $body:expr) => {{
        let (items, relevance) = ($candidates.items.as_slice()?, $candidates.relevance.as_slice()?);
        let (picks, rows) = ($picks.values(), $candidates.rows.values());
        run($py, || {
            with_view!(rows, |rows| {
                let $picked = same_precision(picks).ok_or("the chunks differ in type")?;
                let $part = Part { items, rows, relevance };
                Ok($body?)
            })
        })
    }};
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(plan_core_sets, module)?)?;
    module.add_function(wrap_pyfunction!(sample_bandwidth, module)?)?;
    module.add_function(wrap_pyfunction!(query_scores, module)?)?;
    module.add_function(wrap_pyfunction!(score_moments, module)?)?;
    module.add_function(wrap_pyfunction!(merge_moments, module)?)?;
    module.add_function(wrap_pyfunction!(standardize, module)?)?;
    module.add_function(wrap_pyfunction!(reduce_part, module)?)?;
    module.add_function(wrap_pyfunction!(extend_picks, module)?)
}

#[pyfunction]
fn plan_core_sets<'py>(py: Python<'py>, options: Options<'py>) -> PyResult<Positions<'py>> {
    let include: Vec<usize> = options.require("include")?;
    Ok(indices(py, &settings(&options, &include)?.plan().map_err(invalid)?))
}

#[pyfunction]
fn sample_bandwidth(py: Python<'_>, sample: Matrix<'_>, items: Items<'_>) -> PyResult<f64> {
    let (values, items) = (sample.values(), items.as_slice()?);
    run(py, || {
        let bandwidth = with_view!(values, |view| median_distance(view));
        Ok(bandwidth.map_err(|error| Error::from(error).renumbered(items))?)
    })
}

#[pyfunction]
fn query_scores<'py>(
    py: Python<'py>,
    chunk: Matrix<'py>,
    items: Items<'py>,
    query: Vector<'py>,
    options: Options<'py>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (values, items, query) = (chunk.values(), items.as_slice()?, query.as_slice()?);
    let measure = similarity(&options)?.and_then(|similarity| similarity.query_measure());
    let scores = run(py, || {
        let measure = measure.ok_or("a query needs a similarity of features")?;
        let scores = with_view!(values, |view| measure.scores(view, query));
        Ok(scores.map_err(|error| error.renumbered(items))?)
    })?;
    Ok(PyArray1::from_vec(py, scores))
}

#[pyfunction]
fn score_moments(scores: Vector<'_>, items: Items<'_>) -> PyResult<Summary> {
    let items = items.as_slice()?;
    Moments::of(scores.as_slice()?).map(summary).map_err(|error| invalid(error.renumbered(items)))
}

#[pyfunction]
fn merge_moments(parts: Vec<Summary>) -> Summary {
    summary(parts.into_iter().map(moments).fold(Moments::default(), Moments::merged))
}

#[pyfunction]
fn standardize<'py>(
    py: Python<'py>,
    scores: Vector<'py>,
    whole: Summary,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    Ok(PyArray1::from_vec(py, moments(whole).standardize(scores.as_slice()?)))
}

#[pyfunction]
fn reduce_part<'py>(
    py: Python<'py>,
    picks: Matrix<'py>,
    candidates: Candidates<'py>,
    options: Options<'py>,
) -> PyResult<(Positions<'py>, f64)> {
    let include: Vec<usize> = options.require("include")?;
    let (settings, covered) = (settings(&options, &include)?, candidates.covered);
    let reduction =
        with_part!(py, picks, candidates, |picked, part| settings.reduce(picked, part, covered))?;
    Ok((indices(py, &reduction.kept), reduction.bound))
}

#[pyfunction]
fn extend_picks<'py>(
    py: Python<'py>,
    picks: Matrix<'py>,
    candidates: Candidates<'py>,
    options: Options<'py>,
) -> PyResult<Positions<'py>> {
    let include: Vec<usize> = options.require("include")?;
    let (settings, bound) = (settings(&options, &include)?, candidates.bound);
    let next =
        with_part!(py, picks, candidates, |picked, pool| settings.extend(picked, pool, bound))?;
    Ok(indices(py, &next))
}

fn settings<'a>(options: &Options<'_>, include: &'a [usize]) -> PyResult<CoreSets<'a>> {
    let mut settings = CoreSets::new(options.require("k")?, options.require("items")?);
    settings = similarity(options)?.into_iter().fold(settings, CoreSets::similarity);
    settings = options.set(settings, "bandwidth", CoreSets::bandwidth)?;
    settings = options.set(settings, "diversity", CoreSets::diversity)?;
    settings = options.set(settings, "passes", CoreSets::passes)?;
    settings = options.set(settings, "pool", CoreSets::pool)?;
    Ok(settings.include(include).progress(progress()))
}

fn same_precision<T: Real>(values: Values<'_>) -> Option<View<'_, T>> {
    with_view!(values, |view| view.downcast())
}

fn summary(Moments { count, mean, deviation }: Moments) -> Summary {
    (count, mean, deviation)
}

fn moments((count, mean, deviation): Summary) -> Moments {
    Moments { count, mean, deviation }
}
