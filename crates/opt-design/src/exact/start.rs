//! Designs made without a search, none of them singular.

use linalg_core::{Progress, RowMatrix, simd};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::Error;
use crate::inverse::{LEAST_RATIO, apply};
use crate::objective::squared_images;
use crate::problem::Problem;
use crate::vectors::highest;

/// A direction with less whitened information than this counts as unknown.
const UNKNOWN: f64 = 1e-11;
/// Surplus runs, for each term, from which greedy deletion starts.
const SURPLUS: usize = 4;

/// An orthonormal basis of the directions in which something is known.
pub(crate) fn known_span(problem: &Problem) -> Vec<Vec<f64>> {
    let mut basis = Vec::new();
    extend_span(&problem.known, &vec![1.0; problem.known.nrows()], &mut basis);
    basis
}

/// The fewest candidates that make the model estimable, preferring those with most `appeal`.
pub(crate) fn spanning(problem: &Problem, appeal: &[f64]) -> Vec<usize> {
    extend_span(&problem.rows, appeal, &mut known_span(problem))
}

/// Pivoted Gram-Schmidt, which returns its pivots.
fn extend_span(rows: &RowMatrix, appeal: &[f64], basis: &mut Vec<Vec<f64>>) -> Vec<usize> {
    let (count, terms) = (rows.nrows(), rows.ncols());
    let mut pivots = Vec::new();
    if basis.len() == terms {
        return pivots;
    }
    let columns = RowMatrix::<f64>::from_view(rows.view().transpose());
    let mut left: Vec<f64> =
        (0..count).map(|row| simd::dot(rows.row(row), rows.row(row))).collect();
    let mut removed = 0;
    while basis.len() < terms {
        for axis in &basis[removed..] {
            left.iter_mut()
                .zip(apply(&columns, axis))
                .for_each(|(left, part)| *left -= part * part);
        }
        removed = basis.len();
        let worth = |&row: &usize| left[row] * appeal[row];
        let open = (0..count).filter(|&row| left[row] > UNKNOWN && appeal[row] > 0.0);
        let Some(pivot) = open.max_by(|a, b| worth(a).total_cmp(&worth(b))) else { break };
        let mut axis = rows.row(pivot).to_vec();
        let axes: Vec<&[f64]> = basis.iter().map(Vec::as_slice).collect();
        let (_, square) = simd::remove_span(&mut axis, &axes);
        left[pivot] = 0.0;
        if square > UNKNOWN {
            simd::scale(&mut axis, square.sqrt().recip());
            basis.push(axis);
            pivots.push(pivot);
        }
    }
    pivots
}

pub(crate) fn random(problem: &Problem, runs: usize, rng: &mut ChaCha8Rng) -> Vec<usize> {
    let draw = |cap: &f64| cap.min(1.0) * (rng.random::<f64>().powi(8) + 1e-9);
    let mut appeal: Vec<f64> = problem.caps.iter().map(draw).collect();
    let mut design = spanning(problem, &appeal);
    let wanted = runs.saturating_sub(design.len());
    design.iter().filter(|&&row| problem.caps[row] == 1.0).for_each(|&row| appeal[row] = 0.0);
    let open: Vec<usize> = (0..appeal.len()).filter(|&row| appeal[row] > 0.0).collect();
    if problem.caps[0].is_finite() {
        design.extend(open.sample(rng, wanted));
    } else {
        design.extend((0..wanted).filter_map(|_| open.choose(rng)));
    }
    design.shuffle(rng);
    design
}

/// Rows that span the model, then those that fall furthest short of their weights.
pub(super) fn rounded(problem: &Problem, weights: &[f64], runs: usize) -> Vec<usize> {
    let appeal =
        weights.iter().zip(&problem.caps).map(|(weight, cap)| weight + 1e-9 * cap.min(1.0));
    let mut design = spanning(problem, &appeal.collect::<Vec<_>>());
    let mut taken = vec![0; weights.len()];
    design.iter().for_each(|&row| taken[row] = 1);
    // Each further run that a row could take, and the weight that is then still owed to it.
    let (mut rows, mut owed) = (Vec::new(), Vec::new());
    for (row, &weight) in weights.iter().enumerate() {
        for run in taken[row]..weight.ceil().min(problem.caps[row]) as usize {
            rows.push(row);
            owed.push(weight - run as f64);
        }
    }
    let chosen = highest((0..rows.len()).collect(), runs.saturating_sub(design.len()), &owed);
    design.extend(chosen.iter().map(|&offer| rows[offer]));
    design
}

/// Rounds the weights up, then deletes the run that is missed least until `runs` are left.
pub(super) fn greedy(
    problem: &Problem,
    weights: &[f64],
    runs: usize,
    progress: Progress<'_>,
) -> Result<Vec<usize>, Error> {
    let mut design = rounded(problem, weights, runs + SURPLUS * problem.terms());
    let surplus = design.len().saturating_sub(runs);
    for done in 0..surplus {
        progress.report("deleting", done, surplus)?;
        let frame = problem.frame(&design).ok_or(Error::IllConditioned)?;
        let rows = problem.gather(&design);
        let variances = squared_images(&frame.whitener, rows.view());
        let sensitivities = frame.sensitivities(rows.view());
        let cost = |&slot: &usize| sensitivities[slot] / (1.0 - variances[slot]);
        let spare = (0..design.len()).filter(|&slot| 1.0 - variances[slot] > LEAST_RATIO);
        let cheapest = spare.min_by(|a, b| cost(a).total_cmp(&cost(b)));
        design.swap_remove(cheapest.ok_or(Error::IllConditioned)?);
    }
    Ok(design)
}
