use linalg_core::checks::check_setting;
use linalg_core::dense::{self, Cholesky};
use linalg_core::{Real, RowMatrix, View, parallel, simd};

use super::descent::sweep;
use crate::error::Error;
use crate::samples;

/// λ, which keeps the inhibition between nearly equal parts finite.
const RIDGE: f64 = 0.01;
/// Rectifying leaves the active units too strong. These rounds of inhibition correct them.
const SETTLING: usize = 3;

/// The parts, and how much they inhibit each other.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Encoder<T: Real> {
    /// Rows of unit length; zeros for idle units.
    pub(super) parts: RowMatrix<T>,
    /// WWᵀ and (WWᵀ + λI)⁻¹ for the units up to the last used one, row after row. Units are
    /// recruited from the front, so few of those are idle.
    #[cfg_attr(feature = "serde", serde(skip, default = "Default::default"))]
    lateral: [Vec<T>; 2],
}

impl<T: Real> Encoder<T> {
    pub(super) fn idle(units: usize, inputs: usize) -> Self {
        Self { parts: RowMatrix::zeros(units, inputs), lateral: Default::default() }
    }

    pub(super) fn restore(&mut self) -> Result<(), Error> {
        samples::check(self.parts.view(), self.parts.ncols(), 1.001, 0)?;
        for part in self.parts.first_rows(self.parts.nrows()) {
            let length = simd::dot(part, part).into().sqrt();
            let is_allowed = length == 0.0 || (length - 1.0).abs() < 1e-3;
            check_setting("length of a part", length, "1, or 0 for an idle unit", is_allowed)?;
        }
        self.refresh();
        Ok(())
    }

    pub(super) fn used_units(&self) -> Vec<usize> {
        let overlaps = self.overlaps();
        (0..overlaps.nrows()).filter(|&unit| overlaps[(unit, unit)] > T::default()).collect()
    }

    pub(super) fn overlaps(&self) -> View<'_, T> {
        square(&self.lateral[0])
    }

    /// Gives a unit a new part, or retires it if that is blank. Call `refresh` afterwards.
    pub(super) fn assign(&mut self, unit: usize, part: &[T]) {
        let row = self.parts.row_mut(unit);
        row.copy_from_slice(part);
        samples::divide(row, samples::peak(part).max(f64::from_bits(1)));
        normalize(row);
    }

    /// Lets `change` work on the leading parts, and returns the lengths that it left them with.
    pub(super) fn reshape(&mut self, change: impl FnOnce(&mut [T])) -> Vec<f64> {
        let (span, inputs) = (self.overlaps().nrows(), self.parts.ncols());
        let parts = &mut self.parts.as_mut_slice()[..span * inputs];
        change(parts);
        let lengths = parts.chunks_exact_mut(inputs).map(normalize).collect();
        self.refresh();
        lengths
    }

    pub(super) fn refresh(&mut self) {
        let is_used = |&unit: &usize| samples::peak(self.parts.row(unit)) > 0.0;
        let span = (0..self.parts.nrows()).rfind(is_used).map_or(0, |last| last + 1);
        let parts = self.parts.view().rows(0..span);
        let overlaps = samples::product(parts, parts.transpose());
        let mut loaded = RowMatrix::<f64>::from_view(overlaps.view());

        (0..span).for_each(|unit| loaded[(unit, unit)] += RIDGE);
        let root = Cholesky::new(loaded.view())
            .expect("rows of unit length round by far less than the ridge")
            .inverse_lower();
        let root = RowMatrix::<T>::from_view(root.view());
        let inverse = samples::product(root.view().transpose(), root.view());
        self.lateral = [overlaps, inverse].map(|matrix| matrix.as_slice().to_vec());
    }

    /// The codes of the leading units, with a *column* for each sample.
    pub(super) fn encode(&self, data: View<'_, T>) -> RowMatrix<T> {
        let drives = dense::multiply(self.leading_parts(), data.transpose());
        let mut codes = dense::multiply(square(&self.lateral[1]), drives.view());
        samples::rectify(codes.as_mut_slice(), 0.0);
        sweep(self.overlaps(), drives.as_slice(), codes.as_mut_slice(), SETTLING);
        codes
    }

    /// As `encode`, on threads, for a batch of about unit length.
    pub(super) fn activity(&self, batch: View<'_, T>) -> RowMatrix<T> {
        const BLOCK: usize = 128;
        let (span, count) = (self.overlaps().nrows(), batch.nrows());
        let work = count * span * batch.ncols() / 4;
        let blocks = parallel::map_ranges(count, BLOCK, work, |rows| self.encode(batch.rows(rows)));
        let mut activity = RowMatrix::zeros(span, count);
        for unit in 0..span {
            for (target, block) in activity.row_mut(unit).chunks_mut(BLOCK).zip(&blocks) {
                target.copy_from_slice(block.row(unit));
            }
        }
        samples::rectify(activity.as_mut_slice(), 1e-12);
        activity
    }

    /// What the codes leave unexplained.
    pub(super) fn residual(&self, batch: View<'_, T>) -> RowMatrix<T> {
        let (codes, mut residual) = (self.activity(batch), RowMatrix::from_view(batch));
        samples::add_product(&mut residual, -1.0, codes.view().transpose(), self.leading_parts());
        residual
    }

    fn leading_parts(&self) -> View<'_, T> {
        self.parts.view().rows(0..self.overlaps().nrows())
    }
}

fn square<T: Real>(values: &[T]) -> View<'_, T> {
    let order = values.len().isqrt();
    View::of_rows(values, order, order, order)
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
