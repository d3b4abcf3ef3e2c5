//! From a design to an ellipsoid that covers the points in floating-point arithmetic.

use linalg_core::dense::multiply;
use linalg_core::{AnyView, Convergence, RowMatrix, Stop};
use nalgebra::DMatrix;

use super::hull::Hull;
use super::metric::Metric;
use super::search::Design;
use super::shape::{Ellipsoid, log_unit_ball, principal_axes};
use super::{gap, largest};

/// What [`Enclose`](super::Enclose) found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Enclosure {
    /// The ellipsoid. Every point has a [level](Ellipsoid::level) of at most 1, as `f64` computes it.
    pub ellipsoid: Ellipsoid,
    /// No ellipsoid that covers the points has a log volume lower by more than this. It includes
    /// the allowance for rounding, so it can pass the tolerance for thin or very distant points.
    pub gap: f64,
    /// The dual solution: rows in ascending order, with positive weights that sum to 1. It is the
    /// approximate D-optimal design for a linear model with an intercept.
    pub support: Vec<(usize, f64)>,
    /// How the search ended. Its iterations are passes, and its residual is the gap before rounding.
    pub convergence: Convergence,
}

impl Enclosure {
    pub(super) fn point(hull: Hull) -> Self {
        let columns = hull.origin.len();
        let ellipsoid = Ellipsoid {
            center: hull.origin,
            shape: DMatrix::zeros(columns, columns),
            axes: DMatrix::zeros(0, columns),
            radii: Vec::new(),
            log_volume: 0.0,
        };
        Self {
            ellipsoid,
            gap: 0.0,
            support: vec![(hull.simplex[0], 1.0)],
            convergence: Convergence { stop: Stop::Converged, iterations: 0, residual: 0.0 },
        }
    }

    pub(super) fn covering(
        points: AnyView<'_>,
        hull: &Hull,
        (design, convergence): (Design, Convergence),
    ) -> Self {
        let (dimension, columns) = (hull.dimension(), points.ncols());
        let center: Vec<f64> = hull.origin.iter().zip(&design.shift).map(|(a, b)| a + b).collect();
        let spread = multiply(design.covariance.lower().view().transpose(), hull.edges.view());
        let (axes, lengths) = principal_axes(spread);

        let mut furthest = safe_distance(points, &center, &design.whitening);
        let mut root = design.whitening;
        let mut log_unit = hull.log_unit + design.covariance.log_det() / 2.0;
        if dimension < columns {
            log_unit = lengths.iter().map(|length| length.ln()).sum();
            // Many forms agree on the flat. The one that is constant along its normals has the
            // axes as eigenvectors, but in very mixed units it magnifies the points' rounding.
            let normal = RowMatrix::from_fn(dimension, columns, |i, j| axes[(i, j)] / lengths[i]);
            let distance = safe_distance(points, &center, &normal);
            if (distance / furthest - 1.0).abs() <= 1e-10 {
                (root, furthest) = (normal, distance);
            }
        }
        let furthest = furthest.max(dimension as f64);
        let form = multiply(root.view().transpose(), root.view());
        let ellipsoid = Ellipsoid {
            center,
            shape: DMatrix::from_fn(columns, columns, |i, j| form[(i.min(j), i.max(j))] / furthest),
            axes,
            radii: lengths.iter().map(|length| length * furthest.sqrt()).collect(),
            log_volume: log_unit_ball(dimension)
                + log_unit
                + dimension as f64 * furthest.ln() / 2.0,
        };
        Self { ellipsoid, gap: gap(dimension, furthest), support: design.support, convergence }
    }
}

/// The most that |root (p - center)|² can come to at any point, with the rounding of forming
/// rootᵀroot and of evaluating that form. It is infinite if `root` is not finite.
fn safe_distance(points: AnyView<'_>, center: &[f64], root: &RowMatrix) -> f64 {
    let columns = center.len();
    // Each of the two costs a few roundings a column, of terms that the form's diagonal bounds.
    let rounding = (2 * columns + 4) as f64 * f64::EPSILON;
    let diagonal = |column| (0..root.nrows()).map(|row| root[(row, column)].powi(2)).sum::<f64>();
    let slack: Vec<f64> = (0..columns).map(|column| (rounding * diagonal(column)).sqrt()).collect();
    if !slack.iter().all(|slack| slack.is_finite()) {
        return f64::INFINITY;
    }
    let metric =
        Metric { map: root, origin: center, shift: &vec![0.0; columns], slack: Some(&slack) };
    largest(&metric.measure(points, &(0..points.nrows()).collect::<Vec<_>>()))
}
