use linalg_core::checks::check_at_least_one;
use linalg_core::{Progress, simd};

use crate::sample::{Ladder, Rungs};
use crate::state::sum;
use crate::{Error, PowerDpp};

/// Sweeps before the averaging, and more for each rung of tempering.
const BURN_IN: usize = 8;

/// Settings for estimating each item's probability of being in a set of fixed size.
///
/// It drops each member in turn, and averages the probabilities with which every item could take
/// the place. So an item that is never drawn still gets a good estimate. A step costs O(nk) and
/// one kernel column.
#[derive(Debug, Clone, Copy, Default)]
#[must_use]
pub struct Inclusion<'a> {
    steps: Option<usize>,
    seed: Option<u64>,
    progress: Progress<'a>,
}

impl<'a> Inclusion<'a> {
    /// Settings for 20 sweeps, or 400 steps if that is more, with a fresh seed.
    pub fn new() -> Self {
        Self::default()
    }

    /// The steps to average over, rounded up to a multiple of the size.
    pub fn steps(self, steps: usize) -> Self {
        Self { steps: Some(steps), ..self }
    }

    /// One seed gives the same estimates on one machine, with any number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// The probabilities, which add up to the size.
    ///
    /// # Errors
    /// If the size is free or out of reach, the kernel proves invalid, the work would not fit in
    /// memory, or it is cancelled.
    pub fn run(&self, dpp: &PowerDpp<'_>) -> Result<Vec<f64>, Error> {
        let size = dpp.size().ok_or(Error::FreeSize("estimating inclusion"))? - dpp.included.len();
        check_at_least_one("number of steps", self.steps.unwrap_or(1))?;
        let sweeps = self.steps.unwrap_or((20 * size).max(400)).div_ceil(size.max(1));
        let seed = self.seed.unwrap_or_else(rand::random);
        let rungs = Rungs::new(dpp, None, seed)?;
        let mut ladder = Ladder::new(dpp, &rungs, seed, 0, 1)?;
        let burn_in = BURN_IN * rungs.levels.len();
        for sweep in 0..burn_in {
            self.progress.report("burning in", sweep, burn_in)?;
            ladder.sweep()?;
        }

        let (mut probabilities, share) = (vec![0.0; dpp.items()], (sweeps as f64).recip());
        for sweep in 0..sweeps {
            // Trades and regrowth cross the barriers that single exchanges cannot.
            if rungs.levels.len() > 1 || dpp.quotas.is_some() {
                ladder.sweep()?;
            }
            let state = &mut ladder.states[0];
            for slot in 0..size {
                self.progress.report(
                    "averaging",
                    sweep * size + slot,
                    sweeps.saturating_mul(size),
                )?;
                // The newcomer goes last, so dropping the first visits every place in turn.
                let removed = state.remove(0);
                let drawn = match state.weigh(dpp.power, dpp.group_of(removed)) {
                    Some((log_total, table)) if log_total.is_finite() => {
                        simd::add_scaled(
                            &mut probabilities,
                            share / sum(table.weights()),
                            table.weights(),
                        );
                        table.pick(&mut ladder.rng)
                    }
                    _ => {
                        probabilities[removed] += share;
                        None
                    }
                };
                let added = drawn.filter(|&item| state.is_independent(item)).unwrap_or(removed);
                state.add(added);
            }
            state.check()?;
        }
        dpp.included.iter().for_each(|&item| probabilities[item] = 1.0);
        Ok(probabilities)
    }
}
