//! A partial Cholesky factorisation that takes its pivots a block at a time.

use linalg_core::checks::check_memory;
use linalg_core::{Gram, Precision, Progress, RowMatrix, parallel, simd};

use super::block::{BLOCK_ROWS, substitute, write_rows};
use super::pool::Pool;
use crate::Error;

/// Rounding alone does not take a residual this far below zero.
const SURELY_NEGATIVE: f64 = -1e-2;
/// The multiply-adds between two chances to cancel a pass over the rows.
const WAVE_WORK: usize = 1 << 32;

/// It works on similarities, whose diagonal is 1, so that each row is judged on its own scale.
pub(super) struct Factorization<'a> {
    pub(super) gram: &'a Gram<'a>,
    pub(super) pivots: Vec<usize>,
    /// The pivots' rows of the factor.
    pub(super) lower: RowMatrix,
    /// The unexplained share of each row's variance.
    pub(super) residuals: Vec<f64>,
    /// Each row's variance, as a share of the largest.
    pub(super) variances: Vec<f64>,
    /// The residual at or below which a row is explained.
    pub(super) tolerance: f64,
    /// Each block of rows lies here by columns, until [`Self::into_factor`].
    factor: RowMatrix,
    largest_variance: f64,
}

impl<'a> Factorization<'a> {
    pub(super) fn new(gram: &'a Gram<'a>, count: usize) -> Result<Self, Error> {
        let width = count.min(gram.feature_count().unwrap_or(count));
        check_memory(gram.len(), width, "use fewer landmarks, or fit to a sample of the rows")?;
        let logs = gram.log_diagonal();
        let largest = logs.iter().copied().fold(f64::MIN, f64::max);
        // The floor keeps squares of weights in range.
        let mut variances: Vec<f64> = logs.iter().map(|log| (log - largest).max(-200.0)).collect();
        simd::exp_in_place(&mut variances);
        Ok(Self {
            gram,
            pivots: Vec::new(),
            lower: RowMatrix::zeros(width, width),
            residuals: logs.iter().map(|log| f64::from(log.is_finite())).collect(),
            variances,
            tolerance: gram.tolerance(Precision::Double).max(1e-11),
            factor: RowMatrix::zeros(gram.len(), width),
            largest_variance: largest.exp(),
        })
    }

    /// How many more pivots there is room for.
    pub(super) fn room(&self) -> usize {
        self.factor.ncols() - self.pivots.len()
    }

    /// A row's part in the trace error, or zero once it is explained.
    pub(super) fn error(&self, item: usize) -> f64 {
        let residual = self.residuals[item];
        if residual > self.tolerance { residual * self.variances[item] } else { 0.0 }
    }

    /// The kernel's trace, and the share of it that is left, which holds even if the trace underflows.
    pub(super) fn trace(&self) -> (f64, f64) {
        let total: f64 = self.variances.iter().sum();
        (total * self.largest_variance, simd::dot(&self.variances, &self.residuals) / total)
    }

    /// A pool of candidates, with the roots of their weights.
    pub(super) fn pool(&self, items: Vec<usize>, scales: Vec<f64>) -> Pool {
        let mut known = RowMatrix::zeros(self.pivots.len(), items.len());
        for (at, &item) in items.iter().enumerate() {
            self.coordinates(item, known.nrows())
                .enumerate()
                .for_each(|(column, value)| known[(column, at)] = value);
        }
        Pool::new(self.gram, items, scales, &known)
    }

    /// The first `count` entries of a row of the factor.
    fn coordinates(&self, item: usize, count: usize) -> impl Iterator<Item = f64> {
        let first = item / BLOCK_ROWS * BLOCK_ROWS;
        let points = BLOCK_ROWS.min(self.factor.nrows() - first);
        let block = &self.factor.as_slice()[first * self.factor.ncols()..];
        (0..count).map(move |column| block[column * points + item - first])
    }

    /// Takes the pool's picks as pivots, and gives every row its new columns in one pass.
    pub(super) fn extend(&mut self, pool: &Pool, progress: Progress<'_>) -> Result<(), Error> {
        let (start, stride) = (self.pivots.len(), self.factor.ncols());
        for (item, own) in pool.triangle() {
            let row: Vec<f64> = self.coordinates(item, start).chain(own).collect();
            self.lower.row_mut(self.pivots.len())[..row.len()].copy_from_slice(&row);
            self.pivots.push(item);
        }
        let fresh = start..self.pivots.len();

        let work = self.gram.len() * fresh.len() * (self.gram.entry_cost() + fresh.end);
        let blocks = self.factor.as_mut_slice().chunks_mut(BLOCK_ROWS * stride);
        let mut blocks: Vec<_> = blocks.zip(self.residuals.chunks_mut(BLOCK_ROWS)).collect();
        let fill = |index: usize, (block, residuals): &mut (&mut [f64], &mut [f64])| {
            let items: Vec<usize> = (index * BLOCK_ROWS..).take(residuals.len()).collect();
            let columns = fresh.start * items.len()..fresh.end * items.len();
            let similarities = &mut block[columns.clone()];
            self.gram.similarities(&items, &self.pivots[start..], Precision::Double, similarities);
            substitute(&self.lower, fresh.clone(), block, items.len());
            simd::vectorized(
                #[inline(always)]
                || {
                    for column in block[columns].chunks_exact(items.len()) {
                        residuals.iter_mut().zip(column).for_each(|(left, x)| *left -= x * x);
                    }
                },
            );
        };
        let waves = work.div_ceil(WAVE_WORK).max(1);
        let wave = blocks.len().div_ceil(waves).max(1);
        for (first, blocks) in (0..).step_by(wave).zip(blocks.chunks_mut(wave)) {
            progress.report("landmarks", start, stride)?;
            parallel::for_each_chunk(blocks, 1, work / waves, |at, slot| {
                fill(first + at, &mut slot[0])
            });
        }
        if !self.gram.is_surely_semidefinite()
            && let Some(row) = self.residuals.iter().position(|&value| value < SURELY_NEGATIVE)
        {
            return Err(Error::Indefinite { row });
        }
        self.residuals.iter_mut().for_each(|residual| *residual = residual.max(0.0));
        self.pivots[fresh].iter().for_each(|&item| self.residuals[item] = 0.0);
        Ok(())
    }

    /// The factor of the kernel itself, with a column for each pivot.
    pub(super) fn into_factor(self) -> RowMatrix {
        let (mut factor, logs) = (self.factor, self.gram.log_diagonal());
        let (stride, rank) = (factor.ncols(), self.pivots.len());
        factor.for_each_block(BLOCK_ROWS, 16 * logs.len() * rank, |first, block| {
            let points = block.len() / stride;
            let block = &mut block[..points * rank];
            let columns = block.to_vec();
            write_rows(&columns, &logs[first..first + points], block);
        });
        if rank == stride {
            return factor;
        }
        let mut narrow = RowMatrix::zeros(logs.len(), rank);
        let blocks = narrow.as_mut_slice().chunks_mut(BLOCK_ROWS * rank);
        for (block, wide) in blocks.zip(factor.as_slice().chunks(BLOCK_ROWS * stride)) {
            block.copy_from_slice(&wide[..block.len()]);
        }
        narrow
    }
}
