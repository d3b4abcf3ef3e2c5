use linalg_core::dense::{Cholesky, multiply_add};
use linalg_core::{Real, RowMatrix, View, simd};

use crate::error::{Error, check_setting};
use crate::model::check_array;
use crate::samples;

/// λ, which keeps the inhibition between nearly equal parts finite.
const RIDGE: f64 = 0.05;

/// The parts, and what turns a sample's overlaps with them into its code.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Encoder<T: Real> {
    /// Rows of unit length; zeros for idle units.
    pub(super) parts: RowMatrix<T>,
    /// 0 for idle units.
    pub(super) gains: Vec<f64>,
    /// (1 + λ)(WWᵀ + λI)⁻¹ for the units up to the last used one, row after row.
    #[cfg_attr(feature = "serde", serde(skip, default = "Vec::new"))]
    inhibition: Vec<T>,
}

impl<T: Real> Encoder<T> {
    pub(super) fn idle(units: usize, inputs: usize) -> Self {
        Self { parts: RowMatrix::zeros(units, inputs), gains: vec![0.0; units], inhibition: vec![] }
    }

    pub(super) fn restore(&mut self) -> Result<(), Error> {
        check_array("gains", &self.gains, self.parts.nrows())?;
        samples::check(self.parts.view(), self.parts.ncols(), 1.001, 0)?;
        for (unit, &gain) in self.gains.iter().enumerate() {
            let length = simd::dot(self.parts.row(unit), self.parts.row(unit)).into().sqrt();
            let is_allowed = gain >= 0.0 && (length - f64::from(gain > 0.0)).abs() < 1e-3;
            check_setting("length of a part", length, is_allowed, "1, or 0 for an idle unit")?;
        }
        self.refresh();
        Ok(())
    }

    pub(super) fn used_units(&self) -> Vec<usize> {
        (0..self.gains.len()).filter(|&unit| self.gains[unit] > 0.0).collect()
    }

    /// The parts up to the last used one. Units are recruited from the front, so few are idle.
    pub(super) fn leading_parts(&self) -> View<'_, T> {
        let span = self.gains.iter().rposition(|&gain| gain > 0.0).map_or(0, |last| last + 1);
        self.parts.view().rows(0..span)
    }

    /// Gives a unit a new part, or retires it if that is blank. Call `refresh` afterwards.
    pub(super) fn assign(&mut self, unit: usize, part: &[T]) {
        let row = self.parts.row_mut(unit);
        row.copy_from_slice(part);
        samples::divide(row, samples::peak(part).max(f64::from_bits(1)));
        self.gains[unit] = f64::from(normalize(row) > 0.0);
    }

    /// Lets `change` work on the leading parts times their gains, which is what decodes activity.
    pub(super) fn rescale_parts(&mut self, change: impl FnOnce(&mut [T])) {
        let (span, inputs) = (self.leading_parts().nrows(), self.parts.ncols());
        let parts = &mut self.parts.as_mut_slice()[..span * inputs];
        for (part, &gain) in parts.chunks_exact_mut(inputs).zip(&self.gains) {
            simd::scale(part, T::nearest(gain));
        }
        change(parts);
        for (part, gain) in parts.chunks_exact_mut(inputs).zip(&mut self.gains) {
            *gain = normalize(part).min(1e3);
        }
        self.refresh();
    }

    /// WWᵀ for the leading parts.
    pub(super) fn overlaps(&self) -> RowMatrix {
        let parts = self.leading_parts();
        RowMatrix::from_view(samples::product(parts, parts.transpose()).view())
    }

    pub(super) fn refresh(&mut self) {
        let mut overlaps = self.overlaps();
        (0..overlaps.nrows()).for_each(|unit| overlaps[(unit, unit)] += RIDGE);
        let root = Cholesky::new(overlaps.view())
            .expect("rows of unit length round by far less than the ridge")
            .inverse_lower();
        let mut root = RowMatrix::<T>::from_view(root.view());
        simd::scale(root.as_mut_slice(), T::nearest((1.0 + RIDGE).sqrt()));
        self.inhibition = samples::product(root.view().transpose(), root.view()).as_slice().into();
    }

    /// The codes of the leading units, before their gains.
    pub(super) fn activity(&self, batch: View<'_, T>) -> RowMatrix<T> {
        let drives = samples::product(batch, self.leading_parts().transpose());
        let mut activity = samples::product(drives.view(), self.inhibition());
        samples::rectify(activity.as_mut_slice(), 1e-12);
        activity
    }

    /// Adds the codes to zeros, on the calling thread.
    pub(super) fn encode(&self, data: View<'_, T>, codes: &mut [T]) {
        let (parts, units) = (self.leading_parts(), self.gains.len());
        let mut drives = RowMatrix::zeros(data.nrows(), parts.nrows());
        multiply_add(drives.as_mut_slice(), parts.nrows(), 1.0, data, parts.transpose());
        multiply_add(codes, units, 1.0, drives.view(), self.inhibition());
        let gains: Vec<T> = self.gains.iter().map(|&gain| T::nearest(gain)).collect();
        for code in codes.chunks_exact_mut(units) {
            code.iter_mut().zip(&gains).for_each(|(value, &gain)| *value *= gain);
        }
        samples::rectify(codes, 0.0);
    }

    /// What the codes leave unexplained.
    pub(super) fn residual(&self, batch: View<'_, T>) -> RowMatrix<T> {
        let mut codes = self.activity(batch);
        for row in 0..codes.nrows() {
            for (value, &gain) in codes.row_mut(row).iter_mut().zip(&self.gains) {
                *value *= T::nearest(gain);
            }
        }
        let mut residual = RowMatrix::from_view(batch);
        samples::add_product(&mut residual, -1.0, codes.view(), self.leading_parts());
        residual
    }

    fn inhibition(&self) -> View<'_, T> {
        let span = self.inhibition.len().isqrt();
        View::of_rows(&self.inhibition, span, span, span)
    }
}

/// Brings weights of about 1 to unit length, and returns the length that they had.
pub(super) fn normalize<T: Real>(part: &mut [T]) -> f64 {
    samples::rectify(part, 1e-9);
    let length = simd::dot(part, part).into().sqrt();
    if length > 0.0 {
        samples::divide(part, length);
    }
    length
}
