//! The registry of experiments: a folder for each source, and in it a module for each experiment.

mod applications;
mod binary;
mod completion;
mod design;
mod dpp;
mod energy;
mod fever;
mod ica;
mod learning;
mod overview;
mod parts;
mod permanent;
mod power;
mod prediction;
mod separation;
mod series;
mod stable;

use crate::repro::Experiment;

/// Every experiment, in the order of the gallery.
pub fn all() -> Vec<Experiment> {
    [
        overview::EXPERIMENTS,
        dpp::EXPERIMENTS,
        power::EXPERIMENTS,
        learning::EXPERIMENTS,
        applications::EXPERIMENTS,
        completion::EXPERIMENTS,
        fever::EXPERIMENTS,
        binary::EXPERIMENTS,
        parts::EXPERIMENTS,
        prediction::EXPERIMENTS,
        stable::EXPERIMENTS,
        permanent::EXPERIMENTS,
        design::EXPERIMENTS,
        ica::EXPERIMENTS,
        separation::EXPERIMENTS,
        energy::EXPERIMENTS,
    ]
    .concat()
}
