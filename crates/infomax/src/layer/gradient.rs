//! The learning rules of Bell and Sejnowski (1995), with and without Amari's natural gradient.

use linalg_core::{Convergence, RowMatrix, Stop};
use nalgebra::DMatrix;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::picard::product;
use super::{Moments, Picard, Precision, Problem, Score};
use crate::Error;

/// Steps against the gradient on all the samples. The natural gradient is the plain one times WᵀW.
/// A step that would raise the loss halves the rate for good.
pub(crate) fn descend(
    problem: &mut Problem<'_>,
    mut rate: f64,
    is_natural: bool,
    limits: Picard<'_>,
) -> Result<Convergence, Error> {
    let mut point = problem.settle(Precision::Double, false)?;
    problem.losses.push(point.loss);
    for iterations in 0..limits.max_iterations {
        let residual = point.gradient.amax();
        if residual < limits.tolerance {
            return Ok(Convergence { stop: Stop::Converged, iterations, residual });
        }
        limits.progress.report("unmixing", iterations, limits.max_iterations)?;
        let direction = if is_natural {
            product(&point.gradient, &problem.unmixing)
        } else {
            let inverse =
                problem.unmixing.clone().try_inverse().ok_or(Error::Singular("unmixing"))?;
            product(&point.gradient, &inverse.transpose())
        };
        let unmixing = &problem.unmixing - direction * rate;
        let next = problem.evaluate(&unmixing, Precision::Double, false);
        if next.loss <= point.loss + 1e-13 * (1.0 + point.loss.abs()) {
            (problem.unmixing, point) = (unmixing, next);
        } else {
            rate /= 2.0;
        }
        if problem.score.revise(&point.moments, residual < 0.01) {
            point = problem.evaluate(&problem.unmixing, Precision::Double, false);
        }
        problem.losses.push(point.loss);
    }
    let (iterations, residual) = (limits.max_iterations, point.gradient.amax());
    Ok(Convergence { stop: Stop::IterationLimit, iterations, residual })
}

/// Natural-gradient steps on small shuffled blocks, at a rate that falls whenever two passes move
/// in directions more than 60° apart. It ends when a pass no longer moves the transform.
pub(crate) fn descend_stochastically(
    problem: &mut Problem<'_>,
    seed: u64,
    limits: Picard<'_>,
) -> Result<Convergence, Error> {
    let (count, width) = (problem.samples.nrows(), problem.samples.ncols());
    let mut block = RowMatrix::<f32>::zeros((count / 3).isqrt().max(1), width);
    let mut rate = (0.01 * block.nrows() as f64 / ((width * width).max(2) as f64).ln()).min(0.5);
    let (mut rng, mut order) = (ChaCha8Rng::seed_from_u64(seed), Vec::from_iter(0..count));
    let mut point = problem.settle(Precision::Single, false)?;
    let mut last_move = DMatrix::zeros(width, width);
    problem.losses.push(point.loss);
    for pass in 1..=limits.max_iterations {
        limits.progress.report("unmixing", pass - 1, limits.max_iterations)?;
        order.shuffle(&mut rng);
        let mut unmixing = problem.unmixing.clone();
        for rows in order.chunks_exact(block.nrows()) {
            for (place, &row) in rows.iter().enumerate() {
                problem.samples.copy_row(row, block.row_mut(place));
            }
            natural_step(&problem.score, &block, &mut unmixing, rate);
        }
        let moved = &unmixing - &problem.unmixing;
        if moved.dot(&last_move) < 0.5 * moved.norm() * last_move.norm() {
            rate *= 0.9;
        }
        (problem.unmixing, last_move) = (unmixing, moved);
        point = problem.settle(Precision::Single, false)?;
        problem.losses.push(point.loss);
        let residual = point.gradient.amax();
        if residual < limits.tolerance || last_move.norm() < 1e-6 {
            return Ok(Convergence { stop: Stop::Converged, iterations: pass, residual });
        }
    }
    let (iterations, residual) = (limits.max_iterations, point.gradient.amax());
    Ok(Convergence { stop: Stop::IterationLimit, iterations, residual })
}

/// ΔW = η(I - ⟨φuᵀ⟩)W, shortened where an outlier would throw W far. Returns the moments before it.
pub(crate) fn natural_step(
    score: &Score<'_>,
    block: &RowMatrix<f32>,
    unmixing: &mut DMatrix<f64>,
    rate: f64,
) -> Moments {
    let moments = score.moments(block.view(), unmixing, Precision::Single, false);
    let step = (DMatrix::identity(block.ncols(), block.ncols()) - &moments.cross) * rate;
    *unmixing += product(&step, unmixing) / (2.0 * step.norm()).max(1.0);
    moments
}
