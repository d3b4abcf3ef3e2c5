//! The pivoted Cholesky factorisation behind greedy selection, conditioning and Nyström sketches.

mod basis;
mod triangle;

use std::borrow::BorrowMut;

use basis::Basis;
use triangle::Triangle;

use crate::{Gram, Precision, RowMatrix, parallel, simd};

/// Items that are brought up to date together.
const GROUP: usize = 64;

/// The share of one item's variance that the pivots leave unexplained, as of its last refresh.
/// New pivots only lower it, so a stale value is an upper bound.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Residual {
    value: f64,
    item: u32,
    pivots_seen: u32,
}

impl Residual {
    /// The residual before any pivot, 1, of an item with a positive diagonal.
    #[inline]
    pub fn new(item: usize) -> Self {
        Self { value: 1.0, item: item as u32, pivots_seen: 0 }
    }

    /// The item.
    #[inline]
    pub fn item(self) -> usize {
        self.item as usize
    }

    /// The share. It is clearly negative, or NaN, only if the matrix is not positive semi-definite.
    #[inline]
    pub fn value(self) -> f64 {
        self.value
    }
}

/// A partial Cholesky factorisation of a [`Gram`] matrix's similarities. The caller chooses the
/// pivots, and which items to bring up to date, and when.
///
/// With d features it keeps only an orthonormal basis of the pivots, O(dk) for k pivots.
/// Otherwise it keeps a row of the factor for each item that has been refreshed, O(nk) at most.
#[derive(Debug)]
pub struct PivotedCholesky<'a> {
    gram: &'a Gram<'a>,
    precision: Precision,
    pivots: Vec<usize>,
    state: State,
}

#[derive(Debug)]
enum State {
    Features(Basis),
    Entries(Triangle),
}

impl<'a> PivotedCholesky<'a> {
    /// A factorisation with no pivots yet.
    pub fn new(gram: &'a Gram<'a>, precision: Precision) -> Self {
        let state = match gram.feature_count() {
            Some(_) => State::Features(Basis::default()),
            None => State::Entries(Triangle::new(gram.len())),
        };
        Self { gram, precision, pivots: Vec::new(), state }
    }

    /// The pivots, in order.
    pub fn pivots(&self) -> &[usize] {
        &self.pivots
    }

    /// The residual at or below which an item is *spent*: in the pivots' span, up to rounding.
    pub fn tolerance(&self) -> f64 {
        self.gram.tolerance(self.precision)
    }

    /// Whether there are as many pivots as features or items, so that every item must be spent.
    pub fn is_full(&self) -> bool {
        self.pivots.len() == self.gram.feature_count().unwrap_or(usize::MAX).min(self.gram.len())
    }

    /// Makes `item` the next pivot and returns its residual, or returns `None` if it is spent.
    ///
    /// # Panics
    /// If the item is out of range.
    pub fn push(&mut self, item: usize) -> Option<f64> {
        self.push_above(item, 0.0)
    }

    /// As [`Self::push`], but only if the item's residual is also above `threshold`.
    pub fn push_above(&mut self, item: usize, threshold: f64) -> Option<f64> {
        if self.is_full() || self.gram.log_diagonal()[item] == f64::NEG_INFINITY {
            return None;
        }
        let threshold = threshold.max(self.tolerance());
        let residual = match &mut self.state {
            State::Features(basis) => basis.push(self.gram, item, threshold, self.precision),
            State::Entries(triangle) => triangle.push(self.gram, &self.pivots, item, threshold),
        }?;
        self.pivots.push(item);
        Some(residual)
    }

    /// Brings residuals up to date. The items must be distinct. It is fastest when neighbours
    /// were last refreshed together.
    pub fn refresh<R: BorrowMut<Residual> + Send>(&self, residuals: &mut [R]) {
        let count = self.pivots.len();
        let seen = |entry: &R| entry.borrow().pivots_seen as usize;
        let columns: usize = residuals.iter().map(|entry| count - seen(entry)).sum();
        let cost =
            self.gram.entry_cost() + if self.gram.feature_count().is_some() { 0 } else { count };
        parallel::for_each_chunk(
            residuals,
            4 * GROUP,
            (columns + 4 * residuals.len()) * cost,
            |_, chunk| {
                let (mut items, mut values) = ([0; GROUP], [0.0; GROUP]);
                for group in chunk
                    .chunk_by_mut(|a, b| seen(a) == seen(b))
                    .flat_map(|run| run.chunks_mut(GROUP))
                {
                    for (slot, entry) in group.iter().enumerate() {
                        (items[slot], values[slot]) = (entry.borrow().item(), entry.borrow().value);
                    }
                    self.subtract_columns(&items[..group.len()], seen(&group[0]), &mut values);
                    for (entry, &value) in group.iter_mut().zip(&values) {
                        let residual = entry.borrow_mut();
                        (residual.value, residual.pivots_seen) = (value, count as u32);
                    }
                }
            },
        );
    }

    /// The factor F, with a row for each item and a column for each pivot from `skip` on. Row i is
    /// multiplied by `scales[i]`.
    ///
    /// Once an item is spent, the rest of its row is exactly zero, so that a large scale does not
    /// magnify rounding error.
    pub fn factor(&self, scales: &[f64], skip: usize) -> RowMatrix {
        let (count, tolerance) = (self.pivots.len(), self.tolerance());
        let width = count - skip;
        let mut factor = RowMatrix::zeros(self.gram.len(), width);
        factor.for_each_block(
            GROUP,
            self.gram.len() * count * self.gram.entry_cost(),
            |first, block| {
                let items: Vec<usize> = (first..first + block.len() / width)
                    .filter(|&item| scales[item] != 0.0)
                    .collect();
                let columns = self.columns(&items, 0);
                for (position, &item) in items.iter().enumerate() {
                    let row = &mut block[(item - first) * width..][..width];
                    let mut residual = 1.0;
                    for (column, entry) in
                        columns[position..].iter().step_by(items.len()).enumerate()
                    {
                        if column >= skip {
                            row[column - skip] = entry * scales[item];
                        }
                        residual -= entry * entry;
                        if residual <= tolerance {
                            break;
                        }
                    }
                }
            },
        );
        factor
    }

    /// Removes from a vector in the space of the features its part in the pivots' span. Without
    /// features it does nothing.
    pub fn project_out(&self, vector: &mut [f64]) {
        if let State::Features(basis) = &self.state {
            basis.project_out(vector);
        }
    }

    fn subtract_columns(&self, items: &[usize], from: usize, values: &mut [f64]) {
        if from == self.pivots.len() {
            return;
        }
        let columns = self.columns(items, from);
        simd::vectorized(
            #[inline(always)]
            || {
                for column in columns.chunks_exact(items.len()) {
                    values
                        .iter_mut()
                        .zip(column)
                        .for_each(|(value, entry)| *value -= entry * entry);
                }
            },
        );
    }

    /// The items' entries in the factor's columns from `from` on, one column after another.
    fn columns(&self, items: &[usize], from: usize) -> Vec<f64> {
        match &self.state {
            State::Features(basis) => basis.columns(self.gram, items, from, self.precision),
            State::Entries(triangle) => triangle.columns(self.gram, &self.pivots, items, from),
        }
    }
}
