//! A covariance matrix from its blocks.

use linalg_core::Stop;
use nalgebra::DVector;
use numpy::PyArray1;
use pyo3::prelude::*;
use spsd_complete::{Blocks, Complete, Covariance, Error, Method};

use crate::arrays::{Doubles, Matrix, from_columns, with_view};
use crate::call::{progress, run};
use crate::options::{Fields, Options, fields};

const METHODS: [(&str, Method); 2] =
    [("factor-analysis", Method::FactorAnalysis), ("stitch", Method::Stitch)];

/// Each table has its variables' indices, and is a recording or has a number of samples.
#[pyfunction]
pub(crate) fn complete<'py>(
    py: Python<'py>,
    tables: Vec<Matrix<'py>>,
    options: Options<'py>,
) -> Fields<'py> {
    let mut settings = Complete::new().validate(true).progress(progress());
    settings = options.choose("method", &METHODS)?.into_iter().fold(settings, Complete::method);
    settings = options.set(settings, "rank", Complete::rank)?;
    settings = options.set(settings, "max_iterations", Complete::max_iterations)?;
    settings = options.set(settings, "seed", Complete::seed)?;
    let variables: Vec<Vec<usize>> = options.require("variables")?;
    let recordings: Vec<bool> = options.require("recordings")?;
    let samples: Vec<Option<usize>> = options.require("samples")?;
    let names: Option<Vec<String>> = options.get("names")?;
    let tables: Vec<_> = tables.iter().map(Matrix::values).collect();

    let (completion, blocks) = run(py, || {
        let mut blocks = Blocks::new();
        let name = |index: usize| match &names {
            Some(names) => names[index].clone(),
            None => index.to_string(),
        };
        let describe = |error: Error| error.describe(&|block| format!("block {block}"), &name);
        for (at, &table) in tables.iter().enumerate() {
            progress().report("reading", at, tables.len())?;
            let added = with_view!(table, |view| if recordings[at] {
                blocks.add_recording(&variables[at], view)
            } else {
                blocks.add(&variables[at], view, samples[at])
            });
            added.map_err(|error| format!("table {at}: {}", describe(error)))?;
        }
        Ok((settings.run(&blocks).map_err(describe)?, blocks.layout().blocks().len()))
    })?;
    let (covariance, held_out) = (&completion.covariance, completion.validation);
    let weakest = completion.order.weakest.map(|weakest| -> Fields<'py> {
        Ok(fields!(py, block: weakest.block, shared: weakest.shared, margin: weakest.margin))
    });
    Ok(fields!(py,
        factor: from_columns(py, covariance.factor().clone()),
        private: PyArray1::from_slice(py, covariance.private_variances().as_slice()),
        rank: covariance.rank(),
        blocks: blocks,
        exact: completion.is_exact,
        converged: completion.convergence.is_none_or(|end| end.stop == Stop::Converged),
        held_out_error: held_out.map(|held_out| held_out.error),
        constant_fill_error: held_out.map(|held_out| held_out.constant_error),
        weakest_overlap: weakest.transpose()?,
        cautions: completion.cautions(),
    ))
}

/// The whole matrix of a completion.
#[pyfunction]
pub(crate) fn covariance<'py>(
    py: Python<'py>,
    factor: Doubles<'py>,
    private: Vec<f64>,
) -> PyResult<Bound<'py, PyAny>> {
    let factor = linalg_core::RowMatrix::from_view(factor.view()).to_matrix();
    let whole = || Ok(Covariance::new(factor, DVector::from_vec(private))?.to_matrix()?);
    Ok(from_columns(py, run(py, whole)?))
}
