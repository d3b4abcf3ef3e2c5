use crate::Unrecoverable;

/// Why blocks cannot be taken, or cannot be completed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    /// The blocks do not overlap enough to decide the other entries.
    #[error(transparent)]
    Unrecoverable(#[from] Unrecoverable),
    #[error("variable {0} is named twice in one block")]
    RepeatedVariable(usize),
    #[error("the name {0:?} stands twice in one block")]
    RepeatedName(String),
    #[error("blocks with names cannot be mixed with blocks that have only indices")]
    MixedNaming,
    #[error("no block holds variable {0}")]
    Unobserved(usize),
    #[error("variable {0} has covariances, but no variance")]
    NoVariance(usize),
    #[error(
        "the variance of variable {0} is too large or too small for floating point; rescale it"
    )]
    VarianceRange(usize),
    #[error("a covariance needs at least 2 samples, but there are {0}")]
    TooFewSamples(usize),
    #[error("the rank is {rank}, but must be from 1 to {largest}, the size of the largest block")]
    Rank { rank: usize, largest: usize },
    #[error("block {0} is far from positive semi-definite, so it is no covariance")]
    NotCovariance(usize),
    #[error(
        "block {0} is joined to the others only by variables that show no shared variance, on one side or both"
    )]
    IdleOverlap(usize),
    #[error("block {correlations} holds correlations, but block {covariances} holds covariances")]
    MixedScales { correlations: usize, covariances: usize },
}

impl Error {
    /// The message, with the caller's names for blocks and variables.
    pub fn describe(
        &self,
        block: &dyn Fn(usize) -> String,
        variable: &dyn Fn(usize) -> String,
    ) -> String {
        match *self {
            Self::Unrecoverable(ref fault) => fault.describe(block, variable),
            Self::RepeatedVariable(index) => {
                format!("variable {} is named twice in one block", variable(index))
            }
            Self::Unobserved(index) => {
                format!("variable {} was never observed; leave it out", variable(index))
            }
            Self::NoVariance(index) => {
                format!("variable {} has covariances, but its variance is missing", variable(index))
            }
            Self::VarianceRange(index) => format!(
                "the variance of variable {} is too large or too small for floating point; rescale it",
                variable(index)
            ),
            Self::NotCovariance(index) => {
                format!(
                    "{} is far from positive semi-definite, so it is no covariance",
                    block(index)
                )
            }
            Self::IdleOverlap(index) => format!(
                "{} is joined to the rest only by variables that share no variance with the \
                 others, such as a time axis or a silent channel",
                block(index)
            ),
            Self::MixedScales { correlations, covariances } => format!(
                "{} holds correlations, but {} holds covariances; put them on one scale",
                block(correlations),
                block(covariances)
            ),
            _ => self.to_string(),
        }
    }
}
