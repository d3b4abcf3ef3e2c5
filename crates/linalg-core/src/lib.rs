#![doc = include_str!("../README.md")]

pub mod checks;
#[cfg(feature = "faer")]
pub mod dense;
mod error;
mod gram;
mod lbfgs;
mod matrix;
mod odds;
pub mod parallel;
mod pivoted;
mod progress;
mod real;
pub mod simd;

pub use error::{Error, MEMORY_LIMIT};
pub use gram::{Gram, Precision, median_distance, median_distance_rows};
pub use lbfgs::{Lbfgs, Objective};
pub use matrix::{AnyView, RowMatrix, View, row_major};
pub use nalgebra;
pub use odds::{logistic, softplus};
pub use pivoted::{PivotedCholesky, Residual};
pub use progress::{Convergence, Progress, Step, Stop};
pub use real::Real;
