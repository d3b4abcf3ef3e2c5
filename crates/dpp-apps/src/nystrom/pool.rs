//! Candidates for the next landmarks, few enough to hold their residual kernel whole.

use linalg_core::dense::multiply_add;
use linalg_core::{Gram, Precision, RowMatrix, parallel, simd};

/// Rows of the residual kernel that are stored together.
const STRIP: usize = 32;

/// Landmarks are picked here one at a time, so that all other rows can take them in a block.
pub(super) struct Pool {
    pub(super) items: Vec<usize>,
    /// The root of each candidate's weight.
    scales: Vec<f64>,
    /// The similarities that earlier rounds left unexplained, times the scales on both sides. Each
    /// strip ends with its square on the diagonal.
    strips: Vec<RowMatrix>,
    /// That matrix's diagonal, less what the picks explain.
    diagonal: Vec<f64>,
    /// Each pick's place in the pool, and its column of the factor, times the scales.
    picks: Vec<(usize, Vec<f64>)>,
}

impl Pool {
    /// `known` has a column for each candidate: its coordinates on the landmarks so far.
    pub(super) fn new(
        gram: &Gram<'_>,
        items: Vec<usize>,
        scales: Vec<f64>,
        known: &RowMatrix,
    ) -> Self {
        let work = items.len().pow(2) * (gram.entry_cost() + known.nrows()) / 4;
        let strips = parallel::map_ranges(items.len(), STRIP, work, |rows| {
            let (mut strip, end) = (RowMatrix::zeros(rows.len(), rows.end), rows.end);
            let entries = strip.as_mut_slice();
            gram.similarities(&items[..end], &items[rows.clone()], Precision::Double, entries);
            if known.nrows() > 0 {
                let own = known.view().columns(rows.clone()).transpose();
                multiply_add(entries, end, -1.0, own, known.view().columns(0..end));
            }
            for (row, own) in entries.chunks_exact_mut(end).zip(&scales[rows]) {
                row.iter_mut().zip(&scales).for_each(|(entry, scale)| *entry *= own * scale);
            }
            strip
        });
        let diagonal = (0..items.len()).map(|at| strips[at / STRIP][(at % STRIP, at)]).collect();
        Self { items, scales, strips, diagonal, picks: Vec::new() }
    }

    pub(super) fn picked(&self) -> usize {
        self.picks.len()
    }

    /// The share of a candidate's variance that is unexplained.
    pub(super) fn residual(&self, at: usize) -> f64 {
        self.diagonal[at] / (self.scales[at] * self.scales[at])
    }

    /// The weighted sum of the residuals.
    pub(super) fn trace(&self) -> f64 {
        self.diagonal.iter().sum()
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
        let mut column = self.strips[at / STRIP].row(at % STRIP).to_vec();
        for strip in &self.strips[at / STRIP + 1..] {
            column.extend(strip.as_slice()[at..].iter().step_by(strip.ncols()));
        }
        let (weights, earlier): (Vec<f64>, Vec<&[f64]>) =
            self.picks.iter().map(|(_, column)| (-column[at], &column[..])).unzip();
        simd::add_combination(&mut column, &weights, &earlier);
        let root = self.diagonal[at].sqrt();
        simd::scale(&mut column, root.recip());
        column[at] = root;
        self.diagonal.iter_mut().zip(&column).for_each(|(entry, part)| *entry -= part * part);
        self.diagonal[at] = 0.0;
        self.picks.push((at, column));
    }

    /// Each pick's item, and its coordinates on the picks up to itself.
    pub(super) fn triangle(&self) -> impl Iterator<Item = (usize, Vec<f64>)> {
        self.picks.iter().enumerate().map(|(order, &(at, _))| {
            let row = self.picks[..=order].iter().map(|(_, column)| column[at] / self.scales[at]);
            (self.items[at], row.collect())
        })
    }

    /// The residual kernel, as it was before any pick, times `vector`.
    fn times(&self, vector: &[f64]) -> Vec<f64> {
        let (mut product, mut rows) = (vec![0.0; vector.len()], Vec::with_capacity(STRIP));
        for (first, strip) in (0..).step_by(STRIP).zip(&self.strips) {
            let end = strip.ncols();
            rows.clear();
            rows.extend(strip.as_slice().chunks_exact(end));
            simd::dots(&[&vector[..end]], &rows, &mut product[first..end]);
            simd::add_combination(&mut product[..first], &vector[first..end], &rows);
        }
        product
    }
}

/// The squared length of each row of a pool's residual kernel, which is never written to.
pub(super) struct Gains(Vec<f64>);

impl Gains {
    /// For a pool with no picks.
    pub(super) fn new(pool: &Pool) -> Self {
        let mut squares = vec![0.0; pool.items.len()];
        for (first, strip) in (0..).step_by(STRIP).zip(&pool.strips) {
            for (at, row) in (first..).zip(strip.as_slice().chunks_exact(strip.ncols())) {
                squares[at] = simd::dot(row, row);
                squares[..first].iter_mut().zip(row).for_each(|(sum, x)| *sum += x * x);
            }
        }
        Self(squares)
    }

    /// How far picking a candidate would lower [`Pool::trace`].
    pub(super) fn of(&self, pool: &Pool, at: usize) -> f64 {
        self.0[at] / pool.diagonal[at]
    }

    /// Follows the pool's last pick c: row j of the residual kernel R has lost cⱼ c.
    pub(super) fn follow(&mut self, pool: &Pool) {
        let Some(((_, column), earlier)) = pool.picks.split_last() else { return };
        let mut overlaps = pool.times(column);
        let (weights, earlier): (Vec<f64>, Vec<&[f64]>) =
            earlier.iter().map(|(_, other)| (-simd::dot(other, column), &other[..])).unzip();
        simd::add_combination(&mut overlaps, &weights, &earlier);
        let length = simd::dot(column, column);
        for ((square, part), overlap) in self.0.iter_mut().zip(column).zip(overlaps) {
            *square += part * (part * length - 2.0 * overlap);
        }
    }
}
