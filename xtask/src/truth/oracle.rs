//! Slow, obvious formulas that judge the libraries without sharing their code.

use nalgebra::DMatrix;

/// Of a positive semi-definite matrix; minus infinity if it is singular.
pub(crate) fn log_det(matrix: DMatrix<f64>) -> f64 {
    let factor = matrix.cholesky();
    factor.map_or(f64::NEG_INFINITY, |factor| factor.ln_determinant())
}

/// The determinant of a set's rows and columns.
pub(crate) fn minor(kernel: &DMatrix<f64>, set: &[usize]) -> f64 {
    kernel.select_rows(set).select_columns(set).determinant()
}

/// The correlations between the columns.
pub(crate) fn correlations(mut samples: DMatrix<f64>) -> DMatrix<f64> {
    for mut column in samples.column_iter_mut() {
        column.add_scalar_mut(-column.sum() / column.len() as f64);
        column.normalize_mut();
    }
    samples.transpose() * samples
}

/// Each row over its length.
pub(crate) fn unit_rows(mut rows: DMatrix<f64>) -> DMatrix<f64> {
    for mut row in rows.row_iter_mut() {
        row.normalize_mut();
    }
    rows
}

/// The squared distance between two rows.
pub(crate) fn squared_distance(points: &DMatrix<f64>, i: usize, j: usize) -> f64 {
    points.column_iter().map(|column| (column[i] - column[j]).powi(2)).sum()
}

/// The distance from a row to the nearest other row in `set`.
pub(crate) fn nearest_distance(points: &DMatrix<f64>, set: &[usize], row: usize) -> f64 {
    let others = set.iter().filter(|&&other| other != row);
    others.map(|&other| squared_distance(points, row, other)).fold(f64::INFINITY, f64::min).sqrt()
}

/// The rbf kernel of the rows, in full.
pub(crate) fn rbf(points: &DMatrix<f64>, bandwidth: f64) -> DMatrix<f64> {
    DMatrix::from_fn(points.nrows(), points.nrows(), |i, j| {
        (-squared_distance(points, i, j) / (2.0 * bandwidth * bandwidth)).exp()
    })
}
