//! Outlier scores: how likely each row is to be in a diverse set.

use dpp_core::Kernel;
use dpp_power::{Inclusion, PowerDpp};
use linalg_core::checks::check_some;
use linalg_core::{Progress, Real, View};

use crate::error::check_count;
use crate::nystrom::clear_rank;
use crate::{Error, Similarity};

/// The default size of the set, where the rows allow it.
const USUAL_SIZE: usize = 20;
/// Steps are cheap on few rows, so those get more: this many rows times steps, within `STEPS`.
const ROW_STEPS: usize = 1 << 22;
const STEPS: (usize, usize) = (400, 4000);

/// Settings for scoring rows by their probability of being in a set S that is drawn in proportion
/// to det(K_S)^p. Rows in a crowd share their chance, and a row that is like no other keeps its own.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Outliers<'a> {
    power: f64,
    similarity: Similarity,
    bandwidth: Option<f64>,
    size: Option<usize>,
    seed: u64,
    progress: Progress<'a>,
}

/// A score for each row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct OutlierScores {
    /// Each row's estimated probability of being in the set; the higher, the more unusual. They
    /// sum to `size`.
    pub scores: Vec<f64>,
    /// The size of the set.
    pub size: usize,
    /// The bandwidth, if the kernel is rbf.
    pub bandwidth: Option<f64>,
}

impl OutlierScores {
    /// The rows, from the most unusual down.
    pub fn ranking(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..self.scores.len()).collect();
        rows.sort_by(|&a, &b| self.scores[b].total_cmp(&self.scores[a]));
        rows
    }
}

impl Default for Outliers<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Outliers<'a> {
    /// The exponent p, unless another is set.
    pub const DEFAULT_POWER: f64 = 0.5;

    /// The default settings.
    pub fn new() -> Self {
        Self {
            power: Self::DEFAULT_POWER,
            similarity: Similarity::Rbf,
            bandwidth: None,
            size: None,
            seed: 0,
            progress: Progress::default(),
        }
    }

    /// The exponent p. A larger one gathers the probability on fewer rows.
    pub fn power(self, power: f64) -> Self {
        Self { power, ..self }
    }

    /// The kernel; rbf by default.
    pub fn similarity(self, similarity: Similarity) -> Self {
        Self { similarity, ..self }
    }

    /// The rbf kernel's bandwidth; the median distance between rows by default.
    pub fn bandwidth(self, bandwidth: f64) -> Self {
        Self { bandwidth: Some(bandwidth), ..self }
    }

    /// The size of the set. By default it is 20, but at most a third of the rows (or 2), and no
    /// more than the rows that the kernel clearly tells apart.
    pub fn size(self, size: usize) -> Self {
        Self { size: Some(size), ..self }
    }

    /// The seed; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Scores the rows of `points`, in time and memory that are linear in their number.
    ///
    /// # Errors
    /// If a value is not finite, the power is negative, the kernel is zero or invalid, a given
    /// size is past its rank, or the call is cancelled.
    pub fn run<'p, T: Real>(&self, points: impl Into<View<'p, T>>) -> Result<OutlierScores, Error> {
        let points = points.into();
        check_some("points", points.nrows().min(points.ncols()))?;
        let (kernel, bandwidth) = self.similarity.kernel(points, self.bandwidth)?;
        self.score(kernel, bandwidth)
    }

    fn score(&self, kernel: Kernel<'_>, bandwidth: Option<f64>) -> Result<OutlierScores, Error> {
        let rows = kernel.items();
        let size = match self.size {
            Some(size) => size,
            None => clear_rank(&kernel, (rows / 3).clamp(2, USUAL_SIZE).min(rows), self.progress)?,
        };
        check_count("rows in a set", size, rows)?;
        let dpp = PowerDpp::with_progress(kernel, self.power, self.progress)?.with_size(size)?;
        let steps = (ROW_STEPS / rows).clamp(STEPS.0, STEPS.1).max(20 * size);
        let scores =
            Inclusion::new().steps(steps).seed(self.seed).progress(self.progress).run(&dpp)?;
        Ok(OutlierScores { scores, size, bandwidth })
    }
}
