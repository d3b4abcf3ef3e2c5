#![doc = include_str!("../README.md")]

pub mod audio;
pub mod density;
mod error;
mod ica;
pub mod iva;
mod layer;
pub mod metrics;
mod models;

pub use density::Density;
pub use error::Error;
pub use ica::{Ica, IcaFit, Method, Sources, Unmixing, kurtosis};
pub use linalg_core::{
    Convergence, Error as CoreError, Progress, Real, RowMatrix, Step, Stop, View, row_major,
};
pub use models::{
    Conditional, ConditionalFit, Isa, IsaFit, ModeUnmixing, Multiway, MultiwayFit, OnlineIca,
    Regression, Sobi, SobiFit,
};
pub use {nalgebra, rand};
