//! Candidates for the next landmarks, few enough to hold their residual kernel whole.

use linalg_core::dense::multiply_add;
use linalg_core::{Gram, Precision, RowMatrix, simd};

/// Landmarks are picked here one at a time, so that all other rows can take them in a block.
pub(super) struct Pool {
    pub(super) items: Vec<usize>,
    /// The root of each candidate's weight.
    scales: Vec<f64>,
    /// The similarities that the landmarks leave unexplained, times the scales on both sides.
    residual: RowMatrix,
    squared_norms: Vec<f64>,
    /// Each pick's place in the pool, and its column of the factor, times the scales.
    picks: Vec<(usize, Vec<f64>)>,
}

impl Pool {
    /// `known` holds the candidates' rows of the factor so far.
    pub(super) fn new(
        gram: &Gram<'_>,
        items: Vec<usize>,
        scales: Vec<f64>,
        known: &RowMatrix,
    ) -> Self {
        let len = items.len();
        let mut residual = RowMatrix::zeros(len, len);
        let work = len * len * (gram.entry_cost() + known.ncols()) / 4;
        residual.for_each_block(64, work, |first, block| {
            let rows = first..first + block.len() / len;
            gram.similarities(&items, &items[rows.clone()], Precision::Double, block);
            if known.ncols() > 0 {
                multiply_add(block, len, -1.0, known.view().rows(rows), known.view().transpose());
            }
            for (row, own) in block.chunks_exact_mut(len).zip(&scales[first..]) {
                row.iter_mut().zip(&scales).for_each(|(entry, scale)| *entry *= own * scale);
            }
        });
        let squared_norms = (0..len).map(|at| simd::dot(residual.row(at), residual.row(at)));
        Self { squared_norms: squared_norms.collect(), items, scales, residual, picks: Vec::new() }
    }

    pub(super) fn picked(&self) -> usize {
        self.picks.len()
    }

    /// The share of a candidate's variance that is unexplained.
    pub(super) fn residual(&self, at: usize) -> f64 {
        self.residual[(at, at)] / (self.scales[at] * self.scales[at])
    }

    /// The weighted sum of the residuals.
    pub(super) fn trace(&self) -> f64 {
        (0..self.items.len()).map(|at| self.residual[(at, at)]).sum()
    }

    /// How far picking a candidate would lower [`Self::trace`].
    pub(super) fn gain(&self, at: usize) -> f64 {
        self.squared_norms[at] / self.residual[(at, at)]
    }

    /// The first candidate with the highest score, among those with a residual above `floor`.
    pub(super) fn best(
        &self,
        floor: impl Fn(usize) -> f64,
        score: impl Fn(usize) -> f64,
    ) -> Option<usize> {
        let open = (0..self.items.len()).filter(|&at| self.residual(at) > floor(at));
        open.map(|at| (at, score(at))).min_by(|a, b| b.1.total_cmp(&a.1)).map(|(at, _)| at)
    }

    /// Makes a candidate the next landmark. Its residual must be positive.
    pub(super) fn pick(&mut self, at: usize) {
        let mut column = self.residual.row(at).to_vec();
        simd::scale(&mut column, self.residual[(at, at)].sqrt().recip());
        for (other, squared_norm) in self.squared_norms.iter_mut().enumerate() {
            let row = self.residual.row_mut(other);
            simd::add_scaled(row, -column[other], &column);
            *squared_norm = simd::dot(row, row);
        }
        self.residual[(at, at)] = 0.0;
        self.picks.push((at, column));
    }

    /// Each pick's item, and its coordinates on the picks up to itself.
    pub(super) fn triangle(&self) -> impl Iterator<Item = (usize, Vec<f64>)> {
        self.picks.iter().enumerate().map(|(order, &(at, _))| {
            let row = self.picks[..=order].iter().map(|(_, column)| column[at] / self.scales[at]);
            (self.items[at], row.collect())
        })
    }
}
