use crate::PowerDpp;

/// Why a power DPP cannot be made, sampled or summed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    /// The kernel has no set of the size or with the items asked for.
    #[error(transparent)]
    Dpp(dpp_core::Error),
    /// A bound or an exact sum could not be found.
    #[error(transparent)]
    Polynomial(stable_poly::Error),
    #[error("group {group} has a quota of {quota}, but {included} of its items must be included")]
    QuotaExceeded { group: usize, quota: usize, included: usize },
    #[error("the quotas add up to {size}, but at most {most} independent items fit within them")]
    QuotasUnmet { size: usize, most: usize },
    #[error("the start has probability zero: it is singular, or breaks a size, quota or condition")]
    ImpossibleStart,
    #[error("a set may hold at most {} items: fix a smaller size", PowerDpp::MAX_MEMBERS)]
    SetTooLarge,
    #[error("{0} needs a fixed size or quotas")]
    FreeSize(&'static str),
    #[error("the partition function is out of reach: {0}")]
    Intractable(&'static str),
}

impl From<stable_poly::Error> for Error {
    fn from(error: stable_poly::Error) -> Self {
        match error {
            stable_poly::Error::Core(error) => Self::Core(error),
            other => Self::Polynomial(other),
        }
    }
}

impl From<dpp_core::Error> for Error {
    fn from(error: dpp_core::Error) -> Self {
        match error {
            dpp_core::Error::Core(error) => Self::Core(error),
            other => Self::Dpp(other),
        }
    }
}
