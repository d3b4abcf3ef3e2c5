//! A primal-dual interior-point method: about fifteen factorisations, however many points tie.
//!
//! It maximises log det M(w) - d Σw over w ≥ 0, whose solution has Σw = 1. There each variance
//! plus its slack is d, and each weight times its slack is 0.

use linalg_core::dense::{Cholesky, multiply};
use linalg_core::{Progress, RowMatrix, simd};

use super::lifted::{Whitened, gap_of, moments, normalize};
use crate::Error;

const MAX_STEPS: usize = 60;
/// Keeps the system definite when points coincide.
const RIDGE: f64 = 1e-13;
/// The share of the way to the boundary that a step may go.
const CAUTION: f64 = 0.995;

/// About what [`improve`] costs, in steps of the Wolfe-Atwood method.
pub(super) fn cost(order: usize, count: usize) -> usize {
    count * (count + 12 * order + 100) / (order + 4)
}

/// Replaces `best` with better weights, if it finds any.
pub(super) fn improve(
    candidates: &RowMatrix,
    best: &mut Vec<f64>,
    tolerance: f64,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let (ideal, count) = (candidates.nrows() as f64, best.len() as f64);
    let mut best_gap = gap_of(candidates, best);
    let weights: Vec<f64> = best.iter().map(|weight| 0.8 * weight + 0.2 / count).collect();
    let slacks = weights.iter().map(|weight| 0.02 * ideal / (count * weight)).collect();
    let mut iterate = Pair { weights, slacks };
    for step in 0..MAX_STEPS {
        progress.report("refining", step, MAX_STEPS)?;
        let Some(whitened) = Whitened::new(candidates, &iterate.weights) else { break };
        // Weights never reach zero by themselves, so those that their slack outweighs are cut.
        for cut in [0.0, 1.0 / ideal] {
            let pairs = iterate.weights.iter().zip(&iterate.slacks);
            let mut kept: Vec<f64> =
                pairs.map(|(&w, s)| if w > cut * s { w } else { 0.0 }).collect();
            normalize(&mut kept);
            let gap = gap_of(candidates, &kept);
            if gap < best_gap || gap <= tolerance {
                (*best, best_gap) = (kept, gap);
            }
            if cut > 0.0 && gap <= tolerance {
                return Ok(());
            }
        }
        if iterate.mean_product() * count < 1e-14 * ideal || iterate.advance(&whitened).is_none() {
            break;
        }
    }
    Ok(())
}

/// Weights with their slacks, or a change in both.
#[derive(Clone)]
struct Pair {
    weights: Vec<f64>,
    slacks: Vec<f64>,
}

impl Pair {
    /// Mehrotra's predictor and corrector. `None` if rounding has made the system singular.
    fn advance(&mut self, whitened: &Whitened) -> Option<()> {
        let (columns, count) = (&whitened.columns, self.weights.len());
        let mut system = multiply(columns.view().transpose(), columns.view());
        for index in 0..count {
            let row = &mut system.row_mut(index)[..=index];
            row.iter_mut().for_each(|entry| *entry *= *entry);
            row[index] += RIDGE * row[index] + self.slacks[index] / self.weights[index];
        }
        let system = Cholesky::new(system.view())?;

        let predictor = self.direction(&system, whitened, &vec![0.0; count]);
        let mut predicted = self.clone();
        predicted.add(self.room(&predictor).min(1.0), &predictor);
        let centering = (predicted.mean_product() / self.mean_product()).powi(3).clamp(1e-3, 1.0);
        let target = centering * self.mean_product();
        let products = predictor.weights.iter().zip(&predictor.slacks);
        let targets: Vec<f64> = products.map(|(weight, slack)| target - weight * slack).collect();
        let change = self.direction(&system, whitened, &targets);

        // The variances are near their linear model only while M changes by less than itself.
        let relative = moments(columns, &change.weights);
        let trusted = 0.7 / simd::dot(relative.as_slice(), relative.as_slice()).sqrt();
        self.add((CAUTION * self.room(&change)).min(trusted).min(1.0), &change);
        Some(())
    }

    /// Newton's step towards these products of weight and slack.
    fn direction(&self, system: &Cholesky, whitened: &Whitened, targets: &[f64]) -> Self {
        let (ideal, all) = (whitened.columns.nrows() as f64, 0..targets.len());
        let side = |i: usize| whitened.variances[i] - ideal + targets[i] / self.weights[i];
        let mut weights: Vec<f64> = all.clone().map(side).collect();
        system.solve(&mut weights);
        let slack = |i: usize| {
            (targets[i] - self.slacks[i] * weights[i]) / self.weights[i] - self.slacks[i]
        };
        Self { slacks: all.map(slack).collect(), weights }
    }

    /// The longest step that leaves nothing negative.
    fn room(&self, change: &Self) -> f64 {
        let pairs = self.weights.iter().zip(&change.weights);
        (pairs.chain(self.slacks.iter().zip(&change.slacks)))
            .filter(|(_, change)| **change < 0.0)
            .fold(f64::INFINITY, |room, (value, change)| room.min(-value / change))
    }

    fn add(&mut self, step: f64, change: &Self) {
        simd::add_scaled(&mut self.weights, step, &change.weights);
        simd::add_scaled(&mut self.slacks, step, &change.slacks);
    }

    fn mean_product(&self) -> f64 {
        simd::dot(&self.weights, &self.slacks) / self.weights.len() as f64
    }
}
