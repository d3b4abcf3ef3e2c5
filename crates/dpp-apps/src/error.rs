/// Why an approximation, a pruning or a score cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    /// The kernel has no set of the size asked for.
    #[error(transparent)]
    Dpp(dpp_core::Error),
    /// A Markov chain could not be run.
    #[error(transparent)]
    Power(dpp_power::Error),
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
            dpp_power::Error::Dpp(error) => Self::Dpp(error),
            other => Self::Power(other),
        }
    }
}

pub(crate) fn check_count(what: &'static str, asked: usize, limit: usize) -> Result<(), Error> {
    if (1..=limit).contains(&asked) { Ok(()) } else { Err(Error::Count { what, asked, limit }) }
}

pub(crate) fn check_overflow(what: &'static str, values: &[f64]) -> Result<(), Error> {
    // With no early exit, the loop is vectorised.
    let is_finite = values.iter().fold(true, |all, value| all & (value.abs() < f64::INFINITY));
    if is_finite { Ok(()) } else { Err(Error::Overflow(what)) }
}
