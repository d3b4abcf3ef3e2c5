//! Slow, obvious formulas that judge the libraries without sharing their code.

use nalgebra::DMatrix;

/// Of a positive semi-definite matrix; minus infinity if it is singular.
pub(crate) fn log_det(matrix: DMatrix<f64>) -> f64 {
    let factor = matrix.cholesky();
    factor.map_or(f64::NEG_INFINITY, |factor| factor.ln_determinant())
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

/// The rbf kernel of the rows, in full.
pub(crate) fn rbf(points: &DMatrix<f64>, bandwidth: f64) -> DMatrix<f64> {
    DMatrix::from_fn(points.nrows(), points.nrows(), |i, j| {
        (-squared_distance(points, i, j) / (2.0 * bandwidth * bandwidth)).exp()
    })
}
