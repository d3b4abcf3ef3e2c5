//! The way back from a table's rows to the text that they came from.

use std::io;

use rayon::prelude::*;

use super::decode;
use super::layout::Layout;
use super::lines::line_number;
use super::number::{Cell, Decimal};
use super::record::Field;
use super::scanner::{Delimiter, Scanner};
use crate::error::Result;
use crate::source::{Bytes, reserve};
use crate::table::{Buffer, Matrix, Shape};

#[derive(Debug)]
pub(crate) struct TextRows {
    pub(super) bytes: Bytes,
    pub(super) layout: Layout,
    /// Where each row starts in the decoded text.
    pub(super) starts: Vec<usize>,
    /// Each column of numbers, with its decimal mark.
    pub(super) numeric: Vec<(usize, Decimal)>,
    pub(super) label_columns: Vec<usize>,
    /// Each column that was kept as text, and whether it was named by itself.
    pub(crate) text_columns: Vec<(usize, bool)>,
    /// Whether parsing found the chosen columns finite throughout.
    pub(crate) is_complete: bool,
}

impl TextRows {
    pub(crate) fn line_of(&self, row: usize) -> usize {
        line_number(&decode(&self.bytes).0, self.starts[row])
    }

    pub(crate) fn header(&self) -> Option<&[String]> {
        self.layout.names.as_deref()
    }

    pub(crate) fn has_semicolons(&self) -> bool {
        self.layout.delimiter == Delimiter::Semicolon
    }

    /// The labels of `rows`, or of every row.
    pub(crate) fn labels(&self, rows: Option<&[usize]>) -> Option<Vec<String>> {
        (!self.label_columns.is_empty()).then(|| self.cells(&self.label_columns, rows))
    }

    /// The cells of one or more `columns`, joined by spaces, in `rows` or in every row.
    pub(crate) fn cells(&self, columns: &[usize], rows: Option<&[usize]>) -> Vec<String> {
        let (text, _) = decode(&self.bytes);
        let label = |i: usize| {
            let scanner = Scanner::new(
                &text,
                self.layout.delimiter,
                self.starts[rows.map_or(i, |rows| rows[i])],
            );
            let cell = |j| scanner.clone().nth_field(j).map_or_else(String::new, Field::to_label);
            columns[1..].iter().fold(cell(columns[0]), |label, &j| label + " " + &cell(j))
        };
        let all = 0..rows.map_or(self.starts.len(), <[_]>::len);
        if all.len() > 50_000 {
            all.into_par_iter().map(label).collect()
        } else {
            all.map(label).collect()
        }
    }

    /// Visits the cells of each of `rows`.
    pub(crate) fn try_for_each(
        &self,
        rows: &[usize],
        mut visit: impl FnMut(&mut [String]) -> io::Result<()>,
    ) -> io::Result<()> {
        let (text, _) = decode(&self.bytes);
        rows.iter().try_for_each(|&row| {
            let mut scanner = Scanner::new(&text, self.layout.delimiter, self.starts[row]);
            let mut cells: Vec<_> = scanner.fields().map(Field::to_label).collect();
            cells.resize(self.layout.width, String::new());
            visit(&mut cells)
        })
    }

    /// The position and decimal mark of each column of numbers.
    pub(crate) fn numeric_columns(&self) -> &[(usize, Decimal)] {
        &self.numeric
    }

    /// Every column of numbers, for `rows`.
    pub(crate) fn numbers(&self, rows: &[usize]) -> Result<Matrix> {
        let mut values = reserve(rows.len() * self.numeric.len())?;
        self.try_for_each(rows, |cells| {
            values.extend(
                self.numeric
                    .iter()
                    .map(|&(j, mark)| Cell::parse(&cells[j], mark).number().unwrap_or(f64::NAN)),
            );
            Ok(())
        })?;
        Ok(Matrix::new(Buffer::F64(values), Shape::by_row(rows.len(), self.numeric.len())))
    }
}
