//! The pooler that is trained through its code: with z the ten winners of Wᵀx + b,
//! W ← max(0, W + η (x − Wz) zᵀ), and b moves so that all units win equally often.
//!
//! Learning touches ten columns of W and encoding forty rows, and no one layout is fast for both.
//! So the encoder reads a transposed copy in bytes, which is refreshed a strip at a time.

use linalg_core::RowMatrix;
use linalg_core::simd::{add_combination, vectorized};
use rand::RngExt;

use super::{BLOCK, INPUTS};
use crate::lines::Lines;
use crate::math::{Purpose, random, row, row_mut};
use crate::{CODE_BITS, CODE_ON, Code};

const RATE: f32 = 0.03;
const BIAS_RATE: f32 = 0.0001;
/// The byte that stands for a weight of 1.
const UNIT: f32 = 255.0;
/// The units in a strip, and the lessons between two refreshments.
const STRIP: usize = 32;

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ThroughCode {
    by_unit: RowMatrix<f32>,
    by_input: Lines,
    biases: Vec<f32>,
    /// Lessons since the first strip's turn came.
    clock: usize,
}

impl ThroughCode {
    pub(super) fn new(seed: u64) -> Self {
        let mut by_input = Lines::zeros(CODE_BITS * INPUTS);
        random(seed, Purpose::Pooler, 0).fill(by_input.bytes_mut());
        let mut by_unit = RowMatrix::zeros(CODE_BITS, INPUTS);
        for (weight, &draw) in by_unit.as_mut_slice().iter_mut().zip(by_input.bytes()) {
            *weight = 0.0125 + 0.05 * f32::from(draw) / 255.0;
        }
        let mut pooler = Self { by_unit, by_input, biases: vec![0.0; CODE_BITS], clock: 0 };
        (0..CODE_BITS / STRIP).for_each(|strip| pooler.refresh(strip));
        pooler
    }

    pub(super) fn encode(&self, block: &[Code; BLOCK]) -> Code {
        let (by_input, mut scores) = (self.by_input.bytes(), *row(&self.biases, 0));
        vectorized(
            #[inline(always)]
            || {
                let mut sums = [0_u16; CODE_BITS];
                for (slot, code) in block.iter().enumerate() {
                    for input in code.rows(slot) {
                        let weights = row::<_, CODE_BITS>(by_input, input);
                        for (sum, &weight) in sums.iter_mut().zip(weights) {
                            *sum += u16::from(weight);
                        }
                    }
                }
                for (score, &sum) in scores.iter_mut().zip(&sums) {
                    *score += f32::from(sum) * (1.0 / UNIT);
                }
            },
        );
        Code::top(&scores, CODE_ON)
    }

    pub(super) fn rebuild(&self, code: &Code) -> [f32; INPUTS] {
        let parts: Vec<&[f32]> = code.rows(0).map(|unit| self.by_unit.row(unit)).collect();
        let mut rebuilt = [0.0; INPUTS];
        add_combination(&mut rebuilt, &[1.0; CODE_ON + 1][..parts.len()], &parts);
        rebuilt
    }

    pub(super) fn learn(&mut self, block: &[Code; BLOCK], code: &Code) {
        vectorized(
            #[inline(always)]
            || {
                let mut excess = self.rebuild(code);
                for (slot, code) in block.iter().enumerate() {
                    code.rows(slot).for_each(|input| excess[input] -= 1.0);
                }
                for unit in code.rows(0) {
                    let weights = self.by_unit.row_mut(unit);
                    for (weight, excess) in weights.iter_mut().zip(&excess) {
                        let next = *weight - RATE * excess;
                        // A floor above zero keeps slow subnormal numbers out.
                        *weight = if next > 1e-9 { next } else { 0.0 };
                    }
                    self.biases[unit] -= BIAS_RATE;
                }
                let share = BIAS_RATE * CODE_ON as f32 / CODE_BITS as f32;
                self.biases.iter_mut().for_each(|bias| *bias += share);
            },
        );
        self.clock = (self.clock + 1) % CODE_BITS;
        if self.clock.is_multiple_of(STRIP) {
            self.refresh(self.clock / STRIP);
        }
    }

    fn refresh(&mut self, strip: usize) {
        // Adding 2^23 rounds to a whole number, which lands in the low byte.
        const ROUND: f32 = 8_388_608.0;
        let weights = row::<_, { STRIP * INPUTS }>(self.by_unit.as_slice(), strip);
        // Four units' bytes travel as one word, which leaves a quarter as much to transpose.
        let mut words = vec![[0_u32; INPUTS]; STRIP / 4];
        vectorized(
            #[inline(always)]
            || {
                for (unit, weights) in weights.as_chunks::<INPUTS>().0.iter().enumerate() {
                    for (word, weight) in words[unit / 4].iter_mut().zip(weights) {
                        let byte = (weight.min(1.0) * UNIT + ROUND).to_bits() & 0xFF;
                        *word |= byte << (unit % 4 * 8);
                    }
                }
            },
        );
        let inputs = self.by_input.bytes_mut().as_chunks_mut::<CODE_BITS>().0;
        for (input, units) in inputs.iter_mut().enumerate() {
            let quartets = row_mut::<_, STRIP>(units, strip).as_chunks_mut().0;
            for (bytes, words) in quartets.iter_mut().zip(&words) {
                *bytes = words[input].to_le_bytes();
            }
        }
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_valid(&self) -> bool {
        use crate::error::{WEIGHTS, fits};
        fits(self.by_unit.as_slice(), CODE_BITS * INPUTS, WEIGHTS)
            && self.by_unit.ncols() == INPUTS
            && fits(&self.biases, CODE_BITS, WEIGHTS)
            && self.by_input.bytes().len() == CODE_BITS * INPUTS
            && self.clock < CODE_BITS
    }
}
