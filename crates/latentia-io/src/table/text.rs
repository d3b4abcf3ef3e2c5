//! A table's cells as text.

use super::{Original, Table};
use crate::error::{Column, Error, ErrorKind};
use crate::selection::Selection;
use crate::text::TextRows;

/// A column of words, kept by [`Reader::keep_text`](crate::Reader::keep_text).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextColumn {
    /// Its name and position.
    pub column: Column,
    /// Its text in each kept row.
    pub cells: Vec<String>,
    /// Whether [`Reader::columns`](crate::Reader::columns) named it by itself, and not in a range.
    pub is_demanded: bool,
}

impl Table {
    /// The chosen columns that hold words, if the reader was to keep them. One may give the labels too.
    pub fn text_columns(&self) -> Vec<TextColumn> {
        let Original::Text(rows) = &self.original else { return Vec::new() };
        let column = |&(j, is_demanded): &(usize, bool)| TextColumn {
            column: Column::new(j, rows.header()),
            cells: self.words(rows, j),
            is_demanded,
        };
        rows.text_columns.iter().map(column).collect()
    }

    /// The text in each kept row of any column of the file, given by its name or position.
    ///
    /// # Errors
    ///
    /// If there is no such column, or the file is not text or was transposed.
    pub fn text(&self, column: &str) -> Result<Vec<String>, Error> {
        let Original::Text(rows) = &self.original else {
            let remedy = "save the table as CSV, with a row an item";
            return Err(
                ErrorKind::unsupported(format!("{column:?} as text"), remedy).at(&self.path)
            );
        };
        let j = Selection::one(column, self.frame.file_width, rows.header());
        Ok(self.words(rows, j.map_err(|kind| kind.at(&self.path))?))
    }

    /// No-break spaces become plain ones, so that cells that look alike are equal.
    fn words(&self, rows: &TextRows, j: usize) -> Vec<String> {
        let cells = rows.cells(&[j], self.kept_rows.as_deref());
        cells.into_iter().map(|cell| cell.replace('\u{a0}', " ")).collect()
    }
}
