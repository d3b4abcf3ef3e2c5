/// Why a permanent could not be found.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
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
