//! An ellipsoid, by its quadratic form and by its axes.

use std::f64::consts::PI;

use linalg_core::checks::{check_length, check_some, check_values};
use linalg_core::dense::{Cholesky, orthogonalize_rows};
use linalg_core::{Gram, RowMatrix, View, simd};
use nalgebra::DMatrix;

use crate::Error;

/// The set of x with (x - center)ᵀ shape (x - center) ≤ 1.
///
/// One that covers flat points is flat too: it is the part of that set which the
/// [`axes`](Self::axes) span from the centre.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(try_from = "crate::saved::EllipsoidParts", into = "crate::saved::EllipsoidParts")
)]
pub struct Ellipsoid {
    pub(crate) center: Vec<f64>,
    pub(crate) shape: DMatrix<f64>,
    pub(crate) axes: DMatrix<f64>,
    pub(crate) radii: Vec<f64>,
    pub(crate) log_volume: f64,
}

impl Ellipsoid {
    /// The ellipsoid with a known centre and shape.
    ///
    /// # Errors
    /// Unless both are finite and of one order, and the shape is symmetric and positive definite.
    pub fn new<'a>(center: &[f64], shape: impl Into<View<'a, f64>>) -> Result<Self, Error> {
        Self::of_form(center, shape.into())
    }

    fn of_form(center: &[f64], shape: View<'_, f64>) -> Result<Self, Error> {
        check_form(center, shape)?;
        let root = Cholesky::new(shape).ok_or(Error::Unbounded)?;
        let (axes, radii) = principal_axes(root.inverse_lower());
        check_values("radius", &radii, "positive and finite", f64::is_normal)?;
        let order = center.len();
        Ok(Self {
            center: center.to_vec(),
            shape: DMatrix::from_fn(order, order, |i, j| shape[(i.max(j), i.min(j))]),
            axes,
            radii,
            log_volume: log_unit_ball(order) - root.log_det() / 2.0,
        })
    }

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

    /// The quadratic form at a point: 0 at the centre, and 1 on the surface. It does not see how
    /// far the point is from a flat ellipsoid's plane.
    ///
    /// # Errors
    /// Unless the point has a finite value for each column.
    pub fn level(&self, point: &[f64]) -> Result<f64, Error> {
        let order = self.center.len();
        check_length("coordinates", point.len(), order)?;
        View::of_rows(point, 1, order, order).largest_magnitude()?;
        let offset: Vec<f64> =
            point.iter().zip(&self.center).map(|(x, center)| x - center).collect();
        let columns = self.shape.as_slice().chunks_exact(order).zip(&offset);
        let level: f64 = columns.map(|(column, x)| x * simd::dot(column, &offset)).sum();
        Ok(if level.is_finite() { level.max(0.0) } else { f64::INFINITY })
    }
}

/// Checks for a finite centre, and a finite symmetric shape of its order.
pub(crate) fn check_form(center: &[f64], shape: View<'_, f64>) -> Result<(), Error> {
    check_some("coordinates of the centre", center.len())?;
    check_values("coordinate of the centre", center, "finite", f64::is_finite)?;
    Ok(check_length("rows in the shape", Gram::dense(shape)?.len(), center.len())?)
}

/// The directions and standard deviations of the covariance `root`ᵀ `root`, each direction with its
/// largest entry positive.
pub(super) fn principal_axes(root: RowMatrix) -> (DMatrix<f64>, Vec<f64>) {
    // Jacobi rotations keep short axes accurate beside long ones.
    let (lengths, mut axes) = orthogonalize_rows(root);
    for index in 0..axes.nrows() {
        let axis = axes.row_mut(index);
        let peak =
            axis.iter().fold(0.0, |peak: f64, &x| if x.abs() > peak.abs() { x } else { peak });
        simd::scale(axis, peak.signum());
    }
    (axes.to_matrix(), lengths)
}

pub(super) fn log_unit_ball(dimension: usize) -> f64 {
    let factors = (2..=dimension).rev().step_by(2).map(|step| (2.0 * PI / step as f64).ln());
    factors.sum::<f64>() + (dimension % 2) as f64 * 2f64.ln()
}
