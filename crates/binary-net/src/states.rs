use fearless_simd::{Level, dispatch, prelude::*};
use linalg_core::checks::{check_fraction, check_length, check_memory, check_some};
use linalg_core::{Real, View};
use nalgebra::DMatrix;

use crate::Error;
use crate::block::{Block, TRIALS};
use crate::seed::Purpose;

/// The state, +1 or -1, of every unit in every trial, at one bit each.
///
/// Trials are simulated 128 at a time, so fewer cost as much.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct States {
    trials: usize,
    units: usize,
    /// Unit after unit, so that one synapse finds all its trials together.
    blocks: Vec<Block>,
}

impl States {
    /// Independent fair coins.
    ///
    /// # Errors
    /// If there are no trials or units, or too many for memory.
    pub fn random(trials: usize, units: usize, seed: u64) -> Result<Self, Error> {
        Self::all_off(trials, units)?.flipped(0.5, seed)
    }

    /// From a matrix with a row for each trial and a column for each unit.
    ///
    /// # Errors
    /// If it is empty, or holds anything but 1 and -1.
    pub fn from_matrix<'a, T: Real>(signs: impl Into<View<'a, T>>) -> Result<Self, Error> {
        let signs = signs.into();
        let (trials, units) = (signs.nrows(), signs.ncols());
        let sign = |trial, unit| -> f64 { signs[(trial, unit)].into() };
        let mut states = Self::all_off(trials, units)?;
        for (unit, blocks) in states.blocks.chunks_mut(trials.div_ceil(TRIALS)).enumerate() {
            if let Some(trial) = (0..trials).find(|&trial| sign(trial, unit).abs() != 1.0) {
                return Err(Error::NotSign { trial, unit, value: sign(trial, unit) });
            }
            for (block, first) in blocks.iter_mut().zip((0..).step_by(TRIALS)) {
                *block = Block::from_fn(|at| first + at < trials && sign(first + at, unit) > 0.0);
            }
        }
        Ok(states)
    }

    /// A copy in which each state is flipped independently with this probability.
    ///
    /// # Errors
    /// Unless the probability is from 0 to 1.
    pub fn flipped(&self, probability: f64, seed: u64) -> Result<Self, Error> {
        check_fraction("probability of a flip", probability)?;
        let rng = &mut Purpose::Flips.rng(seed, 0);
        let blocks = self.blocks.iter().map(|&block| block ^ Block::random(probability, rng));
        Ok(self.with_blocks(blocks.collect()))
    }

    /// The number of trials.
    pub fn trials(&self) -> usize {
        self.trials
    }

    /// The number of units.
    pub fn units(&self) -> usize {
        self.units
    }

    /// Whether a unit is +1 in a trial, or `None` if there is no such unit or trial.
    pub fn is_on(&self, trial: usize, unit: usize) -> Option<bool> {
        (trial < self.trials && unit < self.units)
            .then(|| self.block(unit, trial / TRIALS).is_on(trial % TRIALS))
    }

    /// The signs, with a row for each trial.
    ///
    /// # Errors
    /// If they would not fit in memory.
    pub fn to_matrix(&self) -> Result<DMatrix<f64>, Error> {
        check_memory(self.trials, self.units, "read single states")?;
        Ok(DMatrix::from_fn(self.trials, self.units, |trial, unit| {
            self.block(unit, trial / TRIALS).sign(trial % TRIALS)
        }))
    }

    /// For each trial, the fraction of units that differ between the two.
    ///
    /// # Errors
    /// If their shapes differ.
    pub fn distances(&self, other: &Self) -> Result<Vec<f64>, Error> {
        check_length("trials in the other states", other.trials, self.trials)?;
        check_length("units in the other states", other.units, self.units)?;
        let mut counts = vec![[0; TRIALS]; self.width()];
        dispatch!(Level::new(), simd => self.count_differences(simd, other, &mut counts));
        let counts = &counts.as_flattened()[..self.trials];
        Ok(counts.iter().map(|&count| f64::from(count) / self.units as f64).collect())
    }

    #[inline(always)]
    fn count_differences<S: Simd>(&self, simd: S, other: &Self, counts: &mut [[u32; TRIALS]]) {
        for unit in 0..self.units {
            for (block, counts) in counts.iter_mut().enumerate() {
                let differs = *self.block(unit, block) ^ *other.block(unit, block);
                for (vector, counts) in counts.chunks_exact_mut(S::u32s::LEN).enumerate() {
                    let old = S::u32s::from_slice(simd, counts);
                    let mask = differs.mask(simd, vector * S::u32s::LEN);
                    mask.select(old + 1, old).store_slice(counts);
                }
            }
        }
    }

    fn all_off(trials: usize, units: usize) -> Result<Self, Error> {
        check_some("trials", trials)?;
        check_some("units", units)?;
        let (width, remedy) = (trials.div_ceil(TRIALS), "use fewer trials or units");
        check_memory(units, 2 * width, remedy)?;
        // Distances take a number for each trial.
        check_memory(trials, 1, remedy)?;
        Ok(Self { trials, units, blocks: vec![Block::default(); units * width] })
    }

    /// States of the same shape. The bits past the last trial are cleared, so that `==` is exact.
    pub(crate) fn with_blocks(&self, mut blocks: Vec<Block>) -> Self {
        let width = self.width();
        let used = Block::from_fn(|at| (width - 1) * TRIALS + at < self.trials);
        blocks.chunks_mut(width).for_each(|unit| unit[width - 1].keep(used));
        Self { blocks, ..*self }
    }

    /// The blocks that each unit has.
    #[inline(always)]
    pub(crate) fn width(&self) -> usize {
        self.trials.div_ceil(TRIALS)
    }

    #[inline(always)]
    pub(crate) fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    #[inline(always)]
    pub(crate) fn block(&self, unit: usize, block: usize) -> &Block {
        &self.blocks[unit * self.width() + block]
    }
}
