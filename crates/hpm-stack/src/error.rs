/// Why a stack cannot be made, fed or loaded.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// The call was cancelled, or its result would be too large.
    #[error(transparent)]
    Matrix(#[from] linalg_core::Error),
    #[error("the published pooler failed: {0}")]
    Pooler(#[from] nnsae::Error),
    #[error("the {name} is {value}, but must be {requirement}")]
    Setting { name: &'static str, value: f64, requirement: &'static str },
    #[error("the symbol at position {position} is {symbol}, but must be below {alphabet}")]
    Symbol { symbol: u32, position: usize, alphabet: usize },
    #[error("the saved model is damaged in its {part}")]
    Corrupt { part: &'static str },
}

pub(crate) fn check_setting(
    name: &'static str,
    value: f64,
    is_valid: bool,
    requirement: &'static str,
) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::Setting { name, value, requirement }) }
}

/// Whether loaded `values` are `len` numbers in `range`.
#[cfg(feature = "serde")]
pub(crate) fn fits(values: &[f32], len: usize, range: std::ops::RangeInclusive<f32>) -> bool {
    values.len() == len && values.iter().all(|value| range.contains(value))
}

/// Far wider than learning reaches, yet too narrow for any product of weights to overflow.
#[cfg(feature = "serde")]
pub(crate) const WEIGHTS: std::ops::RangeInclusive<f32> = -1e6..=1e6;
