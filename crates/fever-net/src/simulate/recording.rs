use linalg_core::checks::check_length;
use linalg_core::{RowMatrix, View, dense, simd};
use nalgebra::DMatrix;

use super::{Clock, Units};
use crate::{Error, Network};

/// The result of [`Simulate::run`](crate::Simulate::run).
#[derive(Debug, Clone)]
pub struct Recording {
    /// For each trial, a row for each time; and then, if it has spikes, one for each interval.
    records: RowMatrix,
    trials: usize,
    intervals: usize,
    interval: f64,
    rates: Rates,
}

/// Where the mean rates come from.
#[derive(Debug, Clone)]
enum Rates {
    Of(Units<'static>),
    /// A caller's function is gone by the time that they are asked for.
    Known(RowMatrix),
}

impl Recording {
    pub(super) fn new(
        records: RowMatrix,
        trials: usize,
        clock: Clock,
        units: Units<'_>,
    ) -> Result<Self, Error> {
        let Clock { intervals, interval, .. } = clock;
        let recording =
            Self { records, trials, intervals, interval, rates: Rates::Of(Units::Linear) };
        let rates = match units {
            Units::Linear => Rates::Of(Units::Linear),
            Units::Rectified => Rates::Of(Units::Rectified),
            Units::Tanh => Rates::Of(Units::Tanh),
            Units::Spiking { gain } => Rates::Of(Units::Spiking { gain }),
            Units::Custom(_) => {
                let means = recording.mean_rates(units);
                means.view().largest_magnitude()?;
                Rates::Known(means)
            }
        };
        Ok(Self { rates, ..recording })
    }

    /// The number of trials.
    pub fn trials(&self) -> usize {
        self.trials
    }

    /// The recorded times, from 0 to the duration.
    pub fn times(&self) -> Vec<f64> {
        (0..=self.intervals).map(|time| time as f64 * self.interval).collect()
    }

    /// One trial's activity: a row for each time, a column for each neuron.
    /// [`Dictionary::decode`](crate::Dictionary::decode) turns it into the stimulus.
    ///
    /// # Panics
    /// If there is no such trial.
    pub fn activity(&self, trial: usize) -> DMatrix<f64> {
        to_matrix(self.record(trial).0)
    }

    /// One trial's spikes, if the units spike: the count of each ON cell, a row for each interval.
    ///
    /// # Panics
    /// If there is no such trial.
    pub fn spikes(&self, trial: usize) -> Option<DMatrix<f64>> {
        self.record(trial).1.map(to_matrix)
    }

    /// The peri-stimulus time histogram: each neuron's rate, averaged over the trials, with a row
    /// for each interval. It is the ON cell's spikes a time constant, or f(a) at the interval's end.
    pub fn psth(&self) -> DMatrix<f64> {
        match &self.rates {
            Rates::Of(units) => self.mean_rates(*units).to_matrix(),
            Rates::Known(means) => means.to_matrix(),
        }
    }

    /// The most that the stimulus moves in any trial, relative to its first length. For a network
    /// connected to fade, that is from the course exp(-(1 - α)t), which linear units follow.
    ///
    /// # Errors
    /// If the network has another number of neurons.
    pub fn drift(&self, network: &Network) -> Result<f64, Error> {
        check_length("neurons in the network", network.weights.len(), self.records.ncols())?;
        let features = network.dictionary.in_unit_scale().0;
        let rate = 1.0 - network.intended_fade;
        let drifts = (0..self.trials).flat_map(|trial| {
            let stimuli = dense::multiply(self.record(trial).0, features.view());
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
        let change = |trial: usize| {
            let first = trial * self.rows();
            departure(self.records.row(first + self.intervals), self.records.row(first), 1.0)
        };
        (0..self.trials).map(change).sum::<f64>() / self.trials as f64
    }

    /// The rows of one trial.
    fn rows(&self) -> usize {
        self.records.nrows() / self.trials
    }

    /// A trial's activity, and its spikes if it has any.
    fn record(&self, trial: usize) -> (View<'_, f64>, Option<View<'_, f64>>) {
        assert!(trial < self.trials, "no such trial");
        let (rows, times) = (self.rows(), self.intervals + 1);
        let record = self.records.view().rows(trial * rows..(trial + 1) * rows);
        (record.rows(0..times), (rows > times).then(|| record.rows(times..rows)))
    }

    fn mean_rates(&self, units: Units<'_>) -> RowMatrix {
        let (neurons, has_spikes) = (self.records.ncols(), self.rows() > self.intervals + 1);
        let share = (self.trials as f64 * if has_spikes { self.interval } else { 1.0 }).recip();
        let mut means = RowMatrix::zeros(self.intervals, neurons);
        means.for_each_block(8, 16 * self.records.as_slice().len(), |first, block| {
            let mut rates = block.to_vec();
            for trial in 1..=self.trials {
                // With spikes or without, a trial's last rows are those of the intervals.
                let row = trial * self.rows() - self.intervals + first;
                rates.copy_from_slice(&self.records.as_slice()[row * neurons..][..block.len()]);
                units.apply(&mut rates);
                simd::add_scaled(block, share, &rates);
            }
        });
        means
    }
}

fn to_matrix(rows: View<'_, f64>) -> DMatrix<f64> {
    DMatrix::from_fn(rows.nrows(), rows.ncols(), |row, column| rows[(row, column)])
}

/// |now - factor * first| / |first|, at any scale.
fn departure(now: &[f64], first: &[f64], factor: f64) -> f64 {
    let (gap, length) = now.iter().zip(first).fold((0.0, 0.0), |(gap, length), (now, first)| {
        ((now - factor * first).hypot(gap), first.hypot(length))
    });
    gap / length.max(f64::MIN_POSITIVE)
}
