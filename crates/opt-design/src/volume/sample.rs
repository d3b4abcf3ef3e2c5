use crate::CoreError;
use linalg_core::{Real, RowMatrix, View};

use super::basis::Basis;
use crate::Error;

/// Rows that a volume sampler drew, with their weights for regression.
#[derive(Debug, Clone, PartialEq)]
pub struct RowSample {
    pub(super) rows: Vec<usize>,
    pub(super) weights: Vec<f64>,
}

impl RowSample {
    pub(super) fn unweighted(mut rows: Vec<usize>) -> Self {
        rows.sort_unstable();
        Self { weights: vec![1.0; rows.len()], rows }
    }

    /// The rows.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// What multiplies each row's squared error.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Weighted least squares on the sample, in O(kd²). Its mean over samples is the fit to all
    /// rows. `matrix` is the whole one, and `responses` has a value for each of [`Self::rows`].
    ///
    /// # Errors
    /// If the sizes do not fit, a value is not finite, or the rows do not determine a fit, which
    /// those of the sampled matrix do.
    pub fn regress<'m, T: Real>(
        &self,
        matrix: impl Into<View<'m, T>>,
        responses: &[f64],
    ) -> Result<Vec<f64>, Error> {
        let (matrix, size) = (matrix.into(), self.rows.len());
        if responses.len() != size {
            return Err(CoreError::Length {
                what: "responses",
                found: responses.len(),
                expected: size,
            }
            .into());
        }
        if let Some(&row) = self.rows.iter().find(|&&row| row >= matrix.nrows()) {
            let (name, requirement) = ("sampled row", "a row of the matrix");
            return Err(CoreError::Setting { name, value: row as f64, requirement }.into());
        }
        View::of_rows(responses, size, 1, 1).largest_magnitude()?;
        let roots: Vec<f64> = self.weights.iter().map(|weight| weight.sqrt()).collect();
        let weighted: RowMatrix = RowMatrix::from_fn(size, matrix.ncols(), |index, column| {
            roots[index] * Into::<f64>::into(matrix[(self.rows[index], column)])
        });
        let targets: Vec<f64> = responses.iter().zip(&roots).map(|(y, root)| y * root).collect();
        let coefficients = Basis::of(weighted.view())?.solve(&targets);
        if let Some(&value) = coefficients.iter().find(|value| !value.is_finite()) {
            let requirement = "finite: rescale the responses or the columns";
            return Err(CoreError::Setting { name: "coefficient", value, requirement }.into());
        }
        Ok(coefficients)
    }
}
