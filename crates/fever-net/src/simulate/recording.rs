use linalg_core::checks::check_length;
use linalg_core::{RowMatrix, dense, simd};
use nalgebra::DMatrix;

use super::Units;
use crate::{Error, Network};

/// The result of [`Simulate::run`](crate::Simulate::run).
#[derive(Debug, Clone)]
pub struct Recording {
    interval: f64,
    /// For each trial: its activity, and if it has them, its spikes.
    trials: Vec<(RowMatrix, Option<RowMatrix>)>,
    psth: RowMatrix,
}

impl Recording {
    pub(super) fn new(
        interval: f64,
        trials: Vec<(RowMatrix, Option<RowMatrix>)>,
        units: Units<'_>,
    ) -> Result<Self, Error> {
        let (times, neurons) = (trials[0].0.nrows(), trials[0].0.ncols());
        let (mut psth, share) =
            (RowMatrix::zeros(times - 1, neurons), (trials.len() as f64).recip());
        psth.for_each_block(8, 16 * trials.len() * times * neurons, |first, rows| {
            let mut rates = vec![0.0; neurons];
            for (activity, spikes) in &trials {
                for (time, mean) in (first + 1..).zip(rows.chunks_exact_mut(neurons)) {
                    rates.copy_from_slice(
                        spikes.as_ref().map_or(activity.row(time), |spikes| spikes.row(time - 1)),
                    );
                    units.apply(&mut rates);
                    simd::add_scaled(
                        mean,
                        if spikes.is_some() { share / interval } else { share },
                        &rates,
                    );
                    // Adding zero times the activity changes nothing, unless that is not finite.
                    simd::add_scaled(mean, 0.0, activity.row(time));
                }
            }
        });
        match psth.as_slice().iter().position(|rate| !rate.is_finite()) {
            Some(at) => Err(Error::Diverged { time: (at / neurons + 1) as f64 * interval }),
            None => Ok(Self { interval, trials, psth }),
        }
    }

    /// The number of trials.
    pub fn trials(&self) -> usize {
        self.trials.len()
    }

    /// The recorded times, from 0 to the duration.
    pub fn times(&self) -> Vec<f64> {
        (0..=self.psth.nrows()).map(|time| time as f64 * self.interval).collect()
    }

    /// One trial's activity: a row for each time, a column for each neuron.
    /// [`Dictionary::decode`](crate::Dictionary::decode) turns it into the stimulus.
    ///
    /// # Panics
    /// If there is no such trial.
    pub fn activity(&self, trial: usize) -> DMatrix<f64> {
        self.trials[trial].0.to_matrix()
    }

    /// One trial's spikes, if the units spike: the count of each ON cell, a row for each interval.
    ///
    /// # Panics
    /// If there is no such trial.
    pub fn spikes(&self, trial: usize) -> Option<DMatrix<f64>> {
        self.trials[trial].1.as_ref().map(RowMatrix::to_matrix)
    }

    /// The peri-stimulus time histogram: each neuron's rate, averaged over the trials, with a row
    /// for each interval. It is the ON cell's spikes a time constant, or f(a) at the interval's end.
    pub fn psth(&self) -> DMatrix<f64> {
        self.psth.to_matrix()
    }

    /// The most that the stimulus moves in any trial, relative to its first length. For a network
    /// connected to fade, that is from the course exp(-(1 - α)t), which linear units follow.
    ///
    /// # Errors
    /// If the network has another number of neurons.
    pub fn drift(&self, network: &Network) -> Result<f64, Error> {
        check_length("neurons in the network", network.weights.len(), self.psth.ncols())?;
        let features = network.dictionary.in_unit_scale().0;
        let rate = 1.0 - network.intended_fade;
        let drifts = self.trials.iter().flat_map(|(activity, _)| {
            let stimuli = dense::multiply(activity.view(), features.view());
            (0..stimuli.nrows()).map(move |time| {
                departure(
                    stimuli.row(time),
                    stimuli.row(0),
                    (-rate * time as f64 * self.interval).exp(),
                )
            })
        });
        Ok(drifts.fold(0.0, f64::max))
    }

    /// How far the activity ends from its start, relative to the start's length, as the mean over trials.
    pub fn activity_change(&self) -> f64 {
        let changes = self
            .trials
            .iter()
            .map(|(activity, _)| departure(activity.row(self.psth.nrows()), activity.row(0), 1.0));
        changes.sum::<f64>() / self.trials() as f64
    }
}

/// |now - factor * first| / |first|, at any scale.
fn departure(now: &[f64], first: &[f64], factor: f64) -> f64 {
    let (gap, length) = now.iter().zip(first).fold((0.0, 0.0), |(gap, length), (now, first)| {
        ((now - factor * first).hypot(gap), first.hypot(length))
    });
    gap / length.max(f64::MIN_POSITIVE)
}
