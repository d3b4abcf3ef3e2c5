//! The pooler that is trained through its code: with z the ten winners of Wᵀx + b,
//! W ← max(0, W + η (x − Wz) zᵀ), and b moves so that all units win equally often.
//!
//! Learning touches ten columns of W and encoding forty rows, and no one layout is fast for both.
//! So the encoder reads a transposed copy in bytes, which is refreshed a strip at a time.

use linalg_core::simd::{add_scaled, vectorized};
use rand::RngExt;

use super::{BLOCK, INPUTS};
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
    by_unit: Vec<f32>,
    by_input: Vec<u8>,
    biases: Vec<f32>,
    /// Lessons since the first strip's turn came.
    clock: usize,
}

impl ThroughCode {
    pub(super) fn new(seed: u64) -> Self {
        let mut draws = vec![0_u8; CODE_BITS * INPUTS];
        random(seed, Purpose::Pooler, 0).fill(&mut draws[..]);
        let by_unit = draws.iter().map(|&draw| 0.0125 + 0.05 * f32::from(draw) / 255.0).collect();
        let mut pooler = Self { by_unit, by_input: draws, biases: vec![0.0; CODE_BITS], clock: 0 };
        (0..CODE_BITS / STRIP).for_each(|strip| pooler.refresh(strip));
        pooler
    }

    pub(super) fn encode(&self, block: &[Code; BLOCK]) -> Code {
        vectorized(
            #[inline(always)]
            || {
                let mut sums = [0_u16; CODE_BITS];
                for (slot, code) in block.iter().enumerate() {
                    for input in code.rows(slot) {
                        let weights = row::<_, CODE_BITS>(&self.by_input, input);
                        for (sum, &weight) in sums.iter_mut().zip(weights) {
                            *sum += u16::from(weight);
                        }
                    }
                }
                let mut scores = *row(&self.biases, 0);
                for (score, &sum) in scores.iter_mut().zip(&sums) {
                    *score += f32::from(sum) * (1.0 / UNIT);
                }
                Code::top(&scores, CODE_ON)
            },
        )
    }

    #[inline(always)]
    pub(super) fn rebuild(&self, code: &Code) -> [f32; INPUTS] {
        let mut rebuilt = [0.0; INPUTS];
        for unit in code.rows(0) {
            add_scaled(&mut rebuilt, 1.0, row::<_, INPUTS>(&self.by_unit, unit));
        }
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
                    let weights = row_mut::<_, INPUTS>(&mut self.by_unit, unit);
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
        let weights = row::<_, { STRIP * INPUTS }>(&self.by_unit, strip);
        let mut tile = [[0_u8; 64]; STRIP];
        for (part, inputs) in self.by_input.chunks_exact_mut(64 * CODE_BITS).enumerate() {
            for (bytes, weights) in tile.iter_mut().zip(weights.as_chunks::<INPUTS>().0) {
                for (byte, weight) in bytes.iter_mut().zip(row::<_, 64>(weights, part)) {
                    *byte = (weight.min(1.0) * UNIT + ROUND).to_bits() as u8;
                }
            }
            for (input, units) in inputs.as_chunks_mut::<CODE_BITS>().0.iter_mut().enumerate() {
                let bytes = row_mut::<_, STRIP>(units, strip);
                *bytes = std::array::from_fn(|unit| tile[unit][input]);
            }
        }
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_valid(&self) -> bool {
        use crate::error::{WEIGHTS, fits};
        fits(&self.by_unit, CODE_BITS * INPUTS, WEIGHTS)
            && fits(&self.biases, CODE_BITS, WEIGHTS)
            && self.by_input.len() == CODE_BITS * INPUTS
            && self.clock < CODE_BITS
    }
}
