use std::ops::Range;

use linalg_core::dense::{multiply, multiply_add};
use linalg_core::{RowMatrix, View, simd};

/// The numbers in L = diag(d) + VVᵀ + (BCᵀ - CBᵀ), or a gradient with respect to them.
///
/// With F = \[V B C\] this is diag(d) + FWFᵀ, where W is a fixed rotation: the identity on V, and
/// a quarter turn from each column of B to that of C.
#[derive(Debug, Clone)]
pub(crate) struct Weights {
    pub(crate) diagonal: Vec<f64>,
    /// F, with a row for each item.
    pub(crate) factor: RowMatrix,
    /// The columns of V.
    pub(crate) rank: usize,
}

impl Weights {
    pub(crate) fn zeros_like(&self) -> Self {
        let factor = RowMatrix::zeros(self.items(), self.width());
        Self { diagonal: vec![0.0; self.items()], factor, rank: self.rank }
    }

    pub(crate) fn items(&self) -> usize {
        self.diagonal.len()
    }

    pub(crate) fn width(&self) -> usize {
        self.factor.ncols()
    }

    /// The columns of B, and of C.
    pub(crate) fn skew_rank(&self) -> usize {
        (self.width() - self.rank) / 2
    }

    /// Where V, B and C lie in a row of the factor.
    pub(crate) fn parts(&self) -> [Range<usize>; 3] {
        let middle = self.rank + self.skew_rank();
        [0..self.rank, self.rank..middle, middle..self.width()]
    }

    pub(crate) fn add_scaled(&mut self, scale: f64, other: &Self) {
        simd::add_scaled(&mut self.diagonal, scale, &other.diagonal);
        simd::add_scaled(self.factor.as_mut_slice(), scale, other.factor.as_slice());
    }

    pub(crate) fn entry(&self, row: usize, column: usize) -> f64 {
        let ([v, b, c], left, right) =
            (self.parts(), self.factor.row(row), self.factor.row(column));
        let symmetric = simd::dot(&left[v.clone()], &right[v]);
        if row == column {
            return self.diagonal[row] + symmetric;
        }
        let skew = |first: &[f64], second: &[f64]| simd::dot(&first[b.clone()], &second[c.clone()]);
        symmetric + (skew(left, right) - skew(right, left))
    }

    /// L, whole.
    pub(crate) fn dense(&self) -> RowMatrix {
        let (items, factor) = (self.items(), self.factor.view());
        let mut kernel = multiply(turned(factor, self.rank).view(), factor.transpose());
        (0..items).for_each(|item| kernel[(item, item)] = self.entry(item, item));
        kernel
    }

    /// The gradient of a function of L whose differential is tr(H dL).
    pub(crate) fn pull_back(&self, h: &RowMatrix) -> Self {
        let (items, width, factor) = (self.items(), self.width(), self.factor.view());
        let mut gradient = self.zeros_like();
        gradient.diagonal = (0..items).map(|item| h[(item, item)]).collect();
        for (sign, columns) in [(1.0, 0..self.rank), (-1.0, self.rank..width)] {
            if columns.is_empty() {
                continue;
            }
            let folded = RowMatrix::from_fn(items, items, |i, j| h[(i, j)] + sign * h[(j, i)]);
            gradient.factor.for_each_block(128, items * items * width, |first, block| {
                let rows = folded.view().rows(first..first + block.len() / width);
                let right = factor.columns(columns.clone());
                multiply_add(&mut block[columns.start..], width, 1.0, rows, right);
            });
        }
        gradient.turn();
        gradient
    }

    /// W.
    pub(crate) fn core(&self) -> RowMatrix {
        let mut core = RowMatrix::from_fn(self.width(), self.width(), |i, j| f64::from(i == j));
        turn(&mut core, self.rank);
        core
    }

    /// Replaces F with FW.
    pub(crate) fn turn(&mut self) {
        turn(&mut self.factor, self.rank);
    }
}

/// The rows of a factor times W.
pub(crate) fn turned(rows: View<'_, f64>, rank: usize) -> RowMatrix {
    let mut copy = RowMatrix::from_view(rows);
    turn(&mut copy, rank);
    copy
}

/// Replaces \[V B C\] with \[V -C B\].
fn turn(factor: &mut RowMatrix, rank: usize) {
    let skew_rank = (factor.ncols() - rank) / 2;
    for row in 0..factor.nrows() {
        let (b, c) = factor.row_mut(row)[rank..].split_at_mut(skew_rank);
        b.iter_mut().zip(c).for_each(|(b, c)| (*b, *c) = (-*c, *b));
    }
}
