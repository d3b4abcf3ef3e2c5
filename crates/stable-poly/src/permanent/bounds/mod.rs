//! Certified bounds on the permanent of a non-negative matrix.

mod bethe;
mod feasible;
pub(super) mod soules;
pub(super) mod square;

use std::f64::consts::LN_2;

use linalg_core::{Convergence, Progress, Stop};

use self::bethe::x_log_x;
use self::square::Square;
use super::Matrix;
use super::scaling::Logs;
use crate::{Error, LogRange};

/// Bounds on the logarithm of a permanent. They hold however early the solves stopped.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Bounds {
    /// The capacity above, and below Gurvits's share of it, which allows for sparse columns.
    pub capacity: LogRange,
    /// The Bethe permanent below, and 2^(n/2) times it above.
    pub bethe: LogRange,
    /// The upper bound of Bregman and Soules.
    pub log_soules: f64,
    /// How the Bethe solve ended in the worst block. The residual is its gap for each row.
    pub convergence: Convergence,
    best: LogRange,
}

impl Bounds {
    /// The tightest bounds, taken block by block.
    pub fn best(&self) -> LogRange {
        self.best
    }

    fn known(log: f64) -> Self {
        let range = LogRange::new(log, log);
        let convergence = Convergence { stop: Stop::Converged, iterations: 0, residual: 0.0 };
        Self { capacity: range, bethe: range, log_soules: log, convergence, best: range }
    }

    fn times(self, other: Self) -> Self {
        let is_worse = other.convergence.residual > self.convergence.residual;
        Self {
            capacity: self.capacity.plus(other.capacity),
            bethe: self.bethe.plus(other.bethe),
            log_soules: self.log_soules + other.log_soules,
            convergence: if is_worse { other.convergence } else { self.convergence },
            best: self.best.plus(other.best),
        }
    }

    fn widened(self, margin: f64) -> Self {
        let [capacity, bethe, best] =
            [self.capacity, self.bethe, self.best].map(|range| range.widened(margin));
        Self { capacity, bethe, best, log_soules: self.log_soules + margin, ..self }
    }
}

/// Settings for bounds on a permanent.
#[derive(Debug, Clone, Copy, Default)]
#[must_use]
pub struct Bounding<'a> {
    max_iterations: Option<usize>,
    progress: Progress<'a>,
}

impl<'a> Bounding<'a> {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Limits each solve. The default is 2,000, falling to 20 for the largest matrices.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations: Some(max_iterations), ..self }
    }

    /// Sets a callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Bounds on the permanent of `matrix`.
    ///
    /// # Errors
    /// If an entry is negative or complex, a rectangle is too long to square, or it is cancelled.
    pub fn run(&self, matrix: &Matrix) -> Result<Bounds, Error> {
        let Some(blocks) = Square::split(matrix)? else {
            return Ok(Bounds::known(f64::NEG_INFINITY));
        };
        let affordable = Square::affordable_iterations(&blocks);
        let (mut bounds, mut size) = (Bounds::known(0.0), 0.0);
        for block in &blocks {
            let factor = self.of_block(block.logs(), self.max_iterations.unwrap_or(affordable))?;
            size += factor.capacity.lower.abs() + factor.bethe.upper.abs() + 1.0;
            bounds = bounds.times(factor);
        }
        Ok(bounds.widened(rounding(blocks.len(), size)))
    }

    fn of_block(&self, block: Logs<'_>, max_iterations: usize) -> Result<Bounds, Error> {
        let Logs { pattern, logs } = block;
        if let &[log] = logs {
            return Ok(Bounds::known(log));
        }
        let tilt = block.solve(max_iterations, self.progress)?;
        let (shares, log_sums) = block.normalized(&tilt);
        let feasible = feasible::doubly_stochastic(pattern, &shares);
        // By duality, each doubly stochastic matrix gives a lower bound on the capacity.
        let dual: f64 = logs.iter().zip(&feasible).map(|(log, &q)| q * log - x_log_x(q)).sum();
        let primal = log_sums.iter().zip(&tilt).map(|(log_sum, tilt)| log_sum - tilt).sum();
        let capacity = LogRange::new(dual + log_gurvits_share(block), primal);
        let log_soules = soules::best(block, &tilt, &log_sums);
        let size: f64 = log_sums.iter().chain(&tilt).map(|log| log.abs() + 1.0).sum();

        let schrijver = bethe::objective(logs, &feasible);
        let (mut bethe, convergence) =
            bethe::solve(block, tilt, schrijver, max_iterations, self.progress)?;
        bethe.upper += 0.5 * LN_2 * pattern.ncols as f64;
        let upper = capacity.upper.min(bethe.upper).min(log_soules);
        let best = LogRange::new(capacity.lower.max(bethe.lower), upper);
        let bounds = Bounds { capacity, bethe, log_soules, convergence, best };
        Ok(bounds.widened(rounding(logs.len(), size)))
    }
}

/// A margin for the rounding of a sum of so many `terms`, whose sizes come to `size`.
fn rounding(terms: usize, size: f64) -> f64 {
    (terms + 16) as f64 * f64::EPSILON * size
}

/// The least share of the capacity that the permanent has: n!/n^n, or more if columns are sparse.
fn log_gurvits_share(block: Logs<'_>) -> f64 {
    let mut degrees = block.pattern.column_sums(&vec![1.0; block.logs.len()]);
    degrees.sort_unstable_by(|a, b| b.total_cmp(a));
    let degrees = degrees.into_iter().zip(1_usize..).map(|(degree, i)| degree.min(i as f64));
    degrees.filter(|&d| d > 1.0).map(|d| (d - 1.0) * (-d.recip()).ln_1p()).sum()
}
