//! Power DPPs: a dial for diversity.

mod partition;
mod samples;

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[samples::EXPERIMENT, partition::EXPERIMENT];
