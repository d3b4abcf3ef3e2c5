//! The settings, and the path from a file to a table.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::array::Array;
use crate::error::{Column, Error, ErrorKind, Result};
use crate::prepare::{self, Missing, Scale};
use crate::selection::Selection;
use crate::source::Bytes;
use crate::table::{Frame, Original, Table};
use crate::text::{self, Decimal, Delimiter, Overrides};
use crate::{Blocks, Note, Schema, array, source};

const BLOCK_BYTES: usize = 4 << 20;
/// The layout of a text is judged from its first block.
const LEAST_BLOCK_BYTES: usize = 1 << 16;

/// Settings for reading a table. What is not set is worked out from the file.
///
/// Columns are chosen by a comma-separated list of names, positions from 0 (or from -1 at the
/// end), and ranges that include both ends: `"age,3-5,height:weight"`. A name wins over a position.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Reader {
    pub(crate) selection: Selection,
    pub(crate) overrides: Overrides,
    pub(crate) transpose: bool,
    pub(crate) missing: Missing,
    pub(crate) scale: Scale,
    pub(crate) channels: Option<usize>,
    pub(crate) channel_names: Option<Vec<String>>,
    block_bytes: Option<usize>,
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

    /// Keeps columns of words as [`Table::text_columns`], even those named in
    /// [`columns`](Self::columns). The table may then have no column of numbers.
    pub fn keep_text(mut self, keep: bool) -> Self {
        self.overrides.keeps_text = keep;
        self
    }

    /// Reads the columns that a model was fitted to, in its order, with its scaling and means.
    ///
    /// They are found by name, and others are left out with a note. Where either side has no names,
    /// a file as wide as the first gives the same positions, and any other its columns of numbers.
    pub fn matching(mut self, schema: Schema) -> Self {
        self.selection.schema = Some(schema);
        self.scale(Scale::None)
    }

    /// Sets about how much of a file a block holds: 4 MiB by default, and at least 64 KiB.
    pub fn block_bytes(mut self, bytes: usize) -> Self {
        self.block_bytes = Some(bytes);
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
        let bytes = source::load(&source::split_spec(spec).0);
        bytes.and_then(|bytes| self.read_bytes(spec, bytes)).map_err(|kind| kind.at(spec))
    }

    /// Reads several files at once. A column to [`drop`](Self::drop) need be in only one of them.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read), for the first file that fails.
    pub fn read_each(&self, specs: &[PathBuf]) -> Result<Vec<Table>, Error> {
        let mut reader = self.clone();
        reader.selection.may_lack_dropped = specs.len() > 1;
        let tables: Vec<_> = specs.par_iter().map(|spec| reader.read(spec)).collect();
        let tables = tables.into_iter().collect::<Result<Vec<_>, _>>()?;
        for note in tables.iter().take(1).flat_map(Table::notes) {
            if let Note::NothingToDrop(name) = note
                && tables.iter().all(|table| table.notes.contains(note))
            {
                let (first, name) = (&tables[0].frame, name.clone());
                let (last, names) = (first.file_width - 1, first.names.clone().unwrap_or_default());
                return Err(ErrorKind::UnknownColumn { name, last, names }.at(&specs[0]));
            }
        }
        Ok(tables)
    }

    /// Reads what [`read`](Self::read) would, as blocks of rows.
    ///
    /// Text and `.npy` take bounded memory, gzipped or piped too; the first block decides which
    /// columns of a text are numbers. The table is one block if it is `.npz`, `.mat`, transposed
    /// text or a column-major `.npy` that cannot seek, or is to be scaled or keep gaps or text.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read). A fault further down the file comes in place of its block.
    pub fn blocks(&self, spec: impl AsRef<Path>) -> Result<Blocks, Error> {
        Blocks::open(self, spec.as_ref(), false).map_err(|kind| kind.at(spec.as_ref()))
    }

    /// As [`blocks`](Self::blocks), but a long pipe goes through a temporary file, to be read twice.
    ///
    /// # Errors
    ///
    /// As [`blocks`](Self::blocks).
    pub fn rewindable_blocks(&self, spec: impl AsRef<Path>) -> Result<Blocks, Error> {
        Blocks::open(self, spec.as_ref(), true).map_err(|kind| kind.at(spec.as_ref()))
    }

    pub(crate) fn block_size(&self) -> usize {
        self.block_bytes.unwrap_or(BLOCK_BYTES).max(LEAST_BLOCK_BYTES)
    }

    pub(crate) fn read_bytes(&self, spec: &Path, bytes: Bytes) -> Result<Table> {
        let mut notes = Vec::new();
        let (frame, original) = match self.signal_format(spec, &bytes) {
            Some(format) => self.read_signal(format, spec, bytes, &mut notes)?,
            None => self.read_frame(bytes, source::split_spec(spec).1, &mut notes)?,
        };
        let mut table = Table::new(spec, frame, original, notes);
        self.prepare(&mut table, None)?;
        Ok(table)
    }

    /// The means that a model recorded, if they serve every column that is read.
    pub(crate) fn model_means(&self) -> Option<&[f64]> {
        self.selection.schema.as_ref().filter(|_| self.selection.aside.is_none())?.means()
    }

    /// Settles the gaps and the scale. `means` stand in for those of the table, if it is a block.
    pub(crate) fn prepare(&self, table: &mut Table, means: Option<&[f64]>) -> Result<()> {
        let has_aside = self.selection.aside.is_some();
        if table.ncols() <= usize::from(has_aside) && !self.overrides.keeps_text {
            return Err(ErrorKind::NoColumns);
        }
        let width = table.frame.file_width;
        let is_ignored = self.channels.is_some_and(|count| count != width);
        table.notes.extend(is_ignored.then_some(Note::OwnChannels(width)));
        let recorded = self.model_means().filter(|means| means.len() == table.ncols());
        prepare::finish(table, self.missing, recorded.or(means), self.scale, has_aside)?;
        let is_filled = table.notes.iter().any(|note| matches!(note, Note::FilledGaps(_)));
        table.notes.extend((is_filled && recorded.is_some()).then_some(Note::ModelMeans));
        self.selection.schema.as_ref().map_or(Ok(()), |schema| schema.finish(table))
    }

    /// The chosen columns, with the one to set aside last.
    fn read_frame(
        &self,
        bytes: Bytes,
        name: Option<&str>,
        notes: &mut Vec<Note>,
    ) -> Result<(Frame, Original)> {
        if let Some(format) = array::Format::of(&bytes) {
            let mut array = format.read(bytes, name)?;
            if self.transpose {
                array.shape = array.shape.transposed();
            }
            return self.frame_of(array, notes);
        }
        array::refuse_name(name)?;
        let keep_gaps = self.missing == Missing::Keep;
        if self.transpose {
            let overrides = Overrides { keeps_text: false, ..self.overrides };
            let (frame, rows) =
                text::read(bytes, overrides, &Selection::default(), keep_gaps, notes)?;
            let frame = Frame { labels: rows.labels(None), ..frame }.transposed();
            return Ok((self.select(frame.clone(), notes)?, Original::Transposed(frame)));
        }
        let (frame, rows) = text::read(bytes, self.overrides, &self.selection, keep_gaps, notes)?;
        Ok((frame, Original::Text(rows)))
    }

    pub(crate) fn frame_of(
        &self,
        array: Array,
        notes: &mut Vec<Note>,
    ) -> Result<(Frame, Original)> {
        if array.imaginary.is_some() {
            return Err(ErrorKind::Complex);
        }
        if self.channel_names.is_some() {
            return self.named_frames(array.to_matrix()?, None, notes);
        }
        Ok((self.select(Frame::unnamed(array.to_matrix()?), notes)?, Original::Array(array)))
    }

    /// Applies the selection to a frame that holds only numbers.
    pub(crate) fn select(&self, mut frame: Frame, notes: &mut Vec<Note>) -> Result<Frame> {
        if self.selection.is_empty() {
            return Ok(frame);
        }
        let names = frame.names.as_deref();
        let mut chosen = self.selection.resolve(frame.matrix.shape.ncols, names, notes)?;
        notes.extend(chosen.unused_note(&chosen.labels, names));
        frame.label_columns = chosen.labels.iter().map(|&j| Column::new(j, names)).collect();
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
