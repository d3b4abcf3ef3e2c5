//! Optimal designs, volume sampling and covering ellipsoids.

mod ellipsoid;
mod methods;
mod real;
mod volume;

use nalgebra::{DMatrix, RowDVector};

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] =
    &[methods::EXPERIMENT, volume::EXPERIMENT, ellipsoid::EXPERIMENT, real::EXPERIMENT];

/// The model matrix of a linear model with an intercept.
fn with_intercept(points: &DMatrix<f64>) -> DMatrix<f64> {
    points.clone().insert_column(0, 1.0)
}

/// The information matrix of weights on some rows.
fn information(model: &DMatrix<f64>, design: &[(usize, f64)]) -> DMatrix<f64> {
    let outer = |row: RowDVector<f64>| row.tr_mul(&row);
    design.iter().map(|&(row, weight)| outer(model.row(row).into()) * weight).sum()
}
