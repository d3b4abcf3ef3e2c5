//! How long random networks of binary neurons remember.

mod capacity;
mod map;
mod memory;

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] =
    &[map::EXPERIMENT, memory::EXPERIMENT, capacity::EXPERIMENT];
