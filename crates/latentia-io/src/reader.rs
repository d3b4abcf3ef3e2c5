//! The settings, and the path from a file to a table.

use std::path::Path;
use std::sync::OnceLock;

use crate::error::{Error, ErrorKind, Result};
use crate::prepare::{self, Missing, Scale};
use crate::selection::Selection;
use crate::table::{Frame, Original, Table};
use crate::text::{self, Decimal, Delimiter, Overrides};
use crate::{Note, array, source};

/// Settings for reading a table. What is not set is worked out from the file.
///
/// Columns are chosen by a comma-separated list of names, positions from 0 (or from -1 at the
/// end), and ranges that include both ends: `"age,3-5,height:weight"`. A name wins over a position.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Reader {
    selection: Selection,
    overrides: Overrides,
    transpose: bool,
    missing: Missing,
    scale: Scale,
}

impl Reader {
    /// A reader that takes every column of numbers, refuses gaps and scales nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses only these columns, in this order.
    pub fn columns(mut self, list: impl Into<String>) -> Self {
        self.selection.columns = Some(list.into());
        self
    }

    /// Leaves these columns out.
    pub fn drop(mut self, list: impl Into<String>) -> Self {
        self.selection.drop = Some(list.into());
        self
    }

    /// Takes the rows' labels from these columns, joined by spaces.
    pub fn label(mut self, list: impl Into<String>) -> Self {
        self.selection.label = Some(list.into());
        self
    }

    /// Moves one column of numbers, such as scores, from the values to [`Table::aside`].
    pub fn aside(mut self, column: impl Into<String>) -> Self {
        self.selection.aside = Some(column.into());
        self
    }

    /// Reads a file that has an item a column. Columns are chosen after transposing.
    pub fn transpose(mut self, transpose: bool) -> Self {
        self.transpose = transpose;
        self
    }

    /// Sets what happens to gaps.
    pub fn missing(mut self, missing: Missing) -> Self {
        self.missing = missing;
        self
    }

    /// Sets whether columns are standardised.
    pub fn scale(mut self, scale: Scale) -> Self {
        self.scale = scale;
        self
    }

    /// Sets what separates the cells of a text file.
    pub fn delimiter(mut self, delimiter: Delimiter) -> Self {
        self.overrides.delimiter = Some(delimiter);
        self
    }

    /// Sets the decimal mark of a text file.
    pub fn decimal(mut self, decimal: Decimal) -> Self {
        self.overrides.decimal = Some(decimal);
        self
    }

    /// Says whether a text file has a header.
    pub fn header(mut self, header: bool) -> Self {
        self.overrides.header = Some(header);
        self
    }

    /// Reads `FILE`, the array `FILE:NAME`, or `-` for standard input. The contents decide the format.
    ///
    /// Large files are mapped into memory, so they must not be modified while the table lives.
    /// Under [`Missing::Refuse`] an array is not searched for gaps: see [`Table::missing_error`].
    ///
    /// # Errors
    ///
    /// If the file cannot be read as a table of numbers. The message names the place and the way out.
    pub fn read(&self, spec: impl AsRef<Path>) -> Result<Table, Error> {
        let spec = spec.as_ref();
        self.read_table(spec).map_err(|kind| kind.at(spec))
    }

    fn read_table(&self, spec: &Path) -> Result<Table> {
        let mut notes = Vec::new();
        let (frame, original) = self.read_frame(spec, &mut notes)?;
        let has_aside = self.selection.aside.is_some();
        if frame.matrix.shape.ncols <= usize::from(has_aside) {
            return Err(ErrorKind::NoColumns);
        }
        let mut table = Table {
            path: spec.to_owned(),
            original_len: frame.matrix.shape.nrows,
            frame,
            original,
            kept_rows: None,
            text_labels: OnceLock::new(),
            aside: None,
            scaling: None,
            notes,
        };
        prepare::finish(&mut table, self.missing, self.scale, has_aside)?;
        Ok(table)
    }

    /// The chosen columns, with the one to set aside last.
    fn read_frame(&self, spec: &Path, notes: &mut Vec<Note>) -> Result<(Frame, Original)> {
        let (path, name) = source::split_spec(spec);
        let bytes = source::load(&path)?;
        if let Some(format) = array::Format::of(&bytes) {
            let mut array = format.read(bytes, name)?;
            if self.transpose {
                array.shape = array.shape.transposed();
            }
            return Ok((self.select(Frame::unnamed(array.to_matrix()?))?, Original::Array(array)));
        }
        array::refuse_name(name)?;
        let keep_gaps = self.missing == Missing::Keep;
        if self.transpose {
            let (frame, rows) =
                text::read(bytes, self.overrides, &Selection::default(), keep_gaps, notes)?;
            let frame = Frame { labels: rows.labels(None), ..frame }.transposed();
            return Ok((self.select(frame.clone())?, Original::Transposed(frame)));
        }
        let (frame, rows) = text::read(bytes, self.overrides, &self.selection, keep_gaps, notes)?;
        Ok((frame, Original::Text(rows)))
    }

    /// Applies the selection to a frame that holds only numbers.
    fn select(&self, mut frame: Frame) -> Result<Frame> {
        if self.selection.is_empty() {
            return Ok(frame);
        }
        let mut chosen =
            self.selection.resolve(frame.matrix.shape.ncols, frame.names.as_deref())?;
        if !chosen.labels.is_empty() {
            let values = frame.matrix.values();
            let label =
                |row| itertools::join(chosen.labels.iter().map(|&j| values.get(row, j)), " ");
            frame.labels = Some((0..values.shape().0).map(label).collect());
        }
        chosen.candidates.extend(chosen.aside);
        if chosen.candidates.is_empty() {
            return Err(ErrorKind::NoColumns);
        }
        frame.select_columns(&chosen.candidates)
    }
}
