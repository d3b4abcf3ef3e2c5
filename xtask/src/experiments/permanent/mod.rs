//! Permanents and their bounds.

mod between;

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[between::EXPERIMENT];
