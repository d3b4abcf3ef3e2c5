use linalg_core::checks::check_memory;
use linalg_core::{Real, RowMatrix, View, simd};

use crate::logs::{counts, normalize};
use crate::{CoreError, Error, Polynomial};

/// A product of linear forms with non-negative coefficients, Πᵢ Σⱼ Aᵢⱼ zⱼ.
#[derive(Debug, Clone)]
pub struct LinearForms {
    logs: RowMatrix,
    multi_affine: bool,
}

impl LinearForms {
    /// A row of `matrix` is a form, and a column a variable.
    ///
    /// # Errors
    /// An entry is negative or not finite, or a row is zero.
    pub fn new<'a, T: Real>(matrix: impl Into<View<'a, T>>) -> Result<Self, Error> {
        let matrix = matrix.into();
        check_memory(matrix.nrows(), matrix.ncols(), "use fewer forms")?;
        Self::of_rows(RowMatrix::from_view(matrix))
    }

    fn of_rows(mut logs: RowMatrix) -> Result<Self, Error> {
        logs.view().largest_magnitude()?;
        let mut uses = vec![0_usize; logs.ncols()];
        for index in 0..logs.nrows() {
            let row = logs.row_mut(index);
            if let Some(&value) = row.iter().find(|value| **value < 0.0) {
                let (what, requirement) = ("an entry of row", "zero or more");
                return Err(CoreError::Value { what, index, value, requirement }.into());
            }
            if row.iter().all(|&value| value == 0.0) {
                return Err(Error::Zero);
            }
            for (value, uses) in row.iter_mut().zip(&mut uses) {
                *uses += usize::from(*value > 0.0);
                *value = value.ln();
            }
        }
        Ok(Self { logs, multi_affine: uses.iter().all(|&uses| uses <= 1) })
    }

    fn forms(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.logs.nrows()).map(|row| self.logs.row(row))
    }
}

impl Polynomial for LinearForms {
    fn variables(&self) -> usize {
        self.logs.ncols()
    }
    fn degree(&self) -> Option<usize> {
        Some(self.logs.nrows())
    }
    fn is_multi_affine(&self) -> bool {
        self.multi_affine
    }
    fn is_stable(&self) -> bool {
        true
    }

    fn evaluate(&self, tilt: &[f64], marginals: &mut [f64]) -> f64 {
        marginals.fill(0.0);
        let (mut shares, mut log_value) = (tilt.to_vec(), 0.0);
        for form in self.forms() {
            shares.copy_from_slice(tilt);
            simd::add_scaled(&mut shares, 1.0, form);
            log_value += normalize(&mut shares);
            simd::add_scaled(marginals, 1.0, &shares);
        }
        log_value
    }

    fn vertex(&self, direction: &[f64]) -> Vec<f64> {
        let best = |form: &[f64]| {
            let present = (0..form.len()).filter(|&variable| form[variable].is_finite());
            present.max_by(|&a, &b| direction[a].total_cmp(&direction[b]))
        };
        counts(self.forms().filter_map(best), self.variables())
    }
}
