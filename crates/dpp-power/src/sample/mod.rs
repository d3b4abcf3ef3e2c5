//! Draws from several chains, on a schedule that their own mixing sets.

mod diagnostic;
mod ladder;

use linalg_core::checks::{check_at_least_one, check_memory, check_setting};
use linalg_core::{Progress, parallel};

pub use self::diagnostic::Diagnostic;
use self::diagnostic::Visit;
pub(crate) use self::diagnostic::moments;
pub(crate) use self::ladder::{Ladder, Rungs};
use crate::{Error, PowerDpp};

const CHAINS: usize = 4;
/// The first and the longest stretch of sweeps over which mixing is judged.
const WINDOWS: (usize, usize) = (64, 1024);
/// The total variation distance that the mixing bound is asked for.
const DISTANCE: f64 = 1e-3;
const MOST_THINNING: usize = 512;

/// Settings for drawing sets from a [`PowerDpp`] by the down-up walk.
///
/// Four chains run from random starts. Time is counted in *sweeps*, in which each member has about
/// one chance to leave. At a fixed size and p ≤ 1 the walk's mixing bound sets the burn-in.
/// Otherwise it doubles until the chains agree, and for p > 1 each chain is tempered.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Sampling<'a> {
    draws: usize,
    seed: Option<u64>,
    burn_in: Option<usize>,
    thinning: Option<usize>,
    rungs: Option<usize>,
    progress: Progress<'a>,
}

/// The result of [`Sampling::run`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Draws {
    /// The sets, each in ascending order.
    pub sets: Vec<Vec<usize>>,
    /// Whether to trust them.
    pub diagnostic: Diagnostic,
}

impl Default for Sampling<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Sampling<'a> {
    /// Settings for one draw, with a fresh seed.
    pub fn new() -> Self {
        Self {
            draws: 1,
            seed: None,
            burn_in: None,
            thinning: None,
            rungs: None,
            progress: Progress::default(),
        }
    }

    /// How many sets to draw.
    pub fn draws(self, draws: usize) -> Self {
        Self { draws, ..self }
    }

    /// One seed gives the same draws on one machine, with any number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Fixes the sweeps before the draws. At least 8 are made, for the diagnostic.
    pub fn burn_in(self, sweeps: usize) -> Self {
        Self { burn_in: Some(sweeps), ..self }
    }

    /// Fixes the sweeps between one chain's draws. The default is four autocorrelation times,
    /// and at least ln k + 6.
    pub fn thinning(self, sweeps: usize) -> Self {
        Self { thinning: Some(sweeps), ..self }
    }

    /// Fixes the number of powers, up to 64, that are tempered over when p > 1. One turns
    /// tempering off.
    pub fn rungs(self, rungs: usize) -> Self {
        Self { rungs: Some(rungs), ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Draws the sets. Chains that fail to mix are no error: see [`Diagnostic::converged`].
    ///
    /// # Errors
    /// If a setting is out of range, no set has the size or the quotas, the kernel proves invalid, the
    /// work would not fit in memory, or it is cancelled.
    pub fn run(&self, dpp: &PowerDpp<'_>) -> Result<Draws, Error> {
        for (name, sweeps) in [("burn-in", self.burn_in), ("thinning", self.thinning)] {
            let sweeps = sweeps.unwrap_or(0) as f64;
            check_setting(name, sweeps, "at most 1e7 sweeps", sweeps <= 1e7)?;
        }
        check_at_least_one("thinning", self.thinning.unwrap_or(1))?;
        check_at_least_one("number of rungs", self.rungs.unwrap_or(1))?;
        let seed = self.seed.unwrap_or_else(rand::random);
        let rungs = Rungs::new(dpp, self.rungs, seed)?;
        check_memory(self.draws, dpp.included.len() + rungs.steps + 8, "ask for fewer draws")?;
        let work = CHAINS
            * rungs.levels.len()
            * (rungs.steps + 1)
            * (rungs.steps + 8)
            * (dpp.items() + 64);
        let ladders = parallel::map_ranges(CHAINS, 1, work, |chain| {
            Ladder::new(dpp, &rungs, seed, chain.start, CHAINS)
        });
        let mut chains = Chains {
            ladders: ladders.into_iter().collect::<Result<_, _>>()?,
            work,
            progress: self.progress,
        };

        let diagnostic = self.burn(dpp, &rungs, &mut chains)?;
        chains.ladders.truncate(self.draws);
        let mut traces =
            chains.visit("drawing", self.draws.div_ceil(CHAINS), diagnostic.thinning)?;
        let sets = (0..self.draws)
            .map(|draw| std::mem::take(&mut traces[draw % CHAINS][draw / CHAINS].set));
        Ok(Draws { sets: sets.collect(), diagnostic })
    }

    fn burn(
        &self,
        dpp: &PowerDpp<'_>,
        rungs: &Rungs,
        chains: &mut Chains<'_>,
    ) -> Result<Diagnostic, Error> {
        let bound = if self.burn_in.is_none() { bounded_sweeps(dpp)? } else { None };
        let fixed = self.burn_in.or(bound).map(|sweeps| sweeps.max(8));
        let mut window = fixed.map_or(WINDOWS.0, |sweeps| (sweeps / 2).min(WINDOWS.1));
        let mut burn_in = fixed.map_or(window / 2, |sweeps| sweeps - window);
        chains.visit("burning in", 1, burn_in)?;
        let judged = loop {
            let judged = Diagnostic::of(&chains.visit("judging the mixing", window, 1)?);
            burn_in += window;
            if judged.converged || fixed.is_some() || window >= WINDOWS.1 {
                break judged;
            }
            window *= 2;
        };
        // Time for every member to leave, and for a set to climb the ladder.
        let least = (rungs.steps as f64 + 1.0).ln() + 6.0 + 2.0 * (rungs.levels.len() - 1) as f64;
        let measured = if bound.is_some() { 0.0 } else { 4.0 * judged.autocorrelation_time };
        Ok(Diagnostic {
            converged: judged.converged || bound.is_some(),
            burn_in,
            thinning: self
                .thinning
                .unwrap_or((least.max(measured).ceil() as usize).min(MOST_THINNING)),
            rungs: rungs.levels.len(),
            ..judged
        })
    }
}

/// The sweeps that the mixing bound asks for, if the measure is log-concave so that it holds.
fn bounded_sweeps(dpp: &PowerDpp<'_>) -> Result<Option<usize>, Error> {
    let Some(size) = dpp.size().filter(|_| dpp.power <= 1.0 && dpp.quotas.is_none()) else {
        return Ok(None);
    };
    // The start's probability counts only by its double logarithm, so a crude floor will do.
    let log_start = -(size as f64) * ((dpp.items() as f64 + 1.0).ln() + 32.0);
    Ok(Some(stable_poly::mixing_steps(1, log_start, DISTANCE)?))
}

struct Chains<'a> {
    ladders: Vec<Ladder<'a>>,
    /// The most multiply-adds in one sweep of them all.
    work: usize,
    progress: Progress<'a>,
}

impl Chains<'_> {
    /// Each chain's next `count` sets, `gap` sweeps apart.
    fn visit(
        &mut self,
        task: &'static str,
        count: usize,
        gap: usize,
    ) -> Result<Vec<Vec<Visit>>, Error> {
        let (total, batch) = (count.saturating_mul(gap), ((1 << 26) / self.work).max(1));
        let mut runs: Vec<_> =
            self.ladders.iter_mut().map(|ladder| (ladder, Vec::new(), Ok(()))).collect();
        for done in (0..total).step_by(batch) {
            self.progress.report(task, done, total)?;
            let sweeps = done..total.min(done.saturating_add(batch));
            parallel::for_each_chunk(&mut runs, 1, sweeps.len() * self.work, |_, run| {
                let (ladder, trace, outcome) = &mut run[0];
                *outcome = sweeps.clone().try_for_each(|sweep| {
                    ladder.sweep()?;
                    if (sweep + 1).is_multiple_of(gap) {
                        let top = &ladder.states[0];
                        trace.push(Visit { set: top.sorted(), log_det: top.log_det() });
                    }
                    Ok::<(), Error>(())
                });
            });
            runs.iter().try_for_each(|(_, _, outcome)| outcome.clone())?;
        }
        Ok(runs.into_iter().map(|(_, trace, _)| trace).collect())
    }
}
