//! The published rule's steps, and its form for batches.

use linalg_core::{Real, View, dense, simd};

use super::{Layer, NEGLIGIBLE, Response};
use crate::Published;

/// Near zero the plasticity rule is singular, and on long runs some slopes never stop growing.
const SLOPES: (f64, f64) = (0.1, 100.0);
/// The largest sum of rates in one step. Past about 0.8 the steps overshoot.
const STABLE_RATE: f64 = 0.64;

pub(super) fn stable_batch(rule: &Published, batch: usize) -> usize {
    let largest = (STABLE_RATE / rule.rate.max(10.0 * rule.plasticity)).max(1.0) as usize;
    batch.div_ceil(batch.div_ceil(largest))
}

/// Adds up the steps of a batch's samples, and lets the weights decay once.
pub(super) fn step<T: Real>(layer: &mut Layer<T>, rule: &Published, batch: View<'_, T>) {
    let Response { drives, mut codes, residual } = layer.respond(batch);
    simd::vectorized(
        #[inline(always)]
        || {
            for sample in 0..batch.nrows() {
                adapt(layer, rule, drives.row(sample), codes.row(sample));
                apply_rate(rule, codes.row_mut(sample));
            }
        },
    );
    let weights = layer.weights.as_mut_slice();
    dense::multiply_add(weights, batch.ncols(), 1.0, codes.view().transpose(), residual.view());
    let decay = Decay::new(rule, batch.nrows());
    simd::vectorized(
        #[inline(always)]
        || weights.iter_mut().for_each(|weight| *weight = decay.apply(*weight)),
    );
}

/// Multiplies a code by its adaptive rate.
#[inline(always)]
pub(super) fn apply_rate<T: Real>(rule: &Published, code: &mut [T]) {
    let rate = rule.rate / (simd::dot(code, code).into() + rule.regularizer);
    simd::scale(code, T::nearest(rate));
}

/// Triesch's intrinsic plasticity.
#[inline(always)]
pub(super) fn adapt<T: Real>(layer: &mut Layer<T>, rule: &Published, drives: &[T], code: &[T]) {
    if rule.plasticity == 0.0 {
        return;
    }
    let (rate, inverse_mean) = (rule.plasticity, rule.mean_activity.recip());
    let units = layer.slopes.iter_mut().zip(&mut layer.biases);
    for ((slope, bias), (&drive, &output)) in units.zip(drives.iter().zip(code)) {
        let output: f64 = output.into();
        let shift = rate * (1.0 - (2.0 + inverse_mean) * output + inverse_mean * output * output);
        *bias += shift;
        *slope = (*slope + rate / *slope + drive.into() * shift).max(SLOPES.0).min(SLOPES.1);
    }
}

/// The shares of negative and of positive weights that survive some steps.
#[derive(Clone, Copy)]
pub(super) struct Decay<T> {
    pub(super) negative: T,
    pub(super) positive: T,
}

impl<T: Real> Decay<T> {
    pub(super) fn new(rule: &Published, steps: usize) -> Self {
        let kept = |decay: f64| T::nearest((1.0 - decay).powf(steps as f64));
        Self { negative: kept(rule.negative_decay), positive: kept(rule.positive_decay) }
    }

    #[inline(always)]
    pub(super) fn apply(self, weight: T) -> T {
        let floor = T::nearest(NEGLIGIBLE);
        let below = if weight < -floor { self.negative } else { T::default() };
        weight * if weight > floor { self.positive } else { below }
    }
}
