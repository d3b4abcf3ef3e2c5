#![doc = include_str!("../README.md")]

mod compiled;
mod error;
mod fit;
mod lateral;
mod logistic;
mod model;
mod rule;
mod samples;
mod stream;
mod training;

pub use error::Error;
pub use fit::{Fit, Nnsae};
pub use linalg_core::{
    Convergence, Error as CoreError, Progress, Real, RowMatrix, Step, Stop, View, row_major,
};
pub use model::Autoencoder;
pub use nalgebra;
pub use rule::{FullGradient, Lateral, Published, Rule};
pub use stream::Stream;
