/// Why a model cannot be built, taught or used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix is not finite or too large, or the call was cancelled.
    #[error(transparent)]
    Matrix(#[from] linalg_core::Error),
    /// The transform could not be learned.
    #[error(transparent)]
    Transform(#[from] infomax::Error),
    #[error("the {what} is {value}, but must be {allowed}")]
    Setting { what: &'static str, value: f64, allowed: &'static str },
    #[error("there are no {0}")]
    Empty(&'static str),
    #[error("there are {found} {what}, but {expected} are needed")]
    Length { what: &'static str, found: usize, expected: usize },
    #[error("row {row}, column {column} is {value}, but a binary state must be 0 or 1")]
    NotBinary { row: usize, column: usize, value: f64 },
    #[error("this sleep phase needs {0} states, which the model does not have")]
    States(&'static str),
    #[error("unit {0} is in no group")]
    Ungrouped(usize),
    #[error("spike {spike} is on line {line}, but there are only {lines} lines")]
    NoSuchLine { spike: usize, line: usize, lines: usize },
    #[error("the {0} is not finite")]
    Overflow(&'static str),
}

pub(crate) fn check_setting(
    what: &'static str,
    value: f64,
    is_allowed: bool,
    allowed: &'static str,
) -> Result<(), Error> {
    if is_allowed { Ok(()) } else { Err(Error::Setting { what, value, allowed }) }
}

pub(crate) fn check_positive(what: &'static str, value: f64) -> Result<(), Error> {
    check_setting(what, value, value > 0.0 && value.is_finite(), "positive and finite")
}

pub(crate) fn check_size(what: &'static str, value: f64) -> Result<(), Error> {
    check_setting(what, value, (0.0..f64::INFINITY).contains(&value), "finite and at least 0")
}

pub(crate) fn check_some(what: &'static str, count: usize) -> Result<(), Error> {
    if count > 0 { Ok(()) } else { Err(Error::Empty(what)) }
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}

pub(crate) fn check_finite(what: &'static str, values: &[f64]) -> Result<(), Error> {
    let is_finite = values.iter().fold(true, |all, value| all & value.is_finite());
    if is_finite { Ok(()) } else { Err(Error::Overflow(what)) }
}
