#![doc = include_str!("../README.md")]

mod error;
mod nystrom;
mod outliers;
mod prune;

pub use error::Error;
pub use linalg_core::{Error as CoreError, Progress, Real, RowMatrix, Step, View, row_major};

pub use dpp_core::Similarity;
pub use nystrom::{Approximation, Landmarks, Nystrom, NystromModel, Ridge};
pub use outliers::{OutlierScores, Outliers};
pub use prune::{Neurons, Prune, Pruned};
pub use {dpp_core, dpp_power, linalg_core::nalgebra};
