#![doc = include_str!("../README.md")]

mod census;
mod connect;
mod dictionary;
mod error;
mod homotopy;
mod network;
mod simulate;

pub use census::{Census, Triad};
pub use connect::{Connect, Rule};
pub use dictionary::{Dictionary, SparseCoding, whitened_patches};
pub use error::Error;
pub use linalg_core::{
    Convergence, Error as CoreError, Progress, Real, Step, Stop, View, row_major,
};
pub use nalgebra;
pub use network::{Interneurons, Network, Stability};
pub use simulate::{Recording, Simulate, Units};
