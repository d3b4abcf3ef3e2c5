//! The models behind the scikit-learn estimators. Each holds what its file holds.

mod ica;
mod nystrom;
mod parts;

use std::ops::Range;

pub(crate) use ica::IcaModel;
use linalg_core::checks::check_memory;
use linalg_core::{Real, RowMatrix, View};
pub(crate) use nystrom::LandmarkModel;
pub(crate) use parts::PartsModel;

use crate::call::{Outcome, progress};

/// The multiply-adds between two chances for Ctrl-C: a few tenths of a second.
const BLOCK_WORK: usize = 1 << 33;

/// Blocks of the rows of `table`, for a model that makes `width` numbers of each.
fn blocks<T: Real>(table: View<'_, T>, width: usize) -> Vec<Range<usize>> {
    let (rows, work) = (table.nrows(), table.ncols().saturating_mul(width).max(1 << 10));
    let step = (BLOCK_WORK / work).max(1).next_multiple_of(1 << 10);
    (0..rows).step_by(step).map(|first| first..rows.min(first + step)).collect()
}

/// Maps rows a block at a time, for the calls that take no progress callback.
fn map_rows<T: Real>(
    table: View<'_, T>,
    width: usize,
    map: &dyn Fn(View<'_, T>) -> Outcome<RowMatrix<T>>,
) -> Outcome<RowMatrix<T>> {
    let blocks = blocks(table, width);
    if blocks.len() < 2 {
        return map(table);
    }
    check_memory(table.nrows(), width, "transform fewer rows at a time")?;
    let mut result = RowMatrix::zeros(table.nrows(), width);
    for rows in blocks {
        progress().report("transforming", rows.start, table.nrows())?;
        // The whole table fails too, and its error counts rows from the top.
        let Ok(block) = map(table.rows(rows.clone())) else { return map(table) };
        result.as_mut_slice()[rows.start * width..rows.end * width]
            .copy_from_slice(block.as_slice());
    }
    Ok(result)
}
