use linalg_core::Progress;
use linalg_core::checks::check_setting;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::{Base, Matroid};
use crate::{Bounds, Error, Solver, Walk};

/// Runs of steps whose means give the standard error.
const BATCHES: usize = 32;
/// Sweeps that are not measured, after the set grows.
const BURN_IN: usize = 16;

/// Settings for estimating the number of a matroid's bases.
///
/// The independent sets of j + 1 items number those of j items, times their mean number of
/// extensions, over j + 1. The down-up walk measures that mean at each size. It takes about
/// `sweeps` · rank · items independence tests.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Counting<'a> {
    sweeps: usize,
    seed: u64,
    progress: Progress<'a>,
}

/// An estimate of the number of bases, between bounds that are certain.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct BaseCount {
    /// The estimate's logarithm.
    pub log_value: f64,
    /// Its standard error, which is asymptotic and no guarantee.
    pub standard_error: f64,
    /// The bounds of [`Solver::bases`].
    pub bounds: Bounds,
}

impl Default for Counting<'_> {
    fn default() -> Self {
        Self { sweeps: 1024, seed: 0, progress: Progress::default() }
    }
}

impl<'a> Counting<'a> {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Measurements at each size, with a step for each member between them. The default is 1,024,
    /// and the least 256. Four times as many halve the error.
    pub fn sweeps(self, sweeps: usize) -> Self {
        Self { sweeps, ..self }
    }

    /// The seed. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A callback that watches the count, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Estimates the count.
    ///
    /// # Errors
    /// Too few sweeps, [`Error::NotMatroid`], or a cancelled call.
    pub fn run(&self, matroid: &dyn Matroid) -> Result<BaseCount, Error> {
        let is_enough = self.sweeps >= 8 * BATCHES;
        check_setting("number of sweeps", self.sweeps as f64, "256 or more", is_enough)?;
        let bounds = Solver::new().progress(self.progress).bases(matroid)?;
        let rng = &mut ChaCha8Rng::seed_from_u64(self.seed);
        let (items, rank) = (matroid.items(), Base::new(matroid).set.len());
        let mut walk = Walk::new(Base { matroid, set: Vec::new() });
        let (mut log_count, mut variance) = (0.0, 0.0);
        for size in 0..rank {
            // The independent sets of one size are the bases of a truncation, so the walk mixes.
            walk.advance(BURN_IN * size, rng);
            let (mut means, sweeps) = ([0.0; BATCHES], self.sweeps / BATCHES);
            for mean in &mut means {
                self.progress.report("counting", size, rank)?;
                for _ in 0..sweeps {
                    walk.advance(size, rng);
                    let extensions = (0..items).filter(|&item| walk.state_mut().fits(item)).count();
                    *mean += extensions as f64 / sweeps as f64;
                }
            }
            let mean = means.iter().sum::<f64>() / BATCHES as f64;
            let spread: f64 = means.iter().map(|batch| (batch / mean - 1.0).powi(2)).sum();
            log_count += (mean / (size + 1) as f64).ln();
            variance += spread / (BATCHES * (BATCHES - 1)) as f64;

            let base = walk.state_mut();
            let next = (0..items).find(|&item| base.fits(item)).ok_or(Error::NotMatroid)?;
            base.set.push(next);
        }
        let log_value = log_count.max(bounds.range.lower).min(bounds.range.upper);
        Ok(BaseCount { log_value, standard_error: variance.sqrt(), bounds })
    }
}
