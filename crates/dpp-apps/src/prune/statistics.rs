//! All that pruning needs to know of the activations.

use linalg_core::dense::cross_product;
use linalg_core::{AnyView, Progress, RowMatrix, simd};

use crate::Error;
use crate::error::check_overflow;

/// Inputs between reports of progress.
const SLAB_ROWS: usize = 8192;

pub(super) struct Statistics {
    pub(super) means: Vec<f64>,
    /// Each neuron's range, or 1 if it is constant.
    pub(super) scales: Vec<f64>,
    /// Of the activations over their scales. A constant neuron's row is exactly zero.
    pub(super) covariance: RowMatrix,
    /// The range of the whole layer.
    range: f64,
}

impl Statistics {
    pub(super) fn new(activations: AnyView<'_>, progress: Progress<'_>) -> Result<Self, Error> {
        activations.largest_magnitude()?;
        let (inputs, count) = activations.shape();
        let (mut means, mut row) = (vec![0.0; count], vec![0.0; count]);
        let mut bounds = vec![(f64::INFINITY, f64::NEG_INFINITY); count];
        for input in 0..inputs {
            activations.copy_row(input, &mut row);
            simd::add_scaled(&mut means, (inputs as f64).recip(), &row);
            for ((low, high), &value) in bounds.iter_mut().zip(&row) {
                (*low, *high) = (low.min(value), high.max(value));
            }
        }
        means
            .iter_mut()
            .zip(&bounds)
            .for_each(|(mean, &(low, high))| *mean = mean.clamp(low, high));
        let span = |&(low, high): &(f64, f64)| if high > low { high - low } else { 1.0 };
        let scales: Vec<f64> = bounds.iter().map(span).collect();
        let range = span(&bounds.iter().fold(bounds[0], |a, b| (a.0.min(b.0), a.1.max(b.1))));
        check_overflow("the activations' range", &[range])?;

        let mut covariance = RowMatrix::zeros(count, count);
        for first in (0..inputs).step_by(SLAB_ROWS) {
            progress.report("activations", first, inputs)?;
            let product = cross_product(SLAB_ROWS.min(inputs - first), count, &|rows| {
                let mut block = RowMatrix::zeros(rows.len(), count);
                for (input, row) in rows.zip(block.as_mut_slice().chunks_exact_mut(count)) {
                    activations.copy_row(first + input, row);
                    for ((value, mean), scale) in row.iter_mut().zip(&means).zip(&scales) {
                        *value = (*value - mean) / scale;
                    }
                }
                block
            });
            simd::add_scaled(
                covariance.as_mut_slice(),
                (inputs as f64).recip(),
                product.as_slice(),
            );
        }
        Ok(Self { means, scales, covariance, range })
    }

    /// A neuron's scale, or zero if it is constant.
    pub(super) fn spread(&self, neuron: usize) -> f64 {
        if self.covariance[(neuron, neuron)] > 0.0 { self.scales[neuron] } else { 0.0 }
    }

    /// The mean squared difference of two neurons, with the layer's range as the unit: sigmoids
    /// have that unit already, and other activations then get the same kernel at any scale.
    pub(super) fn difference(&self, i: usize, j: usize) -> f64 {
        let unit = |neuron: usize| self.spread(neuron) / self.range;
        let moment = |a: usize, b: usize| self.covariance[(a, b)] * (unit(a) * unit(b));
        let offset = (self.means[i] - self.means[j]) / self.range;
        moment(i, i) + moment(j, j) - 2.0 * moment(i, j) + offset * offset
    }
}
