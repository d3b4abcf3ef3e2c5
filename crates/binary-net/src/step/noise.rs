//! Normal numbers, 32 at a time. Drawn singly, they would cost more than the synapses do.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, PI};

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};
use rand::{Rng, RngExt};

use crate::block::Fields;

/// Series in x² for sin(x)/x, cos(x) and atanh(x)/x, accurate to `f32` on the ranges used.
const SINE: [f32; 6] = [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -2.505e-8];
const COSINE: [f32; 7] =
    [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0, 2.088e-9];
const ATANH: [f32; 4] = [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0];

/// Sixteen xoshiro128++ generators under the Box-Muller transform. There are no fused
/// multiply-adds and the width is fixed, so all processors draw the same numbers.
pub(super) struct Noise<S: Simd> {
    state: [u32x16<S>; 4],
    sd: f32,
}

impl<S: Simd> Noise<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, sd: f32, rng: &mut impl Rng) -> Self {
        let mut words = [[0u32; 16]; 4];
        rng.fill(words.as_flattened_mut());
        Self { state: words.map(|words| u32x16::load_array(simd, words)), sd }
    }

    #[inline(always)]
    pub(super) fn add_to(&mut self, fields: &mut Fields) {
        let simd = self.state[0].token();
        for fields in fields.chunks_exact_mut(32) {
            // Uniform on (0, 1], and small enough for radii up to 6.6.
            let uniform = (top_bits(self.next()) + 0.5) * 0.5f32.powi(31);
            let radius = (ln(uniform) * -2.0).sqrt() * self.sd;
            // The angle covers half a turn, and the bit left over picks the half.
            let bits = self.next();
            let angle = (top_bits(bits) * 0.5f32.powi(31) - 0.5) * PI;
            let sine = angle * series(&SINE, angle);
            let cosine = f32x16::from_bits(series(&COSINE, angle).to_bits() ^ (bits << 31));
            for (fields, direction) in fields.chunks_exact_mut(16).zip([sine, cosine]) {
                (f32x16::from_slice(simd, fields) + radius * direction).store_slice(fields);
            }
        }
    }

    #[inline(always)]
    fn next(&mut self) -> u32x16<S> {
        let [a, b, c, d] = self.state;
        let (c, e) = (c ^ a, d ^ b);
        self.state = [a ^ e, b ^ c, c ^ (b << 9), rotate_left(e, 11)];
        rotate_left(a + d, 7) + a
    }
}

#[inline(always)]
fn rotate_left<S: Simd>(bits: u32x16<S>, by: u32) -> u32x16<S> {
    (bits << by) | (bits >> (32 - by))
}

#[inline(always)]
fn top_bits<S: Simd>(bits: u32x16<S>) -> f32x16<S> {
    (bits >> 1).bitcast::<i32x16<S>>().to_float()
}

/// Splits x into 2ᵉm with m near 1, where ln m = 2 atanh((m - 1)/(m + 1)) converges fast.
#[inline(always)]
fn ln<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let bits: i32x16<S> = x.bitcast();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa: f32x16<S> = (bits - (exponent << 23)).bitcast();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    exponent.to_float::<f32x16<S>>() * LN_2 + (ratio + ratio) * series(&ATANH, ratio)
}

#[inline(always)]
fn series<S: Simd>(terms: &[f32], x: f32x16<S>) -> f32x16<S> {
    let (square, last) = (x * x, terms.len() - 1);
    let mut sum = f32x16::splat(x.token(), terms[last]);
    for &term in terms[..last].iter().rev() {
        sum = sum * square + term;
    }
    sum
}
