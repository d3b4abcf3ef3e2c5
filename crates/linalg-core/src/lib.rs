#![doc = include_str!("../README.md")]

#[cfg(feature = "faer")]
pub mod dense;
mod error;
mod gram;
mod lbfgs;
mod matrix;
pub mod parallel;
mod pivoted;
mod progress;
mod real;
pub mod simd;

pub use error::{Error, MEMORY_LIMIT, check_memory};
pub use gram::{Gram, Precision, median_distance};
pub use lbfgs::{Lbfgs, Objective};
pub use matrix::{RowMatrix, View, row_major};
pub use nalgebra;
pub use pivoted::{PivotedCholesky, Residual};
pub use progress::{Convergence, Progress, Step, Stop};
pub use real::Real;
