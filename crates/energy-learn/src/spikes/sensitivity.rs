//! The Jacobian T of output times in input times, and the gradient of ½ log det(TᵀT + λI).
//!
//! With times in units of τ, each output k satisfies Σ w R(tₖ - tₗ) - Σ ρₖₘ = 1, where ρₖₘ is what is
//! left of the reset of an earlier spike m. Differentiating gives S T = D, in which Dₖₗ = w R'ₖₗ and
//! S has the potential's slopes on its diagonal and -ρ below it. Gradients go back through Sᵀ.

use linalg_core::checks::check_memory;
use linalg_core::dense::{Cholesky, multiply};
use linalg_core::{RowMatrix, simd};
use nalgebra::DMatrix;

use super::{Spike, SpikingLayer};
use crate::Error;

/// λ. It keeps the measure finite when there are fewer outputs than inputs.
const RIDGE: f64 = 0.01;
/// A crossing that grazes the threshold has a slope of at least this.
const LEAST_SLOPE: f64 = 1e-4;
/// After this many time constants, responses and resets are below rounding.
const FORGOTTEN: f64 = 45.0;

/// How a gradient treats the times of the outputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Timing {
    /// They move with the weights, which gives the exact gradient.
    #[default]
    Moving,
    /// They are held where they are.
    Held,
}

/// How a layer's output times depend on its input times, in one trial.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Sensitivity {
    /// The output spikes, as from [`SpikingLayer::run`].
    pub outputs: Vec<Spike>,
    /// T: outputs x inputs. Each row sums to 1, since delaying all inputs delays every output.
    pub jacobian: RowMatrix,
    /// ½ log det(TᵀT + 0.01 I).
    pub value: f64,
    /// The value's gradient in the weights. It cannot see spikes appear or vanish.
    pub gradient: DMatrix<f64>,
    /// What each pair of an output and an input adds to the gradient of the weight between them.
    pub contributions: RowMatrix,
}

/// R and its first two derivatives.
fn response(lag: f64) -> [f64; 3] {
    if lag <= 0.0 || lag > FORGOTTEN {
        [0.0; 3]
    } else {
        [lag, 1.0 - lag, lag - 2.0].map(|factor| factor * (1.0 - lag).exp())
    }
}

impl SpikingLayer {
    /// Runs a trial, and measures its sensitivity. The cost is cubic in the number of spikes.
    ///
    /// # Errors
    /// As for [`run`](Self::run), or if the trial has too many spikes for memory.
    pub fn sensitivity(&self, inputs: &[Spike], timing: Timing) -> Result<Sensitivity, Error> {
        let outputs = self.run(inputs)?;
        let (count, width) = (outputs.len(), inputs.len());
        check_memory(count.max(width), 8 * width, "cut the spikes into shorter trials")?;
        let lag = |output: usize, time: f64| (outputs[output].time - time) / self.time_constant;
        let weight =
            |output: usize, input: usize| self.weights[(outputs[output].line, inputs[input].line)];
        let responses: Vec<[f64; 3]> = (0..count * width)
            .map(|pair| response(lag(pair / width, inputs[pair % width].time)))
            .collect();
        let resets = |output: usize| {
            let (outputs, lag) = (&outputs, &lag);
            let earlier = (0..output).rev().take_while(move |&other| {
                outputs[other].line == outputs[output].line
                    && lag(output, outputs[other].time) <= FORGOTTEN
            });
            earlier.map(move |other| (other, (-lag(output, outputs[other].time)).exp()))
        };

        let mut jacobian =
            RowMatrix::from_fn(count, width, |k, l| weight(k, l) * responses[k * width + l][1]);
        let mut slopes = vec![0.0; count];
        for (output, slope) in slopes.iter_mut().enumerate() {
            let (earlier, own) = jacobian.as_mut_slice().split_at_mut(output * width);
            let own = &mut own[..width];
            resets(output)
                .for_each(|(other, reset)| simd::add_scaled(own, reset, &earlier[other * width..]));
            *slope = own.iter().sum::<f64>().max(LEAST_SLOPE);
            simd::scale(own, slope.recip());
        }
        // Replaces rows of `width` values with S⁻ᵀ times them.
        let pull_back = |values: &mut [f64], width: usize| {
            for output in (0..count).rev() {
                let (earlier, own) = values.split_at_mut(output * width);
                simd::scale(&mut own[..width], slopes[output].recip());
                resets(output).for_each(|(other, reset)| {
                    simd::add_scaled(&mut earlier[other * width..][..width], reset, own)
                });
            }
        };

        let mut gram = multiply(jacobian.view().transpose(), jacobian.view());
        (0..width).for_each(|input| gram[(input, input)] += RIDGE);
        let factor = Cholesky::new(gram.view()).ok_or(Error::Overflow("Jacobian"))?;
        let mut adjoint = jacobian.clone();
        factor.solve(adjoint.as_mut_slice());
        pull_back(adjoint.as_mut_slice(), width);

        // The value's derivatives in D, which also enters S through the slopes, and in the times.
        let mut times = vec![0.0; count];
        for output in 0..count {
            let through_slope = simd::dot(adjoint.row(output), jacobian.row(output));
            for (other, reset) in resets(output) {
                let pull =
                    reset * (simd::dot(adjoint.row(output), jacobian.row(other)) - through_slope);
                (times[output], times[other]) = (times[output] - pull, times[other] + pull);
            }
            for (input, entry) in adjoint.row_mut(output).iter_mut().enumerate() {
                *entry -= through_slope;
                times[output] +=
                    *entry * weight(output, input) * responses[output * width + input][2];
            }
        }
        pull_back(&mut times, 1);
        let moves = f64::from(timing == Timing::Moving);
        let mut gradient = DMatrix::zeros(self.weights.nrows(), self.weights.ncols());
        let contributions = RowMatrix::from_fn(count, width, |output, input| {
            let [level, slope, _] = responses[output * width + input];
            let contribution = adjoint[(output, input)] * slope - moves * times[output] * level;
            gradient[(outputs[output].line, inputs[input].line)] += contribution;
            contribution
        });
        Ok(Sensitivity {
            outputs,
            jacobian,
            value: factor.log_det() / 2.0,
            gradient,
            contributions,
        })
    }
}
