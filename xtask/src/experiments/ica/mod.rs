//! Independent components, subspaces and conditional densities.

mod conditional;
mod gradient;
mod hypergraph;
mod multiway;
mod planted;
mod samples;
mod scores;
mod subspaces;

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[
    samples::EXPERIMENT,
    gradient::EXPERIMENT,
    scores::EXPERIMENT,
    hypergraph::EXPERIMENT,
    subspaces::EXPERIMENT,
    conditional::EXPERIMENT,
    multiway::EXPERIMENT,
];
