//! What makes a design good, and how good one is.

use std::fmt;
use std::str::FromStr;

use linalg_core::checks::check_index;
use linalg_core::{Progress, View};

use crate::Error;
use crate::problem::{Known, Problem};

/// A loss on the information matrix M, the sum of xxᵀ over the runs plus any prior.
///
/// Every loss is the logarithm of a variance, so doubling M lowers it by log 2.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Criterion {
    /// The volume of the coefficients' confidence region: -log det M / d.
    #[default]
    D,
    /// The sum of the coefficients' variances: log tr M⁻¹.
    A,
    /// The mean variance of a prediction: log of the mean of xᵀM⁻¹x over the candidates.
    I,
    /// The variance in the worst direction: -log of M's least eigenvalue.
    E,
    /// log e(M⁻¹) / l, where e is the elementary symmetric polynomial of order l in the
    /// eigenvalues. Order 1 is A, and order d is D.
    Esp(usize),
}

impl Criterion {
    /// The loss of the design that runs the rows `indices` of `candidates`: infinite if it is
    /// singular.
    ///
    /// # Errors
    /// If an index is out of range, or no design at all could estimate the model.
    pub fn loss<'a>(
        self,
        candidates: impl Into<View<'a, f64>>,
        indices: &[usize],
    ) -> Result<f64, Error> {
        let candidates = candidates.into();
        indices
            .iter()
            .try_for_each(|&index| check_index("candidate", index, candidates.nrows()))?;
        let (known, runs) = (Known::default(), indices.len().max(1));
        let problem = Problem::new(candidates, self, &known, runs, Progress::default())?;
        Ok(problem.loss(indices))
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Esp(order) => write!(formatter, "ESP:{order}"),
            letter => write!(formatter, "{letter:?}"),
        }
    }
}

impl FromStr for Criterion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.to_ascii_lowercase().as_str() {
            "d" => Some(Self::D),
            "a" => Some(Self::A),
            "i" => Some(Self::I),
            "e" => Some(Self::E),
            other => other.strip_prefix("esp:").and_then(|order| order.parse().ok()).map(Self::Esp),
        }
        .ok_or_else(|| Error::syntax(text, "expected d, a, i, e or esp:L, as in esp:2"))
    }
}

/// How good a design is, counting its fixed runs and prior.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "crate::saved::QualityParts"))]
pub struct Quality {
    /// log det M, whatever the criterion.
    pub log_det: f64,
    /// The [`Criterion`]'s loss.
    pub loss: f64,
    /// No design under the same settings has a lower loss.
    pub bound: f64,
    /// exp(bound - loss), a certified lower bound on the efficiency against the best design.
    pub efficiency: f64,
}

impl Quality {
    pub(crate) fn new(log_det: f64, loss: f64, bound: f64) -> Self {
        // At an optimum, rounding can put the two in either order.
        let bound = bound.min(loss);
        Self { log_det, loss, bound, efficiency: (bound - loss).exp() }
    }
}
