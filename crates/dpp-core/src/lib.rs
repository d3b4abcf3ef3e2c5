#![doc = include_str!("../README.md")]

pub mod distributed;
mod error;
mod kernel;
mod process;
mod sample;
mod select;
mod spectrum;

pub use error::Error;
pub use kernel::{Kernel, QueryMeasure, Similarity};
pub use linalg_core::{Error as CoreError, Progress, Real, Step, View, median_distance, row_major};
pub use process::Dpp;
pub use sample::{Method, Sampler, Sampling};
pub use select::{Select, Selection, Until, Window};
pub use {nalgebra, rand};
