//! Least squares of the next layer's input on neurons that are added one at a time.

use linalg_core::dense::multiply;
use linalg_core::{Progress, RowMatrix, simd};

use super::statistics::Statistics;
use crate::Error;

/// A neuron with less of its variance unexplained adds only rounding error, and huge weights.
const TOLERANCE: f64 = 1e-11;

/// A pivoted Cholesky factorisation of the covariance, which carries the targets along.
pub(super) struct Elimination<'a> {
    statistics: &'a Statistics,
    /// Each neuron's unexplained variance.
    variances: Vec<f64>,
    /// The covariance of each neuron's unexplained part with the targets, in units of `unit`.
    targets: RowMatrix,
    unit: f64,
    steps: Vec<Step>,
}

struct Step {
    pivot: usize,
    column: Vec<f64>,
    /// The targets' coordinates along the pivot's unexplained part.
    target: Vec<f64>,
}

impl<'a> Elimination<'a> {
    /// The targets are the activations times `weights`.
    pub(super) fn new(statistics: &'a Statistics, weights: &RowMatrix) -> Result<Self, Error> {
        let mut scaled = weights.clone();
        (0..scaled.nrows()).for_each(|at| simd::scale(scaled.row_mut(at), statistics.spread(at)));
        let largest = scaled.view().largest_magnitude();
        let unit = largest.map_err(|_| Error::Overflow("the layer's output"))?.max(1e-300);
        simd::scale(scaled.as_mut_slice(), unit.recip());
        Ok(Self {
            statistics,
            variances: (0..scaled.nrows()).map(|at| statistics.covariance[(at, at)]).collect(),
            targets: multiply(statistics.covariance.view(), scaled.view()),
            unit,
            steps: Vec::new(),
        })
    }

    /// The share of a neuron's variance that is unexplained.
    pub(super) fn residual(&self, neuron: usize) -> f64 {
        self.variances[neuron] / self.statistics.covariance[(neuron, neuron)].max(f64::MIN_POSITIVE)
    }

    /// How far adding a neuron would lower the squared error.
    pub(super) fn gain(&self, neuron: usize) -> f64 {
        simd::dot(self.targets.row(neuron), self.targets.row(neuron)) / self.variances[neuron]
    }

    /// Adds up to `count` candidates, the highest score first, while some are unexplained.
    pub(super) fn run(
        &mut self,
        candidates: &[usize],
        count: usize,
        score: fn(&Self, usize) -> f64,
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        for done in 0..count {
            progress.report("neurons", done, count)?;
            let open = candidates.iter().filter(|&&neuron| self.residual(neuron) > TOLERANCE);
            let scored = open.map(|&neuron| (neuron, score(self, neuron)));
            let Some((best, _)) = scored.min_by(|a, b| b.1.total_cmp(&a.1)) else { break };
            self.add(best);
        }
        Ok(())
    }

    fn add(&mut self, pivot: usize) {
        let root = self.variances[pivot].sqrt();
        let mut column = self.statistics.covariance.row(pivot).to_vec();
        let (weights, columns): (Vec<f64>, Vec<&[f64]>) =
            self.steps.iter().map(|step| (-step.column[pivot], &step.column[..])).unzip();
        simd::add_combination(&mut column, &weights, &columns);
        simd::scale(&mut column, root.recip());
        column[pivot] = root;
        let target: Vec<f64> = self.targets.row(pivot).iter().map(|value| value / root).collect();
        for (neuron, &entry) in column.iter().enumerate() {
            self.variances[neuron] -= entry * entry;
            simd::add_scaled(self.targets.row_mut(neuron), -entry, &target);
        }
        self.variances[pivot] = 0.0;
        self.steps.push(Step { pivot, column, target });
    }

    pub(super) fn pivots(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().map(|step| step.pivot)
    }

    /// Each pivot, with its least-squares coefficient in each target.
    pub(super) fn coefficients(self) -> Vec<(usize, Vec<f64>)> {
        let mut solved: Vec<(usize, Vec<f64>)> = Vec::new();
        for Step { pivot, column, mut target } in self.steps.into_iter().rev() {
            let (weights, later): (Vec<f64>, Vec<&[f64]>) =
                solved.iter().map(|(other, row)| (-column[*other], &row[..])).unzip();
            simd::add_combination(&mut target, &weights, &later);
            simd::scale(&mut target, column[pivot].recip());
            solved.push((pivot, target));
        }
        for (pivot, row) in &mut solved {
            simd::scale(row, self.unit / self.statistics.scales[*pivot]);
        }
        solved
    }
}
