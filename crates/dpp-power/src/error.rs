use crate::PowerDpp;

/// Why a power DPP cannot be made, sampled or summed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A fault in the kernel, an item or a setting, or a cancelled call.
    #[error(transparent)]
    Kernel(#[from] dpp_core::Error),
    /// A bound or an exact sum could not be found.
    #[error(transparent)]
    Polynomial(#[from] stable_poly::Error),
    #[error("group {group} has a quota of {quota}, but {included} of its items must be included")]
    QuotaExceeded { group: usize, quota: usize, included: usize },
    #[error("the quotas add up to {size}, but at most {most} independent items fit within them")]
    QuotasUnmet { size: usize, most: usize },
    #[error("the start has probability zero: it is singular, or breaks a size, quota or condition")]
    ImpossibleStart,
    #[error("a set may hold at most {} items: fix a smaller size", PowerDpp::MOST_MEMBERS)]
    SetTooLarge,
    #[error("{0} needs a fixed size or quotas")]
    FreeSize(&'static str),
    #[error("the partition function is out of reach: {0}")]
    Intractable(&'static str),
}

impl From<linalg_core::Error> for Error {
    fn from(error: linalg_core::Error) -> Self {
        Self::Kernel(error.into())
    }
}

pub(crate) fn check_count(name: &'static str, count: usize) -> Result<(), Error> {
    match count {
        0 => Err(dpp_core::Error::Setting { name, value: 0.0, requirement: "at least 1" }.into()),
        _ => Ok(()),
    }
}
