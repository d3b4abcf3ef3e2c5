//! The published network, h = σ(a ∘ Wx + b), and the two rules that teach it.

mod gradient;
mod online;
mod published;

use linalg_core::{Real, RowMatrix, View, dense, simd};
use rand::RngExt;

use self::gradient::Adam;
use crate::error::Error;
use crate::fit::check_batch;
use crate::model::check_array;
use crate::samples::Draw;
use crate::{FullGradient, Published};

/// Smaller weights and outputs are set to zero. An input that is always blank would otherwise
/// shrink its weights into subnormal numbers, on which processors are slow.
const NEGLIGIBLE: f64 = 1e-12;

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LogisticNetwork<T: Real> {
    layer: Layer<T>,
    learner: Learner<T>,
    batch: usize,
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Layer<T: Real> {
    weights: RowMatrix<T>,
    slopes: Vec<f64>,
    biases: Vec<f64>,
}

#[derive(Debug, Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
enum Learner<T: Real> {
    Published(Published),
    FullGradient(Box<Adam<T>>),
}

impl<T: Real> LogisticNetwork<T> {
    pub(crate) fn published(
        rule: Published,
        units: usize,
        inputs: usize,
        batch: Option<usize>,
        seed: u64,
    ) -> Result<Self, Error> {
        rule.check()?;
        let mut rng = Draw::Weights.rng(seed);
        let weight = |_, _| T::nearest(rng.random_range(0.0125..0.0625));
        let layer = Layer {
            weights: RowMatrix::from_fn(units, inputs, weight),
            slopes: vec![1.0; units],
            biases: vec![-3.0; units],
        };
        Ok(Self { layer, learner: Learner::Published(rule), batch: batch.unwrap_or(1) })
    }

    pub(crate) fn full_gradient(
        rule: FullGradient,
        units: usize,
        inputs: usize,
        batch: Option<usize>,
        seed: u64,
    ) -> Result<Self, Error> {
        rule.check()?;
        let layer = gradient::first_layer(units, inputs, &mut Draw::Weights.rng(seed));
        let learner = Learner::FullGradient(Adam::new(rule, units, inputs).into());
        Ok(Self { layer, learner, batch: batch.unwrap_or(64) })
    }

    pub(crate) fn adopt(&mut self, weights: View<'_, T>, slopes: &[f64], biases: &[f64]) {
        let weights = RowMatrix::from_view(weights);
        self.layer = Layer { weights, slopes: slopes.to_vec(), biases: biases.to_vec() };
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let Layer { weights, slopes, biases } = &self.layer;
        let (units, inputs) = (weights.nrows(), weights.ncols());
        check_array("weights", weights.as_slice(), units * inputs)?;
        check_array("slopes", slopes, units)?;
        check_array("biases", biases, units)?;
        check_batch(self.batch, units.max(inputs))?;
        match &self.learner {
            Learner::Published(rule) => rule.check(),
            Learner::FullGradient(adam) => adam.check(units, inputs),
        }
    }

    pub(crate) fn batch(&self) -> usize {
        self.batch
    }

    pub(crate) fn scales_input(&self) -> bool {
        matches!(self.learner, Learner::FullGradient(_))
    }

    /// The weights, and the value of input that they take as 1.
    pub(crate) fn weights(&self) -> (&RowMatrix<T>, f64) {
        match &self.learner {
            Learner::Published(_) => (&self.layer.weights, 1.0),
            Learner::FullGradient(adam) => (&self.layer.weights, adam.input_scale()),
        }
    }

    pub(crate) fn used_units(&self) -> Vec<usize> {
        let weights = &self.layer.weights;
        let is_large = |&weight: &T| weight.into().abs() > 0.1;
        (0..weights.nrows()).filter(|&unit| weights.row(unit).iter().any(is_large)).collect()
    }

    /// `codes` starts as zeros.
    pub(crate) fn encode(&self, data: View<'_, T>, codes: &mut [T]) {
        let ((weights, scale), units) = (self.weights(), self.layer.slopes.len());
        dense::multiply_add(codes, units, 1.0, data, weights.view().transpose());
        let mut scratch = vec![0.0; units];
        for code in codes.chunks_exact_mut(units) {
            self.layer.activate(0, code, scale, &mut scratch);
        }
    }

    pub(crate) fn learn(&mut self, data: View<'_, T>) {
        let batch = match &self.learner {
            Learner::Published(rule) if self.batch == 1 => {
                return online::learn(&mut self.layer, rule, data);
            }
            Learner::Published(rule) => published::stable_batch(rule, self.batch),
            Learner::FullGradient(_) => self.batch,
        };
        for first in (0..data.nrows()).step_by(batch) {
            let batch = data.rows(first..data.nrows().min(first + batch));
            match &mut self.learner {
                Learner::Published(rule) => published::step(&mut self.layer, rule, batch),
                Learner::FullGradient(adam) => adam.step(&mut self.layer, batch),
            }
        }
    }
}

/// What a layer makes of a batch.
struct Response<T> {
    drives: RowMatrix<T>,
    codes: RowMatrix<T>,
    residual: RowMatrix<T>,
}

impl<T: Real> Layer<T> {
    /// Replaces the drives of the units from `first` on, Wx times `scale`, with their outputs.
    #[inline(always)]
    fn activate(&self, first: usize, values: &mut [T], scale: f64, scratch: &mut [f64]) {
        let units = self.slopes[first..].iter().zip(&self.biases[first..]);
        let (scratch, shrink) = (&mut scratch[..values.len()], scale.recip());
        for ((exponent, &drive), (slope, bias)) in scratch.iter_mut().zip(&*values).zip(units) {
            *exponent = -(slope * (drive.into() * shrink) + bias);
        }
        simd::exp_in_place(scratch);
        for (value, odds) in values.iter_mut().zip(scratch) {
            *value = T::nearest(if *odds < 1.0 / NEGLIGIBLE { 1.0 / (1.0 + *odds) } else { 0.0 });
        }
    }

    fn respond(&self, batch: View<'_, T>) -> Response<T> {
        let (weights, units) = (self.weights.view(), self.slopes.len());
        let drives = dense::multiply(batch, weights.transpose());
        let (mut codes, mut scratch) = (drives.clone(), vec![0.0; units]);
        simd::vectorized(
            #[inline(always)]
            || {
                for code in codes.as_mut_slice().chunks_exact_mut(units) {
                    self.activate(0, code, 1.0, &mut scratch);
                }
            },
        );
        let mut residual = RowMatrix::from_view(batch);
        dense::multiply_add(residual.as_mut_slice(), batch.ncols(), -1.0, codes.view(), weights);
        Response { drives, codes, residual }
    }
}
