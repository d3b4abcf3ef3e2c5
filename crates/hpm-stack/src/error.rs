/// Why a stack cannot be made, fed or loaded.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    #[error("the published pooler failed: {0}")]
    Pooler(nnsae::Error),
    #[error("the symbol at position {position} is {symbol}, but must be below {alphabet}")]
    Symbol { symbol: u32, position: usize, alphabet: usize },
    #[error("the saved model is damaged in its {part}")]
    Corrupt { part: &'static str },
}

impl From<nnsae::Error> for Error {
    fn from(error: nnsae::Error) -> Self {
        match error {
            nnsae::Error::Core(error) => Self::Core(error),
            other => Self::Pooler(other),
        }
    }
}

/// Whether loaded `values` are `len` numbers in `range`.
#[cfg(feature = "serde")]
pub(crate) fn fits(values: &[f32], len: usize, range: std::ops::RangeInclusive<f32>) -> bool {
    values.len() == len && values.iter().all(|value| range.contains(value))
}

/// Far wider than learning reaches, yet too narrow for any product of weights to overflow.
#[cfg(feature = "serde")]
pub(crate) const WEIGHTS: std::ops::RangeInclusive<f32> = -1e6..=1e6;
