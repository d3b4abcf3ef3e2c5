use linalg_core::checks::check_length;
use linalg_core::{Real, RowMatrix, View, simd};

use super::descent::sweep;

use crate::error::Error;
use crate::model::check_array;
use crate::samples;

/// Batches for which the moments forget everything, because the parts still change so fast.
const QUICK_STEPS: usize = 8;
/// The longest memory, in batches.
const MEMORY: usize = 8;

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

    /// `activity` has a column for each sample.
    pub(super) fn absorb(&mut self, activity: View<'_, T>, batch: View<'_, T>) {
        self.age = self.age.min(MEMORY * QUICK_STEPS - 1) + 1;
        let share = (QUICK_STEPS as f64 / self.age as f64).min(1.0);
        for (moments, other) in [(&mut self.units, activity.transpose()), (&mut self.inputs, batch)]
        {
            simd::scale(moments.as_mut_slice(), T::nearest(1.0 - share));
            samples::rectify(moments.as_mut_slice(), 1e-24);
            samples::add_product(moments, share / batch.nrows() as f64, activity, other);
        }
    }

    /// Gives each part in turn its best non-negative value, given the others.
    pub(super) fn descend(&self, parts: &mut [T]) {
        let span = parts.len() / self.inputs.ncols();
        sweep(self.units.view().rows(0..span).columns(0..span), self.inputs.as_slice(), parts, 1);
    }

    /// Follows the activity of units whose parts were divided by these `lengths`.
    pub(super) fn rescale(&mut self, lengths: &[f64]) {
        let lengths: Vec<T> = lengths.iter().map(|length| T::nearest(length.min(1e3))).collect();
        for (unit, &length) in lengths.iter().enumerate() {
            simd::scale(self.inputs.row_mut(unit), length);
            let products = self.units.row_mut(unit).iter_mut().zip(&lengths);
            products.for_each(|(product, &other)| *product *= length * other);
        }
    }
}
