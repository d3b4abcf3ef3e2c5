//! A partial Cholesky factorisation that takes its pivots a block at a time.

use linalg_core::checks::check_memory;
use linalg_core::{Gram, Precision, Progress, RowMatrix, parallel, simd};

use super::panel::{BLOCK_ROWS, Panel};
use super::pool::Pool;
use crate::Error;

/// Rounding alone does not take a residual this far below zero.
const SURELY_NEGATIVE: f64 = -1e-2;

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

    /// The traces of the kernel and of what is left of it.
    pub(super) fn traces(&self) -> (f64, f64) {
        let shares = (self.variances.iter().sum(), simd::dot(&self.variances, &self.residuals));
        let in_units = |share: f64| share * self.largest_variance;
        (in_units(shares.0), in_units(shares.1))
    }

    /// A pool of candidates, with the roots of their weights.
    pub(super) fn pool(&self, items: Vec<usize>, scales: Vec<f64>) -> Pool {
        let mut known = RowMatrix::zeros(items.len(), self.pivots.len());
        for (at, &item) in items.iter().enumerate() {
            known.row_mut(at).copy_from_slice(&self.factor.row(item)[..self.pivots.len()]);
        }
        Pool::new(self.gram, items, scales, &known)
    }

    /// Takes the pool's picks as pivots, and gives every row its new columns in one pass.
    pub(super) fn extend(&mut self, pool: &Pool, progress: Progress<'_>) -> Result<(), Error> {
        let (start, stride) = (self.pivots.len(), self.factor.ncols());
        progress.report("landmarks", start, stride)?;
        for (item, own) in pool.triangle() {
            let row = self.lower.row_mut(self.pivots.len());
            row[..start].copy_from_slice(&self.factor.row(item)[..start]);
            row[start..][..own.len()].copy_from_slice(&own);
            self.pivots.push(item);
        }
        let fresh = start..self.pivots.len();
        let panels = Panel::cover(&self.lower, fresh.clone());
        let work = self.gram.len() * fresh.len() * (self.gram.entry_cost() + fresh.end);
        let blocks = self.factor.as_mut_slice().chunks_mut(BLOCK_ROWS * stride);
        let mut blocks: Vec<_> = blocks.zip(self.residuals.chunks_mut(BLOCK_ROWS)).collect();
        parallel::for_each_chunk(&mut blocks, 1, work, |index, slot| {
            let (block, residuals) = &mut slot[0];
            let items: Vec<usize> = (index * BLOCK_ROWS..).take(residuals.len()).collect();
            let mut similarities = Vec::new();
            for panel in &panels {
                let landmarks = &self.pivots[panel.columns.clone()];
                similarities.resize(items.len() * landmarks.len(), 0.0);
                self.gram.similarities(landmarks, &items, Precision::Double, &mut similarities);
                panel.solve(block, stride, &mut similarities);
            }
            for (row, residual) in block.chunks_exact(stride).zip(residuals.iter_mut()) {
                *residual -= simd::dot(&row[fresh.clone()], &row[fresh.clone()]);
            }
        });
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
        let mut factor = match self.room() {
            0 => self.factor,
            _ => RowMatrix::from_view(self.factor.view().columns(0..self.pivots.len())),
        };
        restore_lengths(factor.as_mut_slice(), self.pivots.len(), self.gram.log_diagonal());
        factor
    }
}

/// Takes rows of a factor of similarities to rows of a factor of the kernel.
pub(super) fn restore_lengths(rows: &mut [f64], width: usize, log_diagonal: &[f64]) {
    for (row, &log) in rows.chunks_exact_mut(width).zip(log_diagonal) {
        if log != 0.0 {
            simd::scale(row, (log / 2.0).exp());
        }
    }
}
