use fearless_simd::{Level, dispatch, prelude::*};

use super::Lanes;
use crate::Real;

/// ln 2 in two parts, for `f32` and for `f64`. The first has trailing zeros, so its multiples are exact.
const LN_2: [(f64, f64); 2] = [
    (0.693_359_375, -2.121_944_400_546_905_8e-4),
    (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10),
];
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
    dispatch!(Level::new(), simd => map::<_, false>(simd, values));
}

/// Replaces each value with its hyperbolic tangent, to a few units in the last place.
pub fn tanh_in_place(values: &mut [f64]) {
    dispatch!(Level::new(), simd => map::<_, true>(simd, values));
}

#[inline(always)]
fn map<S: Simd, const TANH: bool>(simd: S, values: &mut [f64]) {
    let mut chunks = values.chunks_exact_mut(S::f64s::LEN);
    for chunk in &mut chunks {
        let x = S::f64s::from_slice(simd, chunk);
        if TANH { tanh(simd, x) } else { exp(simd, x) }.store_slice(chunk);
    }
    // The tail takes the same path, so that a value's place does not change its result.
    let tail = chunks.into_remainder();
    let mut x = S::f64s::splat(simd, 0.0);
    x.as_mut_slice()[..tail.len()].copy_from_slice(tail);
    tail.copy_from_slice(&if TANH { tanh(simd, x) } else { exp(simd, x) }.as_slice()[..tail.len()]);
}

/// The exponential of each lane, for use inside a kernel. The results must be normal numbers.
#[inline(always)]
pub fn exp_in_range<S: Simd, T: Real>(simd: S, x: Lanes<T, S>) -> Lanes<T, S> {
    let (exponent, fraction) = split::<S, T>(simd, x);
    SimdFloat::from_bits((fraction + T::nearest(1.0)).to_bits() + exponent)
}

/// n, in the place of an exponent, and q, for which exp(x) = 2ⁿ(1 + q).
#[inline(always)]
fn split<S: Simd, T: Real>(
    simd: S,
    x: Lanes<T, S>,
) -> (<Lanes<T, S> as SimdFloat<S>>::Bits, Lanes<T, S>) {
    let (ln_2, digits, terms) =
        if size_of::<T>() == 4 { (LN_2[0], 23, 8) } else { (LN_2[1], 52, TAYLOR.len()) };
    // Adding this rounds to an integer, and leaves that integer in the low bits.
    let rounder = T::nearest((3u64 << (digits - 1)) as f64);
    let shifted = x.mul_add(T::nearest(std::f64::consts::LOG2_E), rounder);
    let exponent = shifted - rounder;
    let reduced = exponent.mul_add(T::nearest(-ln_2.1), exponent.mul_add(T::nearest(-ln_2.0), x));
    let mut series = Lanes::<T, S>::splat(simd, T::nearest(TAYLOR[terms - 1]));
    for &term in TAYLOR[1..terms - 1].iter().rev() {
        series = series.mul_add(reduced, T::nearest(term));
    }
    (shifted.to_bits() << digits, series * reduced)
}

#[inline(always)]
fn tanh<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    let (one, far) = (S::f64s::splat(simd, 1.0), x.abs().simd_gt(20.0));
    let (exponent, fraction) = split::<S, f64>(simd, x.abs() * 2.0);
    let power = S::f64s::from_bits(one.to_bits() + exponent);
    // exp(2|x|) - 1, without the cancellation near zero.
    let excess = power.mul_add(fraction, power - 1.0);
    far.select(one, excess / (excess + 2.0)).copysign(x)
}

#[inline(always)]
fn exp<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    let scaled = exp_in_range::<S, f64>(simd, x);
    let scaled = x.simd_ge(RANGE.0).select(scaled, S::f64s::splat(simd, 0.0));
    // Past the range this gives infinity, and NaN stays NaN.
    x.simd_le(RANGE.1).select(scaled, x * f64::INFINITY)
}
