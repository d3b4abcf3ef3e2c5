//! The models behind the scikit-learn estimators. Each holds what its file holds.

mod ica;
mod nystrom;
mod parts;

pub(crate) use ica::IcaModel;
use linalg_core::checks::check_memory;
use linalg_core::{Real, RowMatrix, View};
pub(crate) use nystrom::LandmarkModel;
pub(crate) use parts::PartsModel;

use crate::call::{Outcome, progress};

/// The multiply-adds between two chances for Ctrl-C: a few tenths of a second.
const BLOCK_WORK: usize = 1 << 33;
/// What even a narrow row costs, in the same units.
const LEAST_ROW_WORK: usize = 1 << 10;

/// Maps each row to `width` numbers a block at a time, for calls that take no progress callback.
fn map_rows<T: Real>(
    table: View<'_, T>,
    width: usize,
    map: &dyn Fn(View<'_, T>) -> Outcome<RowMatrix<T>>,
) -> Outcome<RowMatrix<T>> {
    let step = BLOCK_WORK.div_ceil(table.ncols().saturating_mul(width).max(LEAST_ROW_WORK));
    if table.nrows() <= step {
        return map(table);
    }
    check_memory(table.nrows(), width, "transform fewer rows at a time")?;
    let mut result = RowMatrix::zeros(table.nrows(), width);
    for first in (0..table.nrows()).step_by(step) {
        let rows = first..table.nrows().min(first + step);
        progress().report("transforming", first, table.nrows())?;
        // The whole table fails too, and its error counts rows from the top.
        let Ok(block) = map(table.rows(rows.clone())) else { return map(table) };
        result.as_mut_slice()[rows.start * width..rows.end * width]
            .copy_from_slice(block.as_slice());
    }
    Ok(result)
}
