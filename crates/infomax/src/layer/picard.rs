//! L-BFGS on relative steps W ← (I + D)W, preconditioned by the Hessian that independent sources
//! would have (Ablin, Cardoso and Gramfort 2018).

use std::collections::VecDeque;

use linalg_core::{Convergence, Progress, Stop, View, dense, simd};
use nalgebra::DMatrix;

use super::{Moments, Precision, Score};
use crate::Error;

/// The least curvature that the preconditioner believes.
const LEAST_CURVATURE: f64 = 0.01;
/// Gradients this small need `f64`.
const SINGLE_TOLERANCE: f64 = 3e-6;
/// Steps between two refreshments of the preconditioner.
const REFRESH: usize = 4;

/// The transforms that a search may reach.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Freedom {
    /// Any in which the first `frozen` rows stay as they are.
    Rows { frozen: usize },
    /// Rotations of the start.
    Rotations,
}

/// A transform, and all that its loss depends on.
pub(crate) struct Problem<'a> {
    pub(crate) samples: View<'a, f32>,
    pub(crate) score: Score<'a>,
    pub(crate) freedom: Freedom,
    pub(crate) unmixing: DMatrix<f64>,
    /// The loss at the start and after each step.
    pub(crate) losses: Vec<f64>,
}

pub(super) struct Point {
    pub(super) loss: f64,
    pub(super) gradient: DMatrix<f64>,
    pub(super) moments: Moments,
}

impl Problem<'_> {
    pub(super) fn evaluate(
        &self,
        unmixing: &DMatrix<f64>,
        precision: Precision,
        with_curvature: bool,
    ) -> Point {
        let with_curvature = with_curvature && self.freedom != Freedom::Rotations;
        let moments = self.score.moments(self.samples, unmixing, precision, with_curvature);
        let mut gradient = moments.cross.clone();
        match self.freedom {
            Freedom::Rotations => gradient = (&gradient - gradient.transpose()) / 2.0,
            Freedom::Rows { frozen } => {
                gradient.set_diagonal(&gradient.diagonal().add_scalar(-1.0));
                gradient.rows_mut(0, frozen).fill(0.0);
            }
        }
        let loss = moments.energy - log_abs_det(unmixing);
        let is_finite = loss.is_finite() && gradient.sum().is_finite();
        Point { loss: if is_finite { loss } else { f64::INFINITY }, gradient, moments }
    }

    /// The point where the search is, once each source has the shape that suits it there.
    pub(super) fn settle(
        &mut self,
        precision: Precision,
        with_curvature: bool,
    ) -> Result<Point, Error> {
        let mut point = self.evaluate(&self.unmixing, precision, with_curvature);
        if point.loss.is_finite() && self.score.revise(&point.moments, false) {
            point = self.evaluate(&self.unmixing, precision, with_curvature);
        }
        if point.loss.is_finite() { Ok(point) } else { Err(Error::Overflow("loss")) }
    }

    fn moved(&self, step: &DMatrix<f64>) -> DMatrix<f64> {
        let change = product(step, &self.unmixing);
        if self.freedom != Freedom::Rotations {
            return &self.unmixing + change;
        }
        // Cayley's transform is a rotation, and matches the exponential to second order.
        let divisor = DMatrix::identity(step.nrows(), step.nrows()) - step / 2.0;
        divisor
            .lu()
            .solve(&(&self.unmixing + change / 2.0))
            .unwrap_or_else(|| self.unmixing.clone())
    }
}

pub(super) fn product(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    dense::multiply(left.into(), right.into()).to_matrix()
}

pub(crate) fn log_abs_det(matrix: &DMatrix<f64>) -> f64 {
    matrix.clone().lu().u().diagonal().iter().map(|pivot| pivot.abs().ln()).sum()
}

/// When a search stops.
#[derive(Clone, Copy)]
pub(crate) struct Picard<'a> {
    /// The largest entry of a gradient that counts as zero.
    pub(crate) tolerance: f64,
    pub(crate) max_iterations: usize,
    pub(crate) progress: Progress<'a>,
}

impl Picard<'_> {
    /// Moves the problem's transform to a minimum of its loss.
    pub(crate) fn minimize(self, problem: &mut Problem<'_>) -> Result<Convergence, Error> {
        let is_fast = matches!(problem.score, Score::Tanh(_));
        let mut precision = if is_fast { Precision::Single } else { Precision::Double };
        let mut point = problem.settle(precision, true)?;
        let mut memory = Memory::new(problem, &point);
        problem.losses.push(point.loss);
        let mut iterations = 0;
        loop {
            let residual = point.gradient.amax();
            let needs_digits = precision == Precision::Single && self.tolerance < SINGLE_TOLERANCE;
            let done = |stop| Ok(Convergence { stop, iterations, residual });
            if needs_digits && residual < SINGLE_TOLERANCE {
                precision = Precision::Double;
                point = problem.evaluate(&problem.unmixing, precision, false);
                continue;
            } else if residual < self.tolerance {
                return done(Stop::Converged);
            } else if iterations == self.max_iterations {
                return done(Stop::IterationLimit);
            }
            self.progress.report("unmixing", iterations, self.max_iterations)?;
            let with_curvature = (iterations + 1).is_multiple_of(REFRESH) && residual > 1e-4;
            let direction = memory.direction(&point.gradient);
            let Some((step, next)) = search(problem, &point, direction, precision, with_curvature)
            else {
                if memory.pairs.is_empty() && precision == Precision::Double {
                    return done(Stop::Stalled);
                } else if memory.pairs.is_empty() {
                    precision = Precision::Double;
                }
                point = problem.evaluate(&problem.unmixing, precision, true);
                memory = Memory::new(problem, &point);
                continue;
            };
            iterations += 1;
            memory.remember(problem, step, &point, &next);
            point = next;
            if problem.score.revise(&point.moments, residual < 0.01) {
                point = problem.evaluate(&problem.unmixing, precision, true);
                memory = Memory::new(problem, &point);
            }
            problem.losses.push(point.loss);
        }
    }
}

/// Takes the longest halving of `step` that lowers the loss, and returns it with its end.
fn search(
    problem: &mut Problem<'_>,
    from: &Point,
    mut step: DMatrix<f64>,
    precision: Precision,
    with_curvature: bool,
) -> Option<(DMatrix<f64>, Point)> {
    let epsilon =
        if precision == Precision::Single { f32::EPSILON.into() } else { 64.0 * f64::EPSILON };
    let resolution = epsilon * (step.nrows() as f64 + from.moments.energy.abs());
    step /= step.amax().max(1.0);
    for _ in 0..12 {
        let unmixing = problem.moved(&step);
        let next = problem.evaluate(&unmixing, precision, with_curvature);
        // Near the minimum the loss is lost in rounding, but its slopes at both ends are not.
        let rise = match next.loss - from.loss {
            rise if rise.abs() < resolution => step.dot(&from.gradient) + step.dot(&next.gradient),
            rise => rise,
        };
        if rise < 0.0 {
            problem.unmixing = unmixing;
            return Some((step, next));
        }
        step /= 2.0;
    }
    None
}

/// What is known of the Hessian.
struct Memory {
    /// The preconditioner takes Q to `direct` ∘ Q - `mirrored` ∘ Qᵀ.
    direct: DMatrix<f64>,
    mirrored: DMatrix<f64>,
    /// Steps, the changes of the gradient over them, and their inner products.
    pairs: VecDeque<(DMatrix<f64>, DMatrix<f64>, f64)>,
    capacity: usize,
}

impl Memory {
    fn new(problem: &Problem<'_>, point: &Point) -> Self {
        let zeros = DMatrix::zeros(point.gradient.nrows(), point.gradient.nrows());
        // A pair costs about as much as a dozen samples, and real data rewards a long memory.
        let capacity = (problem.samples.nrows() / 200).min((1 << 22) / zeros.len()).clamp(7, 40);
        let mut memory =
            Self { direct: zeros.clone(), mirrored: zeros, pairs: VecDeque::new(), capacity };
        memory.precondition(problem.freedom, &point.moments);
        memory
    }

    fn precondition(&mut self, freedom: Freedom, moments: &Moments) {
        let (order, curvature) = (moments.slopes.len(), &moments.curvature);
        let stability = |source: usize| moments.slopes[source] - moments.cross[(source, source)];
        for (i, j) in (0..order).flat_map(|j| (0..order).map(move |i| (i, j))) {
            let alone = |curvature: f64| (curvature.max(LEAST_CURVATURE).recip(), 0.0);
            (self.direct[(i, j)], self.mirrored[(i, j)]) = match freedom {
                Freedom::Rotations => alone((stability(i) + stability(j)) / 2.0),
                _ if curvature.is_empty() => return,
                Freedom::Rows { frozen } if i < frozen => (0.0, 0.0),
                Freedom::Rows { frozen } if j < frozen => alone(curvature[(i, j)]),
                _ if i == j => alone(curvature[(i, i)] + 1.0),
                _ => {
                    let (own, other) = (curvature[(i, j)], curvature[(j, i)]);
                    let least = (own + other - ((own - other).powi(2) + 4.0).sqrt()) / 2.0;
                    let lift = (LEAST_CURVATURE - least).max(0.0);
                    let determinant = (own + lift) * (other + lift) - 1.0;
                    ((other + lift) / determinant, determinant.recip())
                }
            };
        }
    }

    fn remember(&mut self, problem: &Problem<'_>, step: DMatrix<f64>, from: &Point, to: &Point) {
        self.precondition(problem.freedom, &to.moments);
        let change = &to.gradient - &from.gradient;
        let curvature = step.dot(&change);
        if curvature > 0.0 {
            self.pairs.drain(..(self.pairs.len() + 1).saturating_sub(self.capacity));
            self.pairs.push_back((step, change, curvature));
        }
    }

    fn guess(&self, slope: &DMatrix<f64>) -> DMatrix<f64> {
        self.direct.component_mul(slope) - self.mirrored.component_mul(&slope.transpose())
    }

    fn direction(&self, gradient: &DMatrix<f64>) -> DMatrix<f64> {
        let mut slope = -gradient;
        let mut weights = Vec::with_capacity(self.pairs.len());
        for (step, change, curvature) in self.pairs.iter().rev() {
            weights.push(simd::dot(step.as_slice(), slope.as_slice()) / curvature);
            simd::add_scaled(slope.as_mut_slice(), -weights[weights.len() - 1], change.as_slice());
        }
        let mut direction = self.guess(&slope);
        for ((step, change, curvature), weight) in self.pairs.iter().zip(weights.iter().rev()) {
            let excess = weight - simd::dot(change.as_slice(), direction.as_slice()) / curvature;
            simd::add_scaled(direction.as_mut_slice(), excess, step.as_slice());
        }
        direction
    }
}
