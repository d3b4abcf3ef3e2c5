use linalg_core::checks::{check_memory, check_setting, check_some};
use linalg_core::{Progress, RowMatrix, dense, parallel, simd};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::{Boltzmann, gibbs};
use crate::EnergyModel;
use crate::error::Error;
use crate::sleep::enumerate;

/// Up to this many units, the sum over all states is as quick as annealing.
const LISTED_UNITS: usize = 20;
/// Chains that share a thread.
const TEAM: usize = 128;
/// Temperatures between two reports of progress.
const STAGE: usize = 100;

/// The settings for annealed importance sampling: chains start from independent units, and are
/// cooled to the machine.
#[derive(Debug, Clone, Copy)]
pub struct Annealing<'a> {
    chains: usize,
    temperatures: usize,
    is_always_sampled: bool,
    seed: u64,
    progress: Progress<'a>,
}

/// The logarithm of a normaliser Z.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct LogPartition {
    /// log Z. An estimate tends to fall short, which flatters a likelihood.
    pub log_value: f64,
    /// 0 if it is exact. It cannot see a mode that no chain found.
    pub standard_error: f64,
}

impl Default for Annealing<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Annealing<'a> {
    /// 256 chains and 2,000 temperatures, or the exact sum for up to 20 units.
    pub fn new() -> Self {
        Self {
            chains: 256,
            temperatures: 2000,
            is_always_sampled: false,
            seed: 0,
            progress: Progress::default(),
        }
    }

    /// Anneals with this effort, even where the exact sum is within reach. Each temperature is one
    /// sweep. [`sample`](Self::sample) has as many chains as words.
    #[must_use]
    pub fn effort(self, chains: usize, temperatures: usize) -> Self {
        Self { chains, temperatures, is_always_sampled: true, ..self }
    }

    /// Seeds the chains. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Watches the work, and may cancel it.
    #[must_use]
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// The machine's log Z.
    ///
    /// # Errors
    /// If there are under two chains or no temperatures, or the call is cancelled.
    pub fn log_partition(&self, machine: &Boltzmann) -> Result<LogPartition, Error> {
        if machine.units <= LISTED_UNITS && !self.is_always_sampled {
            return Ok(LogPartition {
                log_value: enumerate(machine, false).0,
                standard_error: 0.0,
            });
        }
        check_setting("number of chains", self.chains as f64, "at least 2", self.chains >= 2)?;
        let (start, teams) = self.cool(machine, self.chains, 0)?;
        let mut weights: Vec<f64> = teams.into_iter().flat_map(|team| team.log_weights).collect();
        let (largest, count) =
            (weights.iter().copied().fold(f64::MIN, f64::max), self.chains as f64);
        weights.iter_mut().for_each(|weight| *weight = (*weight - largest).exp());
        let mean = weights.iter().sum::<f64>() / count;
        let variance =
            weights.iter().map(|weight| (weight / mean - 1.0).powi(2)).sum::<f64>() / (count - 1.0);
        let log_value =
            start.into_iter().map(linalg_core::softplus).sum::<f64>() + largest + mean.ln();
        Ok(LogPartition { log_value, standard_error: (variance / count).sqrt() })
    }

    /// `count` words, a row each. Each has a chain of its own, which is cooled and then runs half as
    /// long again at the machine itself. Where the machine has phases that chains seldom cross
    /// between, their shares can still be wrong.
    ///
    /// # Errors
    /// If there are no temperatures, the words do not fit in memory, or the call is cancelled.
    pub fn sample(&self, machine: &Boltzmann, count: usize) -> Result<RowMatrix<f32>, Error> {
        let teams = self.cool(machine, count, self.temperatures.div_ceil(2))?.1;
        Ok(RowMatrix::from_fn(count, machine.units, |chain, unit| {
            teams[chain / TEAM].states[(unit, chain % TEAM)]
        }))
    }

    /// Returns the biases of the independent units that it started from, and the chains. Their
    /// weights mean something only if they had no sweeps of `rest` at the end.
    fn cool(
        &self,
        machine: &Boltzmann,
        chains: usize,
        rest: usize,
    ) -> Result<(Vec<f64>, Vec<Team>), Error> {
        let (units, cooling) = (machine.units, self.temperatures);
        let steps = cooling.saturating_add(rest);
        check_some("temperatures", cooling)?;
        check_memory(chains, units, "use fewer chains")?;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let start = matching_biases(machine, &mut rng);
        let base =
            RowMatrix::from_fn(units, units, |i, j| if i == j { start[i] as f32 } else { 0.0 });
        let mut gap = machine.lower::<f32>();
        simd::add_scaled(gap.as_mut_slice(), -1.0, base.as_slice());
        let team = |first: usize| Team::new(units, TEAM.min(chains - first), &mut rng);
        let mut teams: Vec<Team> = (0..chains).step_by(TEAM).map(team).collect();
        for first in (0..steps).step_by(STAGE) {
            self.progress.report("annealing", first, steps)?;
            parallel::for_each_chunk(
                &mut teams,
                1,
                STAGE * chains * units * (units + 64),
                |_, team| {
                    for step in first..steps.min(first + STAGE) {
                        let mut weights = base.clone();
                        simd::add_scaled(
                            weights.as_mut_slice(),
                            step.min(cooling) as f32 / cooling as f32,
                            gap.as_slice(),
                        );
                        team[0].advance(weights, &gap, 1.0 / cooling as f64);
                    }
                },
            );
        }
        Ok((start, teams))
    }
}

/// Independent units that fire about as often as the machine's, which makes the path short. Chains
/// start half on and half off, so that a machine with two phases shows both.
fn matching_biases(machine: &Boltzmann, rng: &mut Xoshiro256PlusPlus) -> Vec<f64> {
    let mut states = RowMatrix::from_fn(machine.units, TEAM, |_, chain| (chain % 2) as f32);
    machine.gibbs(&mut states, 50, rng);
    let bias = |unit: usize| {
        let on: f32 = states.row(unit).iter().sum();
        f64::from(((on + 1.0) / (TEAM as f32 - on + 1.0)).ln())
    };
    (0..machine.units).map(bias).collect()
}

struct Team {
    /// A row for each unit.
    states: RowMatrix<f32>,
    log_weights: Vec<f64>,
    rng: Xoshiro256PlusPlus,
}

impl Team {
    fn new(units: usize, chains: usize, rng: &mut Xoshiro256PlusPlus) -> Self {
        let rng = Xoshiro256PlusPlus::from_rng(rng);
        Self { states: RowMatrix::zeros(units, chains), log_weights: vec![0.0; chains], rng }
    }

    /// Sweeps at `weights`, then weighs the move of a `share` of `gap` to the next temperature.
    fn advance(&mut self, weights: RowMatrix<f32>, gap: &RowMatrix<f32>, share: f64) {
        gibbs::sweep(weights, &mut self.states, 1, &mut self.rng);
        let fields = dense::multiply(gap.view(), self.states.view());
        simd::vectorized(
            #[inline(always)]
            || {
                for unit in 0..gap.nrows() {
                    let terms = self.states.row(unit).iter().zip(fields.row(unit));
                    for (sum, (state, field)) in self.log_weights.iter_mut().zip(terms) {
                        *sum += share * f64::from(state * field);
                    }
                }
            },
        );
    }
}
