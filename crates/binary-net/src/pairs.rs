use std::ops::Range;

use linalg_core::checks::{check_fraction, check_memory, check_non_negative, check_some};
use linalg_core::{Progress, parallel};
use rand::RngExt;

use crate::seed::Purpose;
use crate::{Error, Input, Network, States};

/// The rough cost of one unit's update in one pair, in multiply-adds.
const WORK_PER_STATE: usize = 64;

/// Settings for pairs of trials that start apart, and then receive the same normal input.
///
/// While a pair is further apart than it will end, the network still remembers how it started.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Pairs<'a> {
    count: usize,
    steps: usize,
    initial_distance: f64,
    input_sd: f64,
    input_correlation: f64,
    seed: u64,
    progress: Progress<'a>,
}

/// The result of [`Pairs::run`]: the fraction of units that differ within a pair, at the start
/// and after each step.
#[derive(Debug, Clone, PartialEq)]
pub struct Distances {
    means: Vec<f64>,
    spreads: Vec<f64>,
}

impl Default for Pairs<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Pairs<'a> {
    /// Independent starts, and identical input.
    pub fn new() -> Self {
        Self {
            count: 256,
            steps: 40,
            initial_distance: 0.5,
            input_sd: 1.0,
            input_correlation: 1.0,
            seed: 0,
            progress: Progress::default(),
        }
    }

    /// The number of pairs; 256 by default. Multiples of 128 waste no work.
    pub fn count(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// The number of steps; 40 by default.
    pub fn steps(self, steps: usize) -> Self {
        Self { steps, ..self }
    }

    /// The probability that a unit starts differently in the two trials; ½ by default.
    pub fn initial_distance(self, initial_distance: f64) -> Self {
        Self { initial_distance, ..self }
    }

    /// The standard deviation of the input, which is new for each unit, step and pair; 1 by default.
    pub fn input_sd(self, input_sd: f64) -> Self {
        Self { input_sd, ..self }
    }

    /// The correlation between the two trials' inputs, from 0 to 1; 1 by default.
    pub fn input_correlation(self, input_correlation: f64) -> Self {
        Self { input_correlation, ..self }
    }

    /// The seed of the starts and the input; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Simulates the pairs.
    ///
    /// # Errors
    /// If a setting is out of range, the work would not fit in memory, or it is cancelled.
    pub fn run(&self, network: &Network) -> Result<Distances, Error> {
        check_some("pairs", self.count)?;
        check_non_negative("input s.d.", self.input_sd)?;
        check_fraction("initial distance", self.initial_distance)?;
        check_fraction("input correlation", self.input_correlation)?;
        check_memory(self.steps, 2, "take fewer steps")?;

        let mut seeds = Purpose::Pairs.rng(self.seed, 0);
        let first = States::random(self.count, network.units(), seeds.random())?;
        let second = first.flipped(self.initial_distance, seeds.random())?;
        let mut result = Distances { means: Vec::new(), spreads: Vec::new() };
        result.record(&first.distances(&second)?);
        let mut sides = vec![first, second];
        let work = (network.units() * self.count).saturating_mul(WORK_PER_STATE);
        for step in 0..self.steps {
            self.progress.report("simulating", step, self.steps)?;
            let input = Input::new().noise(self.input_sd, seeds.random());
            let inputs = [input, input.correlated(self.input_correlation)];
            // Both sides at once, so that the threads are woken once a step.
            let advance = |side: Range<usize>| network.step(&sides[side.start], inputs[side.start]);
            sides =
                parallel::map_ranges(2, 1, work, advance).into_iter().collect::<Result<_, _>>()?;
            result.record(&sides[0].distances(&sides[1])?);
        }
        Ok(result)
    }
}

impl Distances {
    /// The mean over pairs, at each time.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// The standard deviation over pairs, at each time.
    pub fn spreads(&self) -> &[f64] {
        &self.spreads
    }

    /// The mean distance in the second half of the run.
    pub fn settled_mean(&self) -> f64 {
        mean(&self.means[self.half()..])
    }

    /// The standard deviation, over pairs and times, in the second half of the run.
    pub fn settled_spread(&self) -> f64 {
        let within = self.spreads[self.half()..].iter().map(|spread| spread * spread);
        (mean(&Vec::from_iter(within)) + variance(&self.means[self.half()..])).sqrt()
    }

    /// The steps until the mean distance comes within one settled spread of the settled mean.
    /// From then on, one pair hardly shows how it started.
    ///
    /// `None` if the run is too short to have settled, or if the settled distance does not vary,
    /// as in an ordered network whose pairs all merge.
    pub fn memory_time(&self) -> Option<f64> {
        let (settled, spread) = (self.settled_mean(), self.settled_spread());
        let (early, late) = self.means.split_at(self.half());
        let (third, fourth) = late.split_at(late.len() / 2);
        let has_settled = !third.is_empty() && (mean(third) - mean(fourth)).abs() < spread / 2.0;
        let excess = early.iter().map(|distance| (distance - settled).abs());
        time_to_fall(excess, spread).filter(|_| has_settled)
    }

    fn half(&self) -> usize {
        self.means.len() / 2
    }

    fn record(&mut self, distances: &[f64]) {
        self.means.push(mean(distances));
        self.spreads.push(variance(distances).sqrt());
    }
}

/// When a series first falls to `level`. Decay is geometric, so it interpolates the logarithms.
pub(crate) fn time_to_fall(mut series: impl Iterator<Item = f64>, level: f64) -> Option<f64> {
    let mut before = series.next()?;
    if before <= level {
        return Some(0.0);
    }
    for (step, after) in series.enumerate() {
        if after <= level {
            let part = if after > 0.0 {
                (before / level).ln() / (before / after).ln()
            } else {
                (before - level) / (before - after)
            };
            return Some(step as f64 + part);
        }
        before = after;
    }
    None
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / values.len() as f64
}
