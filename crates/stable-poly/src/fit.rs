//! Item weights from observed sets.

use linalg_core::checks::{check_items, check_non_negative, check_some};
use linalg_core::simd::dot;
use linalg_core::{Convergence, Progress};

use crate::capacity::face_normals;
use crate::logs::counts;
use crate::polynomial::reach;
use crate::{Error, Polynomial, SetWeight, Solver};

/// Settings for fitting w in P(S) ∝ μ(S) Π wᵢ by maximum likelihood, which is a convex problem.
///
/// The maximum does not exist if the sets all lie on a face of μ's polytope, as when an item is
/// always or never seen. By default the fit then adds one imaginary set with μ's own marginals,
/// so that every weight is finite and no possible set becomes impossible.
#[derive(Debug, Clone, Copy, Default)]
#[must_use]
pub struct WeightFit<'a> {
    prior: Option<f64>,
    solver: Solver<'a>,
}

/// Fitted item weights. [`Scaled`](crate::Scaled) applies them to the measure.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FittedWeights {
    /// The weights' logarithms. If the sets have one size only ratios matter, and these add up to 0.
    pub log_weights: Vec<f64>,
    /// Each item's probability under the fit.
    pub marginals: Vec<f64>,
    /// The mean log-likelihood of the observed sets.
    pub log_likelihood: f64,
    /// The number of imaginary sets that were added: 0 for plain maximum likelihood.
    pub prior: f64,
    /// Why the solve ended.
    pub convergence: Convergence,
}

impl<'a> WeightFit<'a> {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Always adds this many imaginary sets. With 0, weights that have no finite optimum go as far
    /// as the solver's tolerance asks.
    pub fn prior(self, sets: f64) -> Self {
        Self { prior: Some(sets), ..self }
    }

    /// As [`Solver::tolerance`].
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { solver: self.solver.tolerance(tolerance), ..self }
    }

    /// As [`Solver::max_iterations`].
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { solver: self.solver.max_iterations(max_iterations), ..self }
    }

    /// A callback that watches the fit, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { solver: self.solver.progress(progress), ..self }
    }

    /// Fits the weights.
    ///
    /// # Errors
    /// There is no set, one is malformed or impossible under `measure`, or the call was cancelled.
    pub fn fit(
        &self,
        measure: &dyn SetWeight,
        sets: &[impl AsRef<[usize]>],
    ) -> Result<FittedWeights, Error> {
        self.fit_sets(measure, &sets.iter().map(AsRef::as_ref).collect::<Vec<_>>())
    }

    fn fit_sets(&self, measure: &dyn SetWeight, sets: &[&[usize]]) -> Result<FittedWeights, Error> {
        check_non_negative("prior", self.prior.unwrap_or(0.0))?;
        if !measure.is_multi_affine() {
            return Err(Error::NotMultiAffine);
        }
        check_some("sets", sets.len())?;
        let (items, observed) = (measure.variables(), sets.len() as f64);
        let mut log_base = 0.0;
        for (index, set) in sets.iter().enumerate() {
            check_items(set.iter().copied(), items)?;
            log_base += measure.log_weight(set);
            if !log_base.is_finite() {
                return Err(Error::ImpossibleSet(index));
            }
        }
        let seen = counts(sets.iter().flat_map(|set| set.iter().copied()), items);
        let (_, untilted) = measure.at(&vec![0.0; items])?;
        let solve = |prior: f64| {
            let blend = |(seen, base): (&f64, &f64)| (seen + prior * base) / (observed + prior);
            self.solver
                .capacity(measure, &seen.iter().zip(&untilted).map(blend).collect::<Vec<_>>())
        };
        let on_face =
            |normal: &Vec<f64>| lies_on_face(measure, normal, dot(normal, &seen) / observed);

        let extremes =
            seen.iter().map(|&seen| f64::from(seen == observed) - f64::from(seen == 0.0));
        let mut prior = self.prior.unwrap_or_else(|| f64::from(on_face(&extremes.collect())));
        let mut solved = solve(prior)?;
        if self.prior.is_none() && prior == 0.0 && face_normals(&solved.tilt).iter().any(on_face) {
            prior = 1.0;
            solved = solve(prior)?;
        }
        // A mean of possible sets is in the polytope, unless rounding has taken over.
        if solved.range.upper == f64::NEG_INFINITY {
            return Err(Error::Unresolved);
        }
        let mut log_weights = solved.tilt;
        if measure.degree().is_some() {
            let mean = log_weights.iter().sum::<f64>() / items as f64;
            log_weights.iter_mut().for_each(|log| *log -= mean);
        }
        let (log_value, marginals) = measure.at(&log_weights)?;
        let log_likelihood = (log_base + dot(&seen, &log_weights)) / observed - log_value;
        Ok(FittedWeights {
            log_weights,
            marginals,
            log_likelihood,
            prior,
            convergence: solved.convergence,
        })
    }
}

/// Whether `level` is the most that a set can have along `normal`, although some have less.
fn lies_on_face(measure: &dyn Polynomial, normal: &[f64], level: f64) -> bool {
    let opposite: Vec<f64> = normal.iter().map(|x| -x).collect();
    level >= reach(measure, normal) && level > -reach(measure, &opposite)
}
