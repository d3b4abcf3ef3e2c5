//! Kernel ridge regression on Nyström features.

use std::ops::Range;

use crate::CoreError;
use linalg_core::checks::check_length;
use linalg_core::dense::{Cholesky, cross_product};
use linalg_core::{Real, RowMatrix, View, simd};

use super::NystromModel;
use crate::Error;
use crate::error::{check_filled, check_overflow};

/// Rows whose features are held at once.
const SLAB_ROWS: usize = 16_384;

/// A fitted regression: the targets' mean, plus a weighted sum of a point's features.
#[derive(Debug, Clone)]
pub struct Ridge {
    model: NystromModel,
    weights: Vec<f64>,
    mean: f64,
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
        let (points, rank) = (points.into(), self.rank());
        let unfit = |requirement| {
            Error::Core(CoreError::Setting { name: "penalty", value: penalty, requirement })
        };
        if !(penalty > 0.0 && penalty.is_finite()) {
            return Err(unfit("positive and finite"));
        }
        check_filled("points", points.nrows(), points.ncols())?;
        check_length("targets", targets.len(), points.nrows())?;
        if let Some(row) = targets.iter().position(|target| !target.is_finite()) {
            return Err(CoreError::Value {
                what: "target",
                requirement: "finite",
                index: row,
                value: targets[row],
            }
            .into());
        }
        let mean: f64 = targets.iter().map(|target| target / targets.len() as f64).sum();
        let (mut normal, mut weights) = (RowMatrix::zeros(rank, rank), vec![0.0; rank]);
        self.for_each_slab(points, |rows, features| {
            let block = |rows| RowMatrix::from_view(features.view().rows(rows));
            let product = cross_product(rows.len(), rank, &block);
            simd::add_scaled(normal.as_mut_slice(), 1.0, product.as_slice());
            let centred: Vec<f64> = targets[rows].iter().map(|target| target - mean).collect();
            simd::add_combination(&mut weights, &centred, &features.first_rows(centred.len()));
        })?;
        check_overflow("the regression", normal.as_slice())?;
        (0..rank).for_each(|at| normal[(at, at)] += penalty);
        Cholesky::new(normal.view())
            .ok_or(unfit("large enough to show beside the kernel"))?
            .solve(&mut weights);
        check_overflow("the regression", &weights)?;
        Ok(Ridge { model: self.clone(), weights, mean })
    }

    fn for_each_slab<T: Real>(
        &self,
        points: View<'_, T>,
        mut task: impl FnMut(Range<usize>, RowMatrix),
    ) -> Result<(), Error> {
        // Checked whole, so that an error names the caller's row.
        self.check(points)?;
        for first in (0..points.nrows()).step_by(SLAB_ROWS) {
            let rows = first..points.nrows().min(first + SLAB_ROWS);
            task(rows.clone(), self.transform(points.rows(rows))?);
        }
        Ok(())
    }
}

impl Ridge {
    /// The prediction at each point.
    ///
    /// # Errors
    /// If the points have other columns than the fitted ones, or a value is not finite.
    pub fn predict<'p, T: Real>(&self, points: impl Into<View<'p, T>>) -> Result<Vec<f64>, Error> {
        let mut predictions = Vec::new();
        self.model.for_each_slab(points.into(), |rows, features| {
            let predict = |row| self.mean + simd::dot(features.row(row), &self.weights);
            predictions.extend((0..rows.len()).map(predict));
        })?;
        check_overflow("the predictions", &predictions)?;
        Ok(predictions)
    }

    /// The weight of each feature.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The targets' mean, which is the prediction far from every landmark.
    pub fn intercept(&self) -> f64 {
        self.mean
    }
}
