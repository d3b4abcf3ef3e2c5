//! Limited-memory BFGS, with a preconditioner that the objective supplies.

use std::collections::VecDeque;

use crate::{Convergence, Error, Progress, Stop, parallel, simd};

/// Steps whose curvature is remembered.
const MEMORY: usize = 6;
/// The share of the slope's promise that a step must keep.
const SUFFICIENT_DECREASE: f64 = 1e-4;

/// A smooth function to minimise.
pub trait Objective {
    /// The value at `point`, after writing the gradient there. Infinity or NaN marks a point to avoid.
    fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64;

    /// Multiplies `direction` by a positive definite guess at the inverse Hessian at `point`.
    fn precondition(&self, _point: &[f64], _direction: &mut [f64]) {}
}

/// When a minimisation stops.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lbfgs {
    /// It has converged once three steps in a row each gain less than this share of the value,
    pub tolerance: f64,
    /// plus this, which is what rounding does to the value.
    pub resolution: f64,
    /// The most steps.
    pub max_iterations: usize,
}

/// A step, the change of the gradient over it, and their inner product.
struct Curvature {
    step: Vec<f64>,
    change: Vec<f64>,
    product: f64,
}

impl Lbfgs {
    /// Moves `point` to a local minimum. It holds about sixteen vectors of that length.
    ///
    /// # Errors
    /// [`Error::Cancelled`].
    pub fn minimize(
        self,
        objective: &dyn Objective,
        point: &mut Vec<f64>,
        progress: Progress<'_>,
    ) -> Result<Convergence, Error> {
        let [mut gradient, mut next_gradient, mut next, mut direction] =
            [(); 4].map(|()| vec![0.0; point.len()]);
        let mut value = objective.evaluate(point, &mut gradient);
        let mut history = VecDeque::<Curvature>::new();
        let (mut small_gains, mut gain) = (0, f64::INFINITY);
        for iteration in 0..self.max_iterations {
            progress.report("fitting", iteration, self.max_iterations)?;
            descent(objective, point, &gradient, &history, &mut direction, &mut next);
            let slope = simd::dot(&gradient, &direction);
            let Some(next_value) = backtrack(
                objective,
                point,
                value,
                &direction,
                slope,
                &mut next,
                &mut next_gradient,
            ) else {
                if !history.is_empty() {
                    history.clear();
                    continue;
                }
                let stop = if -slope <= 100.0 * self.least_gain(value) {
                    Stop::Converged
                } else {
                    Stop::Stalled
                };
                return Ok(Convergence { stop, iterations: iteration, residual: -slope });
            };

            let recycled = if history.len() == MEMORY { history.pop_front() } else { None };
            let mut pair = recycled.unwrap_or(Curvature {
                step: Vec::new(),
                change: Vec::new(),
                product: 0.0,
            });
            for (difference, new, old) in
                [(&mut pair.step, &next, &*point), (&mut pair.change, &next_gradient, &gradient)]
            {
                difference.clear();
                difference.extend(new.iter().zip(old).map(|(new, old)| new - old));
            }
            pair.product = simd::dot(&pair.step, &pair.change);
            // Without positive curvature the pair would spoil the directions to come.
            if pair.product > 1e-10 * -slope {
                history.push_back(pair);
            }
            std::mem::swap(point, &mut next);
            std::mem::swap(&mut gradient, &mut next_gradient);
            (gain, value) = (value - next_value, next_value);
            small_gains = if gain < self.least_gain(value) { small_gains + 1 } else { 0 };
            if small_gains == 3 {
                return Ok(Convergence {
                    stop: Stop::Converged,
                    iterations: iteration + 1,
                    residual: gain,
                });
            }
        }
        Ok(Convergence {
            stop: Stop::IterationLimit,
            iterations: self.max_iterations,
            residual: gain,
        })
    }

    fn least_gain(self, value: f64) -> f64 {
        self.tolerance * value.abs() + self.resolution
    }
}

/// The two-loop recursion.
fn descent(
    objective: &dyn Objective,
    point: &[f64],
    gradient: &[f64],
    history: &VecDeque<Curvature>,
    direction: &mut [f64],
    scratch: &mut [f64],
) {
    direction.iter_mut().zip(gradient).for_each(|(direction, slope)| *direction = -slope);
    let mut weights = [0.0; MEMORY];
    let mut pending = None;
    for (pair, weight) in history.iter().zip(&mut weights).rev() {
        *weight = add_then_dot(direction, pending, &pair.step) / pair.product;
        pending = Some((-*weight, pair.change.as_slice()));
    }
    if let Some((weight, change)) = pending.take() {
        simd::add_scaled(direction, weight, change);
    }
    objective.precondition(point, direction);
    if let Some(last) = history.back() {
        scratch.copy_from_slice(&last.change);
        objective.precondition(point, scratch);
        let scale = last.product / simd::dot(&last.change, scratch);
        direction.iter_mut().for_each(|value| *value *= scale);
    }
    for (pair, weight) in history.iter().zip(weights) {
        pending = Some((
            weight - add_then_dot(direction, pending, &pair.change) / pair.product,
            &pair.step,
        ));
    }
    if let Some((weight, step)) = pending {
        simd::add_scaled(direction, weight, step);
    }
}

/// Adds a scaled vector to `direction`, and returns the result's inner product with `other`, in
/// one pass over memory.
fn add_then_dot(direction: &mut [f64], addend: Option<(f64, &[f64])>, other: &[f64]) -> f64 {
    const CHUNK: usize = 1 << 14;
    let work = 32 * direction.len();
    let mut chunks: Vec<(&mut [f64], f64)> =
        direction.chunks_mut(CHUNK).map(|chunk| (chunk, 0.0)).collect();
    parallel::for_each_chunk(&mut chunks, 1, work, |index, slot| {
        let (chunk, product) = &mut slot[0];
        if let Some((scale, vector)) = addend {
            simd::add_scaled(chunk, scale, &vector[index * CHUNK..]);
        }
        *product = simd::dot(chunk, &other[index * CHUNK..]);
    });
    chunks.iter().map(|(_, product)| product).sum()
}

/// Finds a `next` point along `direction` that is low enough, and returns the value there.
fn backtrack(
    objective: &dyn Objective,
    point: &[f64],
    value: f64,
    direction: &[f64],
    slope: f64,
    next: &mut [f64],
    gradient: &mut [f64],
) -> Option<f64> {
    let mut length = 1.0;
    while -slope * length > f64::EPSILON * value.abs() && length > 1e-12 {
        next.copy_from_slice(point);
        simd::add_scaled(next, length, direction);
        let found = objective.evaluate(next, gradient);
        if found <= value + SUFFICIENT_DECREASE * length * slope {
            return Some(found);
        }
        // The minimum of the parabola through what is known, kept within bounds.
        let shrink = -slope * length / (2.0 * (found - value - slope * length));
        length *= if shrink.is_nan() { 0.1 } else { shrink.clamp(0.1, 0.5) };
    }
    None
}
