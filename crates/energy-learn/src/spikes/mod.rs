//! Infomax between levels: a layer of spiking neurons, taught to make the times of its spikes as
//! sensitive as possible to the times of its inputs.

mod learn;
mod sensitivity;

use std::f64::consts::E;

pub use learn::{SpikeFit, SpikeInfomax};
use linalg_core::checks::{check_positive, check_setting, check_some};
use linalg_core::{RowMatrix, View};
use nalgebra::DMatrix;
pub use sensitivity::{Sensitivity, Timing};

use crate::error::Error;

/// The largest weight, in thresholds. It bounds the spikes that one input can cause.
const LARGEST_WEIGHT: f64 = 100.0;

/// A spike on an input line, or from a neuron.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Spike {
    /// When it comes, in any unit.
    pub time: f64,
    /// The line or neuron.
    pub line: usize,
}

/// Neurons that sum their inputs' responses R(s) = (s/τ) exp(1 - s/τ), and fire at a potential of 1.
/// Each spike takes 1 off the potential, and that reset fades as exp(-s/τ).
///
/// R peaks at 1, so a weight above 1 fires a neuron alone.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "(RowMatrix, f64)", into = "(RowMatrix, f64)")
)]
pub struct SpikingLayer {
    weights: DMatrix<f64>,
    time_constant: f64,
}

impl SpikingLayer {
    /// A layer with a row of weights for each neuron, a column for each input line, and τ.
    ///
    /// # Errors
    /// If there are no weights, one is larger than 100, or τ is not positive.
    pub fn new<'a>(weights: impl Into<View<'a, f64>>, time_constant: f64) -> Result<Self, Error> {
        let weights = weights.into();
        check_some("weights", weights.nrows() * weights.ncols())?;
        check_positive("time constant", time_constant)?;
        let size = weights.largest_magnitude()?;
        check_setting("largest weight", size, "at most 100 thresholds", size <= LARGEST_WEIGHT)?;
        Ok(Self { weights: RowMatrix::<f64>::from_view(weights).to_matrix(), time_constant })
    }

    /// Neurons x lines.
    pub fn weights(&self) -> &DMatrix<f64> {
        &self.weights
    }

    /// The spikes that `inputs`, in any order, cause in neurons at rest: neuron by neuron, and each
    /// one's in order of time. Crossings are solved for exactly, with no grid of times.
    ///
    /// # Errors
    /// If an input's time is not finite, or there is no such line.
    pub fn run(&self, inputs: &[Spike]) -> Result<Vec<Spike>, Error> {
        let lines = self.weights.ncols();
        for (spike, &Spike { time, line }) in inputs.iter().enumerate() {
            let is_allowed = (time / self.time_constant).abs() < 1e12;
            check_setting("time of a spike", time, "within 1e12 time constants of 0", is_allowed)?;
            if line >= lines {
                return Err(Error::NoSuchLine { spike, line, lines });
            }
        }
        let mut inputs = inputs.to_vec();
        inputs.sort_by(|first, second| first.time.total_cmp(&second.time));
        let mut outputs = Vec::new();
        for neuron in 0..self.weights.nrows() {
            let mut potential = Potential::default();
            for (index, input) in inputs.iter().enumerate() {
                potential.drive += E * self.weights[(neuron, input.line)];
                let next = inputs.get(index + 1).map_or(f64::INFINITY, |next| next.time);
                // Nothing is left of a response after a thousand time constants.
                let (gap, mut elapsed) = (((next - input.time) / self.time_constant).min(1e3), 0.0);
                while let Some(wait) = potential.crossing(gap - elapsed) {
                    elapsed += wait;
                    outputs.push(Spike {
                        time: input.time + elapsed * self.time_constant,
                        line: neuron,
                    });
                    potential = Potential { level: 0.0, ..potential.after(wait) };
                }
                potential = potential.after(gap - elapsed);
            }
        }
        Ok(outputs)
    }
}

/// From its weights and time constant.
impl TryFrom<(RowMatrix, f64)> for SpikingLayer {
    type Error = Error;

    fn try_from((weights, time_constant): (RowMatrix, f64)) -> Result<Self, Error> {
        Self::new(&weights, time_constant)
    }
}

impl From<SpikingLayer> for (RowMatrix, f64) {
    fn from(layer: SpikingLayer) -> Self {
        (RowMatrix::from_view::<f64>((&layer.weights).into()), layer.time_constant)
    }
}

/// Between events, the potential is (level + drive s) exp(-s), with s in time constants.
#[derive(Clone, Copy, Default)]
struct Potential {
    level: f64,
    drive: f64,
}

impl Potential {
    fn after(self, wait: f64) -> Self {
        let decay = (-wait).exp();
        Self { level: (self.level + self.drive * wait) * decay, drive: self.drive * decay }
    }

    /// When it first reaches 1, if that is within `limit`.
    fn crossing(self, limit: f64) -> Option<f64> {
        // It reaches 1 only while rising, and its slope is drive - level.
        if self.drive <= 1.0 {
            return None;
        }
        let end = (1.0 - self.level / self.drive).min(limit);
        if self.after(end).level < 1.0 {
            return None;
        }
        // It is concave up to its peak, so Newton's steps approach from below and never pass.
        let mut wait = 0.0;
        for _ in 0..100 {
            let now = self.after(wait);
            let step = (1.0 - now.level) / (now.drive - now.level);
            if step.is_nan() || step <= 1e-16 {
                break;
            }
            wait += step;
        }
        Some(wait.min(end))
    }
}
