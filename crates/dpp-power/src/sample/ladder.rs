//! Parallel tempering: a chain at each of several powers, with neighbours trading their sets.

use linalg_core::parallel;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::state::{Level, State};
use crate::{Error, PowerDpp};

/// The most powers that a ladder has.
pub(super) const MOST_RUNGS: usize = 64;

/// The powers of a ladder, the wanted one first, and the length of a sweep.
#[derive(Debug)]
pub(crate) struct Rungs {
    pub(crate) levels: Vec<Level>,
    /// Fixed beforehand: were it to follow a free size, large sets would be seen too seldom.
    pub(crate) steps: usize,
}

impl Rungs {
    /// Spaces the powers geometrically down to 1, where the walk is known to mix.
    pub(crate) fn new(dpp: &PowerDpp<'_>, count: Option<usize>, seed: u64) -> Result<Self, Error> {
        let top = Level::new(dpp, dpp.power);
        let (size, steps) = match dpp.size() {
            Some(size) => (size - dpp.included.len(), size - dpp.included.len()),
            None => {
                let trial = State::random(dpp, &top, 1, &mut ChaCha8Rng::seed_from_u64(seed))?;
                (trial.open().len(), trial.sweep_length())
            }
        };
        // ln det varies by at most about √k / p, so these gaps keep trades frequent.
        let wanted = 1.0 + (dpp.power.ln() * (size as f64 + 1.0).sqrt() / 1.5).ceil();
        let count =
            if dpp.power > 1.0 { count.unwrap_or(wanted as usize).min(MOST_RUNGS) } else { 1 };
        let power = |rung: usize| dpp.power.powf(1.0 - rung as f64 / (count - 1) as f64);
        let lower = (1..count).map(|rung| Level::new(dpp, power(rung)));
        Ok(Self { levels: std::iter::once(top).chain(lower).collect(), steps })
    }
}

#[derive(Debug)]
pub(crate) struct Ladder<'a> {
    rungs: &'a Rungs,
    pub(crate) states: Vec<State<'a>>,
    pub(crate) rng: ChaCha8Rng,
    sweeps: usize,
}

impl<'a> Ladder<'a> {
    /// Ladder `index` of `count`. Every rung starts from a draw at the flattest power.
    pub(crate) fn new(
        dpp: &'a PowerDpp<'a>,
        rungs: &'a Rungs,
        seed: u64,
        index: usize,
        count: usize,
    ) -> Result<Self, Error> {
        let mut rng = parallel::stream(seed, 1 + index as u64);
        let (flattest, copies) =
            (&rungs.levels[rungs.levels.len() - 1], count * rungs.levels.len());
        let states = rungs.levels.iter().map(|_| State::random(dpp, flattest, copies, &mut rng));
        Ok(Self { rungs, states: states.collect::<Result<_, _>>()?, rng, sweeps: 0 })
    }

    /// Sweeps every rung, then offers trades to the even pairs and the odd pairs by turns, which
    /// carries a set along the ladder faster than random pairs would.
    pub(crate) fn sweep(&mut self) -> Result<(), Error> {
        let levels = &self.rungs.levels;
        for (state, level) in self.states.iter_mut().zip(levels) {
            state.walk(level, self.rungs.steps, &mut self.rng);
            state.check()?;
        }
        self.sweeps += 1;
        for low in (1 + self.sweeps % 2..levels.len()).step_by(2) {
            let gain = self.states[low].log_det() - self.states[low - 1].log_det();
            if self.rng.random::<f64>().ln() < (levels[low - 1].power - levels[low].power) * gain {
                self.states.swap(low - 1, low);
            }
        }
        Ok(())
    }
}
