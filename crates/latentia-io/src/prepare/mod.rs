//! From the numbers in a file to the values that an algorithm should see.

mod gaps;
mod hints;
mod means;
mod scale;

pub use self::gaps::Missing;
pub(crate) use self::gaps::first_fault;
pub(crate) use self::hints::about_column;
pub(crate) use self::means::Means;
pub use self::scale::{Scale, Scaling};
use crate::error::Result;
use crate::table::{Original, Table};

/// Settles the gaps, sets the last column aside if asked to, and scales the rest.
pub(crate) fn finish(
    table: &mut Table,
    missing: Missing,
    means: Option<&[f64]>,
    scale: Scale,
    has_aside: bool,
) -> Result<()> {
    let is_text = !matches!(table.original, Original::Array(_) | Original::Recording(_));
    // A pass over a mapped array can cost more than the algorithm, which checks it anyway.
    let is_untouched =
        !is_text && missing == Missing::Refuse && scale != Scale::Standard && !has_aside;
    let is_complete = matches!(&table.original, Original::Text(rows) if rows.is_complete);
    if !is_untouched && !is_complete {
        gaps::settle(table, missing, means)?;
    }
    if has_aside {
        let last = table.ncols() - 1;
        table.aside = Some(table.values().column(last).collect());
        table.frame = table.frame.clone().select_columns(&Vec::from_iter(0..last))?;
    }
    if is_text {
        table.notes.extend(hints::about(&table.frame));
    }
    scale::apply(table, scale, is_text)
}
