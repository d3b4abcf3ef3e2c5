//! Kernel ridge regression on Nyström features.

use std::ops::Range;

use linalg_core::checks::{check_length, check_positive, check_setting, check_some, check_values};
use linalg_core::dense::{Cholesky, cross_product};
use linalg_core::{AnyView, Progress, Real, RowMatrix, View, simd};

use super::NystromModel;
use crate::error::check_overflow;
use crate::{CoreError, Error};

/// Rows whose features are held at once.
const SLAB_ROWS: usize = 16_384;

/// A fitted regression: the targets' mean, plus a weighted sum of a point's features.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Parts"))]
pub struct Ridge {
    model: NystromModel,
    weights: Vec<f64>,
    intercept: f64,
}

impl NystromModel {
    /// Kernel ridge regression: the w that minimises |y - mean(y) - Fw|² + penalty |w|², for the
    /// points' features F. The points need not be the fitted ones, and F is never held whole.
    ///
    /// # Errors
    /// Unless the points suit the model, each has a finite target, and the penalty is positive
    /// and not lost in rounding.
    pub fn ridge<'p, T: Real>(
        &self,
        points: impl Into<View<'p, T>>,
        targets: &[f64],
        penalty: f64,
    ) -> Result<Ridge, Error> {
        self.ridge_with_progress(points, targets, penalty, Progress::default())
    }

    /// As [`Self::ridge`], with a callback that watches the work and can cancel it.
    ///
    /// # Errors
    /// As for [`Self::ridge`], or if it is cancelled.
    pub fn ridge_with_progress<'p, 'w, T: Real>(
        &self,
        points: impl Into<View<'p, T>>,
        targets: &[f64],
        penalty: f64,
        progress: impl Into<Progress<'w>>,
    ) -> Result<Ridge, Error> {
        self.regress(AnyView::of(points), targets, penalty, progress.into())
    }

    fn regress(
        &self,
        points: AnyView<'_>,
        targets: &[f64],
        penalty: f64,
        progress: Progress<'_>,
    ) -> Result<Ridge, Error> {
        let (rows, rank) = (points.nrows(), self.rank());
        check_positive("penalty", penalty)?;
        check_some("points", rows)?;
        check_length("targets", targets.len(), rows)?;
        check_values("target", targets, "finite", f64::is_finite)?;
        let mean: f64 = targets.iter().map(|target| target / targets.len() as f64).sum();
        let (mut normal, mut weights) = (RowMatrix::zeros(rank, rank), vec![0.0; rank]);
        self.for_each_slab(points, progress, |rows, features| {
            let block = |rows| RowMatrix::from_view(features.view().rows(rows));
            let product = cross_product(rows.len(), rank, &block);
            simd::add_scaled(normal.as_mut_slice(), 1.0, product.as_slice());
            let centred: Vec<f64> = targets[rows].iter().map(|target| target - mean).collect();
            simd::add_combination(&mut weights, &centred, &features.first_rows(centred.len()));
        })?;
        check_overflow("the regression", normal.as_slice())?;
        (0..rank).for_each(|at| normal[(at, at)] += penalty);
        let requirement = "large enough to show beside the kernel";
        let too_small = CoreError::Setting { name: "penalty", value: penalty, requirement };
        Cholesky::new(normal.view()).ok_or(too_small)?.solve(&mut weights);
        check_overflow("the regression", &weights)?;
        Ok(Ridge { model: self.clone(), weights, intercept: mean })
    }

    fn for_each_slab(
        &self,
        points: AnyView<'_>,
        progress: Progress<'_>,
        mut task: impl FnMut(Range<usize>, RowMatrix),
    ) -> Result<(), Error> {
        // Checked whole, so that an error names the caller's row.
        self.check(points)?;
        let count = points.nrows();
        for first in (0..count).step_by(SLAB_ROWS) {
            let rows = first..count.min(first + SLAB_ROWS);
            task(rows.clone(), self.features(points, rows, progress)?);
        }
        Ok(())
    }
}

impl Ridge {
    /// The regression with known `weights` on a model's features.
    ///
    /// # Errors
    /// Unless there is a finite weight for each feature, and the intercept is finite.
    pub fn new(model: NystromModel, weights: &[f64], intercept: f64) -> Result<Self, Error> {
        check_length("weights", weights.len(), model.rank())?;
        check_values("weight", weights, "finite", f64::is_finite)?;
        check_setting("intercept", intercept, "finite", intercept.is_finite())?;
        Ok(Self { model, weights: weights.to_vec(), intercept })
    }

    /// The prediction at each point.
    ///
    /// # Errors
    /// If the points have other columns than the fitted ones, or a value is not finite.
    pub fn predict<'p, T: Real>(&self, points: impl Into<View<'p, T>>) -> Result<Vec<f64>, Error> {
        self.predictions(AnyView::of(points), Progress::default())
    }

    /// As [`Self::predict`], with a callback that watches the work and can cancel it.
    ///
    /// # Errors
    /// As for [`Self::predict`], or if it is cancelled.
    pub fn predict_with_progress<'p, 'w, T: Real>(
        &self,
        points: impl Into<View<'p, T>>,
        progress: impl Into<Progress<'w>>,
    ) -> Result<Vec<f64>, Error> {
        self.predictions(AnyView::of(points), progress.into())
    }

    fn predictions(&self, points: AnyView<'_>, progress: Progress<'_>) -> Result<Vec<f64>, Error> {
        let mut predictions = Vec::new();
        self.model.for_each_slab(points, progress, |rows, features| {
            let predict = |row| self.intercept + simd::dot(features.row(row), &self.weights);
            predictions.extend((0..rows.len()).map(predict));
        })?;
        check_overflow("the predictions", &predictions)?;
        Ok(predictions)
    }

    /// The model whose features it weighs.
    pub fn model(&self) -> &NystromModel {
        &self.model
    }

    /// The weight of each feature.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The targets' mean, which is the prediction far from every landmark.
    pub fn intercept(&self) -> f64 {
        self.intercept
    }
}

/// What is saved, before it is checked.
#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct Parts {
    model: NystromModel,
    weights: Vec<f64>,
    intercept: f64,
}

#[cfg(feature = "serde")]
impl TryFrom<Parts> for Ridge {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self, Error> {
        Self::new(parts.model, &parts.weights, parts.intercept)
    }
}
