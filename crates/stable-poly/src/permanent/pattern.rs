//! Where a matrix has nonzero entries. Their values live in slices of the same order.

use std::ops::Range;

#[derive(Debug, Clone)]
pub(super) struct Pattern {
    starts: Vec<usize>,
    /// The column of each entry, row after row.
    pub(super) columns: Vec<usize>,
    pub(super) ncols: usize,
}

impl Pattern {
    /// A pattern with no rows yet, and room for so many `entries`.
    pub(super) fn new(ncols: usize, entries: usize) -> Self {
        let mut starts = Vec::with_capacity(ncols.min(entries) + 1);
        starts.push(0);
        Self { starts, columns: Vec::with_capacity(entries), ncols }
    }

    /// Makes a row of the columns pushed since the last one.
    pub(super) fn end_row(&mut self) {
        self.starts.push(self.columns.len());
    }

    pub(super) fn nrows(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn len(&self) -> usize {
        self.columns.len()
    }

    /// The positions of a row's entries.
    pub(super) fn span(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    pub(super) fn spans(&self) -> impl DoubleEndedIterator<Item = Range<usize>> {
        self.starts.windows(2).map(|pair| pair[0]..pair[1])
    }

    pub(super) fn row(&self, row: usize) -> &[usize] {
        &self.columns[self.span(row)]
    }

    /// Each entry's position, row and column.
    pub(super) fn entries(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        (0..self.nrows()).flat_map(move |i| self.span(i).map(move |at| (at, i, self.columns[at])))
    }

    pub(super) fn column_sums(&self, values: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.ncols];
        self.columns.iter().zip(values).for_each(|(&j, value)| sums[j] += value);
        sums
    }

    /// The transpose, and the position here of each of its entries.
    pub(super) fn transposed(&self) -> (Self, Vec<usize>) {
        let mut starts = vec![0; self.ncols + 1];
        self.columns.iter().for_each(|&j| starts[j + 1] += 1);
        (0..self.ncols).for_each(|j| starts[j + 1] += starts[j]);
        let mut next = starts.clone();
        let (mut columns, mut sources) = (vec![0; self.len()], vec![0; self.len()]);
        self.entries().for_each(|(at, i, j)| {
            (columns[next[j]], sources[next[j]]) = (i, at);
            next[j] += 1;
        });
        (Self { starts, columns, ncols: self.nrows() }, sources)
    }
}
