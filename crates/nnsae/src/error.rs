/// Why a model cannot be built, taught or used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix is not finite or too large, or the call was cancelled.
    #[error(transparent)]
    Matrix(#[from] linalg_core::Error),
    #[error("row {row}, column {column} is {value}, but parts need values of at least 0")]
    Negative { row: usize, column: usize, value: f64 },
    #[error("row {row}, column {column} is {value:e}, past this model's limit of {limit:e}")]
    TooLarge { row: usize, column: usize, value: f64, limit: f64 },
    #[error("the {what} is {value}, but must be {allowed}")]
    Setting { what: &'static str, value: f64, allowed: &'static str },
    #[error("there are no {0}")]
    Empty(&'static str),
    #[error("there are {found} {what}, but {expected} are needed")]
    Length { what: &'static str, found: usize, expected: usize },
}

pub(crate) fn check_setting(
    what: &'static str,
    value: f64,
    is_allowed: bool,
    allowed: &'static str,
) -> Result<(), Error> {
    if is_allowed { Ok(()) } else { Err(Error::Setting { what, value, allowed }) }
}

pub(crate) fn check_fraction(what: &'static str, value: f64) -> Result<(), Error> {
    check_setting(what, value, (0.0..=1.0).contains(&value), "from 0 to 1")
}

pub(crate) fn check_some(what: &'static str, count: usize) -> Result<(), Error> {
    if count > 0 { Ok(()) } else { Err(Error::Empty(what)) }
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}
