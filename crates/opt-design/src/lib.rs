#![doc = include_str!("../README.md")]

mod criterion;
mod ellipsoid;
mod error;
mod exact;
mod factors;
mod inverse;
mod objective;
mod problem;
mod relax;
mod volume;

pub use criterion::{Criterion, Quality};
pub use dpp_core::Error as DppError;
pub use ellipsoid::{Ellipsoid, Enclose};
pub use error::{Alias, Error};
pub use exact::{Design, Exact, Method};
pub use factors::{Factor, Model, Plan, Terms};
pub use linalg_core::{
    Convergence, Error as CoreError, Progress, Real, RowMatrix, Step, Stop, View, row_major,
};
pub use nalgebra;
pub use rand;
pub use relax::{Approximate, Weights};
pub use volume::{DualSampler, LeveragedSampler, ReverseSampler, RowSample, Volume};
