//! Running a network.

mod linear;
mod rates;
mod recording;
mod spikes;

use std::fmt;

use linalg_core::checks::{
    check_at_least_one, check_length, check_memory, check_positive, check_setting, check_some,
};
use linalg_core::{Progress, RowMatrix, View, parallel};
pub use recording::Recording;

use crate::dictionary::gaussian;
use crate::network::Weights;
use crate::{Error, Network};

/// Trials that rate units run side by side, one a vector lane.
const LANES: usize = 8;
/// The most steps in one run.
const MOST_STEPS: f64 = 1e9;

/// What a neuron sends, given its activity. Activity follows a′ = (L - I)f(a), which keeps the
/// stimulus for any f.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub enum Units<'a> {
    /// f(a) = a.
    #[default]
    Linear,
    /// f(a) = max(a, 0). The rates tend to die away, and leave the stimulus in negative activity.
    Rectified,
    /// f(a) = tanh(a).
    Tanh,
    /// Any f.
    Custom(&'a (dyn Fn(f64) -> f64 + Sync)),
    /// Poisson spikes. Each neuron is a pair of an ON and an OFF cell, one of which fires at the
    /// rate `gain * |a|`; a spike adds ±1/gain of the neuron's column of L - I. So every spike
    /// keeps the stimulus, and the mean follows the linear dynamics.
    Spiking {
        /// Spikes in a time constant, for each unit of activity.
        gain: f64,
    },
}

/// Settings for running a [`Network`]. Time is in units of the neurons' time constant.
///
/// Linear units are solved to about ten digits, without steps. Other rate units choose their own
/// steps, for about five digits. Spiking ones take Euler steps, by default short enough to be stable
/// for these weights.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Simulate<'a> {
    duration: f64,
    intervals: usize,
    units: Units<'a>,
    step: Option<f64>,
    seed: u64,
    progress: Progress<'a>,
}

/// When a run is recorded, and how finely it is stepped.
#[derive(Clone, Copy)]
struct Clock {
    intervals: usize,
    interval: f64,
    longest_step: f64,
    /// For the methods whose steps are all equal.
    steps_an_interval: usize,
    step: f64,
}

/// What every method of solution needs.
#[derive(Clone, Copy)]
struct Run<'a> {
    weights: &'a Weights,
    clock: Clock,
    progress: Progress<'a>,
}

impl Run<'_> {
    /// Reports the `intervals` that are done. Activity that is not `is_bounded` ends the run.
    fn reach(&self, intervals: usize, is_bounded: bool) -> Result<(), Error> {
        if !is_bounded {
            let next = self.clock.intervals.min(intervals + 1);
            return Err(Error::Diverged { time: next as f64 * self.clock.interval });
        }
        Ok(self.progress.report("simulating", intervals, self.clock.intervals)?)
    }
}

impl<'a> Simulate<'a> {
    /// The time constants for which a network is tried out, to report its drift.
    pub const TRIAL_DURATION: f64 = 10.0;

    /// Settings to run linear units for `duration`.
    pub fn new(duration: f64) -> Self {
        Self {
            duration,
            intervals: 100,
            units: Units::Linear,
            step: None,
            seed: 0,
            progress: Progress::default(),
        }
    }

    /// The kind of neuron.
    pub fn units(self, units: Units<'a>) -> Self {
        Self { units, ..self }
    }

    /// The state is recorded at the start, and after each of this many equal intervals; 100 by default.
    pub fn intervals(self, intervals: usize) -> Self {
        Self { intervals, ..self }
    }

    /// The longest step, in place of the default. With it, linear units take steps too.
    pub fn step(self, step: f64) -> Self {
        Self { step: Some(step), ..self }
    }

    /// The seed of the spikes, and of a random start; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A callback that watches the work, and can cancel it: between groups of trials, or at any time
    /// in a run of up to eight.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Runs one trial from standard normal activity.
    ///
    /// # Errors
    /// As for [`Self::run`].
    pub fn run_from_random(&self, network: &Network) -> Result<Recording, Error> {
        // Another seed than the dictionary's default, or the start would mirror the features.
        self.run(network, &gaussian(1, network.weights.len(), !self.seed))
    }

    /// Runs a trial from each row of `starts`.
    ///
    /// # Errors
    /// [`Error::Diverged`]; or if a setting is not positive, a start is not finite or has another
    /// length, the recording would not fit in memory, or it is cancelled.
    pub fn run<'s>(
        &self,
        network: &Network,
        starts: impl Into<View<'s, f64>>,
    ) -> Result<Recording, Error> {
        self.run_rows(network, starts.into())
    }

    fn run_rows(&self, network: &Network, starts: View<'_, f64>) -> Result<Recording, Error> {
        let (weights, trials) = (&network.weights, starts.nrows());
        check_length("activities in a start", starts.ncols(), weights.len())?;
        check_some("trials", trials)?;
        starts.largest_magnitude()?;
        let times = trials.saturating_mul(self.intervals.saturating_add(1));
        check_memory(times, 2 * weights.len(), "record fewer intervals or trials")?;
        let clock = self.clock(network)?;

        let has_spikes = matches!(self.units, Units::Spiking { .. });
        let rows = clock.intervals + 1 + if has_spikes { clock.intervals } else { 0 };
        let mut records = RowMatrix::zeros(trials * rows, weights.len());
        (0..trials).for_each(|trial| starts.copy_row(trial, records.row_mut(trial * rows)));
        let trial_len = rows * weights.len();
        let groups = records.as_mut_slice().chunks_mut(LANES * trial_len);
        let mut groups: Vec<_> =
            (0..).step_by(LANES).zip(groups).map(|group| (group, Ok(()))).collect();

        let work = weights.cost().saturating_mul(LANES * clock.intervals * clock.steps_an_interval);
        let wave = rayon::current_num_threads() * ((1 << 31) / work).max(1);
        // A callback belongs on the calling thread, which is where a lone group runs.
        let progress = if groups.len() == 1 { self.progress } else { Progress::default() };
        for wave in groups.chunks_mut(wave) {
            self.progress.report("simulating", wave[0].0.0, trials)?;
            parallel::for_each_chunk(wave, 1, work.saturating_mul(wave.len()), |_, group| {
                let ((first, records), outcome) = &mut group[0];
                let records = records.chunks_exact_mut(trial_len).collect();
                *outcome = self.run_group(&Run { weights, clock, progress }, *first, records);
            });
            wave.iter().try_for_each(|(_, outcome)| outcome.clone())?;
        }
        Recording::new(records, trials, clock, self.units)
    }

    /// Fills the `records` of the trials from `first` on. Each begins with its start.
    fn run_group(
        &self,
        run: &Run<'_>,
        first: usize,
        mut records: Vec<&mut [f64]>,
    ) -> Result<(), Error> {
        match self.units {
            Units::Spiking { gain } => (first..).zip(records).try_for_each(|(trial, record)| {
                spikes::run(run, record, gain, parallel::stream(self.seed, trial as u64 + 1))
            }),
            Units::Linear if self.step.is_none() => {
                records.into_iter().try_for_each(|record| linear::run(run, record))
            }
            units if records.len() == 1 => rates::run::<1>(run, &mut records, units),
            units => rates::run::<LANES>(run, &mut records, units),
        }
    }

    fn clock(&self, network: &Network) -> Result<Clock, Error> {
        check_positive("duration", self.duration)?;
        check_at_least_one("number of intervals", self.intervals)?;
        if let Units::Spiking { gain } = self.units {
            check_positive("gain", gain)?;
        }
        let longest = self.step.unwrap_or_else(|| match self.units {
            Units::Linear => 4.0 / network.weights.stiffness(),
            Units::Spiking { .. } => (0.5 / network.weights.stiffness()).min(0.02),
            _ => 4.0,
        });
        let longest = if longest > self.duration { self.duration } else { longest };
        check_setting(
            "step",
            longest,
            "positive, and at least a billionth of the duration",
            longest * MOST_STEPS >= self.duration,
        )?;
        let interval = self.duration / self.intervals as f64;
        let steps = (interval / longest - 1e-9).ceil().max(1.0);
        Ok(Clock {
            intervals: self.intervals,
            interval,
            longest_step: longest,
            steps_an_interval: steps as usize,
            step: interval / steps,
        })
    }
}

impl fmt::Debug for Units<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Linear => formatter.write_str("Linear"),
            Self::Rectified => formatter.write_str("Rectified"),
            Self::Tanh => formatter.write_str("Tanh"),
            Self::Custom(_) => formatter.write_str("Custom"),
            Self::Spiking { gain } => write!(formatter, "Spiking {{ gain: {gain} }}"),
        }
    }
}
