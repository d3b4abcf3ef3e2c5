//! Forward substitution on many rows at once, as matrix products.

use std::ops::Range;

use linalg_core::dense::multiply_add;
use linalg_core::{RowMatrix, View, simd};

/// Rows that go through all panels together, while they are in cache.
pub(super) const BLOCK_ROWS: usize = 192;
const WIDEST: usize = 32;
/// An explicit inverse loses as many digits as its diagonal spans, so a panel ends at this ratio.
const WIDEST_RATIO: f64 = 100.0;

/// A few neighbouring columns of the factor, which are found together.
#[derive(Debug, Clone)]
pub(super) struct Panel {
    pub(super) columns: Range<usize>,
    /// These landmarks' earlier coordinates, a column for each landmark.
    earlier: RowMatrix,
    /// The inverse of their own triangle, transposed.
    inverse: RowMatrix,
}

impl Panel {
    /// Panels that cover `columns`, given the landmarks' Cholesky factor.
    pub(super) fn cover(lower: &RowMatrix, columns: Range<usize>) -> Vec<Self> {
        let mut panels = Vec::new();
        let mut start = columns.start;
        while start < columns.end {
            let (mut least, mut most) = (f64::INFINITY, 0.0f64);
            let fits = |&column: &usize| {
                let pivot = lower[(column, column)];
                (least, most) = (least.min(pivot), most.max(pivot));
                most <= WIDEST_RATIO * least
            };
            let width = (start..columns.end).take(WIDEST).take_while(fits).count().max(1);
            panels.push(Self::new(lower, start..start + width));
            start += width;
        }
        panels
    }

    fn new(lower: &RowMatrix, columns: Range<usize>) -> Self {
        let (start, width) = (columns.start, columns.len());
        let mut inverse = RowMatrix::zeros(width, width);
        for unit in 0..width {
            let solution = inverse.row_mut(unit);
            for at in unit..width {
                let row = &lower.row(start + at)[start..];
                let known = simd::dot(&row[..at], &solution[..at]);
                solution[at] = (f64::from(at == unit) - known) / row[at];
            }
        }
        let earlier = RowMatrix::from_fn(start, width, |row, at| lower[(start + at, row)]);
        Self { columns, earlier, inverse }
    }

    /// Fills these columns of `block`, which hold zeros, from the columns before them and the
    /// rows' `similarities` to these landmarks, which it overwrites.
    pub(super) fn solve(&self, block: &mut [f64], stride: usize, similarities: &mut [f64]) {
        let (start, width, rows) = (self.columns.start, self.columns.len(), block.len() / stride);
        if start > 0 {
            let known = View::of_rows(block, rows, start, stride);
            multiply_add(similarities, width, -1.0, known, self.earlier.view());
        }
        let unexplained = View::of_rows(similarities, rows, width, width);
        multiply_add(&mut block[start..], stride, 1.0, unexplained, self.inverse.view());
    }
}
