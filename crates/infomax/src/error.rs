/// Why sources cannot be found, or a model cannot be used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    #[error("{samples} samples are too few for {channels} channels: each row must be a sample")]
    TooFewSamples { samples: usize, channels: usize },
    #[error("{asked} components were asked for, but the data has rank {rank}")]
    Rank { asked: usize, rank: usize },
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
