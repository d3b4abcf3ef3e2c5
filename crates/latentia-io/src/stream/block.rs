//! Some consecutive rows, and where in their file they are.

use std::sync::Arc;

use crate::error::{Error, ErrorKind, Place};
use crate::table::{Table, Values};

/// One or more consecutive rows of a table. Every block of a table has the same columns.
#[derive(Debug)]
pub struct Block {
    pub(super) table: Arc<Table>,
    pub(super) offset: Offset,
}

impl Block {
    /// The number of rows kept.
    pub fn nrows(&self) -> usize {
        self.table.nrows()
    }

    /// The values, with no copy.
    pub fn values(&self) -> Values<'_> {
        self.table.values()
    }

    /// The label of each row, if the file has a column of them.
    pub fn labels(&self) -> Option<&[String]> {
        self.table.labels()
    }

    /// Where in the file this block's value at (`row`, `column`) is.
    ///
    /// # Panics
    ///
    /// May panic if the block has no such value.
    pub fn place(&self, row: usize, column: usize) -> Place {
        let mut place = self.table.place(row, column);
        self.offset.shift_place(&mut place);
        place
    }

    /// As [`Table::missing_error`].
    pub fn missing_error(&self) -> Option<Error> {
        Some(self.offset.shift(self.table.first_fault()?).at(&self.table.path))
    }
}

/// How much of a file comes before a block.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Offset {
    pub(super) rows: usize,
    pub(super) lines: usize,
}

impl Offset {
    /// Turns an error's place in a block into its place in the file.
    pub(super) fn shift(self, mut kind: ErrorKind) -> ErrorKind {
        match &mut kind {
            ErrorKind::Ragged { line, .. } | ErrorKind::AmbiguousDecimal { line, .. } => {
                *line += self.lines
            }
            ErrorKind::Missing { place } | ErrorKind::Infinite { place } => self.shift_place(place),
            ErrorKind::NotANumber { place, first_row, .. } => {
                self.shift_place(place);
                *first_row &= self.rows == 0;
            }
            _ => {}
        }
        kind
    }

    fn shift_place(self, place: &mut Place) {
        place.row += self.rows;
        place.line = place.line.map(|line| line + self.lines);
    }
}
