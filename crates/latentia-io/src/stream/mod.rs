//! Reading a table as blocks of rows, in memory that does not grow with the file.

mod block;
mod input;
mod notes;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::block::Block;
use self::block::Offset;
pub(crate) use self::input::Input;
use self::notes::Notes;
use crate::array::{self, ArrayStream};
use crate::error::{Error, ErrorKind, Result};
use crate::prepare::Means;
use crate::source::{self, Bytes};
use crate::table::{Original, Table};
use crate::text::TextStream;
use crate::{Missing, Note, Reader, Scale, Schema};

/// The rows of a table, a [`Block`] at a time. It ends after its first error.
pub struct Blocks {
    reader: Reader,
    spec: PathBuf,
    input: Input,
    rows: Rows,
    /// What fills gaps, from a pass of its own.
    means: Option<Vec<f64>>,
    /// The data rows passed, dropped ones included.
    passed: usize,
    has_rows: bool,
    is_over: bool,
    notes: Notes,
    columns: Option<Schema>,
    /// The means of the first `counted` data rows, which no later pass counts again.
    seen: Means,
    counted: usize,
}

enum Rows {
    /// A small table, or one whose format or settings need all of it at once.
    Whole(Arc<Table>),
    Text(Box<TextStream>),
    Array(ArrayStream),
}

impl Blocks {
    pub(crate) fn open(reader: &Reader, spec: &Path, rewindable: bool) -> Result<Self> {
        let needs_means = reader.missing == Missing::Mean && reader.model_means().is_none();
        let input = Input::open(
            &source::split_spec(spec).0,
            rewindable || needs_means,
            reader.block_size(),
        )?;
        let (rows, input) = Rows::start(reader, spec, input)?;
        let mut blocks = Self {
            reader: reader.clone(),
            spec: spec.to_owned(),
            input,
            rows,
            means: None,
            passed: 0,
            has_rows: false,
            is_over: false,
            notes: Notes::default(),
            columns: None,
            seen: Means::default(),
            counted: 0,
        };
        if needs_means && !matches!(blocks.rows, Rows::Whole(_)) {
            blocks.means = Some(blocks.find_means()?);
            blocks.restart()?;
        }
        Ok(blocks)
    }

    /// What the reader has decided since the last call. Counts come once the rows have ended.
    pub fn take_notes(&mut self) -> Vec<Note> {
        self.notes.take(self.is_over)
    }

    /// The schema that the reader matches, or else, once a block has been read, that of the rows so
    /// far. A model should save it after the last block, since it holds the columns' means.
    pub fn schema(&self) -> Option<Schema> {
        let own = || Some(self.columns.clone()?.with_means(|| self.seen.get()));
        self.reader.selection.schema.clone().or_else(own)
    }

    /// The bytes of the file that have been read, and its length, if it has one.
    pub fn progress(&self) -> Option<(u64, u64)> {
        self.input.progress()
    }

    /// Whether [`rewind`](Self::rewind) would work.
    pub fn can_rewind(&self) -> bool {
        matches!(self.rows, Rows::Whole(_)) || self.input.file().is_some()
    }

    /// Goes back to the first row.
    ///
    /// # Errors
    ///
    /// On a long pipe, unless it was opened by [`Reader::rewindable_blocks`].
    pub fn rewind(&mut self) -> Result<(), Error> {
        self.restart().map_err(|kind| kind.at(&self.spec))
    }

    fn restart(&mut self) -> Result<()> {
        if !matches!(self.rows, Rows::Whole(_)) {
            (self.rows, self.input) = Rows::start(&self.reader, &self.spec, self.input.again()?)?;
        }
        (self.passed, self.has_rows, self.is_over) = (0, false, false);
        self.notes = Notes::default();
        Ok(())
    }

    /// The mean of the finite values of each column.
    fn find_means(&mut self) -> Result<Vec<f64>> {
        let mut means = Means::default();
        while let Some((table, _)) = self.next_unprepared()? {
            means.add(table.values());
        }
        Ok(means.get())
    }

    fn record(&mut self, table: &Table) {
        if self.reader.selection.schema.is_none() && self.passed > self.counted {
            self.columns.get_or_insert_with(|| Schema::of(table));
            self.seen.add(table.values());
            self.counted = self.passed;
        }
    }

    fn next_unprepared(&mut self) -> Result<Option<(Table, Offset)>> {
        loop {
            let (mut notes, mut offset) = (Vec::new(), Offset { rows: self.passed, lines: 0 });
            let next = match &mut self.rows {
                Rows::Text(text) if !text.is_over() => {
                    offset.lines = text.lines();
                    let rows = text
                        .next(&mut self.input, &mut notes)
                        .map_err(|kind| offset.shift(kind))?;
                    rows.map(|(frame, rows)| (frame, Original::Text(rows)))
                }
                Rows::Array(arrays) => match arrays.next(&mut self.input)? {
                    Some(array) => Some(self.reader.frame_of(array, &mut notes)?),
                    None => return Ok(None),
                },
                _ => return Ok(None),
            };
            self.notes.add(notes, offset);
            if let Some((frame, original)) = next {
                self.passed += frame.matrix.shape.nrows;
                return Ok(Some((Table::new(&self.spec, frame, original, Vec::new()), offset)));
            }
        }
    }

    fn next_block(&mut self) -> Result<Option<Block>> {
        if let Rows::Whole(table) = &self.rows {
            (self.passed, self.is_over) = (table.original_len, true);
            self.notes.add_whole(table.notes());
            return Ok(Some(Block { table: Arc::clone(table), offset: Offset::default() }));
        }
        while let Some((mut table, offset)) = self.next_unprepared()? {
            match self.reader.prepare(&mut table, self.means.as_deref()) {
                Err(ErrorKind::NoCompleteRows) => {
                    self.notes.add(vec![Note::DroppedRows((0..table.nrows()).collect())], offset);
                }
                Err(ErrorKind::ColumnCount { found, expected, .. }) => {
                    // The advice depends on the file's rows, of which a block has only some.
                    while self.passed <= expected && matches!(self.next_unprepared(), Ok(Some(_))) {
                    }
                    let fits_transposed = self.passed == expected;
                    return Err(ErrorKind::ColumnCount { found, expected, fits_transposed });
                }
                Err(kind) => return Err(offset.shift(kind)),
                Ok(()) => {
                    self.notes.add(std::mem::take(&mut table.notes), offset);
                    self.has_rows = true;
                    return Ok(Some(Block { table: Arc::new(table), offset }));
                }
            }
        }
        if self.has_rows { Ok(None) } else { Err(ErrorKind::NoCompleteRows) }
    }
}

impl Iterator for Blocks {
    type Item = Result<Block, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_over {
            return None;
        }
        let next = self.next_block().map_err(|kind| kind.at(&self.spec)).transpose();
        match &next {
            Some(Ok(block)) => self.record(&block.table),
            _ => self.is_over = true,
        }
        next
    }
}

impl Rows {
    fn start(reader: &Reader, spec: &Path, mut input: Input) -> Result<(Self, Input)> {
        let (size, head) = (reader.block_size(), input.head());
        let may_stream = head.len() >= size
            && reader.signal_format(spec, head).is_none()
            && reader.scale == Scale::None
            && reader.missing != Missing::Keep
            && !reader.overrides.keeps_text
            && source::split_spec(spec).1.is_none();
        let rows = match array::Format::of(head) {
            None if may_stream && !reader.transpose => {
                let text = TextStream::new(head, reader.overrides, reader.selection.clone(), size)?;
                Some(Self::Text(Box::new(text)))
            }
            Some(array::Format::Npy) if may_stream => {
                ArrayStream::open(&mut input, reader.transpose, size)?.map(Self::Array)
            }
            _ => None,
        };
        let rows = match rows {
            Some(rows) => rows,
            None => {
                let bytes = match input.plain_file() {
                    Some(file) => source::contents(file)?,
                    None => Bytes::Owned(source::read_limited(input.by_ref())?),
                };
                Self::Whole(Arc::new(reader.read_bytes(spec, bytes)?))
            }
        };
        Ok((rows, input))
    }
}
