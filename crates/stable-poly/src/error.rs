/// Why a polynomial or a matrix cannot be made, or a question about it cannot be answered.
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
    #[error("the real parts are {real:?} in shape, but the imaginary parts are {imaginary:?}")]
    PartsDiffer { real: (usize, usize), imaginary: (usize, usize) },
    #[error("entry ({row}, {column}) is outside the matrix, or is given twice")]
    Entry { row: usize, column: usize },
    #[error(
        "row {row}, column {column} is negative or complex, but bounds and estimates need \
         non-negative entries: ask for the exact value"
    )]
    Negative { row: usize, column: usize },
    #[error(
        "the exact permanent is out of reach: a block of {rows} x {columns} neither splits nor is \
         sparse enough for the limit of {limit} seconds; bounds and estimates take non-negative \
         matrices of any order"
    )]
    OutOfReach { rows: usize, columns: usize, limit: f64 },
    #[error(
        "cancellation leaves a relative error of {error:.1e} in a block of {rows} x {columns}, and \
         more precision would pass the limit on time: raise that limit or the tolerance"
    )]
    Cancellation { rows: usize, columns: usize, error: f64 },
    #[error(
        "bounds and estimates pad a rectangle to a square, and a block of {rows} x {columns} is too \
         long for that: ask for the exact value, which suits few rows"
    )]
    TooLong { rows: usize, columns: usize },
    #[error("all {0} samples met a dead end: draw more, or ask for bounds")]
    DeadEnds(usize),
}
