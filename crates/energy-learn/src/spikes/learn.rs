use linalg_core::checks::{check_non_negative, check_positive, check_some};
use linalg_core::{Convergence, Progress, Stop, parallel};
use nalgebra::{DMatrix, DVector};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::{LARGEST_WEIGHT, Spike, SpikingLayer, Timing};
use crate::error::{Error, check_finite};

/// Trials in one step.
const BATCH: usize = 16;

/// The settings for raising a layer's [sensitivity](crate::Sensitivity).
///
/// The gradient cannot see spikes appear or vanish, and more spikes always help. So each weight is
/// also pulled by its neuron's excess of spikes, times its line's spikes. At a target well below
/// the default, that pull can win, and the sensitivity fall.
#[derive(Debug, Clone, Copy)]
pub struct SpikeInfomax<'a> {
    timing: Timing,
    epochs: usize,
    rate: f64,
    target: Option<f64>,
    control: f64,
    seed: u64,
    progress: Progress<'a>,
}

/// A layer, and how its learning went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SpikeFit {
    /// The layer.
    pub layer: SpikingLayer,
    /// It makes all its epochs. The residual is how far the last quarter's sensitivity is from that
    /// of the one before; below 0.01 it has converged.
    pub convergence: Convergence,
    /// The sensitivity for each input spike, in each epoch.
    pub sensitivities: Vec<f64>,
    /// The spikes of a neuron in a trial, in each epoch.
    pub spike_counts: Vec<f64>,
}

impl Default for SpikeInfomax<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> SpikeInfomax<'a> {
    /// The default settings.
    pub fn new() -> Self {
        let (timing, progress) = Default::default();
        Self { timing, epochs: 100, rate: 0.05, target: None, control: 3.0, seed: 0, progress }
    }

    /// Chooses the exact gradient, or the one with output times held.
    #[must_use]
    pub fn timing(self, timing: Timing) -> Self {
        Self { timing, ..self }
    }

    /// The passes over the trials, by default 100.
    #[must_use]
    pub fn epochs(self, epochs: usize) -> Self {
        Self { epochs, ..self }
    }

    /// The size of the first steps, by default 0.05 thresholds. It falls to a tenth.
    #[must_use]
    pub fn rate(self, rate: f64) -> Self {
        Self { rate, ..self }
    }

    /// The spikes that each neuron should fire in a trial, and the strength of the pull towards
    /// that. By default the layer fires as many as it receives, and the strength is 3.
    #[must_use]
    pub fn rate_control(self, spikes: f64, strength: f64) -> Self {
        Self { target: Some(spikes), control: strength, ..self }
    }

    /// Seeds the order of the trials. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Watches the fit, and may cancel it.
    #[must_use]
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Teaches `layer` on trials of input spikes, each of which starts from rest.
    ///
    /// # Errors
    /// If there are no spikes, one is invalid, a setting is out of range, or the call is cancelled.
    pub fn fit(&self, mut layer: SpikingLayer, trials: &[Vec<Spike>]) -> Result<SpikeFit, Error> {
        let (neurons, spikes) = (layer.weights.nrows(), trials.iter().map(Vec::len).sum::<usize>());
        check_some("input spikes", spikes)?;
        check_some("epochs", self.epochs)?;
        let target = self.target.unwrap_or(spikes as f64 / (trials.len() * neurons) as f64);
        check_positive("target count of spikes", target)?;
        check_positive("rate", self.rate)?;
        check_non_negative("strength of rate control", self.control)?;
        let (mut rng, mut order) = (ChaCha8Rng::seed_from_u64(self.seed), Vec::from_iter(trials));
        let (mut sensitivities, mut spike_counts) = (Vec::new(), Vec::new());
        let work = 64 * BATCH * (spikes / trials.len()).saturating_pow(2).min(1 << 24);
        for epoch in 0..self.epochs {
            self.progress.report("learning", epoch, self.epochs)?;
            order.shuffle(&mut rng);
            let rate = self.rate / (1.0 + 9.0 * epoch as f64 / self.epochs as f64);
            let (mut total, mut fired) = (0.0, 0);
            for batch in order.chunks(BATCH) {
                let lesson = |trials: std::ops::Range<usize>| {
                    self.lesson(&layer, batch[trials.start], target)
                };
                for lesson in parallel::map_ranges(batch.len(), 1, work, lesson) {
                    let (change, value, outputs) = lesson?;
                    layer.weights += change * (rate / batch.len() as f64);
                    (total, fired) = (total + value, fired + outputs);
                }
                layer
                    .weights
                    .apply(|weight| *weight = weight.clamp(-LARGEST_WEIGHT, LARGEST_WEIGHT));
                check_finite("change of a weight", layer.weights.as_slice())?;
            }
            sensitivities.push(total / spikes as f64);
            spike_counts.push(fired as f64 / (trials.len() * neurons) as f64);
        }
        let mut quarters = sensitivities
            .rchunks(self.epochs.div_ceil(4))
            .map(|some| some.iter().sum::<f64>() / some.len() as f64);
        let residual = quarters
            .next()
            .zip(quarters.next())
            .map_or(f64::INFINITY, |(last, before)| (last - before).abs());
        let stop = if residual < 0.01 { Stop::Converged } else { Stop::IterationLimit };
        let convergence = Convergence { stop, iterations: self.epochs, residual };
        Ok(SpikeFit { layer, convergence, sensitivities, spike_counts })
    }

    /// One trial's change of the weights, its sensitivity and its number of outputs.
    fn lesson(
        &self,
        layer: &SpikingLayer,
        inputs: &[Spike],
        target: f64,
    ) -> Result<(DMatrix<f64>, f64, usize), Error> {
        let found = layer.sensitivity(inputs, self.timing)?;
        let counts = |spikes: &[Spike], lines| {
            let mut counts = DVector::<f64>::zeros(lines);
            spikes.iter().for_each(|spike| counts[spike.line] += 1.0);
            counts
        };
        let mut change = found.gradient;
        // A grazing crossing has a huge gradient, which must not outvote the other trials.
        change.row_iter_mut().for_each(|mut row| row /= row.norm().max(1.0));
        let excess = (counts(&found.outputs, change.nrows()) / target)
            .add_scalar(-1.0)
            .map(|excess| excess.min(3.0));
        let arrivals = counts(inputs, change.ncols());
        change -= excess * (arrivals.transpose() * self.control / arrivals.norm().max(1.0));
        Ok((change, found.value, found.outputs.len()))
    }
}
