//! Adam on the gradient through both uses of the tied weights.

use linalg_core::checks::check_setting;
use linalg_core::{Real, RowMatrix, View, dense, simd};
use rand::{Rng, RngExt};

use super::{Layer, NEGLIGIBLE, Response};
use crate::error::Error;
use crate::model::check_array;
use crate::{FullGradient, samples};

/// How much of Adam's means of the gradient and of its square each step keeps.
const MEMORIES: (f64, f64) = (0.9, 0.99);
/// The steps after which the rate has halved.
const HALVING_STEPS: f64 = 4000.0;

/// Sparse weights, so that the units differ from the start and do not saturate.
pub(super) fn first_layer<T: Real>(units: usize, inputs: usize, rng: &mut impl Rng) -> Layer<T> {
    let sparseness = units.min(inputs).min(1 << 20) as i32;
    let weight = |_, _| T::nearest((0.2 * rng.random::<f64>().powi(sparseness)).max(NEGLIGIBLE));
    Layer {
        weights: RowMatrix::from_fn(units, inputs, weight),
        slopes: vec![(16.0 * f64::from(sparseness) / inputs as f64).min(4.0); units],
        biases: vec![-3.0; units],
    }
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Adam<T: Real> {
    rule: FullGradient,
    /// The size of a typical value that is not blank; 0 until there has been one.
    amplitude: f64,
    steps: usize,
    weights: Means<T>,
    log_slopes: Means<f64>,
    biases: Means<f64>,
}

/// The gradient of the mean loss.
struct Gradient<T> {
    weights: RowMatrix<T>,
    log_slopes: Vec<f64>,
    biases: Vec<f64>,
}

impl<T: Real> Adam<T> {
    pub(super) fn new(rule: FullGradient, units: usize, inputs: usize) -> Self {
        let (log_slopes, biases) = (Means::new(units), Means::new(units));
        let weights = Means::new(units * inputs);
        Self { rule, amplitude: 0.0, steps: 0, weights, log_slopes, biases }
    }

    pub(super) fn check(&self, units: usize, inputs: usize) -> Result<(), Error> {
        self.rule.check()?;
        let is_allowed = (0.0..f64::INFINITY).contains(&self.amplitude);
        check_setting("scale of the input", self.amplitude, "finite and at least 0", is_allowed)?;
        self.weights.check(units * inputs)?;
        self.log_slopes.check(units)?;
        self.biases.check(units)
    }

    pub(super) fn input_scale(&self) -> f64 {
        if self.amplitude > 0.0 { self.amplitude.max(f64::MIN_POSITIVE) } else { 1.0 }
    }

    pub(super) fn step(&mut self, layer: &mut Layer<T>, batch: View<'_, T>) {
        let mut batch = RowMatrix::<T>::from_view(batch);
        if !self.standardize(batch.as_mut_slice()) {
            return;
        }
        let gradient = gradient(layer, batch.view(), self.rule.sparsity);
        let rate = self.rule.rate * (1.0 + self.steps as f64 / HALVING_STEPS).recip().max(0.1);
        let (weights, steps) = (layer.weights.as_mut_slice(), self.steps);
        self.weights.descend(weights, gradient.weights.as_slice(), rate, steps);
        samples::rectify(weights, NEGLIGIBLE);
        // Slopes and biases have further to go than weights, so they take longer steps.
        let mut log_slopes: Vec<f64> = layer.slopes.iter().map(|slope| slope.ln()).collect();
        self.log_slopes.descend(&mut log_slopes, &gradient.log_slopes, 3.0 * rate, steps);
        layer.slopes = log_slopes.iter().map(|log| log.clamp(-20.0, 20.0).exp()).collect();
        self.biases.descend(&mut layer.biases, &gradient.biases, 6.0 * rate, steps);
    }

    /// Divides by the running amplitude. Returns false if all values so far were blank.
    fn standardize(&mut self, values: &mut [T]) -> bool {
        let peak = samples::peak(values);
        if peak > 0.0 {
            samples::divide(values, peak);
            // Weighing each value by itself makes blanks count for nothing.
            let sum: f64 = values.chunks(32).map(|some| some.iter().sum::<T>().into()).sum();
            let amplitude = peak * (simd::dot(values, values).into() / sum);
            let share = (1.0 / (1.0 + self.steps as f64)).max(0.002);
            self.amplitude += share * (amplitude - self.amplitude);
            simd::scale(values, T::nearest(peak / self.input_scale()));
        }
        self.steps = self.steps.saturating_add(usize::from(self.amplitude > 0.0));
        self.amplitude > 0.0
    }
}

/// For the loss ‖x - hW‖²/2 + sparsity Σh.
fn gradient<T: Real>(layer: &Layer<T>, batch: View<'_, T>, sparsity: f64) -> Gradient<T> {
    let Response { drives, codes, residual } = layer.respond(batch);
    let (units, share) = (layer.slopes.len(), 1.0 / batch.nrows() as f64);
    let (mut log_slopes, mut biases) = (vec![0.0; units], vec![0.0; units]);
    // It starts as the residual's overlaps with the parts, and ends as the gradient in the drives.
    let mut signals = dense::multiply(residual.view(), layer.weights.view().transpose());
    for sample in 0..batch.nrows() {
        let (code, drives) = (codes.row(sample), drives.row(sample));
        for (unit, signal) in signals.row_mut(sample).iter_mut().enumerate() {
            let output: f64 = code[unit].into();
            let inner = share * (sparsity - (*signal).into()) * output * (1.0 - output);
            biases[unit] += inner;
            log_slopes[unit] += inner * layer.slopes[unit] * drives[unit].into();
            *signal = T::nearest(inner * layer.slopes[unit]);
        }
    }
    let mut weights = dense::multiply(signals.view().transpose(), batch);
    let (target, inputs) = (weights.as_mut_slice(), batch.ncols());
    dense::multiply_add(target, inputs, -share, codes.view().transpose(), residual.view());
    Gradient { weights, log_slopes, biases }
}

/// Running means of a gradient and of its square.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Means<T> {
    gradient: Vec<T>,
    square: Vec<T>,
}

impl<T: Real> Means<T> {
    fn new(len: usize) -> Self {
        Self { gradient: vec![T::default(); len], square: vec![T::default(); len] }
    }

    fn check(&self, len: usize) -> Result<(), Error> {
        check_array("means of the gradient", &self.gradient, len)?;
        samples::check(View::of_rows(&self.square, 1, self.square.len(), 0), len, 1e30, 0)
    }

    fn descend(&mut self, values: &mut [T], gradient: &[T], rate: f64, step: usize) {
        let warmth = |memory: f64| 1.0 - memory.powf(step as f64);
        let rate = T::nearest(rate * warmth(MEMORIES.1).sqrt() / warmth(MEMORIES.0));
        let [first, second, floor] = [1.0 - MEMORIES.0, 1.0 - MEMORIES.1, 1e-16].map(T::nearest);
        let means = self.gradient.iter_mut().zip(&mut self.square);
        simd::vectorized(
            #[inline(always)]
            || {
                for ((value, &slope), (mean, square)) in values.iter_mut().zip(gradient).zip(means)
                {
                    // The floor also keeps both means from fading into subnormal numbers.
                    *mean += first * (slope + floor - *mean);
                    *square += second * (slope * slope + floor - *square);
                    *value -= rate * *mean / T::nearest((*square).into().sqrt());
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::Draw;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut rng = Draw::Weights.rng(1);
        let layer: Layer<f64> = first_layer(3, 5, &mut rng);
        let batch = RowMatrix::from_fn(4, 5, |_, _| rng.random());
        let gradient = gradient(&layer, batch.view(), 0.3);
        let slope = |change: &dyn Fn(&mut Layer<f64>, f64)| {
            let [above, below] = [1e-6, -1e-6].map(|step| {
                let mut layer = layer.clone();
                change(&mut layer, step);
                let Response { codes, residual, .. } = layer.respond(batch.view());
                let squares = simd::dot(residual.as_slice(), residual.as_slice());
                (squares / 2.0 + 0.3 * codes.as_slice().iter().sum::<f64>()) / 4.0
            });
            (above - below) / 2e-6
        };
        for (index, exact) in gradient.weights.as_slice().iter().enumerate() {
            let found = slope(&|layer, step| layer.weights.as_mut_slice()[index] += step);
            assert!((found - exact).abs() < 1e-8);
        }
        for unit in 0..3 {
            let found = slope(&|layer, step| layer.slopes[unit] *= step.exp());
            assert!((found - gradient.log_slopes[unit]).abs() < 1e-8);
            let found = slope(&|layer, step| layer.biases[unit] += step);
            assert!((found - gradient.biases[unit]).abs() < 1e-8);
        }
    }
}
