//! A classifier with one hidden layer of sigmoids, for pruning to work on.

use dpp_apps::Pruned;
use nalgebra::{DMatrix, DVector};
use rand::Rng;
use rand::seq::SliceRandom;

use crate::inputs::generate::gaussian;

const BATCH: usize = 100;
const RATE: f64 = 0.01;

/// Inputs, a row each, and their classes.
pub(super) struct Examples {
    pub(super) inputs: DMatrix<f64>,
    pub(super) classes: Vec<usize>,
}

impl Examples {
    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let classes = rows.iter().map(|&row| self.classes[row]).collect();
        Self { inputs: self.inputs.select_rows(rows), classes }
    }
}

/// Each layer's last row holds its biases.
pub(super) struct Network {
    hidden: DMatrix<f64>,
    output: DMatrix<f64>,
}

impl Network {
    /// Minimises the cross-entropy, by RMSProp on small batches.
    pub(super) fn train(
        examples: &Examples,
        [neurons, classes]: [usize; 2],
        epochs: usize,
        rng: &mut impl Rng,
    ) -> Self {
        let mut layer =
            |inputs: usize, units| gaussian(inputs + 1, units, rng) / (inputs as f64).sqrt();
        let mut network = Self {
            hidden: layer(examples.inputs.ncols(), neurons),
            output: layer(neurons, classes),
        };
        let mut squares = [&network.hidden * 0.0, &network.output * 0.0];
        let mut order = Vec::from_iter(0..examples.classes.len());
        for epoch in 0..epochs {
            order.shuffle(rng);
            let rate = RATE * (1.0 - epoch as f64 / epochs as f64);
            for rows in order.chunks(BATCH) {
                let gradients = network.gradients(&examples.select(rows));
                let layers = [&mut network.hidden, &mut network.output];
                for ((layer, square), gradient) in
                    layers.into_iter().zip(&mut squares).zip(gradients)
                {
                    square.zip_apply(&gradient, |square, g| *square = 0.9 * *square + 0.1 * g * g);
                    layer.zip_zip_apply(&gradient, square, |w, g, square| {
                        *w -= rate * g / (square.sqrt() + 1e-2)
                    });
                }
            }
        }
        network
    }

    fn gradients(&self, batch: &Examples) -> [DMatrix<f64>; 2] {
        let activations = self.activations(&batch.inputs);
        let mut misses = with_ones(&activations) * &self.output;
        for (mut row, &class) in misses.row_iter_mut().zip(&batch.classes) {
            let largest = row.max();
            row.apply(|logit| *logit = (*logit - largest).exp());
            row /= row.sum();
            row[class] -= 1.0;
        }
        let blame =
            (&misses * self.outgoing().transpose()).zip_map(&activations, |b, a| b * a * (1.0 - a));
        [with_ones(&batch.inputs).transpose() * blame, with_ones(&activations).transpose() * misses]
    }

    pub(super) fn activations(&self, inputs: &DMatrix<f64>) -> DMatrix<f64> {
        (with_ones(inputs) * &self.hidden).map(|drive| 1.0 / (1.0 + (-drive).exp()))
    }

    pub(super) fn outgoing(&self) -> DMatrix<f64> {
        self.output.rows(0, self.hidden.ncols()).into()
    }

    /// The percentage of examples that the pruned network gets wrong, from the whole layer's activations.
    pub(super) fn error(
        &self,
        pruned: &Pruned,
        activations: &DMatrix<f64>,
        classes: &[usize],
    ) -> f64 {
        let logits = activations.select_columns(&pruned.kept) * pruned.outgoing.to_matrix();
        let biases = self.output.row(self.hidden.ncols()).transpose()
            + DVector::from_column_slice(&pruned.bias_shift);
        let guesses = logits.row_iter().map(|row| (row.transpose() + &biases).imax());
        100.0 * guesses.zip(classes).filter(|(guess, class)| guess != *class).count() as f64
            / classes.len() as f64
    }
}

fn with_ones(values: &DMatrix<f64>) -> DMatrix<f64> {
    values.clone().insert_column(values.ncols(), 1.0)
}
