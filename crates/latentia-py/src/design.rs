//! Optimal designs, and covering ellipsoids.

use linalg_core::{RowMatrix, View};
use numpy::PyArray1;
use opt_design::{Criterion, Enclose, Exact, Factor, Method, Model, Quality, Terms};
use pyo3::prelude::*;

use crate::arrays::{Doubles, Matrix, from_columns, from_rows, indices, with_view};
use crate::call::{Outcome, invalid, progress, run};
use crate::options::{Fields, Options, fields};

const TERMS: [(&str, Terms); 3] = [
    ("linear", Terms::Linear),
    ("interactions", Terms::Interactions),
    ("quadratic", Terms::Quadratic),
];

/// What Python says of a factor, besides its name.
#[derive(FromPyObject)]
enum Levels {
    /// As the command line takes it, such as `150:200:5`.
    Text(String),
    Labels(Vec<String>),
    Numbers(Vec<f64>),
}

/// The factors, and the model over them.
#[pyclass(frozen, module = "latentia._latentia")]
pub(crate) struct DesignModel(Model);

#[pymethods]
impl DesignModel {
    /// A factor with no levels is a column of candidates.
    #[new]
    fn new(options: Options<'_>) -> PyResult<Self> {
        let terms = options.choose("terms", &TERMS)?.unwrap_or_default();
        let count = options.get("levels")?.unwrap_or(terms.levels());
        let factor = |(name, levels): (String, Option<Levels>)| match levels {
            None => Ok(Factor::measured(name)),
            Some(Levels::Text(text)) => Factor::parse(&format!("{name}={text}"), count),
            Some(Levels::Labels(labels)) => Ok(Factor::categorical(name, labels)),
            Some(Levels::Numbers(settings)) => Ok(Factor::numeric(name, settings)),
        };
        let factors = options.require::<Vec<_>>("factors")?.into_iter().map(factor);
        let main_only: Vec<String> = options.require("main_only")?;
        let rules: Vec<String> = options.require("exclude")?;
        let model = || {
            let model = Model::new(factors.collect::<Result<_, _>>()?, terms)?;
            let model = main_only.iter().try_fold(model, |all, name| all.main_effect_only(name))?;
            rules.iter().try_fold(model, |model, rule| model.exclude(rule))
        };
        model().map(Self).map_err(invalid)
    }

    /// Each factor's name, and its labels if it is categorical.
    #[getter]
    fn factors(&self) -> Vec<(&str, Option<&[String]>)> {
        self.0.factors().iter().map(|factor| (factor.name(), factor.labels())).collect()
    }

    #[getter]
    fn terms(&self) -> Vec<String> {
        self.0.term_names()
    }
}

/// Without a model the candidates are the model matrix, and without candidates the grid serves.
#[pyfunction]
pub(crate) fn design<'py>(
    py: Python<'py>,
    model: Option<&DesignModel>,
    candidates: Option<Doubles<'py>>,
    options: Options<'py>,
) -> Fields<'py> {
    let criterion = options.get::<String>("criterion")?.map(|name| name.parse::<Criterion>());
    let criterion = criterion.transpose().map_err(invalid)?.unwrap_or_default();
    let seed = options.get("seed")?.unwrap_or_default();
    let [fixed, prior] = [options.get::<Doubles<'py>>("fixed")?, options.get("prior")?];
    let mut exact = Exact::new(options.require("k")?).criterion(criterion).seed(seed);
    exact = exact.repeats(!options.is_on("no_repeats")?).progress(progress());
    exact = fixed.iter().map(Doubles::view).fold(exact, Exact::fixed);
    exact = prior.iter().map(Doubles::view).fold(exact, Exact::prior);
    exact = options.set(exact, "ridge", Exact::ridge)?;
    exact = options.set(exact, "effort", Exact::effort)?;
    exact =
        options.is_on("round")?.then_some(Method::Rounding).into_iter().fold(exact, Exact::method);

    let (model, candidates) = (model.map(|model| &model.0), candidates.as_ref().map(Doubles::view));
    let (runs, rows, quality) = run(py, || plan(exact, model, candidates, seed))?;
    Ok(fields!(py,
        settings: from_rows(py, runs)?,
        indices: rows.map(|rows| indices(py, &rows)),
        log_det: quality.log_det,
        efficiency: quality.efficiency,
        criterion: criterion.to_string().to_lowercase(),
        loss: quality.loss,
    ))
}

fn plan(
    exact: Exact<'_>,
    model: Option<&Model>,
    candidates: Option<View<'_, f64>>,
    seed: u64,
) -> Outcome<(RowMatrix, Option<Vec<usize>>, Quality)> {
    let plan = match (model, candidates) {
        (Some(model), Some(candidates)) => exact.plan_among(model, candidates)?,
        (Some(model), None) => exact.plan(model)?,
        (None, candidates) => {
            let matrix = candidates.ok_or("a design needs candidates or factors")?;
            let design = exact.run(matrix)?;
            let rows = design.shuffled(seed);
            let setting = |run: usize, column| matrix[(rows[run], column)];
            let runs = RowMatrix::from_fn(rows.len(), matrix.ncols(), setting);
            return Ok((runs, Some(rows), design.quality));
        }
    };
    Ok((plan.runs, plan.indices, plan.quality))
}

#[pyfunction]
pub(crate) fn ellipsoid<'py>(
    py: Python<'py>,
    points: Matrix<'py>,
    options: Options<'py>,
) -> Fields<'py> {
    let tolerance = options.get("tolerance")?.unwrap_or(Enclose::DEFAULT_TOLERANCE);
    let (values, enclose) = (points.values(), Enclose::new().tolerance(tolerance));
    let enclose =
        options.set(enclose.progress(progress()), "max_iterations", Enclose::max_iterations)?;
    let found = run(py, || Ok(with_view!(values, |view| enclose.run(view))?))?;
    let (rows, weights): (Vec<usize>, Vec<f64>) = found.support.iter().copied().unzip();
    Ok(fields!(py,
        center: PyArray1::from_slice(py, found.ellipsoid.center()),
        shape: from_columns(py, found.ellipsoid.shape().clone()),
        log_volume: found.ellipsoid.log_volume(),
        dimension: found.ellipsoid.dimension(),
        radii: PyArray1::from_slice(py, found.ellipsoid.radii()),
        axes: from_columns(py, found.ellipsoid.axes().clone()),
        gap: found.gap,
        converged: found.gap <= tolerance,
        indices: indices(py, &rows),
        weights: PyArray1::from_vec(py, weights),
    ))
}
