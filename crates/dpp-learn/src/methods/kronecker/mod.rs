//! DPPs whose kernel is a Kronecker product, after Mariet and Sra.

mod fit;
mod sample;

use dpp_core::{Dpp, Kernel};
use linalg_core::checks::{check_length, check_setting};
use linalg_core::dense::SymmetricEigen;
use linalg_core::{RowMatrix, View};
use nalgebra::DMatrix;

pub use self::fit::KroneckerFit;
use super::matrices::spectrum;
use crate::minors::invert;
use crate::{Baskets, Error, Model};

/// The DPP with kernel A ⊗ B, which is never formed. Items lie on a grid: the one in row i and
/// column u is number i n₂ + u, where n₂ is B's order. [`Learn::fit_kronecker`](crate::Learn::fit_kronecker)
/// fits one, and its [`Distribution`](rand::distr::Distribution) gives exact draws.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(try_from = "crate::saved::KroneckerParts", into = "crate::saved::KroneckerParts")
)]
pub struct KroneckerDpp {
    factors: [RowMatrix; 2],
    spectra: [SymmetricEigen; 2],
    cumulative: [RowMatrix; 2],
    log_normalizer: f64,
}

impl KroneckerDpp {
    /// From A and B.
    ///
    /// # Errors
    /// Unless both are symmetric and positive semi-definite, and their product is finite.
    pub fn new<'a, 'b>(
        first: impl Into<View<'a, f64>>,
        second: impl Into<View<'b, f64>>,
    ) -> Result<Self, Error> {
        Self::from_factors([checked(first.into())?, checked(second.into())?])
    }

    fn from_factors(factors: [RowMatrix; 2]) -> Result<Self, Error> {
        let mut spectra = [spectrum(&factors[0])?, spectrum(&factors[1])?];
        // Rounding in a singular factor must not become likely when the other factor is large.
        for SymmetricEigen { values, .. } in &mut spectra {
            let noise =
                values.first().map_or(0.0, |largest| largest * f64::EPSILON * values.len() as f64);
            values.iter_mut().filter(|value| **value <= noise).for_each(|value| *value = 0.0);
        }
        let log_normalizer = log_normalizer(&spectra);
        check_setting("normaliser of A ⊗ B", log_normalizer, "finite", log_normalizer.is_finite())?;
        let cumulative = spectra.each_ref().map(|eigen| sample::cumulative_squares(&eigen.vectors));
        Ok(Self { factors, spectra, cumulative, log_normalizer })
    }

    /// The number of items, n₁ n₂.
    pub fn items(&self) -> usize {
        self.factors[0].nrows() * self.factors[1].nrows()
    }

    /// A and B.
    pub fn factors(&self) -> [DMatrix<f64>; 2] {
        self.factors.each_ref().map(RowMatrix::to_matrix)
    }

    /// The logarithm of the chance of drawing exactly `basket`.
    ///
    /// # Errors
    /// As for [`Baskets::new`].
    pub fn log_probability(&self, basket: &[usize]) -> Result<f64, Error> {
        self.log_likelihood(&Baskets::new(self.items(), [basket])?)
    }

    /// The mean log-probability of the baskets.
    ///
    /// # Errors
    /// If they come from another number of items.
    pub fn log_likelihood(&self, baskets: &Baskets) -> Result<f64, Error> {
        check_length("items in the baskets' catalogue", baskets.items(), self.items())?;
        let mut minor = GridMinor::default();
        let total: f64 =
            baskets.iter().map(|(basket, count)| count * minor.invert(&self.factors, basket)).sum();
        Ok(total / baskets.len() as f64 - self.log_normalizer)
    }

    /// The same process with its kernel written out, which can recommend.
    ///
    /// # Errors
    /// If n₁ n₂ is too many items for a dense kernel.
    pub fn to_model(&self) -> Result<Model, Error> {
        super::check_dense(self.items())?;
        let [first, second] = self.spectra.each_ref().map(|eigen| {
            let order = eigen.values.len();
            DMatrix::from_fn(order, order, |i, j| eigen.vectors[(j, i)] * eigen.values[j].sqrt())
        });
        Model::new(&vec![0.0; self.items()], &first.kronecker(&second))
    }
}

/// A copy of a valid kernel.
fn checked(kernel: View<'_, f64>) -> Result<RowMatrix, Error> {
    Dpp::new(Kernel::dense(kernel)?)?;
    Ok(RowMatrix::from_view(kernel))
}

fn log_normalizer([first, second]: &[SymmetricEigen; 2]) -> f64 {
    first.values.iter().map(|a| second.values.iter().map(|b| (a * b).ln_1p()).sum::<f64>()).sum()
}

/// Room for one basket's minor.
#[derive(Default)]
struct GridMinor {
    /// Each item's row and column.
    cells: Vec<(usize, usize)>,
    inverse: Vec<f64>,
}

impl GridMinor {
    /// Returns the minor's log determinant.
    fn invert(&mut self, [first, second]: &[RowMatrix; 2], basket: &[usize]) -> f64 {
        self.cells.clear();
        self.cells.extend(basket.iter().map(|item| (item / second.nrows(), item % second.nrows())));
        self.inverse.clear();
        for &(i, u) in &self.cells {
            self.inverse.extend(self.cells.iter().map(|&(j, v)| first[(i, j)] * second[(u, v)]));
        }
        invert(&mut self.inverse, basket.len())
    }
}
