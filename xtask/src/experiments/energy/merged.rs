//! Poisson spike trains merged onto shared lines, and how well a layer's outputs tell them apart.

use energy_learn::{Error, Spike, SpikingLayer};
use rand::{Rng, RngExt};

pub(super) const SOURCES: usize = 3;
/// The mean spikes of a source in a trial.
pub(super) const SPIKES: f64 = 3.0;
/// Each copy of a spike is late by up to this. All times are in time constants.
const JITTER: f64 = 0.1;
/// An output answers a source's spike if it follows within this.
const WINDOW: f64 = 1.5;

/// Each line carries two of the three sources, so none shows one alone.
#[derive(Clone, Copy)]
pub(super) struct Merging {
    pub(super) lines: usize,
    /// The mean time between two spikes of a source.
    pub(super) interval: f64,
}

pub(super) struct Trials {
    sources: Vec<Vec<Spike>>,
    pub(super) inputs: Vec<Vec<Spike>>,
}

impl Merging {
    pub(super) fn carries(line: usize, source: usize) -> bool {
        line % SOURCES != source
    }

    pub(super) fn trials(self, count: usize, rng: &mut impl Rng) -> Trials {
        let mut trials = Trials { sources: Vec::new(), inputs: Vec::new() };
        for _ in 0..count {
            let (mut sources, mut inputs, mut time) = (Vec::new(), Vec::new(), 0.0);
            loop {
                time -= (1.0 - rng.random::<f64>()).ln() * self.interval / SOURCES as f64;
                if time > SPIKES * self.interval {
                    break;
                }
                let source = rng.random_range(0..SOURCES);
                sources.push(Spike { time, line: source });
                for line in (0..self.lines).filter(|&line| Self::carries(line, source)) {
                    inputs.push(Spike { time: time + rng.random_range(0.0..JITTER), line });
                }
            }
            trials.sources.push(sources);
            trials.inputs.push(inputs);
        }
        trials
    }
}

impl Trials {
    /// For the source that is worst served, the F1 score of the neuron that follows it best. A
    /// neuron that copies a line scores 2/3.
    pub(super) fn separation(&self, layer: &SpikingLayer) -> Result<f64, Error> {
        let outputs: Vec<_> =
            self.inputs.iter().map(|inputs| layer.run(inputs)).collect::<Result<_, _>>()?;
        let score = |source: usize, neuron: usize| {
            let (mut matched, mut spikes) = (0, 0);
            for (sources, outputs) in self.sources.iter().zip(&outputs) {
                let (causes, effects) = (times(sources, source), times(outputs, neuron));
                matched += matches(&causes, &effects);
                spikes += causes.len() + effects.len();
            }
            2.0 * matched as f64 / spikes as f64
        };
        let neurons = layer.weights().nrows();
        let best = |source| (0..neurons).map(|neuron| score(source, neuron)).fold(0.0, f64::max);
        Ok((0..SOURCES).map(best).fold(1.0, f64::min))
    }
}

fn times(spikes: &[Spike], line: usize) -> Vec<f64> {
    spikes.iter().filter(|spike| spike.line == line).map(|spike| spike.time).collect()
}

/// The causes that have an effect of their own. Both are in order of time.
fn matches(causes: &[f64], effects: &[f64]) -> usize {
    let mut effects = effects.iter().peekable();
    let is_answered = |&&cause: &&f64| {
        while effects.next_if(|&&effect| effect < cause).is_some() {}
        effects.next_if(|&&effect| effect < cause + WINDOW).is_some()
    };
    causes.iter().filter(is_answered).count()
}
