use linalg_core::{RowMatrix, View, dense, simd};

use super::Sparse;
use crate::dictionary::{gaussian, normalize};

/// L, as sparse synapses less the inhibition that passes through some units.
#[derive(Debug, Clone)]
pub(crate) struct Weights {
    /// By sender, and by receiver.
    pub(crate) outgoing: Sparse,
    incoming: Sparse,
    /// A row for each unit: what drives it, and what it inhibits.
    pub(crate) inputs: RowMatrix,
    pub(crate) outputs: RowMatrix,
    /// Whether the units are a few interneurons, and not one for each neuron.
    pub(crate) has_interneurons: bool,
}

impl Weights {
    pub(crate) fn new(outgoing: Sparse) -> Self {
        let none = RowMatrix::zeros(0, outgoing.len());
        Self {
            incoming: outgoing.transposed(),
            outgoing,
            inputs: none.clone(),
            outputs: none,
            has_interneurons: false,
        }
    }

    pub(crate) fn with_interneurons(self, inputs: RowMatrix, outputs: RowMatrix) -> Self {
        // A unit that nothing drives does nothing.
        let used: Vec<usize> = (0..inputs.nrows())
            .filter(|&unit| inputs.row(unit).iter().any(|&weight| weight != 0.0))
            .collect();
        let [inputs, outputs] = [inputs, outputs].map(|rows| {
            RowMatrix::from_fn(used.len(), self.len(), |unit, neuron| rows[(used[unit], neuron)])
        });
        Self { inputs, outputs, has_interneurons: true, ..self }
    }

    pub(crate) fn with_dense_inhibition(self, inhibition: RowMatrix) -> Self {
        let identity =
            RowMatrix::from_fn(self.len(), self.len(), |unit, neuron| f64::from(unit == neuron));
        Self { has_interneurons: false, ..self.with_interneurons(inhibition, identity) }
    }

    pub(crate) fn scaled(mut self, factor: f64) -> Self {
        if factor == 1.0 {
            return self;
        }
        simd::scale(self.inputs.as_mut_slice(), factor);
        let lines = (0..self.len()).map(|sender| {
            self.outgoing.line(sender).map(|(receiver, weight)| (receiver, factor * weight))
        });
        let outgoing = Sparse::from_lines(lines);
        Self { incoming: outgoing.transposed(), outgoing, ..self }
    }

    pub(crate) fn len(&self) -> usize {
        self.outgoing.len()
    }

    /// About how many multiply-adds a product takes.
    pub(crate) fn cost(&self) -> usize {
        self.outgoing.entries() + 2 * self.inputs.as_slice().len() + 8 * self.len()
    }

    /// L times `W` interleaved vectors.
    pub(crate) fn apply<const W: usize>(&self, input: &[f64], output: &mut [f64]) {
        self.incoming.apply::<W>(input, output);
        inhibit(&self.inputs, &self.outputs, View::of_rows(input, self.len(), W, W), output);
    }

    /// Subtracts from `output` the inhibition that `activity` causes.
    pub(crate) fn inhibit(&self, activity: &[f64], output: &mut [f64]) {
        inhibit(&self.inputs, &self.outputs, View::of_rows(activity, self.len(), 1, 1), output);
    }

    /// About the largest factor by which L - I can lengthen a vector, by power iteration.
    pub(crate) fn stiffness(&self) -> f64 {
        let (mut vector, mut image) =
            (gaussian(1, self.len(), 0).as_slice().to_vec(), vec![0.0; self.len()]);
        for _ in 0..8 {
            normalize(&mut vector);
            self.apply::<1>(&vector, &mut image);
            simd::add_scaled(&mut image, -1.0, &vector);
            self.outgoing.apply::<1>(&image, &mut vector);
            inhibit(
                &self.outputs,
                &self.inputs,
                View::of_rows(&image, self.len(), 1, 1),
                &mut vector,
            );
            simd::add_scaled(&mut vector, -1.0, &image);
        }
        // The estimate comes from below.
        1.25 * simd::dot(&vector, &vector).powf(0.25)
    }
}

fn inhibit(inputs: &RowMatrix, outputs: &RowMatrix, activity: View<'_, f64>, target: &mut [f64]) {
    if inputs.nrows() > 0 {
        let (width, mut units) =
            (activity.ncols(), RowMatrix::zeros(inputs.nrows(), activity.ncols()));
        dense::multiply_add(units.as_mut_slice(), width, 1.0, inputs.view(), activity);
        dense::multiply_add(target, width, -1.0, outputs.view().transpose(), units.view());
    }
}
