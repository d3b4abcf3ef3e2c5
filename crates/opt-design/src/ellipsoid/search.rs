//! The active-set search: solve a small working set, measure every point, and bring in those outside.

use std::collections::BTreeMap;

use linalg_core::checks::check_memory;
use linalg_core::dense::{Cholesky, multiply};
use linalg_core::{AnyView, Convergence, Progress, RowMatrix, Stop, simd};

use super::hull::Hull;
use super::lifted::{free_entries, moments};
use super::metric::Metric;
use super::prune::prune;
use super::{Enclose, gap, interior, largest, spread, wolfe};
use crate::Error;
use crate::vectors::highest;

/// The next working set is solved to this share of the last pass's gap, or to a small gap's square.
const AMBITION: f64 = 0.01;
/// Rounding hides a gap below this, times the dimension.
const RESOLUTION: f64 = 1e-13;

/// Weights on some of the points, with their moments.
pub(super) struct Design {
    /// Rows in ascending order, with their weights.
    pub(super) support: Vec<(usize, f64)>,
    /// The weighted mean, less the hull's origin.
    pub(super) shift: Vec<f64>,
    /// The weighted covariance, in the hull's coordinates.
    pub(super) covariance: Cholesky,
    /// Takes a difference of points to coordinates in which the covariance is the identity.
    pub(super) whitening: RowMatrix,
}

pub(super) fn optimal_design(
    points: AnyView<'_>,
    hull: &Hull,
    settings: &Enclose<'_>,
) -> Result<(Design, Convergence), Error> {
    let dimension = hull.dimension();
    let finest = (settings.tolerance / 2.0).max(RESOLUTION * dimension as f64);
    let mut working: BTreeMap<usize, f64> = hull.sample.iter().map(|&row| (row, 0.0)).collect();
    working.extend(hull.simplex.iter().map(|&row| (row, 1.0 / hull.simplex.len() as f64)));
    let mut alive: Vec<usize> = (0..points.nrows()).collect();
    let mut solver = Solver { finest, has_ties: false, progress: settings.progress };
    let (mut target, mut iterations) = (finest.max(0.05 * dimension as f64), 0);
    loop {
        settings.progress.report("enclosing", iterations, settings.max_iterations)?;
        iterations += 1;
        let design = solver.solve(points, hull, &working, target)?;
        let (map, shift) = (&design.whitening, &design.shift);
        let metric = Metric { map, origin: &hull.origin, shift, slack: None };
        let distances = metric.measure(points, &alive);
        let furthest = largest(&distances);
        let residual = gap(dimension, furthest);

        let is_new = |at: usize| distances[at] == furthest && !working.contains_key(&alive[at]);
        let stop = if residual <= 0.9 * settings.tolerance {
            Some(Stop::Converged)
        } else if target <= finest && (residual <= finest || !(0..alive.len()).any(is_new)) {
            Some(Stop::Stalled)
        } else {
            (iterations == settings.max_iterations).then_some(Stop::IterationLimit)
        };
        if let Some(stop) = stop {
            return Ok((design, Convergence { stop, iterations, residual }));
        }
        target = finest.max(target.min(residual * residual.min(AMBITION)));
        working = renewed(&working, &design, &alive, &distances);

        let (least, mut distances) = (least_useful(dimension, furthest), distances.iter());
        alive.retain(|_| distances.next().is_some_and(|&distance| distance >= least));
    }
}

/// The next working set: the support, the best of the last set, the points furthest outside, and,
/// since those tend to be neighbours, an even sample of all that are outside.
fn renewed(
    working: &BTreeMap<usize, f64>,
    design: &Design,
    alive: &[usize],
    distances: &[f64],
) -> BTreeMap<usize, f64> {
    let dimension = design.whitening.nrows();
    let batch = design.support.len().min(free_entries(dimension + 1)).max(12);
    let outside: Vec<usize> =
        (0..alive.len()).filter(|&at| distances[at] > dimension as f64).collect();
    let idle = (working.keys())
        .filter(|row| design.support.binary_search_by_key(row, |(row, _)| row).is_err())
        .filter_map(|row| alive.binary_search(row).ok());
    let mut chosen = highest(idle.collect(), batch, distances);
    chosen.extend(spread(&outside, batch / 2));
    chosen.extend(highest(outside, batch, distances));
    let mut next: BTreeMap<usize, f64> = chosen.into_iter().map(|at| (alive[at], 0.0)).collect();
    next.extend(design.support.iter().copied());
    next
}

/// Harman and Pronzato's bound: no point at a smaller squared distance supports an optimal design.
fn least_useful(dimension: usize, furthest: f64) -> f64 {
    let (order, excess) = (dimension as f64 + 1.0, (furthest - dimension as f64).max(1e-9));
    let root = (excess * (4.0 + excess - 4.0 / order)).sqrt();
    // d(1 + e/2 - root/2), in a form that does not cancel at a large excess e.
    (order + excess) / (1.0 + excess / 2.0 + root / 2.0) - 1.0 - 1e-9
}

/// Solves working sets by first-order steps, until those once cost more than Newton's would.
struct Solver<'a> {
    finest: f64,
    has_ties: bool,
    progress: Progress<'a>,
}

impl Solver<'_> {
    fn solve(
        &mut self,
        points: AnyView<'_>,
        hull: &Hull,
        working: &BTreeMap<usize, f64>,
        target: f64,
    ) -> Result<Design, Error> {
        let (rows, mut weights): (Vec<usize>, Vec<f64>) = working.iter().unzip();
        let (order, count) = (hull.dimension() + 1, rows.len());
        let differences = hull.differences(points, &rows);
        let mut coordinates = multiply(hull.map.view(), differences.view().transpose());
        let candidates = RowMatrix::from_fn(order, count, |row, point| {
            if row == 0 { 1.0 } else { coordinates[(row - 1, point)] }
        });

        if !self.has_ties {
            let steps = interior::cost(order, count).max(128 * order);
            self.has_ties =
                !wolfe::improve(&candidates, &mut weights, target, steps, self.progress)?;
        }
        if self.has_ties {
            check_memory(count, 2 * count, "loosen the tolerance, or use fewer columns")?;
            interior::improve(&candidates, &mut weights, self.finest / 2.0, self.progress)?;
            prune(&candidates, &mut weights, self.finest);
        }

        for row in 0..order - 1 {
            let mean = simd::dot(coordinates.row(row), &weights);
            coordinates.row_mut(row).iter_mut().for_each(|entry| *entry -= mean);
        }
        let covariance = Cholesky::new(moments(&coordinates, &weights).view())
            .ok_or(linalg_core::Error::NoConvergence)?;
        let mut shift = vec![0.0; points.ncols()];
        simd::add_combination(&mut shift, &weights, &differences.first_rows(count));
        Ok(Design {
            support: rows.into_iter().zip(weights).filter(|(_, weight)| *weight > 0.0).collect(),
            shift,
            whitening: multiply(covariance.inverse_lower().view(), hull.map.view()),
            covariance,
        })
    }
}
