#![doc = include_str!("../README.md")]

mod blocks;
mod complete;
mod covariance;
mod error;
mod exact;
mod fit;
mod holdout;
mod layout;
mod scaled;
mod stitch;

pub use blocks::Blocks;
pub use complete::{Complete, Completion, Method};
pub use covariance::Covariance;
pub use error::Error;
pub use holdout::Validation;
pub use layout::{Layout, Order, Overlap, RigidGroup, Unrecoverable};
pub use linalg_core::{
    Convergence, Error as CoreError, Progress, Real, Step, Stop, View, row_major,
};
pub use nalgebra;
