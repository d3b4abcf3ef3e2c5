/// Why a dictionary, a network or a simulation cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix is malformed or too large, or the call was cancelled.
    #[error(transparent)]
    Matrix(#[from] linalg_core::Error),
    #[error("there are {found} {what}, but {expected} are needed")]
    Length { what: &'static str, found: usize, expected: usize },
    #[error("the {name} is {value}, but must be {requirement}")]
    Setting { name: &'static str, value: f64, requirement: &'static str },
    #[error("there are no features, or all are zero")]
    Empty,
    #[error(
        "the dictionary is not redundant enough: the other neurons' features cannot rebuild those of {}",
        list(neurons)
    )]
    NotRedundant { neurons: Vec<usize> },
    #[error(
        "the dictionary is not redundant enough for Dale's law: no positive mix of the other \
         neurons' features rebuilds those of {}",
        list(neurons)
    )]
    NotPositivelyRedundant { neurons: Vec<usize> },
    #[error(
        "the features are too nearly dependent for the weights of {} to be found",
        list(neurons)
    )]
    Degenerate { neurons: Vec<usize> },
    #[error("no inhibition that keeps the stimulus was found to make the network stable")]
    NoInhibition,
    #[error("the stimulus lies outside the span of the features")]
    OutsideSpan,
    #[error("the activity grew without bound by time {time:.3}: the network is unstable")]
    Diverged { time: f64 },
}

fn list(neurons: &[usize]) -> String {
    let first = neurons.iter().take(20).map(usize::to_string).collect::<Vec<_>>().join(", ");
    match neurons.len() {
        1 => format!("neuron {first}"),
        ..=20 => format!("neurons {first}"),
        count => format!("neurons {first} and {} more", count - 20),
    }
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}

pub(crate) fn check_setting(
    name: &'static str,
    value: f64,
    requirement: &'static str,
    is_valid: bool,
) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::Setting { name, value, requirement }) }
}

pub(crate) fn check_positive(name: &'static str, value: f64) -> Result<(), Error> {
    check_setting(name, value, "positive and finite", value > 0.0 && value.is_finite())
}
