//! The lowest layer's predictor: codes in, one layer of rectifiers, and a logistic unit at each
//! fork of the tree that spells a symbol. Each row of weights has its own Adagrad step.

use rand::RngExt;

use crate::features::Features;
use crate::math::{Purpose, add_scaled, dot, logistic, random};
use crate::{BLOCK, CODE_BITS};

/// Hidden units come in banks, each of which fits in vector registers.
const BANK: usize = 64;
const INPUT_RATE: f32 = 0.08;
/// Codes from above seldom recur in new text, and at the full rate they add more noise than signal.
const CONTEXT_RATE: f32 = 0.03;
const OUTPUT_RATE: f32 = 0.07;
/// The share of its past that a row keeps at each step. Forgetting keeps old rows able to learn.
const RETENTION: f32 = 0.9999;

type Bank = [f32; BANK];
pub(crate) type Hidden = Vec<Bank>;

/// Rows of weights, each with the sum of its squared gradients.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Rows {
    weights: Vec<f32>,
    energies: Vec<f32>,
    banks: usize,
}

impl Rows {
    fn new(weights: Vec<f32>, banks: usize) -> Self {
        Self { energies: vec![0.0; weights.len() / (banks * BANK)], weights, banks }
    }

    #[inline(always)]
    fn row(&self, index: usize) -> &[Bank] {
        &self.weights.as_chunks().0[index * self.banks..][..self.banks]
    }

    /// Steps along `direction`, for a gradient whose mean square is `energy`.
    #[inline(always)]
    fn step(&mut self, index: usize, rate: f32, direction: &[Bank], energy: f32) {
        let total = &mut self.energies[index];
        // The constant keeps slow subnormal numbers out.
        *total = *total * RETENTION + energy + 1e-12;
        let row = &mut self.weights.as_chunks_mut().0[index * self.banks..];
        add_banks(row, rate / (*total + 0.01).sqrt(), direction);
    }

    #[cfg(feature = "serde")]
    fn is_like(&self, other: &Self) -> bool {
        use crate::error::{WEIGHTS, fits};
        self.banks == other.banks
            && fits(&self.weights, other.weights.len(), WEIGHTS)
            && fits(&self.energies, other.energies.len(), 0.0..=f32::MAX)
    }
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Network {
    inputs: Rows,
    forks: Rows,
}

impl Network {
    pub(crate) fn new(features: &Features, banks: usize, forks: usize, seed: u64) -> Self {
        let (mut rng, width) = (random(seed, Purpose::Network, 0), banks * BANK);
        let inputs =
            (0..features.slots() * CODE_BITS * width).map(|_| rng.random_range(-0.05..0.05));
        let forks = Rows::new(vec![0.0; forks * width], banks);
        Self { inputs: Rows::new(inputs.collect(), banks), forks }
    }

    #[inline(always)]
    pub(crate) fn hidden(&self, features: &Features) -> Hidden {
        let mut hidden = Vec::with_capacity(self.inputs.banks);
        for bank in 0..self.inputs.banks {
            let mut units = [0.0_f32; BANK];
            for (index, code) in features.codes.iter().enumerate() {
                for input in code.rows(features.slot(index)) {
                    add_scaled(&mut units, 1.0, &self.inputs.row(input)[bank]);
                }
            }
            for unit in &mut units {
                *unit = if *unit > 0.0 { *unit } else { 0.0 };
            }
            hidden.push(units);
        }
        // A constant unit gives each fork a bias.
        hidden[0][0] = 1.0;
        hidden
    }

    /// The probability of turning right at `fork`.
    #[inline(always)]
    pub(crate) fn predict(&self, hidden: &Hidden, fork: usize) -> f32 {
        logistic(dot(hidden.as_flattened(), self.forks.row(fork).as_flattened()))
    }

    /// Learns from the error, outcome minus probability, at each fork on a symbol's path.
    #[inline(always)]
    pub(crate) fn learn(
        &mut self,
        features: &Features,
        hidden: &Hidden,
        errors: impl Iterator<Item = (usize, f32)>,
    ) {
        let activity = mean_square(hidden);
        let mut blame = vec![[0.0; BANK]; hidden.len()];
        for (fork, error) in errors {
            add_banks(&mut blame, error, self.forks.row(fork));
            self.forks.step(fork, OUTPUT_RATE * error, hidden, error * error * activity);
        }
        for (blame, &unit) in blame.as_flattened_mut().iter_mut().zip(hidden.as_flattened()) {
            *blame = if unit > 0.0 { *blame } else { 0.0 };
        }
        blame[0][0] = 0.0;
        let energy = mean_square(&blame);
        for (index, code) in features.codes.iter().enumerate() {
            let rate = if index < BLOCK { INPUT_RATE } else { CONTEXT_RATE };
            for input in code.rows(features.slot(index)) {
                self.inputs.step(input, rate, &blame, energy);
            }
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.inputs.is_like(&other.inputs) && self.forks.is_like(&other.forks)
    }
}

#[inline(always)]
fn add_banks(target: &mut [Bank], scale: f32, source: &[Bank]) {
    for (target, source) in target.iter_mut().zip(source) {
        add_scaled(target, scale, source);
    }
}

#[inline(always)]
fn mean_square(banks: &[Bank]) -> f32 {
    dot(banks.as_flattened(), banks.as_flattened()) / (banks.len() * BANK) as f32
}
