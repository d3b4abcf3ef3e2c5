//! The heaviest set under quotas.

use linalg_core::Progress;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use crate::state::{Level, State};
use crate::{Error, PowerDpp};

/// Sweeps in one annealing, over which the power rises from 1/2 to 32.
const STAGES: usize = 25;
/// A smaller rise in ln det may be rounding.
const LEAST_GAIN: f64 = 1e-9;

/// Settings for seeking the set of largest determinant under a process's size or quotas.
///
/// It improves the greedy set, and the end of each of several annealed walks, by swaps until none
/// helps. The problem is NP-hard, so the result need not be the optimum.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct BestSubset<'a> {
    restarts: usize,
    seed: u64,
    progress: Progress<'a>,
}

/// The result of [`BestSubset::run`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Best {
    /// The items, in ascending order.
    pub set: Vec<usize>,
    /// ln det(L_S).
    pub log_det: f64,
}

impl Default for BestSubset<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> BestSubset<'a> {
    /// Settings for 16 annealed walks, with seed 0.
    pub fn new() -> Self {
        Self { restarts: 16, seed: 0, progress: Progress::default() }
    }

    /// How many annealed walks to make. With none, it only improves the greedy set.
    pub fn restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    /// The seed of the walks.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Seeks the set. The process's power plays no part.
    ///
    /// # Errors
    /// If the size is free, no set has the size or the quotas, the kernel proves invalid, the work
    /// would not fit in memory, or it is cancelled.
    pub fn run(&self, dpp: &PowerDpp<'_>) -> Result<Best, Error> {
        dpp.size().ok_or(Error::FreeSize("the best subset"))?;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut state = State::greedy(dpp, true)?;
        let mut best = polish(dpp, &mut state)?;
        for restart in 0..self.restarts {
            for stage in 0..STAGES {
                self.progress.report("annealing", restart, self.restarts)?;
                let level = Level::new(dpp, (stage as f64 / 4.0 - 1.0).exp2());
                state.walk(&level, state.sweep_length(), &mut rng);
            }
            let found = polish(dpp, &mut state)?;
            if found.log_det > best.log_det + LEAST_GAIN {
                best = found;
            }
        }
        Ok(best)
    }
}

/// Gives each place in turn to the best item of its group, until a whole pass gains nothing.
fn polish(dpp: &PowerDpp<'_>, state: &mut State<'_>) -> Result<Best, Error> {
    loop {
        let before = state.log_det();
        for _ in 0..state.open().len() {
            let removed = state.remove(0);
            let best =
                state.weigh(1.0, dpp.group_of(removed)).and_then(|(_, table)| table.heaviest());
            let added = best.filter(|&item| state.is_independent(item)).unwrap_or(removed);
            state.add(added);
        }
        state.check()?;
        let log_det = state.log_det();
        if log_det <= before + LEAST_GAIN {
            return Ok(Best { set: state.sorted(), log_det });
        }
    }
}
