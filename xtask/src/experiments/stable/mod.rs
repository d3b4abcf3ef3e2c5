//! Stable and log-concave polynomials: partition functions, the down-up walk and Mason's inequality.

mod bounds;
mod mason;
mod mixing;
mod verdicts;
mod weights;

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[
    bounds::EXPERIMENT,
    mixing::EXPERIMENT,
    mason::EXPERIMENT,
    verdicts::EXPERIMENT,
    weights::EXPERIMENT,
];
