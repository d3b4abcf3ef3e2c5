//! A DPP that was learned from baskets.

use dpp_learn::{Baskets, Evaluate, Evaluation, Kind, Learn, Model, Ranking, Stop};
use latentia_io::{ItemModel, kind};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::process::condition;
use crate::arrays::from_columns;
use crate::call::{invalid, progress, run};
use crate::options::{Fields, Options, fields};
use crate::saved;

const KINDS: [(&str, Kind); 7] = [
    ("nonsymmetric", Kind::Nonsymmetric),
    ("low-rank", Kind::LowRank),
    ("full", Kind::Full),
    ("fixed-size", Kind::FixedSize),
    ("picard", Kind::Picard),
    ("em", Kind::Em),
    ("moments", Kind::Moments),
];

#[pyclass(frozen, module = "latentia._latentia")]
pub(crate) struct BasketModel(ItemModel<Model>);

#[pymethods]
impl BasketModel {
    #[new]
    fn new(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        let saved: ItemModel<Model> = saved::load(&saved::open(source)?, kind::BASKETS)?;
        let (names, items) = (saved.items.len(), saved.model.items());
        if names != items {
            return Err(invalid(format!("the model is damaged: {names} names for {items} items")));
        }
        Ok(Self(saved))
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        saved::to_bytes(kind::BASKETS, &self.0)
    }

    /// The model, how its fit went, and its scores on any test baskets.
    #[staticmethod]
    fn learn<'py>(py: Python<'py>, options: Options<'py>) -> PyResult<(Self, Bound<'py, PyDict>)> {
        let mut learn = Learn::new().progress(progress());
        learn = options.choose("kind", &KINDS)?.into_iter().fold(learn, Learn::kind);
        learn = options.set(learn, "rank", Learn::rank)?;
        learn = options.set(learn, "penalty", Learn::penalty)?;
        learn = options.set(learn, "max_iterations", Learn::max_iterations)?;
        learn = options.set(learn, "tolerance", Learn::tolerance)?;
        learn = options.set(learn, "seed", Learn::seed)?;
        let evaluate = options.set(Evaluate::new().progress(progress()), "seed", Evaluate::seed)?;
        let items: Vec<String> = options.require("items")?;
        let train: Vec<Vec<usize>> = options.require("baskets")?;
        let test: Option<Vec<Vec<usize>>> = options.get("test")?;

        let (fit, evaluation) = run(py, || {
            let train = Baskets::new(items.len(), train)?;
            let test = test.map(|test| Baskets::new(items.len(), test)).transpose()?;
            let fit = learn.fit(&train)?;
            let evaluation = test.map(|test| evaluate.run(&fit.model, &train, &test));
            Ok((fit, evaluation.transpose()?))
        })?;
        let summary = fields!(py,
            kind: KINDS.iter().find(|choice| choice.1 == fit.kind).map(|choice| choice.0),
            iterations: fit.convergence.iterations,
            converged: fit.convergence.stop == Stop::Converged,
            train_log_likelihood: fit.log_likelihood,
        );
        if let Some(evaluation) = evaluation {
            summary.update(scores(py, &evaluation)?.as_mapping())?;
        }
        let numbered = options.is_on("numbered")?;
        Ok((Self(ItemModel { items, numbered, model: fit.model }), summary))
    }

    #[getter]
    fn items(&self) -> &[String] {
        &self.0.items
    }

    #[getter]
    fn numbered(&self) -> bool {
        self.0.numbered
    }

    fn kernel<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(from_columns(py, run(py, || Ok(self.0.model.to_matrix()?))?))
    }

    fn check(&self, py: Python<'_>, options: Options<'_>) -> PyResult<()> {
        let [include, exclude] = condition(&options)?;
        run(py, || Ok(self.0.model.given(&include, &exclude).map(drop)?))
    }

    fn sample(&self, py: Python<'_>, options: Options<'_>) -> PyResult<Vec<Vec<usize>>> {
        let ([include, exclude], size) = (condition(&options)?, options.get("k")?);
        let (draws, seed) = (options.require("draws")?, options.require("seed")?);
        run(py, || {
            let process = self.0.model.given(&include, &exclude)?;
            Ok(process.sample(draws, size, seed, progress())?)
        })
    }

    fn log_probability(&self, py: Python<'_>, options: Options<'_>) -> PyResult<f64> {
        let [include, exclude] = condition(&options)?;
        let items: Vec<usize> = options.require("items")?;
        run(py, || Ok(self.0.model.given(&include, &exclude)?.log_probability(&items)?))
    }

    fn inclusion_probabilities<'py>(
        &self,
        py: Python<'py>,
        options: Options<'py>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let [include, exclude] = condition(&options)?;
        let given = || Ok(self.0.model.given(&include, &exclude)?.inclusion_probabilities()?);
        Ok(PyArray1::from_vec(py, run(py, given)?))
    }

    fn recommend(&self, py: Python<'_>, options: Options<'_>) -> PyResult<Vec<(usize, f64)>> {
        let ([basket, exclude], count) = (condition(&options)?, options.require("k")?);
        run(py, || Ok(self.0.model.given(&[], &exclude)?.recommend(&basket, count)?))
    }
}

fn scores<'py>(py: Python<'py>, test: &Evaluation) -> Fields<'py> {
    let ranking = |Ranking { mean_percentile_rank, auc, .. }| -> Fields<'py> {
        Ok(fields!(py, mean_percentile_rank: mean_percentile_rank, auc: auc))
    };
    Ok(fields!(py,
        test_log_likelihood: test.log_likelihood,
        mean_percentile_rank: test.model.mean_percentile_rank,
        auc: test.model.auc,
        baselines: fields!(py,
            independent: fields!(py, log_likelihood: test.independent),
            independent_non_empty: fields!(py, log_likelihood: test.independent_non_empty),
            popularity: ranking(test.popularity)?,
            co_occurrence: ranking(test.co_occurrence)?,
        ),
    ))
}
