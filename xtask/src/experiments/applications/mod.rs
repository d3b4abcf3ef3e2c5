//! What diverse sets are used for: Nyström approximation, pruning and outlier scores.

mod landmarks;
mod network;
mod nystrom;
mod outliers;
mod pruning;

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[
    nystrom::EXPERIMENT,
    landmarks::SKEWED,
    landmarks::REAL,
    pruning::CLUSTERS,
    pruning::DIGITS,
    outliers::PLANTED,
    outliers::TUMOURS,
];
