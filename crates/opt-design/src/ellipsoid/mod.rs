//! The ellipsoid of least volume that covers a set of points.
//!
//! Its dual is the D-optimal design for a linear model with an intercept. `hull` finds coordinates
//! in which the points are well spread, `search` solves the design on a small working set that
//! passes over all points renew, and `cover` turns it into an ellipsoid that survives rounding.

mod cover;
mod hull;
mod interior;
mod lifted;
mod metric;
mod prune;
mod search;
pub(crate) mod shape;
mod wolfe;

use linalg_core::checks::{check_at_least_one, check_memory, check_positive, check_some};
use linalg_core::{AnyView, Progress, Real, View};

pub use self::cover::Enclosure;
use self::hull::Hull;
pub use self::shape::Ellipsoid;
use crate::Error;

/// Settings for the minimum-volume enclosing [`Ellipsoid`].
///
/// ```
/// use opt_design::{Enclose, row_major};
///
/// let corners = [0.0, 0.0, 4.0, 0.0, 0.0, 2.0, 4.0, 2.0];
/// let ellipse = Enclose::new().run(row_major(&corners, 4, 2)?)?.ellipsoid;
/// assert!((ellipse.log_volume().exp() - 4.0 * std::f64::consts::PI).abs() < 1e-5);
/// assert!(ellipse.level(&[4.0, 2.0])? <= 1.0);
/// # Ok::<(), opt_design::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Enclose<'a> {
    tolerance: f64,
    max_iterations: usize,
    progress: Progress<'a>,
}

impl Default for Enclose<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Enclose<'a> {
    /// The tolerance unless another is set.
    pub const DEFAULT_TOLERANCE: f64 = 1e-7;

    /// The default settings.
    pub fn new() -> Self {
        Self {
            tolerance: Self::DEFAULT_TOLERANCE,
            max_iterations: 500,
            progress: Progress::default(),
        }
    }

    /// How far the logarithm of the volume may lie above the least possible.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// The most passes of the search over the points; 500 by default. The ellipsoid covers them
    /// however early it stops.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Covers the rows of `points`. For m points in n dimensions a pass costs O(mn²), and the
    /// points are not copied.
    ///
    /// # Errors
    /// If there are no points, a value is not finite, a column's range has no square in `f64`,
    /// a setting is out of range, the work is too large, or it is cancelled.
    pub fn run<'m, T: Real>(&self, points: impl Into<View<'m, T>>) -> Result<Enclosure, Error> {
        let points = points.into();
        points.largest_magnitude()?;
        self.cover(AnyView::of(points))
    }

    fn cover(&self, points: AnyView<'_>) -> Result<Enclosure, Error> {
        check_positive("tolerance", self.tolerance)?;
        check_at_least_one("limit on passes", self.max_iterations)?;
        check_some("points", points.nrows().min(points.ncols()))?;
        check_memory(points.ncols(), 8 * points.ncols(), "a point is a row; use fewer columns")?;
        let hull = Hull::of(points, self.progress)?;
        if hull.dimension() == 0 {
            return Ok(Enclosure::point(hull));
        }
        let design = search::optimal_design(points, &hull, self)?;
        Ok(Enclosure::covering(points, &hull, design))
    }
}

/// How far the logarithm of the volume can be from the least, if the furthest point is at this
/// squared Mahalanobis distance under a design.
fn gap(dimension: usize, furthest: f64) -> f64 {
    let dimension = dimension as f64;
    (dimension / 2.0 * (furthest / dimension).ln()).max(0.0)
}

fn largest(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max)
}

/// At most `count` of the items, evenly spaced.
fn spread(items: &[usize], count: usize) -> impl Iterator<Item = usize> {
    let count = count.min(items.len());
    (0..count).map(move |index| items[index * items.len() / count])
}
