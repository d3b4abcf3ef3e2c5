/// Why a model cannot be built, taught or used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    /// The transform could not be learned.
    #[error(transparent)]
    Transform(infomax::Error),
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

impl From<infomax::Error> for Error {
    fn from(error: infomax::Error) -> Self {
        match error {
            infomax::Error::Core(error) => Self::Core(error),
            other => Self::Transform(other),
        }
    }
}

pub(crate) fn check_finite(what: &'static str, values: &[f64]) -> Result<(), Error> {
    let is_finite = values.iter().fold(true, |all, value| all & value.is_finite());
    if is_finite { Ok(()) } else { Err(Error::Overflow(what)) }
}
