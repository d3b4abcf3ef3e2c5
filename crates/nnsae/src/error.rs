/// Why a model cannot be built, taught or used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    #[error("row {row}, column {column} is {value}, but parts need values of at least 0")]
    Negative { row: usize, column: usize, value: f64 },
    #[error("row {row}, column {column} is {value:e}, past this model's limit of {limit:e}")]
    TooLarge { row: usize, column: usize, value: f64, limit: f64 },
}
