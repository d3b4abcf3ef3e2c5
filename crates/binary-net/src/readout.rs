use linalg_core::checks::{check_memory, check_non_negative, check_some};
use linalg_core::{Progress, RowMatrix};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::block::{Block, TRIALS};
use crate::regression::{Samples, ridge_weights, squared_correlations};
use crate::seed::Purpose;
use crate::{Error, Input, Network, States};

/// Steps in which the random start is forgotten, before the oldest input that is asked for.
const WARM_UP: usize = 50;

/// Settings for measuring how much of a past input a linear readout recovers.
///
/// One stream of random signs reaches every unit through a normal weight. For each delay, ridge
/// regression maps the state to the input of that many steps before, and is scored on new trials.
///
/// ```
/// use binary_net::{RandomNetwork, Readout};
///
/// let recall = Readout::new().run(&RandomNetwork::new(128).run()?)?;
/// assert!(recall.by_delay[0] > 0.9 && recall.by_delay[29] < 0.01);
/// # Ok::<(), binary_net::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Readout<'a> {
    delays: usize,
    input_sd: f64,
    ridge: f64,
    training_samples: usize,
    test_samples: usize,
    seed: u64,
    progress: Progress<'a>,
}

/// The result of [`Readout::run`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Recall {
    /// The squared correlation between the readout and the input. Delay 0 is the input that made
    /// the present state. Chance gives one over the number of test samples.
    pub by_delay: Vec<f64>,
}

impl Recall {
    /// The memory capacity: the sum over delays, or about how many past inputs can be read.
    pub fn capacity(&self) -> f64 {
        self.by_delay.iter().sum()
    }
}

impl Default for Readout<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Readout<'a> {
    /// Settings that suit up to about a thousand units.
    pub fn new() -> Self {
        Self {
            delays: 30,
            input_sd: 0.5,
            ridge: 100.0,
            training_samples: 10_000,
            test_samples: 2_000,
            seed: 0,
            progress: Progress::default(),
        }
    }

    /// The number of delays, counted from 0; 30 by default.
    pub fn delays(self, delays: usize) -> Self {
        Self { delays, ..self }
    }

    /// The standard deviation of the input weights; 0.5 by default.
    pub fn input_sd(self, input_sd: f64) -> Self {
        Self { input_sd, ..self }
    }

    /// The penalty on squared weights, against the sum of squared errors; 100 by default.
    pub fn ridge(self, ridge: f64) -> Self {
        Self { ridge, ..self }
    }

    /// The states to fit to and to score on, each rounded up to a multiple of 128; 10,000 and
    /// 2,000 by default. Fit to ten times as many as there are units, or capacity reads low.
    pub fn samples(self, training_samples: usize, test_samples: usize) -> Self {
        Self { training_samples, test_samples, ..self }
    }

    /// The seed of the input weights, the streams and the starts; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Drives the network, and fits and scores the readouts. The fit costs O(N³).
    ///
    /// # Errors
    /// If a setting is out of range, the work would not fit in memory, or it is cancelled.
    pub fn run(&self, network: &Network) -> Result<Recall, Error> {
        check_some("delays", self.delays)?;
        check_non_negative("input s.d.", self.input_sd)?;
        check_non_negative("ridge", self.ridge)?;
        let (units, series) = (network.units(), network.units().saturating_add(self.delays));
        check_memory(series, units.max(TRIALS), "use fewer units or delays")?;
        for (what, samples) in
            [("training samples", self.training_samples), ("test samples", self.test_samples)]
        {
            check_some(what, samples)?;
            check_memory(series, 2 * samples.div_ceil(TRIALS), "take fewer samples")?;
        }

        let rng = &mut Purpose::Readout.rng(self.seed, 0);
        let input_weights: Vec<f64> = (0..units)
            .map(|_| self.input_sd * rng.sample::<f64, _>(StandardNormal))
            .map(|weight| weight.clamp(f64::MIN, f64::MAX))
            .collect();
        let training = self.record(network, &input_weights, self.training_samples, rng)?;
        let test = self.record(network, &input_weights, self.test_samples, rng)?;
        let weights = ridge_weights(&training, self.ridge, self.progress)?;
        Ok(Recall { by_delay: squared_correlations(&test, &weights, self.progress)? })
    }

    /// Runs one block of trials, each with a stream of its own, so a step gives 128 samples.
    fn record(
        &self,
        network: &Network,
        input_weights: &[f64],
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<Samples, Error> {
        let (units, recorded) = (network.units(), count.div_ceil(TRIALS));
        let first = WARM_UP + self.delays;
        let stream: Vec<_> = (0..first + recorded).map(|_| Block::random(0.5, rng)).collect();
        let mut states = States::random(TRIALS, units, rng.random())?;
        let mut features = vec![Vec::new(); units];
        let mut currents = RowMatrix::zeros(units, TRIALS);
        for (step, inputs) in stream.iter().enumerate() {
            self.progress.report("simulating", step, stream.len())?;
            let signs: [f64; TRIALS] = std::array::from_fn(|trial| inputs.sign(trial));
            for (unit, weight) in input_weights.iter().enumerate() {
                currents.row_mut(unit).copy_from_slice(&signs.map(|sign| weight * sign));
            }
            states = network.step(&states, Input::new().currents(currents.view().transpose()))?;
            if step >= first {
                features.iter_mut().zip(states.blocks()).for_each(|(unit, &now)| unit.push(now));
            }
        }
        let targets = (0..self.delays).map(|delay| stream[first - delay..][..recorded].to_vec());
        Ok(Samples { features, targets: targets.collect() })
    }
}
