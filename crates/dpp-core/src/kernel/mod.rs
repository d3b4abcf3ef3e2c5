//! Likelihood kernels: how alike the items are, and how good each is.

mod plane;
mod query;
mod similarity;
mod youtube;

use std::borrow::Borrow;
use std::sync::Arc;

use linalg_core::checks::{
    check_all_non_negative, check_items, check_length, check_memory, check_values,
};
use linalg_core::{Gram, Progress, Real, Residual, RowMatrix, View, dense};
pub use query::QueryMeasure;
pub use similarity::Similarity;

use crate::Error;

/// Up to this order, a full check of a dense kernel takes a few milliseconds.
const CHECKED_AT_ONCE: usize = 1024;

/// A likelihood kernel L over n items. A set S has weight det(L_S): large when its items are good
/// and unlike each other.
///
/// A row of the input is an item. The input is borrowed in whatever layout it has, as `f32` or
/// `f64`, and only a dense kernel is n x n. L is held as log qualities and similarities of unit
/// diagonal, so no scale overflows.
///
/// ```
/// use dpp_core::{Kernel, row_major};
///
/// let points = row_major(&[0.0, 0.0, 0.1, 0.0, 1.0, 1.0], 3, 2)?;
/// let kernel = Kernel::rbf(points, 1.0)?.with_quality(&[1.0, 2.0, 1.0])?;
/// assert_eq!(kernel.items(), 3);
/// # Ok::<(), dpp_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Kernel<'a> {
    pub(crate) gram: Arc<Gram<'a>>,
    /// `ln L_ii`, where qualities or exclusions make it differ from the Gram matrix's.
    reweighted: Option<Vec<f64>>,
    /// Whether L is known to be positive semi-definite.
    verified: bool,
}

impl<'a> Kernel<'a> {
    /// The cosines between rows, the usual choice for embeddings. A row of zeros has no weight.
    ///
    /// # Errors
    /// If a value is not finite.
    pub fn cosine<T: Real>(features: impl Into<View<'a, T>>) -> Result<Self, Error> {
        Ok(Self::new(Gram::cosine(features.into())?))
    }

    /// L = BBᵀ for the features B, so that a row's length is its quality.
    ///
    /// # Errors
    /// If a value is not finite.
    pub fn linear<T: Real>(features: impl Into<View<'a, T>>) -> Result<Self, Error> {
        Ok(Self::new(Gram::linear(features.into())?))
    }

    /// `exp(-|x - y|² / (2 bandwidth²))` between rows. [`median_distance`](crate::median_distance)
    /// gives the usual bandwidth.
    ///
    /// # Errors
    /// If a value is not finite, or the bandwidth not positive.
    pub fn rbf<T: Real>(points: impl Into<View<'a, T>>, bandwidth: f64) -> Result<Self, Error> {
        Ok(Self::new(Gram::rbf(points.into(), bandwidth)?))
    }

    /// L itself. Negative eigenvalues that rounding to `f32` could cause are accepted.
    ///
    /// # Errors
    /// If the matrix is not square, finite, symmetric and positive semi-definite. The last costs
    /// O(n³) to check, so past 1,024 items it is left to [`Dpp::new`](crate::Dpp::new), and a
    /// selection checks only the sets that it meets. [`Self::repaired`] takes any square matrix.
    pub fn dense<T: Real>(matrix: impl Into<View<'a, T>>) -> Result<Self, Error> {
        let kernel = Self::new(Gram::dense(matrix.into())?);
        if kernel.items() <= CHECKED_AT_ONCE {
            kernel.verify(Progress::default())
        } else {
            Ok(kernel)
        }
    }

    /// The valid kernel nearest to a square matrix: its symmetric part, with the negative
    /// eigenvalues set to zero. It costs O(n³).
    ///
    /// # Errors
    /// If the matrix is not square and finite, or is too large to decompose.
    pub fn repaired<'m, T: Real>(matrix: impl Into<View<'m, T>>) -> Result<Self, Error> {
        let matrix = matrix.into();
        check_memory(matrix.order()?, 4 * matrix.nrows(), "repair a smaller kernel")?;
        let nearest = dense::nearest_semidefinite(RowMatrix::from_view(matrix).view())?;
        Ok(Self { verified: true, ..Self::new(Gram::owned(nearest)?) })
    }

    /// The kernel whose entries are `entry(i, j)`, called on demand, from any thread, and only
    /// with `i >= j`. It must be positive semi-definite and finite; a fault is an error from the
    /// first call that meets it.
    ///
    /// # Errors
    /// If a diagonal entry is negative or not finite.
    pub fn from_fn(
        items: usize,
        entry: impl Fn(usize, usize) -> f64 + Send + Sync + 'a,
    ) -> Result<Self, Error> {
        Ok(Self::new(Gram::from_fn(items, entry)?))
    }

    /// Quality times similarity: multiplies `L_ij` by `quality[i] * quality[j]`.
    ///
    /// # Errors
    /// Unless there is one finite quality of at least zero for each item.
    pub fn with_quality(self, quality: &[f64]) -> Result<Self, Error> {
        check_all_non_negative("quality", quality)?;
        self.with_log_quality(&quality.iter().map(|value| value.ln()).collect::<Vec<_>>())
    }

    /// As [`Self::with_quality`], from logarithms. Minus infinity leaves an item out.
    ///
    /// # Errors
    /// Unless there is one value for each item, each below 10³⁰⁰.
    pub fn with_log_quality(self, log_quality: &[f64]) -> Result<Self, Error> {
        check_length("qualities", log_quality.len(), self.items())?;
        check_values("log quality", log_quality, "below 1e300", |value| value < 1e300)?;
        let reweighted =
            self.log_diagonal().iter().zip(log_quality).map(|(old, quality)| old + 2.0 * quality);
        Ok(Self { reweighted: Some(reweighted.collect()), ..self })
    }

    /// The number of items.
    pub fn items(&self) -> usize {
        self.gram.len()
    }

    fn new(gram: Gram<'a>) -> Self {
        Self { verified: gram.is_surely_semidefinite(), gram: Arc::new(gram), reweighted: None }
    }

    /// The similarities. Their own diagonal leaves out the qualities, which
    /// [`Self::log_diagonal`] counts.
    pub fn gram(&self) -> &Gram<'a> {
        &self.gram
    }

    /// `ln L_ii` for each item.
    pub fn log_diagonal(&self) -> &[f64] {
        self.reweighted.as_deref().unwrap_or(self.gram.log_diagonal())
    }

    /// Checks that `named` are distinct items of this kernel.
    ///
    /// # Errors
    /// If one is out of range, or is named twice.
    #[doc(hidden)]
    pub fn check_items(&self, named: &[usize]) -> Result<(), Error> {
        Ok(check_items(named.iter().copied(), self.items())?)
    }

    pub(crate) fn without(&self, items: &[usize]) -> Self {
        let mut log_diagonal = self.log_diagonal().to_vec();
        items.iter().for_each(|&item| log_diagonal[item] = f64::NEG_INFINITY);
        Self {
            gram: Arc::clone(&self.gram),
            reweighted: Some(log_diagonal),
            verified: self.verified,
        }
    }

    /// Checks the whole of a dense kernel, or of a function's over few items, unless that is done.
    ///
    /// # Errors
    /// If it is not finite and positive semi-definite, or the check is cancelled.
    #[doc(hidden)]
    pub fn verify(self, progress: Progress<'_>) -> Result<Self, Error> {
        if self.verified || !(self.gram.is_dense() || self.items() <= CHECKED_AT_ONCE / 8) {
            return Ok(self);
        }
        check_memory(self.items(), self.items(), "use features or a function")?;
        self.check_among(&(0..self.items()).collect::<Vec<_>>(), progress)?;
        Ok(Self { verified: true, ..self })
    }

    /// Looks whether the first suspect residual, if there is one, is only rounding, magnified by
    /// small pivots, or shows a fault in the kernel.
    pub(crate) fn audit(
        &self,
        pivots: &[usize],
        residuals: &[impl Borrow<Residual>],
    ) -> Result<(), Error> {
        if self.verified {
            return Ok(());
        }
        match residuals.iter().map(Borrow::borrow).find(|residual| is_suspect(residual.value())) {
            Some(suspect) => {
                self.check_among(&[pivots, &[suspect.item()]].concat(), Progress::default())
            }
            None => Ok(()),
        }
    }

    /// Checks that the kernel is finite and positive semi-definite among some items.
    ///
    /// # Errors
    /// If it is not, or the check is cancelled.
    ///
    /// # Panics
    /// If an item is out of range.
    #[doc(hidden)]
    pub fn check_among(&self, items: &[usize], progress: Progress<'_>) -> Result<(), Error> {
        if self.verified {
            return Ok(());
        }
        let roots: Vec<f64> =
            items.iter().map(|&item| (self.gram.log_diagonal()[item] / 2.0).exp()).collect();
        dense::check_semidefinite(&|| self.gram.lower_triangle(items, &roots), progress).map_err(
            |error| match error {
                linalg_core::Error::NotFinite { row, column, value } => {
                    linalg_core::Error::NotFinite { row: items[row], column: items[column], value }
                        .into()
                }
                other => other.into(),
            },
        )
    }
}

/// Whether a residual is NaN, or further below zero than plain rounding would put it.
pub(crate) fn is_suspect(residual: f64) -> bool {
    residual.is_nan() || residual < -1e-4
}
