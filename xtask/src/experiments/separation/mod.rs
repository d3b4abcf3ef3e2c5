//! Separating talkers in rooms, heartbeats, and the EEG.

mod blinks;
mod couplings;
mod heartbeat;
mod office;
mod rhythms;
mod room;
mod scrambling;

use itertools::Itertools;

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[
    scrambling::EXPERIMENT,
    room::EXPERIMENT,
    office::EXPERIMENT,
    couplings::PLANTED,
    couplings::SPEECH,
    heartbeat::EXPERIMENT,
    blinks::EXPERIMENT,
    rhythms::EXPERIMENT,
];

/// The samples above `threshold` that are the highest within `reach` to each side.
fn peaks(signal: &[f64], threshold: f64, reach: usize) -> Vec<usize> {
    let is_peak = |&sample: &usize| {
        let near = &signal[sample.saturating_sub(reach)..signal.len().min(sample + reach + 1)];
        signal[sample] > threshold && near.iter().all(|&other| other <= signal[sample])
    };
    (0..signal.len()).filter(is_peak).collect_vec()
}

/// Samples as points against seconds.
fn trace(signal: &[f64], rate: f64) -> impl Iterator<Item = (f64, f64)> {
    signal.iter().enumerate().map(move |(sample, &value)| (sample as f64 / rate, value))
}
