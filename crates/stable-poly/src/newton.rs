//! Newton's method for capacities in few variables, and the lower bound that its step certifies.

use linalg_core::RowMatrix;
use linalg_core::dense::SymmetricEigen;
use linalg_core::simd::{add_scaled, dot};

use crate::logs::{difference, largest_magnitude};
use crate::polynomial::reach;
use crate::{Error, Polynomial};

/// Means this close to a target count as equal to it.
pub(crate) const TARGET_ROUNDING: f64 = 1e-11;
const LONGEST_STEP: f64 = 3.0;

/// A tilt, and what it shows about the capacity at a target.
pub(crate) struct Point {
    pub(crate) tilt: Vec<f64>,
    pub(crate) marginals: Vec<f64>,
    /// The target less the marginals.
    pub(crate) shortfall: Vec<f64>,
    /// An upper bound on the capacity's logarithm.
    pub(crate) value: f64,
}

impl Point {
    pub(crate) fn new(
        polynomial: &dyn Polynomial,
        target: &[f64],
        tilt: Vec<f64>,
    ) -> Result<Self, Error> {
        let (log_value, marginals) = polynomial.at(&tilt)?;
        let (shortfall, value) = (difference(target, &marginals), log_value - dot(target, &tilt));
        Ok(Self { tilt, marginals, shortfall, value })
    }

    pub(crate) fn miss(&self) -> f64 {
        largest_magnitude(&self.shortfall)
    }

    /// The covariance of the exponents, at one or two evaluations a variable.
    pub(crate) fn covariance(&self, polynomial: &dyn Polynomial) -> Option<SymmetricEigen> {
        let (order, multi_affine) = (self.tilt.len(), polynomial.is_multi_affine());
        let mut covariance = RowMatrix::zeros(order, order);
        for variable in 0..order {
            let moved = |by: f64| {
                let mut tilt = self.tilt.clone();
                tilt[variable] += by;
                polynomial.at(&tilt).ok().map(|(_, marginals)| marginals)
            };
            // Doubling a variable that g is affine in gives its covariances exactly.
            let (change, factor) = if multi_affine {
                (difference(&moved(2_f64.ln())?, &self.marginals), 1.0 + self.marginals[variable])
            } else {
                (difference(&moved(2e-5)?, &moved(-2e-5)?), 1.0 / 4e-5)
            };
            add_scaled(covariance.row_mut(variable), factor, &change);
        }
        SymmetricEigen::new(covariance.view()).ok()
    }

    /// Newton's direction within the axes of variance above `least`, and the shortfall outside them.
    fn direction(&self, covariance: &SymmetricEigen, least: f64) -> (Vec<f64>, f64) {
        let (mut direction, mut outside) = (vec![0.0; self.tilt.len()], self.shortfall.clone());
        for (axis, variance) in covariance.values.iter().enumerate().filter(|(_, v)| **v > least) {
            let axis = covariance.vectors.row(axis);
            let along = dot(axis, &self.shortfall);
            add_scaled(&mut direction, along / variance, axis);
            add_scaled(&mut outside, -along, axis);
        }
        (direction, largest_magnitude(&outside))
    }

    /// With h Newton's direction, the tilted law times 1 + h·(α - mean) has the target as its mean.
    /// If that factor is nowhere negative it is a law, and its χ² distance bounds the gain left.
    pub(crate) fn lower_bound(
        &self,
        polynomial: &dyn Polynomial,
        covariance: &SymmetricEigen,
    ) -> f64 {
        let (direction, outside) = self.direction(covariance, 1e-7);
        let opposite: Vec<f64> = direction.iter().map(|step| -step).collect();
        let deepest = reach(polynomial, &opposite) + dot(&direction, &self.marginals);
        if outside > TARGET_ROUNDING || deepest > 1.0 {
            return f64::NEG_INFINITY;
        }
        self.value - dot(&direction, &self.shortfall).ln_1p()
    }

    /// A better point along Newton's direction, if there is one.
    pub(crate) fn step(
        &self,
        polynomial: &dyn Polynomial,
        target: &[f64],
        covariance: &SymmetricEigen,
    ) -> Option<Self> {
        let (direction, _) = self.direction(covariance, 1e-13);
        let longest = (LONGEST_STEP / largest_magnitude(&direction)).min(1.0);
        let rounding = 1e-11 * (1.0 + self.value.abs());
        (0..12).find_map(|halvings| {
            let mut tilt = self.tilt.clone();
            add_scaled(&mut tilt, longest / f64::from(1 << halvings), &direction);
            let next = Self::new(polynomial, target, tilt).ok()?;
            let gain = self.value - next.value;
            (gain > rounding || (gain > -rounding && next.miss() < 0.9 * self.miss()))
                .then_some(next)
        })
    }
}
