use fearless_simd::{Level, dispatch, prelude::*};

/// ln 2 in two parts. The first has trailing zeros, so its multiples are exact.
const LN_2: (f64, f64) = (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10);
/// Adding this rounds to an integer, and leaves that integer in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;
/// The arguments whose exponential is a normal number.
const RANGE: (f64, f64) = (-708.39, 709.782_712_893_384);

/// 1/n!, for the Taylor series on |x| <= ln(2)/2.
const TAYLOR: [f64; 14] = {
    let mut terms = [1.0; 14];
    let mut power = 1;
    while power < terms.len() {
        terms[power] = terms[power - 1] / power as f64;
        power += 1;
    }
    terms
};

/// Replaces each value with its exponential, to two units in the last place. Results too small
/// to be normal numbers become zero.
pub fn exp_in_place(values: &mut [f64]) {
    dispatch!(Level::new(), simd => exp_with(simd, values));
}

#[inline(always)]
fn exp_with<S: Simd>(simd: S, values: &mut [f64]) {
    let mut chunks = values.chunks_exact_mut(S::f64s::LEN);
    for chunk in &mut chunks {
        exp(simd, S::f64s::from_slice(simd, chunk)).store_slice(chunk);
    }
    // The tail takes the same path, so that a value's place does not change its result.
    let tail = chunks.into_remainder();
    let mut padded = S::f64s::splat(simd, 0.0);
    padded.as_mut_slice()[..tail.len()].copy_from_slice(tail);
    tail.copy_from_slice(&exp(simd, padded).as_slice()[..tail.len()]);
}

#[inline(always)]
fn exp<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    let shifted = x.mul_add(std::f64::consts::LOG2_E, ROUNDER);
    let exponent = shifted - ROUNDER;
    let reduced = exponent.mul_add(-LN_2.1, exponent.mul_add(-LN_2.0, x));
    let mut series = S::f64s::splat(simd, 0.0);
    for &term in TAYLOR.iter().rev() {
        series = series.mul_add(reduced, term);
    }
    let scaled = S::f64s::from_bits(series.to_bits() + (shifted.to_bits() << 52));
    let scaled = x.simd_ge(RANGE.0).select(scaled, S::f64s::splat(simd, 0.0));
    // Past the range this gives infinity, and NaN stays NaN.
    x.simd_le(RANGE.1).select(scaled, x * f64::INFINITY)
}
