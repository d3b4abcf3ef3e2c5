use linalg_core::checks::{check_all_non_negative, check_length, check_memory};
use linalg_core::{RowMatrix, View, dense};
use nalgebra::{DMatrix, DVector};

use crate::Error;

/// The positive semi-definite matrix CCᵀ + diag(ψ), held in O(nr).
///
/// ```
/// use spsd_complete::{Covariance, nalgebra::{DMatrix, DVector}};
///
/// let model = Covariance::new(DMatrix::from_element(2, 1, 2.0), DVector::from_element(2, 1.0))?;
/// assert_eq!((model.entry(0, 0), model.entry(0, 1)), (5.0, 4.0));
/// # Ok::<(), spsd_complete::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "Saved", try_from = "Saved")
)]
pub struct Covariance {
    factor: DMatrix<f64>,
    private_variances: DVector<f64>,
}

impl Covariance {
    /// From the n x r factor C and the n private variances ψ.
    ///
    /// # Errors
    /// If the lengths differ, a value is not finite, or a private variance is negative.
    pub fn new(factor: DMatrix<f64>, private_variances: DVector<f64>) -> Result<Self, Error> {
        check_length("private variances", private_variances.len(), factor.nrows())?;
        if !factor.iter().all(|value| value.is_finite()) {
            View::from(&factor).largest_magnitude()?;
        }
        check_all_non_negative("private variance", private_variances.as_slice())?;
        Ok(Self { factor, private_variances })
    }

    /// C, with a row for each variable. Only CCᵀ is determined: any rotation of C serves as well.
    pub fn factor(&self) -> &DMatrix<f64> {
        &self.factor
    }

    /// ψ, the variance that each variable shares with no other.
    pub fn private_variances(&self) -> &DVector<f64> {
        &self.private_variances
    }

    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.factor.nrows()
    }

    /// The number of columns of the factor.
    pub fn rank(&self) -> usize {
        self.factor.ncols()
    }

    /// One entry, in O(r).
    ///
    /// # Panics
    /// If there is no such variable.
    pub fn entry(&self, row: usize, column: usize) -> f64 {
        let private = if row == column { self.private_variances[row] } else { 0.0 };
        self.factor
            .row(row)
            .iter()
            .zip(&self.factor.row(column))
            .fold(private, |sum, (a, b)| sum + a * b)
    }

    /// The whole n x n matrix.
    ///
    /// # Errors
    /// If it would not fit in memory.
    pub fn to_matrix(&self) -> Result<DMatrix<f64>, Error> {
        let order = self.variables();
        check_memory(order, order, "use the factor, or single entries")?;
        let factor = View::from(&self.factor);
        let mut matrix = DMatrix::from_diagonal(&self.private_variances);
        dense::multiply_add(matrix.as_mut_slice(), order, 1.0, factor, factor.transpose());
        matrix.fill_upper_triangle_with_lower_triangle();
        Ok(matrix)
    }
}

/// A covariance in the units of [`Scaled`](crate::scaled::Scaled) blocks.
#[derive(Debug, Clone)]
pub(crate) struct Model {
    pub(crate) loadings: RowMatrix,
    pub(crate) private: Vec<f64>,
}

impl Model {
    pub(crate) fn without_private(loadings: RowMatrix) -> Self {
        Self { private: vec![0.0; loadings.nrows()], loadings }
    }

    /// With columns of zeros added, up to `rank`.
    pub(crate) fn padded(self, rank: usize) -> Self {
        if rank <= self.loadings.ncols() {
            return self;
        }
        let entry = |row, column: usize| self.loadings.row(row).get(column).copied().unwrap_or(0.0);
        Self { loadings: RowMatrix::from_fn(self.private.len(), rank, entry), ..self }
    }

    /// Undoes the multiplication of each variable by its scale.
    pub(crate) fn unscaled(&self, scales: &[f64]) -> Result<Covariance, Error> {
        let factor = DMatrix::from_fn(scales.len(), self.loadings.ncols(), |row, column| {
            self.loadings[(row, column)] / scales[row]
        });
        Covariance::new(
            factor,
            DVector::from_fn(scales.len(), |row, _| self.private[row] / scales[row] / scales[row]),
        )
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Saved {
    factor: RowMatrix<f64>,
    private_variances: Vec<f64>,
}

#[cfg(feature = "serde")]
impl From<Covariance> for Saved {
    fn from(Covariance { factor, private_variances }: Covariance) -> Self {
        Self {
            factor: RowMatrix::from_view((&factor).into()),
            private_variances: private_variances.data.into(),
        }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Saved> for Covariance {
    type Error = Error;

    fn try_from(Saved { factor, private_variances }: Saved) -> Result<Self, Error> {
        Self::new(factor.to_matrix(), private_variances.into())
    }
}
