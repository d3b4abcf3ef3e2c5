use crate::{CoreError, Method};

/// Why a kernel, a process, a sampler or a selection cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    #[error("{size} items were asked for, but there are only {items}")]
    TooFewItems { size: usize, items: usize },
    #[error("{size} items were asked for, but {certain} must be included")]
    TooManyIncluded { size: usize, certain: usize },
    #[error("{size} items were asked for, but the kernel's rank allows only {rank}")]
    RankExceeded { size: usize, rank: usize },
    #[error("the condition on item {0} has probability zero, given the conditions before it")]
    ImpossibleCondition(usize),
    #[error(
        "the expected size is {size}, but must lie above {certain} and below the kernel's rank, {rank}"
    )]
    ExpectedSize { size: f64, certain: usize, rank: usize },
    #[error("no item can be added to the set")]
    NoNextItem,
    #[error(
        "a marginal kernel's eigenvalues lie between 0 and 1, but this has one of {0:.6} or more"
    )]
    MarginalAboveOne(f64),
    #[error("the {method:?} sampler cannot serve this process: {reason}")]
    Unsuited { method: Method, reason: &'static str },
    #[error(
        "an exact sample of about {size} of these {items} items is out of reach: ask for a \
         smaller fixed size, or use a smoother kernel or explicit features"
    )]
    Intractable { size: usize, items: usize },
    #[error("{0} cannot be split into parts")]
    NotDivisible(&'static str),
}

impl Error {
    /// The same error, but naming `items[i]` where it named the row or the score i.
    #[must_use]
    #[doc(hidden)]
    pub fn renumbered(mut self, items: &[usize]) -> Self {
        if let Self::Core(
            CoreError::NotFinite { row, .. } | CoreError::Value { what: "score", index: row, .. },
        ) = &mut self
        {
            *row = items.get(*row).copied().unwrap_or(*row);
        }
        self
    }
}
