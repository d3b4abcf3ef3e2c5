//! An unbiased estimate, by sequential importance sampling on the scaled matrix.

use linalg_core::checks::check_setting;
use linalg_core::{Progress, parallel};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::bounds::square::Square;
use super::pattern::Pattern;
use super::scaling::Logs;
use super::wide::Wide;
use super::{MAX_SECONDS, Matrix, Permanent};
use crate::Error;
use crate::logs::largest;

/// Samples that share a stream of random numbers, and streams between two reports.
const STREAM: usize = 16;
const BATCH: usize = 32;
/// Stands in for a column's empty tail, so that the last row that can take it nearly always does.
const LEAST_TAIL: f64 = 1e-100;

/// An estimate of a permanent. Its error bar is asymptotic, and no guarantee.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate, whose mean is the permanent.
    pub value: Permanent,
    /// The standard error over the estimate, which is about that of its logarithm.
    pub relative_standard_error: f64,
    /// How many equally weighted samples would be worth as much, in the worst block.
    pub effective_samples: f64,
    /// The samples drawn for each block.
    pub samples: usize,
}

impl Estimate {
    /// Whether enough samples carry weight for the standard error to mean something.
    /// If not, the estimate is likely to be too low, by more than that error.
    pub fn is_reliable(&self) -> bool {
        self.effective_samples >= 100.0 && self.relative_standard_error < 0.2
    }
}

/// Settings for an estimate of the permanent of a non-negative matrix.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Estimator<'a> {
    samples: usize,
    seed: u64,
    progress: Progress<'a>,
}

impl Default for Estimator<'_> {
    fn default() -> Self {
        Self { samples: 10_000, seed: 0, progress: Progress::default() }
    }
}

impl<'a> Estimator<'a> {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the number of samples: 10,000 by default.
    pub fn samples(self, samples: usize) -> Self {
        Self { samples, ..self }
    }

    /// Sets the seed: 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets a callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// An estimate of the permanent of `matrix`.
    ///
    /// # Errors
    /// If an entry is negative or complex, the samples are too few or too many, every one meets a
    /// dead end, or the work is cancelled.
    pub fn run(&self, matrix: &Matrix) -> Result<Estimate, Error> {
        let (samples, count) = (self.samples, self.samples as f64);
        check_setting(
            "number of samples",
            count,
            "from 2 to 1e8",
            (2..=100_000_000).contains(&samples),
        )?;
        let blocks = Square::split(matrix)?;
        let mut log_value = if blocks.is_some() { 0.0 } else { f64::NEG_INFINITY };
        let blocks = blocks.unwrap_or_default();
        let entries: usize = blocks.iter().map(|block| block.logs().logs.len()).sum();
        let is_affordable = 2e-9 * count * entries as f64 <= MAX_SECONDS;
        check_setting("number of samples", count, "fewer for a matrix this large", is_affordable)?;

        let iterations = Square::affordable_iterations(&blocks);
        let (mut variance, mut effective_samples) = (0.0_f64, count);
        for (index, block) in blocks.iter().map(Square::logs).enumerate() {
            if let &[log] = block.logs {
                log_value += log;
                continue;
            }
            let proposal = Proposal::new(block, &block.solve(iterations, self.progress)?);
            let mut weights = self.log_weights(&proposal, index)?;
            let top = largest(&weights);
            if top == f64::NEG_INFINITY {
                return Err(Error::DeadEnds(samples));
            }
            weights.iter_mut().for_each(|weight| *weight = (*weight - top).exp());
            let mean = weights.iter().sum::<f64>() / count;
            let spread = weights.iter().map(|w| (w / mean - 1.0).powi(2)).sum::<f64>() / count;
            log_value += proposal.log_scale + top + mean.ln();
            // The blocks' estimates are independent, so their product is unbiased too.
            variance = (variance + (1.0 + variance) * spread / (count - 1.0)).min(f64::MAX);
            effective_samples = effective_samples.min(count / (1.0 + spread));
        }
        let relative_standard_error = variance.sqrt();
        let value = Permanent::rounded(Wide::from_log(log_value), relative_standard_error);
        Ok(Estimate { value, relative_standard_error, effective_samples, samples })
    }

    fn log_weights(&self, proposal: &Proposal<'_>, block: usize) -> Result<Vec<f64>, Error> {
        let mut weights = vec![0.0; self.samples];
        for (batch, weights) in weights.chunks_mut(STREAM * BATCH).enumerate() {
            let done = batch * STREAM * BATCH;
            self.progress.report("sampling", done, self.samples)?;
            let work = 4 * weights.len() * proposal.odds.len();
            parallel::for_each_chunk(weights, STREAM, work, |start, weights| {
                let mut rng =
                    parallel::stream(self.seed, (block as u64) << 32 | (done + start) as u64);
                let (mut free, mut sums) = (vec![0.0; proposal.pattern.ncols], Vec::new());
                weights.fill_with(|| proposal.draw(&mut rng, &mut free, &mut sums));
            });
        }
        Ok(weights)
    }
}

/// Each row takes a free column, favouring those that the later rows have little use for.
struct Proposal<'a> {
    pattern: &'a Pattern,
    /// Each scaled entry over the sum of those below it, and the logarithm of that sum.
    odds: Vec<f64>,
    log_tails: Vec<f64>,
    /// What scaling took out of the permanent.
    log_scale: f64,
}

impl<'a> Proposal<'a> {
    fn new(block: Logs<'a>, tilt: &[f64]) -> Self {
        let (pattern, (mut odds, log_sums)) = (block.pattern, block.normalized(tilt));
        let (mut tails, mut log_tails) = (vec![LEAST_TAIL; pattern.ncols], vec![0.0; odds.len()]);
        for (at, &j) in pattern.columns.iter().enumerate().rev() {
            let share = odds[at];
            (odds[at], log_tails[at]) = (share / tails[j], tails[j].ln());
            tails[j] += share;
        }
        let log_scale = log_sums.iter().zip(tilt).map(|(log_sum, tilt)| log_sum - tilt).sum();
        Self { pattern, odds, log_tails, log_scale }
    }

    /// The logarithm of one sample's weight.
    fn draw(&self, rng: &mut ChaCha8Rng, free: &mut [f64], sums: &mut Vec<f64>) -> f64 {
        free.fill(1.0);
        let mut log_weight = 0.0;
        for span in self.pattern.spans() {
            let (columns, mut total) = (&self.pattern.columns[span.clone()], 0.0);
            sums.clear();
            sums.extend(self.odds[span.clone()].iter().zip(columns).map(|(odds, &j)| {
                total += odds * free[j];
                total
            }));
            if total == 0.0 {
                return f64::NEG_INFINITY;
            }
            let target = rng.random::<f64>() * total;
            let pick = sums.partition_point(|&sum| sum <= target && sum < total);
            free[columns[pick]] = 0.0;
            log_weight += total.ln() + self.log_tails[span.start + pick];
        }
        log_weight
    }
}
