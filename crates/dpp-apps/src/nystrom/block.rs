//! Forward substitution on a block of points at once.
//!
//! While it is worked on, a block holds one column of the factor after another, so that vectors
//! run along the points however few the landmarks are.

use std::ops::Range;

use linalg_core::dense::multiply_add;
use linalg_core::{RowMatrix, View, simd};

/// Points that are worked on together, while they are in cache.
pub(super) const BLOCK_ROWS: usize = 192;
/// Columns that one matrix product serves.
const PANEL: usize = 16;

/// Turns the `fresh` columns of a block of `points` from similarities into coordinates, given the
/// columns before them and the landmarks' Cholesky factor.
pub(super) fn substitute(lower: &RowMatrix, fresh: Range<usize>, block: &mut [f64], points: usize) {
    let mut weights = [0.0; PANEL];
    for start in fresh.clone().step_by(PANEL) {
        let end = fresh.end.min(start + PANEL);
        let (earlier, panel) = block[..end * points].split_at_mut(start * points);
        if start > 0 {
            let known = View::of_rows(earlier, start, points, points);
            let rows = lower.view().rows(start..end).columns(0..start);
            multiply_add(panel, points, -1.0, rows, known);
        }
        let mut solved: [&[f64]; PANEL] = [&[]; PANEL];
        for (at, column) in panel.chunks_exact_mut(points).enumerate() {
            let row = &lower.row(start + at)[start..];
            weights.iter_mut().zip(&row[..at]).for_each(|(weight, entry)| *weight = -entry);
            simd::add_combination(column, &weights[..at], &solved[..at]);
            simd::scale(column, row[at].recip());
            solved[at] = column;
        }
    }
}

/// Writes a block's `columns` as `rows`, and takes them from a factor of similarities to one of
/// the kernel with this diagonal.
pub(super) fn write_rows(columns: &[f64], log_diagonal: &[f64], rows: &mut [f64]) {
    const RUN: usize = 8;
    let points = log_diagonal.len();
    let width = rows.len() / points;
    for first in (0..width).step_by(RUN) {
        let sources = &columns[first * points..];
        if first + RUN <= width {
            // A whole cache line of each row at a time.
            let sources: [&[f64]; RUN] =
                std::array::from_fn(|at| &sources[at * points..][..points]);
            for (point, row) in (0..points).zip(rows.chunks_exact_mut(width)) {
                let run: [f64; RUN] = std::array::from_fn(|at| sources[at][point]);
                row[first..first + RUN].copy_from_slice(&run);
            }
        } else {
            for (at, source) in (first..width).zip(sources.chunks_exact(points)) {
                rows.chunks_exact_mut(width).zip(source).for_each(|(row, &value)| row[at] = value);
            }
        }
    }
    for (row, &log) in rows.chunks_exact_mut(width).zip(log_diagonal) {
        if log != 0.0 {
            simd::scale(row, (log / 2.0).exp());
        }
    }
}
