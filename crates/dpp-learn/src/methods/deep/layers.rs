//! A feed-forward network, with tanh on all layers but the last, over one flat list of parameters.

use std::ops::Range;

use linalg_core::{RowMatrix, View, dense, simd};
use nalgebra::DMatrix;
use rand::Rng;

use crate::methods::matrices::gaussian;

#[derive(Debug, Clone)]
pub(super) struct Layers(Vec<Layer>);

#[derive(Debug, Clone)]
struct Layer {
    inputs: usize,
    outputs: usize,
    /// Where its biases lie among the parameters, followed by a row of weights for each input.
    place: Range<usize>,
}

impl Layer {
    fn split<'p>(&self, parameters: &'p [f64]) -> (&'p [f64], View<'p, f64>) {
        let (biases, weights) = parameters[self.place.clone()].split_at(self.outputs);
        (biases, View::of_rows(weights, self.inputs, self.outputs, self.outputs))
    }
}

impl Layers {
    /// `widths` runs from the input to the output.
    pub(super) fn new(widths: &[usize]) -> Self {
        let mut end = 0;
        let layer = |pair: &[usize]| {
            let start = end;
            end += (pair[0] + 1) * pair[1];
            Layer { inputs: pair[0], outputs: pair[1], place: start..end }
        };
        Self(widths.windows(2).map(layer).collect())
    }

    pub(super) fn units(&self) -> usize {
        self.0.iter().map(|layer| layer.outputs).sum()
    }

    /// Each layer's biases, above its weights.
    pub(super) fn matrices(&self, parameters: &[f64]) -> Vec<DMatrix<f64>> {
        let matrix = |Layer { inputs, outputs, place }: &Layer| {
            DMatrix::from_row_slice(inputs + 1, *outputs, &parameters[place.clone()])
        };
        self.0.iter().map(matrix).collect()
    }

    /// Parameters under which hidden units are in their working range, and the output is short.
    pub(super) fn random(&self, rng: &mut impl Rng) -> Vec<f64> {
        let mut parameters = Vec::new();
        for (depth, &Layer { inputs, outputs, .. }) in self.0.iter().enumerate() {
            let spread = if depth + 1 == self.0.len() { inputs * outputs } else { inputs };
            parameters.extend(
                gaussian(inputs + 1, outputs, (spread as f64).sqrt().recip(), rng).as_slice(),
            );
        }
        parameters
    }

    /// Each layer's outputs, a row for each row of `inputs`.
    pub(super) fn forward(&self, parameters: &[f64], inputs: &RowMatrix) -> Vec<RowMatrix> {
        let mut outputs = Vec::<RowMatrix>::new();
        for layer in &self.0 {
            let (biases, weights) = layer.split(parameters);
            let mut sums = dense::multiply(outputs.last().unwrap_or(inputs).view(), weights);
            (0..sums.nrows()).for_each(|row| simd::add_scaled(sums.row_mut(row), 1.0, biases));
            if outputs.len() + 1 < self.0.len() {
                simd::tanh_in_place(sums.as_mut_slice());
            }
            outputs.push(sums);
        }
        outputs
    }

    /// Writes the parameters' `gradient`, from the `slopes` at the last of the `outputs`.
    pub(super) fn backward(
        &self,
        parameters: &[f64],
        inputs: &RowMatrix,
        outputs: &[RowMatrix],
        mut slopes: RowMatrix,
        gradient: &mut [f64],
    ) {
        gradient.fill(0.0);
        for (depth, layer) in self.0.iter().enumerate().rev() {
            let below = outputs[..depth].last().unwrap_or(inputs);
            let (biases, weights) = gradient[layer.place.clone()].split_at_mut(layer.outputs);
            (0..slopes.nrows()).for_each(|row| simd::add_scaled(biases, 1.0, slopes.row(row)));
            dense::multiply_add(
                weights,
                layer.outputs,
                1.0,
                below.view().transpose(),
                slopes.view(),
            );
            if depth > 0 {
                slopes = dense::multiply(slopes.view(), layer.split(parameters).1.transpose());
                for (slope, output) in slopes.as_mut_slice().iter_mut().zip(below.as_slice()) {
                    *slope *= 1.0 - output * output;
                }
            }
        }
    }
}
