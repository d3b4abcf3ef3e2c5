use linalg_core::checks::{check_at_least_one, check_non_negative};
use linalg_core::{Convergence, Progress};

use crate::methods::{em, fixed_size, moments, picard};
use crate::{Baskets, Checkpoint, Error, Model, factored};

/// A family of kernels, and the way to fit it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Any symmetric kernel, as diag(d) + VVᵀ with a square V. A step costs the cube of the
    /// catalogue's size.
    Full,
    /// diag(d) + VVᵀ with a narrow V. The diagonal keeps baskets larger than the rank possible.
    LowRank,
    /// diag(d) + VVᵀ + (BCᵀ - CBᵀ): the only kind whose items can attract each other.
    Nonsymmetric,
    /// A full kernel by the published Picard iteration, with no penalty.
    Picard,
    /// A full kernel by the published EM, with no penalty.
    Em,
    /// A full kernel from the frequencies of items, pairs and short cycles, with no iteration.
    Moments,
    /// A k-DPP for each size of basket, all with one kernel diag(d) + VVᵀ.
    FixedSize,
}

/// Settings for fitting a [`Model`] to baskets.
#[derive(Debug, Clone, Copy, Default)]
#[must_use]
pub struct Learn<'a> {
    pub(crate) kind: Option<Kind>,
    pub(crate) rank: Option<usize>,
    pub(crate) penalty: Option<f64>,
    pub(crate) max_iterations: Option<usize>,
    pub(crate) tolerance: Option<f64>,
    pub(crate) seed: u64,
    pub(crate) checkpoints: bool,
    pub(crate) progress: Progress<'a>,
}

/// A fitted model, and how the fit went.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The model.
    pub model: Model,
    /// The kind that was fitted.
    pub kind: Kind,
    /// How the iteration ended.
    pub convergence: Convergence,
    /// The mean log-probability of the training baskets.
    pub log_likelihood: f64,
    /// The models on the way to this one, if [`Learn::checkpoints`] asked for them.
    pub checkpoints: Vec<Checkpoint>,
}

impl<'a> Learn<'a> {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The kind of kernel. The default is the nonsymmetric one, which recommends best from 100
    /// items up, and about as well as the others on smaller catalogues.
    pub fn kind(self, kind: Kind) -> Self {
        Self { kind: Some(kind), ..self }
    }

    /// The columns of V in a low-rank kernel. In a nonsymmetric one it is those of B and of C,
    /// and V has a quarter as many. The default is 32, cut to what the catalogue can use.
    pub fn rank(self, rank: usize) -> Self {
        Self { rank: Some(rank), ..self }
    }

    /// How strongly the factors are pulled towards independent items, in baskets' worth of
    /// evidence. The default is 1, or 3 for the nonsymmetric kind on more than 1,000 baskets.
    /// Zero gives maximum likelihood, but for a trace of penalty that keeps the weights finite.
    pub fn penalty(self, penalty: f64) -> Self {
        Self { penalty: Some(penalty), ..self }
    }

    /// The most steps, from a single start. Without it, a small problem gets the best of up to six.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations: Some(max_iterations), ..self }
    }

    /// The fit ends once steps gain less than this share of the log-likelihood.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Seeds the start. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Keeps the models after 1, 2, 4 and so on steps in [`Fit::checkpoints`], for a learning curve.
    pub fn checkpoints(self, checkpoints: bool) -> Self {
        Self { checkpoints, ..self }
    }

    /// A callback that watches the fit, and may cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Fits a model. An item that no basket holds is independent of the others, as if seen in half
    /// a basket.
    ///
    /// # Errors
    /// If a setting is out of range, every basket is empty, the catalogue is too large for the
    /// kind, or the fit is cancelled.
    pub fn fit(&self, baskets: &Baskets) -> Result<Fit, Error> {
        self.check(baskets)?;
        let kind = self.kind.unwrap_or(Kind::Nonsymmetric);
        let (model, convergence, checkpoints) = match kind {
            Kind::Full | Kind::LowRank | Kind::Nonsymmetric => factored::fit(self, kind, baskets)?,
            Kind::Picard => picard::fit(self, baskets)?,
            Kind::Em => em::fit(self, baskets)?,
            Kind::Moments => {
                let (model, convergence) = moments::fit(self, baskets)?;
                (model, convergence, Vec::new())
            }
            Kind::FixedSize => fixed_size::fit(self, baskets)?,
        };
        let log_likelihood = model.log_likelihood(baskets)?;
        Ok(Fit { model, kind, convergence, log_likelihood, checkpoints })
    }

    pub(crate) fn check(&self, baskets: &Baskets) -> Result<(), Error> {
        check_at_least_one("rank", self.rank.unwrap_or(1))?;
        check_non_negative("penalty", self.penalty.unwrap_or(0.0))?;
        check_non_negative("tolerance", self.tolerance.unwrap_or(0.0))?;
        if baskets.largest() == 0 { Err(Error::OnlyEmptyBaskets) } else { Ok(()) }
    }
}
