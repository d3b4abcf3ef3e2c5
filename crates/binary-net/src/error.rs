/// Why a network cannot be built, run or measured.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix is malformed or too large, or the call was cancelled.
    #[error(transparent)]
    Matrix(#[from] linalg_core::Error),
    #[error("the {what} is {value}, but must be {allowed}")]
    Setting { what: &'static str, value: f64, allowed: &'static str },
    #[error("there are no {0}")]
    Empty(&'static str),
    #[error("there are {found} {what}, but {expected} are needed")]
    Length { what: &'static str, found: usize, expected: usize },
    #[error("synapse {synapse} joins unit {unit}, but there are only {units} units")]
    NoSuchUnit { synapse: usize, unit: usize, units: usize },
    #[error("there are two synapses from unit {from} to unit {to}")]
    RepeatedSynapse { from: usize, to: usize },
    #[error("unit {unit} is {value} in trial {trial}, but a state must be 1 or -1")]
    NotSign { trial: usize, unit: usize, value: f64 },
}

pub(crate) fn check_setting(
    what: &'static str,
    value: f64,
    is_allowed: bool,
    allowed: &'static str,
) -> Result<(), Error> {
    if is_allowed { Ok(()) } else { Err(Error::Setting { what, value, allowed }) }
}

pub(crate) fn check_size(what: &'static str, value: f64) -> Result<(), Error> {
    check_setting(what, value, (0.0..f64::INFINITY).contains(&value), "finite and at least 0")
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
