//! Approximate designs, which put a weight on each candidate, by randomised exchange (REX).

mod moves;
mod solve;

use linalg_core::checks::check_positive;
use linalg_core::{Convergence, Progress, View};

pub(crate) use self::solve::{Relaxation, Relaxed};
use crate::problem::{Known, Problem};
use crate::{Criterion, Error, Quality};

/// Multiply-adds, about, after which the solver gives up on its tolerance.
const WORK: f64 = 5e10;

/// Settings for an approximate design: the share of the experiment that each candidate gets.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Approximate<'a> {
    criterion: Criterion,
    known: Known<'a>,
    tolerance: f64,
    seed: u64,
    progress: Progress<'a>,
}

/// An approximate design.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Weights {
    /// A weight for each candidate. They sum to 1.
    pub weights: Vec<f64>,
    /// How good the design is. The bound holds however the solver stopped.
    pub quality: Quality,
    /// How the solver ended. Its residual is the loss less the bound.
    pub convergence: Convergence,
}

impl Default for Approximate<'_> {
    fn default() -> Self {
        let (criterion, known, progress) = Default::default();
        Self { criterion, known, tolerance: 1e-6, seed: 0, progress }
    }
}

impl<'a> Approximate<'a> {
    /// The D criterion with no prior, to within 1e-6.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what to minimise.
    pub fn criterion(self, criterion: Criterion) -> Self {
        Self { criterion, ..self }
    }

    /// Adds the coefficients' prior precision to the information. As the weights sum to 1, it is
    /// relative to the whole experiment.
    pub fn prior(self, precision: impl Into<View<'a, f64>>) -> Self {
        Self { known: Known { prior: Some(precision.into()), ..self.known }, ..self }
    }

    /// Adds this prior precision for each coefficient.
    pub fn ridge(self, ridge: f64) -> Self {
        Self { known: Known { ridge, ..self.known }, ..self }
    }

    /// Stops once the loss is certified to be within `tolerance` of the least.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Sets the seed for the order of exchanges.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets a callback that can cancel the work.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Weighs the rows of the model matrix `candidates`.
    ///
    /// # Errors
    /// [`Error::Aliased`] if no design can estimate the model, or if an input is out of range.
    pub fn run<'b>(&self, candidates: impl Into<View<'b, f64>>) -> Result<Weights, Error> {
        self.weigh(candidates.into())
    }

    fn weigh(&self, candidates: View<'_, f64>) -> Result<Weights, Error> {
        let Self { tolerance, seed, progress, .. } = *self;
        check_positive("tolerance", tolerance)?;
        let problem = Problem::new(candidates, self.criterion, &self.known, 1, progress)?;
        let Relaxed { weights, quality, convergence, .. } =
            Relaxation { runs: 1, tolerance, work: WORK, seed, progress }.solve(&problem)?;
        Ok(Weights { weights, quality, convergence })
    }
}
