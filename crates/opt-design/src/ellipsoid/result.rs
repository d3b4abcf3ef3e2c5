//! From a design to an ellipsoid that covers the points in floating-point arithmetic.

use std::f64::consts::PI;

use crate::CoreError;
use linalg_core::dense::{multiply, orthogonalize_rows};
use linalg_core::{Convergence, Real, RowMatrix, Stop, View, simd};
use nalgebra::DMatrix;

use super::hull::Hull;
use super::metric::Metric;
use super::search::Design;
use super::{gap, largest};
use crate::Error;

/// The set of x with (x - center)ᵀ shape (x - center) ≤ 1, as [`Enclose`](super::Enclose) finds it.
///
/// Every point passes that test as `f64` computes it. If the points are flat, so is the ellipsoid:
/// it is the part of that set which the [`axes`](Self::axes) span from the centre.
#[derive(Debug, Clone, PartialEq)]
pub struct Ellipsoid {
    center: Vec<f64>,
    shape: DMatrix<f64>,
    axes: DMatrix<f64>,
    radii: Vec<f64>,
    log_volume: f64,
    gap: f64,
    support: Vec<(usize, f64)>,
    convergence: Convergence,
}

impl Ellipsoid {
    /// The centre.
    pub fn center(&self) -> &[f64] {
        &self.center
    }

    /// The symmetric n x n matrix of the quadratic form. Its rank is the [dimension](Self::dimension).
    pub fn shape(&self) -> &DMatrix<f64> {
        &self.shape
    }

    /// The dimension of the flat that the points span: 0 for one point, and 1 for a segment.
    pub fn dimension(&self) -> usize {
        self.radii.len()
    }

    /// The principal directions, as unit rows.
    pub fn axes(&self) -> &DMatrix<f64> {
        &self.axes
    }

    /// The half-length of each axis, longest first.
    pub fn radii(&self) -> &[f64] {
        &self.radii
    }

    /// The logarithm of the volume in the ellipsoid's own dimension: a segment's length, 0 for a point.
    pub fn log_volume(&self) -> f64 {
        self.log_volume
    }

    /// No ellipsoid that covers the points has a log volume lower by more than this. It includes
    /// the allowance for rounding, so it can pass the tolerance for thin or very distant points.
    pub fn gap(&self) -> f64 {
        self.gap
    }

    /// The dual solution: rows in ascending order, with positive weights that sum to 1. It is the
    /// approximate D-optimal design for a linear model with an intercept.
    pub fn support(&self) -> &[(usize, f64)] {
        &self.support
    }

    /// How the search ended. Its iterations are passes, and its residual is the gap before rounding.
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }

    /// The quadratic form at a point: 0 at the centre, and 1 on the surface. It does not see how
    /// far the point is from a flat ellipsoid's plane.
    ///
    /// # Errors
    /// Unless the point has a finite value for each column.
    pub fn level(&self, point: &[f64]) -> Result<f64, Error> {
        let (found, expected) = (point.len(), self.center.len());
        if found != expected {
            return Err(CoreError::Length { what: "coordinates", found, expected }.into());
        }
        View::of_rows(point, 1, found, found).largest_magnitude()?;
        let offset: Vec<f64> =
            point.iter().zip(&self.center).map(|(x, center)| x - center).collect();
        let columns = self.shape.as_slice().chunks_exact(found).zip(&offset);
        let level: f64 = columns.map(|(column, x)| x * simd::dot(column, &offset)).sum();
        Ok(if level.is_finite() { level.max(0.0) } else { f64::INFINITY })
    }

    pub(super) fn point(hull: Hull) -> Self {
        let columns = hull.origin.len();
        Self {
            center: hull.origin,
            shape: DMatrix::zeros(columns, columns),
            axes: DMatrix::zeros(0, columns),
            radii: Vec::new(),
            log_volume: 0.0,
            gap: 0.0,
            support: vec![(hull.simplex[0], 1.0)],
            convergence: Convergence { stop: Stop::Converged, iterations: 0, residual: 0.0 },
        }
    }

    pub(super) fn covering<T: Real>(
        points: View<'_, T>,
        hull: &Hull,
        (design, convergence): (Design, Convergence),
    ) -> Self {
        let (dimension, columns) = (hull.dimension(), points.ncols());
        let center: Vec<f64> = hull.origin.iter().zip(&design.shift).map(|(a, b)| a + b).collect();
        let (axes, lengths) = principal_axes(hull, &design);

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
        Self {
            center,
            shape: DMatrix::from_fn(columns, columns, |i, j| form[(i.min(j), i.max(j))] / furthest),
            axes,
            radii: lengths.iter().map(|length| length * furthest.sqrt()).collect(),
            log_volume: log_unit_ball(dimension)
                + log_unit
                + dimension as f64 * furthest.ln() / 2.0,
            gap: gap(dimension, furthest),
            support: design.support,
            convergence,
        }
    }
}

/// The most that |root (p - center)|² can come to at any point, with the rounding of forming
/// rootᵀroot and of evaluating that form. It is infinite if `root` is not finite.
fn safe_distance<T: Real>(points: View<'_, T>, center: &[f64], root: &RowMatrix) -> f64 {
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

/// The directions and standard deviations of the design's covariance, each direction with its
/// largest entry positive.
fn principal_axes(hull: &Hull, design: &Design) -> (DMatrix<f64>, Vec<f64>) {
    let rows = multiply(design.covariance.lower().view().transpose(), hull.edges.view());
    // Jacobi rotations keep short axes accurate beside long ones.
    let (lengths, mut axes) = orthogonalize_rows(rows);
    for index in 0..axes.nrows() {
        let axis = axes.row_mut(index);
        let peak =
            axis.iter().fold(0.0, |peak: f64, &x| if x.abs() > peak.abs() { x } else { peak });
        simd::scale(axis, peak.signum());
    }
    (axes.to_matrix(), lengths)
}

fn log_unit_ball(dimension: usize) -> f64 {
    let factors = (2..=dimension).rev().step_by(2).map(|step| (2.0 * PI / step as f64).ln());
    factors.sum::<f64>() + (dimension % 2) as f64 * 2f64.ln()
}
