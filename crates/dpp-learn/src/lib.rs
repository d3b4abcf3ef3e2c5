#![doc = include_str!("../README.md")]

mod baselines;
mod baskets;
mod checkpoints;
mod condition;
mod error;
mod evaluate;
mod factored;
mod given;
mod learn;
mod likelihood;
mod methods;
mod minors;
mod model;
mod recommend;
#[cfg(feature = "serde")]
mod saved;
mod weights;

pub use baskets::{Baskets, MAX_BASKET};
pub use checkpoints::Checkpoint;
pub use error::Error;
pub use evaluate::{Evaluate, Evaluation, Ranking};
pub use given::Given;
pub use learn::{Fit, Kind, Learn};
pub use linalg_core::{
    Convergence, Error as CoreError, Progress, Real, Step, Stop, View, row_major,
};
pub use methods::{DeepFit, KroneckerDpp, KroneckerFit, Negatives, Network, PowerFit};
pub use model::Model;
pub use {dpp_core, nalgebra, rand};
