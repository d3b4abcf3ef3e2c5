//! A row of text, split into its cells.

use std::ops::Range;

use super::needs_guard;
use super::number::Cell;

/// The text of one cell, without its padding and quotes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) text: &'a str,
    pub(super) quoted: bool,
}

impl Field<'_> {
    /// The text as its author meant it: with quotes undoubled, and no guard against formulas.
    pub(super) fn to_label(self) -> String {
        let text =
            self.text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(self.text);
        if self.quoted { text.replace("\"\"", "\"") } else { text.to_owned() }
    }
}

/// One row, which is one line unless a quoted field holds line breaks.
#[derive(Debug, Clone)]
pub(super) struct Record<'a> {
    /// Its bytes in the text, line end included.
    pub(super) span: Range<usize>,
    pub(super) line: &'a str,
    pub(super) fields: Vec<Field<'a>>,
    /// What each field holds under either decimal mark.
    pub(super) cells: Vec<Cell>,
}

impl Record<'_> {
    pub(super) fn len(&self) -> usize {
        self.fields.len()
    }

    /// The texts of the fields that are not blank.
    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.text).filter(|text| !text.is_empty())
    }

    pub(super) fn is_blank(&self) -> bool {
        self.filled().next().is_none()
    }

    pub(super) fn has_number(&self) -> bool {
        self.cells.iter().any(|cell| cell.is_number())
    }

    /// Whether this is a `#` comment, a rule or a code fence, in a table of `width` columns.
    pub(super) fn is_remark(&self, width: usize) -> bool {
        let line = self.line.trim_start();
        // `#1` and `#ff0000` are labels, and `#N/A` is a gap.
        let is_row =
            || self.len() == width && (self.has_number() || self.cells[0] == Cell::Missing);
        line.strip_prefix('#').is_some_and(|rest| rest.starts_with(' ') || !is_row())
            || line.starts_with("```")
            || line.bytes().all(|byte| b"-=+|:,; \t".contains(&byte))
                && (line.contains("---") || line.contains("==="))
    }
}
