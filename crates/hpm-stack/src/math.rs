//! Random streams, hashes and rows of flat arrays.

use rand::rngs::ChaCha8Rng;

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
