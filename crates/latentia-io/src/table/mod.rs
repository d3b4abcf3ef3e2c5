//! The result of reading.

mod frame;
mod matrix;
mod text;
mod values;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use nalgebra::DMatrix;

pub(crate) use self::frame::{Frame, Original, pick};
pub(crate) use self::matrix::{Buffer, Matrix, Shape};
pub use self::text::TextColumn;
pub use self::values::Values;
use crate::error::{Column, Error, ErrorKind, Place};
use crate::prepare::{Means, Scaling, first_fault};
use crate::{Note, Schema, write};

/// Rows that stay in the cache while their columns are copied.
const TILE_ROWS: usize = 64;

/// The numbers of a file, a row an item, with their names and their way back to the file.
///
/// A table has at least one row, and one column unless [`keep_text`](crate::Reader::keep_text) is set.
#[derive(Debug)]
pub struct Table {
    pub(crate) path: PathBuf,
    pub(crate) frame: Frame,
    pub(crate) original: Original,
    pub(crate) original_len: usize,
    /// The original number of each row, if some were dropped.
    pub(crate) kept_rows: Option<Vec<usize>>,
    /// A text's labels are made when first asked for, since a string a row is slow to allocate.
    pub(crate) text_labels: OnceLock<Option<Vec<String>>>,
    pub(crate) aside: Option<Vec<f64>>,
    pub(crate) scaling: Option<Scaling>,
    pub(crate) notes: Vec<Note>,
}

impl Table {
    pub(crate) fn new(path: &Path, frame: Frame, original: Original, notes: Vec<Note>) -> Self {
        Self {
            path: path.to_owned(),
            original_len: frame.matrix.shape.nrows,
            frame,
            original,
            kept_rows: None,
            text_labels: OnceLock::new(),
            aside: None,
            scaling: None,
            notes,
        }
    }

    /// The number of rows kept.
    pub fn nrows(&self) -> usize {
        self.frame.matrix.shape.nrows
    }

    /// The number of columns of values.
    pub fn ncols(&self) -> usize {
        self.frame.matrix.shape.ncols
    }

    /// The values, with no copy.
    pub fn values(&self) -> Values<'_> {
        self.frame.matrix.values()
    }

    /// A copy of the values in double precision.
    pub fn to_matrix(&self) -> DMatrix<f64> {
        let mut matrix = DMatrix::zeros(self.nrows(), self.ncols());
        let (values, nrows) = (self.values(), self.nrows());
        for first in (0..nrows).step_by(TILE_ROWS) {
            for (j, column) in matrix.as_mut_slice().chunks_mut(nrows).enumerate() {
                let slots = column[first..].iter_mut().take(TILE_ROWS);
                slots.zip(first..).for_each(|(slot, i)| *slot = values.get(i, j));
            }
        }
        matrix
    }

    /// The name of each column of values, if the file has a header.
    pub fn column_names(&self) -> Option<&[String]> {
        self.frame.names.as_deref()
    }

    /// The name and the file's position of column `j` of the values.
    ///
    /// # Panics
    ///
    /// May panic if `j` is not below [`ncols`](Self::ncols).
    pub fn column(&self, j: usize) -> Column {
        self.frame.column(j)
    }

    /// The label of each kept row, if the file has a column of them.
    pub fn labels(&self) -> Option<&[String]> {
        match &self.original {
            Original::Text(rows) => {
                self.text_labels.get_or_init(|| rows.labels(self.kept_rows.as_deref())).as_deref()
            }
            _ => self.frame.labels.as_deref(),
        }
    }

    /// The column named by [`Reader::aside`](crate::Reader::aside): unscaled, a value a kept row.
    pub fn aside(&self) -> Option<&[f64]> {
        self.aside.as_deref()
    }

    /// How the columns were standardised, if they were.
    pub fn scaling(&self) -> Option<&Scaling> {
        self.scaling.as_ref()
    }

    /// What a model of this table must remember, to read new rows alike.
    pub fn schema(&self) -> Schema {
        Schema::of(self).with_means(|| Means::of(self.values()))
    }

    /// What the reader decided, for showing to the user.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The number of data rows in the file, dropped ones included.
    pub fn original_len(&self) -> usize {
        self.original_len
    }

    /// The number in the file of row `row`, counting data rows from 0.
    ///
    /// # Panics
    ///
    /// May panic if `row` is not below [`nrows`](Self::nrows).
    pub fn original_row(&self, row: usize) -> usize {
        self.kept_rows.as_ref().map_or(row, |kept| kept[row])
    }

    /// Where the file's row `original` is in this table, if it exists and was kept.
    pub fn position_of(&self, original: usize) -> Option<usize> {
        match &self.kept_rows {
            Some(kept) => kept.binary_search(&original).ok(),
            None => (original < self.original_len).then_some(original),
        }
    }

    /// The error for the first value that is missing or infinite, if there is one.
    ///
    /// Reading an array makes no pass over it. Call this when an algorithm meets such a value.
    pub fn missing_error(&self) -> Option<Error> {
        Some(self.first_fault()?.at(&self.path))
    }

    /// Writes `rows`, which are positions in this table, as the user had them: every column,
    /// unscaled, under the file's header. Text that goes to an array format keeps only its numbers.
    ///
    /// # Errors
    ///
    /// If a row does not exist, or as [`write_matrix`](crate::write_matrix).
    pub fn write_rows(&self, path: impl AsRef<Path>, rows: &[usize]) -> Result<(), Error> {
        let (path, nrows) = (path.as_ref(), self.nrows());
        if let Some(&row) = rows.iter().find(|&&row| row >= nrows) {
            return Err(ErrorKind::UnknownRow { row, nrows }.at(path));
        }
        write::check_output(path, [&self.path])?;
        let rows: Vec<_> = rows.iter().map(|&row| self.original_row(row)).collect();
        write::original_rows(path, &self.original, &rows).map_err(|kind| kind.at(path))
    }

    pub(crate) fn first_fault(&self) -> Option<ErrorKind> {
        first_fault(self.values(), |x| !x.is_finite()).map(|(row, j)| self.fault_at(row, j))
    }

    /// What is wrong with the value at (`row`, `j`), which is not finite.
    pub(crate) fn fault_at(&self, row: usize, j: usize) -> ErrorKind {
        let (missing, place) = (self.values().get(row, j).is_nan(), self.place(row, j));
        if missing { ErrorKind::Missing { place } } else { ErrorKind::Infinite { place } }
    }

    /// Where in the file the value at (`row`, `j`) is.
    pub(crate) fn place(&self, row: usize, j: usize) -> Place {
        let row = self.original_row(row);
        let line = match &self.original {
            Original::Text(rows) => Some(rows.line_of(row)),
            _ => None,
        };
        Place { line, row, column: self.frame.column(j) }
    }
}
