use linalg_core::checks::{check_index, check_length, check_values};
use linalg_core::{Progress, Real, RowMatrix, View};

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
        check_length("responses", responses.len(), size)?;
        self.rows.iter().try_for_each(|&row| check_index("row", row, matrix.nrows()))?;
        View::of_rows(responses, size, 1, 1).largest_magnitude()?;
        let roots: Vec<f64> = self.weights.iter().map(|weight| weight.sqrt()).collect();
        let weighted: RowMatrix = RowMatrix::from_fn(size, matrix.ncols(), |index, column| {
            roots[index] * Into::<f64>::into(matrix[(self.rows[index], column)])
        });
        let targets: Vec<f64> = responses.iter().zip(&roots).map(|(y, root)| y * root).collect();
        let coefficients = Basis::of(weighted.view(), Progress::default())?.solve(&targets);
        let requirement = "finite: rescale the responses or the columns";
        check_values("coefficient", &coefficients, requirement, f64::is_finite)?;
        Ok(coefficients)
    }
}
