//! Arithmetic on sixteen numbers at a time. It keeps a fixed order of operations and fuses none, so
//! that every processor learns the same model.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::{f32x16, i32x16, prelude::*};

pub(crate) const LANES: usize = 16;

/// A vector at rest.
pub(crate) type Row = [f32; LANES];

/// How far a logit can fall below the highest, which keeps every probability above zero.
const MAX_GAP: f32 = 16.0;
const MANTISSA: f32 = (1 << 23) as f32;

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, row: &Row) -> f32x16<S> {
    f32x16::from_slice(simd, row)
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> f32x16<S> {
    f32x16::splat(simd, value)
}

/// 1 in one lane, and 0 in the others. From `lane` 16 on, all are 0.
#[inline(always)]
pub(crate) fn one_hot<S: Simd>(simd: S, lane: usize) -> f32x16<S> {
    static SLIDE: [f32; 2 * LANES + 1] = {
        let mut slide = [0.0; 2 * LANES + 1];
        slide[LANES] = 1.0;
        slide
    };
    f32x16::from_slice(simd, &SLIDE[LANES - lane.min(LANES)..][..LANES])
}

/// The sum of each vector, in its own lane.
#[inline(always)]
pub(crate) fn sums<S: Simd>(v: &[f32x16<S>; LANES]) -> f32x16<S> {
    #[inline(always)]
    fn two<S: Simd>(left: f32x16<S>, right: f32x16<S>) -> f32x16<S> {
        left.unzip_low(right) + left.unzip_high(right)
    }
    let low = two(two(two(v[0], v[1]), two(v[2], v[3])), two(two(v[4], v[5]), two(v[6], v[7])));
    let high =
        two(two(two(v[8], v[9]), two(v[10], v[11])), two(two(v[12], v[13]), two(v[14], v[15])));
    two(low, high)
}

/// The binary logarithm of positive numbers: exact at powers of two, and straight between them.
#[inline(always)]
pub(crate) fn rough_log2<S: Simd>(values: f32x16<S>) -> f32x16<S> {
    (values.bitcast::<i32x16<S>>() - (127 << 23)).to_float::<f32x16<S>>() * MANTISSA.recip()
}

/// The odds of the first `count` logits against the highest of them, to about four digits, and 0
/// in the other lanes.
#[inline(always)]
pub(crate) fn odds<S: Simd>(simd: S, logits: f32x16<S>, count: usize) -> f32x16<S> {
    // Adding this rounds to a whole number, which lands in the low bits.
    const ROUND: f32 = 1.5 * MANTISSA;
    let is_open = load(simd, &std::array::from_fn(|lane| lane as f32)).simd_lt(count as f32);
    let highest = is_open.select(logits, splat(simd, f32::MIN)).reduce_max();
    let power = (logits - highest).max(-MAX_GAP) * LOG2_E;
    let shifted = power + ROUND;
    let x = (power - (shifted - ROUND)) * LN_2;
    let rest = (x + 1.0) + x * x * ((x * (1.0 / 24.0) + 1.0 / 6.0) * x + 0.5);
    let scaled = rest.bitcast::<i32x16<S>>() + (shifted.bitcast::<i32x16<S>>() << 23);
    is_open.select(scaled.bitcast::<f32x16<S>>(), splat(simd, 0.0))
}
