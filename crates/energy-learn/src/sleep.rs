//! The sleep phase: ⟨∂E/∂w⟩ over the model's own states.

use linalg_core::checks::{check_memory, check_setting, check_some};
use linalg_core::{Real, RowMatrix, View, parallel, simd};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::EnergyModel;
use crate::error::Error;
use crate::model::mean_gradient;

/// The most units whose states are listed.
pub(crate) const MOST_LISTED: usize = 24;

/// How a learner averages over the model's own states. Chains start at the data, and persist from
/// step to step: restarting them would bias the fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sleep {
    /// The exact sum over all states of up to 24 binary units.
    Enumeration,
    /// Gibbs chains, for binary states.
    Gibbs {
        /// How many run side by side.
        chains: usize,
        /// The sweeps over all units for each step of learning.
        sweeps: usize,
    },
    /// Metropolis-corrected Hamiltonian steps, for real states. Their length tunes itself.
    Hamiltonian {
        /// How many run side by side.
        chains: usize,
        /// The leapfrog moves in a proposal.
        leaps: usize,
    },
    /// Metropolis-corrected Langevin steps: Hamiltonian ones of a single leap.
    Langevin {
        /// How many run side by side.
        chains: usize,
        /// The proposals for each step of learning.
        steps: usize,
    },
}

impl Sleep {
    pub(crate) fn suited_to(model: &impl EnergyModel) -> Self {
        match (model.is_binary(), model.dimension()) {
            (true, ..=12) => Self::Enumeration,
            (true, _) => Self::Gibbs { chains: 128, sweeps: 1 },
            (false, _) => Self::Hamiltonian { chains: 128, leaps: 5 },
        }
    }

    pub(crate) fn check(self, model: &impl EnergyModel) -> Result<(), Error> {
        let (is_binary, chains, moves) = match self {
            Self::Enumeration => (true, 1, 1),
            Self::Gibbs { chains, sweeps } => (true, chains, sweeps),
            Self::Hamiltonian { chains, leaps: moves }
            | Self::Langevin { chains, steps: moves } => (false, chains, moves),
        };
        if is_binary != model.is_binary() {
            return Err(Error::States(if is_binary { "binary" } else { "real" }));
        }
        check_some("chains", chains)?;
        check_some("moves in the sleep phase", moves)?;
        check_memory(chains, model.dimension(), "use fewer chains")?;
        let is_allowed = self != Self::Enumeration || model.dimension() <= MOST_LISTED;
        Ok(check_setting(
            "number of units",
            model.dimension() as f64,
            "at most 24 to be listed",
            is_allowed,
        )?)
    }
}

/// The state of a sleep phase.
pub(crate) enum Dreams {
    Listed,
    Binary { chains: RowMatrix<f32>, sweeps: usize, rng: Xoshiro256PlusPlus },
    Real(Particles),
}

impl Dreams {
    pub(crate) fn new<T: Real>(sleep: Sleep, data: View<'_, T>, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut starts = |chains| {
            let mut states = RowMatrix::<f64>::zeros(chains, data.ncols());
            (0..chains).for_each(|chain| {
                data.copy_row(rng.random_range(0..data.nrows()), states.row_mut(chain))
            });
            states
        };
        match sleep {
            Sleep::Enumeration => Self::Listed,
            Sleep::Gibbs { chains, sweeps } => Self::Binary {
                chains: RowMatrix::from_view(starts(chains).view().transpose()),
                sweeps,
                rng,
            },
            Sleep::Hamiltonian { chains, leaps } => {
                Self::Real(Particles::new(starts(chains), leaps, 1, rng))
            }
            Sleep::Langevin { chains, steps } => {
                Self::Real(Particles::new(starts(chains), 1, steps, rng))
            }
        }
    }

    /// Moves the chains on, and returns the mean of ∂E/∂w over them.
    pub(crate) fn gradient(&mut self, model: &impl EnergyModel) -> Vec<f64> {
        match self {
            Self::Listed => enumerate(model, true).1,
            Self::Binary { chains, sweeps, rng } => {
                model.gibbs(chains, *sweeps, rng);
                mean_gradient(model, chains.view().transpose())
            }
            Self::Real(particles) => {
                particles.advance(model);
                mean_gradient(model, particles.states.view())
            }
        }
    }
}

/// log Z and, if asked for, the exact mean of ∂E/∂w.
pub(crate) fn enumerate(model: &impl EnergyModel, with_gradient: bool) -> (f64, Vec<f64>) {
    let (units, count) = (model.dimension(), 1usize << model.dimension());
    let len = if with_gradient { model.parameters().len() } else { 0 };
    // Each block is summed relative to its own lowest energy.
    let blocks = parallel::map_ranges(count, 4096, count * units * units * 4, |codes| {
        let bit = |row, unit: usize| (((codes.start + row) >> unit) & 1usize) as f64;
        let states = RowMatrix::from_fn(codes.len(), units, bit);
        let mut weights = model.energies(states.view());
        let lowest = weights.iter().copied().fold(f64::MAX, f64::min);
        weights.iter_mut().for_each(|energy| *energy = lowest - *energy);
        simd::exp_in_place(&mut weights);
        let mut gradient = vec![0.0; len];
        if with_gradient {
            model.add_gradients(states.view(), &weights, &mut gradient);
        }
        (lowest, weights.iter().sum::<f64>(), gradient)
    });
    let lowest = blocks.iter().map(|block| block.0).fold(f64::MAX, f64::min);
    let total: f64 = blocks.iter().map(|(own, sum, _)| (lowest - own).exp() * sum).sum();
    let mut mean = vec![0.0; len];
    for (own, _, gradient) in &blocks {
        simd::add_scaled(&mut mean, (lowest - own).exp() / total, gradient);
    }
    (total.ln() - lowest, mean)
}

/// Chains of real states.
pub(crate) struct Particles {
    states: RowMatrix,
    /// Each value's spread at the start, in which steps are measured.
    spreads: Vec<f64>,
    step: f64,
    leaps: usize,
    proposals: usize,
    rng: Xoshiro256PlusPlus,
}

impl Particles {
    fn new(states: RowMatrix, leaps: usize, proposals: usize, rng: Xoshiro256PlusPlus) -> Self {
        let variances = states.to_matrix().row_variance();
        let spreads =
            variances.iter().map(|&variance| if variance > 0.0 { variance.sqrt() } else { 1.0 });
        Self { spreads: spreads.collect(), states, step: 0.3, leaps, proposals, rng }
    }

    fn advance(&mut self, model: &impl EnergyModel) {
        const CHAINS_A_TASK: usize = 32;
        let (count, width) = (self.states.nrows(), self.states.ncols());
        let work =
            64 * count * self.proposals * (self.leaps + 2) * width.max(model.parameters().len());
        let seed: u64 = self.rng.random();
        let moved = parallel::map_ranges(count, CHAINS_A_TASK, work, |chains| {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed ^ chains.start as u64);
            let mut states =
                self.states.as_slice()[chains.start * width..chains.end * width].to_vec();
            let mut accepted = 0;
            for state in states.chunks_exact_mut(width) {
                accepted +=
                    (0..self.proposals).filter(|_| self.propose(model, state, &mut rng)).count();
            }
            (states, accepted)
        });
        let mut accepted = 0;
        for (target, (states, more)) in
            self.states.as_mut_slice().chunks_mut(CHAINS_A_TASK * width).zip(moved)
        {
            target.copy_from_slice(&states);
            accepted += more;
        }
        self.step *= (0.1 * (accepted as f64 / (count * self.proposals) as f64 - 0.65)).exp();
    }

    /// Follows a leapfrog path from `state`, and returns whether its end was accepted.
    fn propose(
        &self,
        model: &impl EnergyModel,
        state: &mut [f64],
        rng: &mut Xoshiro256PlusPlus,
    ) -> bool {
        // A fixed length could match a period of the motion.
        let step = self.step * rng.random_range(0.7..1.3);
        let mut momentum: Vec<f64> = state.iter().map(|_| rng.sample(StandardNormal)).collect();
        let total = |state: &[f64], momentum: &[f64]| {
            model.energy(state) + simd::dot(momentum, momentum) / 2.0
        };
        let before = total(state, &momentum);
        let (mut position, mut slope) = (state.to_vec(), vec![0.0; state.len()]);
        for leap in 0..=self.leaps {
            model.state_gradient(&position, &mut slope);
            let kick = if leap == 0 || leap == self.leaps { step / 2.0 } else { step };
            let drift = if leap == self.leaps { 0.0 } else { step };
            let forces = slope.iter().zip(&self.spreads);
            for ((place, momentum), (slope, spread)) in
                position.iter_mut().zip(&mut momentum).zip(forces)
            {
                *momentum -= kick * spread * slope;
                *place += drift * spread * *momentum;
            }
        }
        let is_accepted = rng.random::<f64>().ln() < before - total(&position, &momentum);
        if is_accepted {
            state.copy_from_slice(&position);
        }
        is_accepted
    }
}
