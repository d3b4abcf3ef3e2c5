//! Arithmetic for the inner loops. Everything inlines into the caller's `vectorized` block and
//! keeps a fixed order of operations, so that every processor learns the same model.

use std::f32::consts::{LN_2, LOG2_E};

use rand::rngs::ChaCha8Rng;

const LANES: usize = 16;

/// The largest log-odds of a decision, which keeps every probability above zero.
pub(crate) const MAX_LOGIT: f32 = 14.0;

/// What a random stream is for.
pub(crate) enum Purpose {
    Codebook,
    Network,
    Pooler,
    Noise,
    Generation,
}

pub(crate) fn random(seed: u64, purpose: Purpose, index: u64) -> ChaCha8Rng {
    linalg_core::parallel::stream(seed, (index << 3) | purpose as u64)
}

/// Extends a hash by one value.
#[inline(always)]
pub(crate) fn hash(state: u64, value: u64) -> u64 {
    let mixed = (state ^ value).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9).rotate_left(32)
}

#[inline(always)]
pub(crate) fn row<T, const N: usize>(values: &[T], index: usize) -> &[T; N] {
    &values.as_chunks().0[index]
}

#[inline(always)]
pub(crate) fn row_mut<T, const N: usize>(values: &mut [T], index: usize) -> &mut [T; N] {
    &mut values.as_chunks_mut().0[index]
}

/// The dot product of slices whose length is a multiple of 16.
#[inline(always)]
pub(crate) fn dot(left: &[f32], right: &[f32]) -> f32 {
    let mut sums = [0.0; LANES];
    for (left, right) in left.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            sums[lane] += left[lane] * right[lane];
        }
    }
    // Seeing the final sum, the compiler would narrow the loop above to pairs of lanes.
    let sums = std::hint::black_box(sums);
    let quarter = |lane: usize| (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12]);
    (quarter(0) + quarter(2)) + (quarter(1) + quarter(3))
}

#[inline(always)]
pub(crate) fn add_scaled<const N: usize>(target: &mut [f32; N], scale: f32, source: &[f32; N]) {
    // Working on a copy keeps a short row in registers, whatever the two might overlap.
    let mut sums = *target;
    for index in 0..N {
        sums[index] += scale * source[index];
    }
    *target = sums;
}

/// The logistic function of a logit clamped to [`MAX_LOGIT`], to about four digits.
#[inline(always)]
pub(crate) fn logistic(logit: f32) -> f32 {
    // Adding 1.5 x 2^23 rounds to a whole number, which lands in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let power = -logit.clamp(-MAX_LOGIT, MAX_LOGIT) * LOG2_E;
    let shifted = power + ROUND;
    let x = (power - (shifted - ROUND)) * LN_2;
    let rest = (1.0 + x) + x * x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0)));
    1.0 / (1.0 + rest * f32::from_bits((shifted.to_bits() << 23).wrapping_add(127 << 23)))
}

/// The log-odds of a probability strictly between 0 and 1, to about three decimals.
#[inline(always)]
pub(crate) fn logit(probability: f32) -> f32 {
    let odds = (probability / (1.0 - probability)).to_bits() as i32;
    let exponent = (odds - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits((odds - (exponent << 23)) as u32);
    let x = (mantissa - 1.0) / (mantissa + 1.0);
    exponent as f32 * LN_2 + x * (2.0 + x * x * (2.0 / 3.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn approximations_match_the_standard_library() {
        for x in (-800..=800).map(|step| step as f32 / 100.0) {
            let exact = 1.0 / (1.0 + (-x).exp());
            assert!((logistic(x) / exact - 1.0).abs() < 1e-4, "{x}");
            assert!((logit(exact) - x).abs() < 1e-3, "{x}");
        }
        assert!(logistic(f32::MAX) < 1.0 && logistic(f32::MIN) > 0.0);
    }
}
