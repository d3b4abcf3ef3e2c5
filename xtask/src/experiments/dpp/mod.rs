//! Determinantal point processes: exact samples and best subsets.

mod digits;
mod exactness;
mod feed;
mod plane;
mod trade_off;

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[
    plane::EXPERIMENT,
    exactness::EXPERIMENT,
    trade_off::EXPERIMENT,
    feed::EXPERIMENT,
    digits::EXPERIMENT,
];
