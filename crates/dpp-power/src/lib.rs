#![doc = include_str!("../README.md")]

mod best;
mod chain;
mod error;
mod inclusion;
mod model;
mod partition;
mod sample;
mod state;

pub use best::{Best, BestSubset};
pub use chain::Chain;
pub use dpp_core::{CoreError, Kernel, Progress, Step, nalgebra, row_major};
pub use error::Error;
pub use inclusion::Inclusion;
pub use model::PowerDpp;
pub use partition::{Estimate, Partition};
pub use sample::{Diagnostic, Draws, Sampling};
pub use stable_poly::LogRange;
pub use {dpp_core, stable_poly};
