//! Missing values.

use super::Means;
use crate::Note;
use crate::error::{ErrorKind, Result};
use crate::table::{Table, Values};

/// What to do with a missing value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Missing {
    /// Fail, naming its place.
    #[default]
    Refuse,
    /// Leave its row out. The other rows keep their original numbers.
    Drop,
    /// Put the mean of its column in its place: that of a model's own table, if one is matched.
    Mean,
    /// Leave NaN in its place, even where a whole row or column is missing.
    Keep,
}

/// The row and column of the first value that is at fault.
pub(crate) fn first_fault(
    values: Values<'_>,
    is_fault: impl Fn(f64) -> bool,
) -> Option<(usize, usize)> {
    let (nrows, ncols) = values.shape();
    let mut row = vec![0.0; ncols];
    (0..nrows).find_map(|i| {
        values.copy_row(i, &mut row);
        Some((i, row.iter().position(|&x| is_fault(x))?))
    })
}

pub(super) fn settle(table: &mut Table, missing: Missing, means: Option<&[f64]>) -> Result<()> {
    if missing == Missing::Keep {
        return Ok(());
    }
    let Some((row, j)) = first_fault(table.values(), |x| !x.is_finite()) else {
        return Ok(());
    };
    if missing == Missing::Refuse {
        return Err(table.fault_at(row, j));
    }
    if let Some((row, j)) = first_fault(table.values(), f64::is_infinite) {
        return Err(table.fault_at(row, j));
    }
    if missing == Missing::Drop { drop_rows(table) } else { fill_with_means(table, means) }
}

fn drop_rows(table: &mut Table) -> Result<()> {
    let (mut kept, mut dropped) = (Vec::new(), Vec::new());
    table.values().for_each_row(|i, row| {
        if row.iter().any(|x| x.is_nan()) { dropped.push(i) } else { kept.push(i) }
    });
    if kept.is_empty() {
        return Err(ErrorKind::NoCompleteRows);
    }
    table.frame = table.frame.select_rows(&kept)?;
    table.kept_rows = Some(kept);
    table.notes.push(Note::DroppedRows(dropped));
    Ok(())
}

fn fill_with_means(table: &mut Table, means: Option<&[f64]>) -> Result<()> {
    let means = means.map_or_else(|| Means::of(table.values()), <[_]>::to_vec);
    if let Some(j) = means.iter().position(|mean| mean.is_nan()) {
        return Err(ErrorKind::NoMean { column: table.frame.column(j) });
    }
    let mut gaps = 0;
    table.values().for_each_row(|_, row| gaps += row.iter().filter(|x| x.is_nan()).count());
    table.frame.matrix = table.frame.matrix.map(|j, x| if x.is_nan() { means[j] } else { x })?;
    table.notes.push(Note::FilledGaps(gaps));
    Ok(())
}
