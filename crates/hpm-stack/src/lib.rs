#![doc = include_str!("../README.md")]

mod code;
mod error;
mod forecast;
mod hierarchy;
mod lanes;
mod lines;
mod math;
mod memory;
mod network;
mod pooler;
mod predictor;
mod report;
mod scene;
mod settings;
mod stack;
mod tree;

pub use code::{CODE_BITS, CODE_ON, Code, Codebook};
pub use error::Error;
pub use linalg_core::{Error as CoreError, Progress, Step};
pub use pooler::{BLOCK, Pooler, Pooling};
pub use report::{Report, Score, Tally};
pub use settings::{Hpm, MAX_ALPHABET, MAX_LAYERS, MAX_MEMORY_LIMIT, Wiring};
pub use stack::{Layer, Stack};
