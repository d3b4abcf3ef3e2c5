/// Why sources cannot be found, or a model cannot be used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix is not finite or too large, or the call was cancelled.
    #[error(transparent)]
    Matrix(#[from] linalg_core::Error),
    #[error("the {what} is {value}, but must be {allowed}")]
    Setting { what: &'static str, value: f64, allowed: &'static str },
    #[error("there are no {0}")]
    Empty(&'static str),
    #[error("there are {found} {what}, but {expected} are needed")]
    Length { what: &'static str, found: usize, expected: usize },
    #[error("{samples} samples are too few for {channels} channels: each row must be a sample")]
    TooFewSamples { samples: usize, channels: usize },
    #[error("{asked} components were asked for, but the data has rank {rank}")]
    Rank { asked: usize, rank: usize },
    #[error("there is no component {component}: they are numbered from 0, and there are {count}")]
    NoSuchComponent { component: usize, count: usize },
    #[error("source {0} is in no group")]
    Ungrouped(usize),
    #[error("the groups form a loop: merge some of them, so that they form a tree")]
    Loop,
    #[error("frame {frame}, bin {bin}, channel {channel} is not finite")]
    NotFiniteBin { frame: usize, bin: usize, channel: usize },
    #[error("the recording is too short: it has {frames} usable frames, but {needed} are needed")]
    TooShort { frames: usize, needed: usize },
    #[error("the {0} is singular")]
    Singular(&'static str),
    #[error("the {what} in column {column} is silent")]
    SilentColumn { what: &'static str, column: usize },
    #[error("the {0} left the range of floating-point numbers")]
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

pub(crate) fn check_some(what: &'static str, count: usize) -> Result<(), Error> {
    if count > 0 { Ok(()) } else { Err(Error::Empty(what)) }
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}
