#![doc = include_str!("../README.md")]

mod capacity;
mod dyadic;
mod error;
mod family;
mod fit;
mod logs;
mod matroid;
mod newton;
mod partition;
pub mod permanent;
mod polynomial;
mod range;
mod solver;
mod verdict;
mod walk;

pub use error::Error;
pub use family::{
    Complement, Determinantal, Elementary, Explicit, LinearForms, Merged, PartitionMatroid,
    Product, Scaled, SpanningTrees,
};
pub use fit::{FittedWeights, WeightFit};
pub use linalg_core::{
    Convergence, Error as CoreError, Progress, Real, Step, Stop, View, row_major,
};
pub use matroid::{Base, BaseCount, Counting, Matroid, Oracle};
pub use polynomial::{Polynomial, SetWeight};
pub use range::LogRange;
pub use solver::{Bounds, Solver};
pub use verdict::{Check, Proof, Verdict, Witness, is_real_rooted};
pub use walk::{Exchange, Walk, WeightedSet, mixing_steps};
pub use {nalgebra, num_bigint, rand};
