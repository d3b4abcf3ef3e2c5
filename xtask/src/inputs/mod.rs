//! What experiments and benchmarks run on: generated from a known truth, or read from public files.

pub(crate) mod acoustics;
pub(crate) mod boltzmann;
pub(crate) mod chain;
pub(crate) mod eeg;
pub(crate) mod generate;
pub(crate) mod images;
pub(crate) mod prose;
