use std::array;
use std::ops::BitXor;

use fearless_simd::prelude::*;
use rand::{Rng, RngExt};

/// The trials in a [`Block`].
pub(crate) const TRIALS: usize = 128;

/// One unit's summed input in each trial of a block.
pub(crate) type Fields = [f32; TRIALS];

/// One unit's state in 128 trials; a set bit is +1. Each word is the mask of a widest vector.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Block([u16; TRIALS / 16]);

impl Block {
    pub(crate) fn from_fn(mut is_on: impl FnMut(usize) -> bool) -> Self {
        Self(array::from_fn(|word| {
            (0..16).fold(0, |bits, bit| bits | u16::from(is_on(16 * word + bit)) << bit)
        }))
    }

    /// Sets each bit with this probability, rounded to 32 binary places. Each place costs one
    /// draw for all trials, and a half has only one place.
    pub(crate) fn random(probability: f64, rng: &mut impl Rng) -> Self {
        let places = (probability * 2f64.powi(32)).round() as u64;
        let certain = if places >> 32 == 1 { u128::MAX } else { 0 };
        let bits = (places.trailing_zeros()..32).fold(certain, |bits, place| {
            let coins: u128 = rng.random();
            if places >> place & 1 == 1 { bits | coins } else { bits & coins }
        });
        Self(array::from_fn(|word| (bits >> (16 * word)) as u16))
    }

    /// +1 wherever the field is not negative.
    #[inline(always)]
    pub(crate) fn from_signs<S: Simd>(simd: S, fields: &Fields) -> Self {
        let mut block = Self::default();
        for (vector, fields) in fields.chunks_exact(S::f32s::LEN).enumerate() {
            let trial = vector * S::f32s::LEN;
            let bits = S::f32s::from_slice(simd, fields).simd_ge(0.0).to_bitmask() as u16;
            block.0[trial / 16] |= bits << (trial % 16);
        }
        block
    }

    /// The states in one vector's worth of trials, from `trial` on.
    #[inline(always)]
    pub(crate) fn mask<S: Simd>(&self, simd: S, trial: usize) -> S::mask32s {
        S::mask32s::from_bitmask(simd, u64::from(self.0[trial / 16] >> (trial % 16)))
    }

    #[inline(always)]
    pub(crate) fn is_on(self, trial: usize) -> bool {
        self.0[trial / 16] >> (trial % 16) & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn sign(self, trial: usize) -> f64 {
        if self.is_on(trial) { 1.0 } else { -1.0 }
    }

    #[inline(always)]
    pub(crate) fn count_on(self) -> u32 {
        bytemuck::cast::<_, u128>(self.0).count_ones()
    }

    /// Clears the trials that are clear in `kept`.
    pub(crate) fn keep(&mut self, kept: Self) {
        self.0 = array::from_fn(|word| self.0[word] & kept.0[word]);
    }
}

impl BitXor for Block {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] ^ other.0[word]))
    }
}
