#![doc = include_str!("../README.md")]

mod block;
mod error;
mod mean_field;
mod network;
mod pairs;
mod random;
mod readout;
mod regression;
mod seed;
mod states;
mod step;

pub use error::Error;
pub use linalg_core::{Error as CoreError, Progress, Real, Step, View, row_major};
pub use mean_field::MeanField;
pub use nalgebra;
pub use network::{Network, Synapse};
pub use pairs::{Distances, Pairs};
pub use random::RandomNetwork;
pub use readout::{Readout, Recall};
pub use states::States;
pub use step::Input;
