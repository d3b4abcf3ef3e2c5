/// Why an approximation, a pruning or a score cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    /// A determinantal process could not be made or sampled.
    #[error(transparent)]
    Process(dpp_power::Error),
    #[error("the {what} have {rows} rows and {columns} columns, but need at least one of each")]
    Empty { what: &'static str, rows: usize, columns: usize },
    #[error("{asked} {what} were asked for, but the number must be from 1 to {limit}")]
    Count { what: &'static str, asked: usize, limit: usize },
    #[error("the kernel is zero on every row that was looked at")]
    ZeroKernel,
    #[error(
        "the kernel is not positive semi-definite: the landmarks leave row {row} a negative variance"
    )]
    Indefinite { row: usize },
    #[error("{0} would be too large for floating point: scale the input down")]
    Overflow(&'static str),
    #[error("the model is damaged: {0}")]
    Damaged(&'static str),
}

impl From<dpp_core::Error> for Error {
    fn from(error: dpp_core::Error) -> Self {
        dpp_power::Error::from(error).into()
    }
}

impl From<dpp_power::Error> for Error {
    fn from(error: dpp_power::Error) -> Self {
        match error {
            dpp_power::Error::Core(error) => Self::Core(error),
            other => Self::Process(other),
        }
    }
}

pub(crate) fn check_filled(what: &'static str, rows: usize, columns: usize) -> Result<(), Error> {
    if rows > 0 && columns > 0 { Ok(()) } else { Err(Error::Empty { what, rows, columns }) }
}

pub(crate) fn check_count(what: &'static str, asked: usize, limit: usize) -> Result<(), Error> {
    if (1..=limit).contains(&asked) { Ok(()) } else { Err(Error::Count { what, asked, limit }) }
}

pub(crate) fn check_overflow(what: &'static str, values: &[f64]) -> Result<(), Error> {
    if values.iter().all(|value| value.is_finite()) { Ok(()) } else { Err(Error::Overflow(what)) }
}
