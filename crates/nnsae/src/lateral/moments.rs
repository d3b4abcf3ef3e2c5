use linalg_core::{Real, RowMatrix, View, dense, simd};

use crate::error::{Error, check_length};
use crate::model::check_array;
use crate::samples;

/// Batches for which the moments forget everything, because the parts still change so fast.
const QUICK_STEPS: usize = 8;
/// The longest memory, in batches.
const MEMORY: usize = 8;
/// Units that share one matrix product in a sweep.
const GROUP: usize = 16;

/// Running means, from which the decoder's error on the recent batches follows exactly.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Moments<T: Real> {
    /// The mean of activity times activity.
    pub(super) units: RowMatrix<T>,
    /// The mean of activity times input.
    inputs: RowMatrix<T>,
    /// Steps since the parts last changed much.
    age: usize,
}

impl<T: Real> Moments<T> {
    pub(super) fn new(units: usize, inputs: usize) -> Self {
        Self {
            units: RowMatrix::zeros(units, units),
            inputs: RowMatrix::zeros(units, inputs),
            age: 0,
        }
    }

    pub(super) fn check(&self, units: usize, inputs: usize) -> Result<(), Error> {
        for (moments, columns) in [(&self.units, units), (&self.inputs, inputs)] {
            check_length("rows of moments", moments.nrows(), units)?;
            check_array("moments", moments.as_slice(), units * columns)?;
        }
        Ok(())
    }

    /// Shortens the memory to `batches`, from which it grows again.
    pub(super) fn hurry(&mut self, batches: usize) {
        self.age = self.age.min(batches * QUICK_STEPS);
    }

    pub(super) fn forget(&mut self, unit: usize) {
        self.inputs.row_mut(unit).fill(T::default());
        self.units.row_mut(unit).fill(T::default());
        (0..self.units.nrows()).for_each(|other| self.units[(other, unit)] = T::default());
    }

    pub(super) fn absorb(&mut self, activity: View<'_, T>, batch: View<'_, T>) {
        self.age = self.age.min(MEMORY * QUICK_STEPS - 1) + 1;
        let share = (QUICK_STEPS as f64 / self.age as f64).min(1.0);
        for (moments, other) in [(&mut self.units, activity), (&mut self.inputs, batch)] {
            simd::scale(moments.as_mut_slice(), T::nearest(1.0 - share));
            samples::rectify(moments.as_mut_slice(), 1e-24);
            samples::add_product(
                moments,
                share / batch.nrows() as f64,
                activity.transpose(),
                other,
            );
        }
    }

    /// Gives each row of the decoder in turn its best non-negative value, given the others.
    pub(super) fn descend(&self, decoder: &mut [T]) {
        let inputs = self.inputs.ncols();
        let span = decoder.len() / inputs;
        let mut gradients = vec![T::default(); GROUP * inputs];
        let mut moves = vec![T::default(); GROUP * inputs];
        let mut links = Vec::with_capacity(GROUP);
        for first in (0..span).step_by(GROUP) {
            let group = first..span.min(first + GROUP);
            let gradients = &mut gradients[..group.len() * inputs];
            gradients.copy_from_slice(&self.inputs.as_slice()[first * inputs..group.end * inputs]);
            let coupling = self.units.view().rows(group.clone()).columns(0..span);
            let parts = View::of_rows(decoder, span, inputs, inputs);
            dense::multiply_add(gradients, inputs, -1.0, coupling, parts);
            for (unit, gradient) in group.zip(gradients.chunks_exact_mut(inputs)) {
                let (moved, own) = moves.split_at_mut((unit - first) * inputs);
                links.clear();
                links.extend(self.units.row(unit)[first..unit].iter().map(|&link| -link));
                simd::add_combination(gradient, &links, &moved.chunks(inputs).collect::<Vec<_>>());
                let curvature: f64 = self.units[(unit, unit)].into();
                // A silent unit has learned nothing, and waits for its review.
                let rate = if curvature > 1e-12 { curvature.recip() } else { 0.0 };
                step(&mut decoder[unit * inputs..][..inputs], T::nearest(rate), gradient, own);
            }
        }
    }
}

fn step<T: Real>(part: &mut [T], rate: T, gradient: &[T], moved: &mut [T]) {
    simd::vectorized(
        #[inline(always)]
        || {
            for ((weight, &slope), moved) in part.iter_mut().zip(gradient).zip(moved) {
                *moved = if rate * slope > -*weight { rate * slope } else { -*weight };
                *weight += *moved;
            }
        },
    );
}
