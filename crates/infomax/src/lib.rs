#![doc = include_str!("../README.md")]

pub mod density;
mod error;
mod ica;
mod layer;

pub use density::Density;
pub use error::Error;
pub use ica::{Ica, IcaFit, Method, Sources, Unmixing};
pub use linalg_core::{
    Convergence, Error as MatrixError, Progress, Real, RowMatrix, Step, Stop, View, row_major,
};
pub use nalgebra;
