//! Wake and sleep, dependent components, the active gradient and spike timing.

mod active;
mod dca;
mod merged;
mod neurons;
mod spikes;
mod topography;
mod wake_sleep;

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[
    wake_sleep::EXPERIMENT,
    neurons::EXPERIMENT,
    dca::EXPERIMENT,
    topography::EXPERIMENT,
    active::EXPERIMENT,
    spikes::EXPERIMENT,
];
