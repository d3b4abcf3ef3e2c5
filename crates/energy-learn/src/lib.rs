#![doc = include_str!("../README.md")]

mod active;
mod boltzmann;
mod dca;
mod error;
mod model;
mod sleep;
mod spikes;
mod wake_sleep;

pub use active::World;
pub use boltzmann::{Annealing, Boltzmann, LogPartition};
pub use dca::{Dca, DcaFit, Groups, Weighing};
pub use error::Error;
pub use linalg_core::{
    Convergence, Error as CoreError, Progress, Real, RowMatrix, Step, Stop, View, row_major,
};
pub use model::EnergyModel;
pub use sleep::Sleep;
pub use spikes::{Sensitivity, Spike, SpikeFit, SpikeInfomax, SpikingLayer, Timing};
pub use wake_sleep::{Fit, KlGradient, WakeSleep};
pub use {infomax, nalgebra, rand};
