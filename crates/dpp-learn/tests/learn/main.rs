//! Tests of learning, against enumeration, finite differences and planted models.

mod checkpoints;
mod deep;
mod dense;
mod fits;
mod fixed_size;
mod given;
mod kronecker;
mod laws;
mod models;
mod negatives;
mod oracle;
mod power;
#[cfg(feature = "serde")]
mod saved;
