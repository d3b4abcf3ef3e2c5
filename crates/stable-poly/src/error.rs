/// Why a polynomial cannot be made, or a question about it cannot be answered.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    #[error("sets of {size} items were asked for, but the largest possible has {rank}")]
    RankExceeded { size: usize, rank: usize },
    #[error("the polynomial is zero")]
    Zero,
    #[error("the polynomial must be multi-affine: no variable may be squared")]
    NotMultiAffine,
    #[error("the polynomial is not known to be stable: prove it, or call `assume_stable`")]
    NotStable,
    #[error("observed set {0} has probability zero whatever the weights")]
    ImpossibleSet(usize),
    #[error("the walk must start from a set of positive weight")]
    ImpossibleStart,
    #[error("this is no matroid: an independent set below the rank cannot be extended")]
    NotMatroid,
    #[error("the weights span too wide a range for floating point")]
    Unresolved,
    #[error("the work is out of reach: {0}")]
    Intractable(&'static str),
}
