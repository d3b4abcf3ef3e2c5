//! Square non-negative blocks, as the bounds and the estimate need them.

use std::borrow::Cow;

use crate::Error;
use crate::permanent::matrix::check_size;
use crate::permanent::pattern::Pattern;
use crate::permanent::scaling::Logs;
use crate::permanent::{Matrix, blocks};

pub(in crate::permanent) struct Square {
    pattern: Pattern,
    logs: Vec<f64>,
}

impl Square {
    /// Blocks whose permanents multiply to that of `matrix`, or `None` if that is zero.
    pub(in crate::permanent) fn split(matrix: &Matrix) -> Result<Option<Vec<Self>>, Error> {
        matrix.require_non_negative()?;
        let padded =
            |blocks: Vec<Cow<'_, Matrix>>| blocks.iter().map(|block| Self::padded(block)).collect();
        blocks::split(matrix).map(padded).transpose()
    }

    /// A rectangle gains constant rows. The `k`th holds `1 / k`, which undoes their orderings.
    fn padded(block: &Matrix) -> Result<Self, Error> {
        let (rows, columns) = block.shape();
        check_size((columns - rows).saturating_mul(columns))
            .map_err(|_| Error::TooLong { rows, columns })?;
        let (mut pattern, mut logs) = (block.pattern.clone(), block.logs());
        for k in 1..=columns - rows {
            pattern.columns.extend(0..columns);
            pattern.end_row();
            logs.resize(pattern.len(), -(k as f64).ln());
        }
        Ok(Self { pattern, logs })
    }

    /// As many iterations for each block as take a second or two in all.
    pub(in crate::permanent) fn affordable_iterations(blocks: &[Self]) -> usize {
        let work: usize =
            blocks.iter().map(|block| block.logs.len() + 4 * block.pattern.ncols).sum();
        (50_000_000 / work.max(1)).clamp(20, 2000)
    }

    pub(in crate::permanent) fn logs(&self) -> Logs<'_> {
        Logs { pattern: &self.pattern, logs: &self.logs }
    }
}
