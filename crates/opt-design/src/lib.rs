#![doc = include_str!("../README.md")]

mod criterion;
mod ellipsoid;
mod error;
mod exact;
mod factors;
mod inverse;
mod objective;
mod orthonormal;
mod problem;
mod relax;
#[cfg(feature = "serde")]
mod saved;
mod vectors;
mod volume;

pub use criterion::{Criterion, Quality};

pub use ellipsoid::{Ellipsoid, Enclose, Enclosure};
pub use error::{Alias, Error};
pub use exact::{Design, Exact, Method};
pub use factors::{Factor, Model, Plan, Terms};
pub use linalg_core::{
    Convergence, Error as CoreError, Progress, Real, RowMatrix, Step, Stop, View, row_major,
};

pub use relax::{Approximate, Weights};
pub use volume::{DualSampler, LeveragedSampler, ReverseSampler, RowSample, Volume};
pub use {dpp_core, nalgebra, rand};
