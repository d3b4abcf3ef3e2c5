//! Completing a covariance from overlapping blocks. Every error is relative, and is measured on
//! the entries that were never observed.

mod exact;
mod length;
mod noise;
mod order;
mod private;
mod real;

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[
    exact::EXPERIMENT,
    order::EXPERIMENT,
    noise::EXPERIMENT,
    length::EXPERIMENT,
    private::EXPERIMENT,
    real::EXPERIMENT,
];

const ERROR_AXIS: &str = "relative error on unseen entries";
