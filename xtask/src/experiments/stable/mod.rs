//! Stable and log-concave polynomials: partition functions, the down-up walk and Mason's inequality.

mod bounds;
mod mason;
mod mixing;

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] =
    &[bounds::EXPERIMENT, mixing::EXPERIMENT, mason::EXPERIMENT];
