//! Recordings of several channels: WAV, EDF, BDF, and raw frames of `f32`.

mod edf;
mod locations;
pub(crate) mod wav;

use std::path::Path;

pub(crate) use self::edf::Edf;
pub use self::locations::Locations;
use self::wav::WavFormat;
use crate::array::{self, Array, Element};
use crate::error::{Error, ErrorKind, Result};
use crate::prepare::about_column;
use crate::source::{Bytes, split_spec};
use crate::table::{Buffer, Frame, Matrix, Original, Shape, Table};
use crate::write::SignalFormat;
use crate::{Note, Reader};

/// A recording as its file has it.
#[derive(Debug)]
pub(crate) enum Recording {
    /// Every channel, of a WAV file if there is a format.
    Frames(Frame, Option<WavFormat>),
    Edf(Edf),
}

/// The formats that are neither text nor arrays.
#[derive(Clone, Copy)]
pub(crate) enum Format {
    Wav,
    Edf,
    Raw,
}

impl Reader {
    /// Reads a file that has no header as frames of this many little-endian `f32`, as in `.fdt`.
    pub fn channels(mut self, count: usize) -> Self {
        self.channels = Some(count);
        self
    }

    /// Names the columns of a binary file that has no names. It must have as many columns.
    pub fn channel_names(mut self, names: Vec<String>) -> Self {
        self.channel_names = Some(names);
        self
    }

    /// As [`read`](Self::read), but leaves out columns that count time or rows, unless they were
    /// chosen by [`columns`](Self::columns).
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn read_channels(&self, spec: impl AsRef<Path>) -> Result<Table, Error> {
        let mut table = self.read(&spec)?;
        if self.selection.columns.is_some() || table.rate().is_some() {
            return Ok(table);
        }
        let is_axis = |&j: &usize| {
            let column = || table.values().column(j);
            about_column(&table.frame, j).is_some()
                && column().is_sorted()
                && column().any(|value| value != table.values().get(0, j))
        };
        let (axes, kept): (Vec<usize>, Vec<usize>) = (0..table.ncols()).partition(is_axis);
        if axes.is_empty() || kept.is_empty() {
            return Ok(table);
        }
        let axes: Vec<_> = axes.into_iter().map(|j| table.frame.column(j)).collect();
        table.notes.retain(|note| {
            !matches!(note, Note::LooksLikeTime(axis) | Note::LooksLikeId(axis) if axes.contains(axis))
        });
        table.notes.push(Note::Axes(axes));
        table.frame = table.frame.select_columns(&kept).map_err(|kind| kind.at(spec.as_ref()))?;
        Ok(table)
    }

    /// The format of a file that begins with `head`, if it is a recording.
    pub(crate) fn signal_format(&self, spec: &Path, head: &[u8]) -> Option<Format> {
        if wav::is_wav(head) {
            Some(Format::Wav)
        } else if edf::is_edf(head) {
            Some(Format::Edf)
        } else {
            let is_binary = || head.iter().take(1 << 12).any(|&byte| byte < b'\t');
            let is_raw = self.channels.is_some() && is_binary()
                || SignalFormat::of(spec) == Some(SignalFormat::Raw);
            (is_raw && array::Format::of(head).is_none()).then_some(Format::Raw)
        }
    }

    pub(crate) fn read_signal(
        &self,
        format: Format,
        spec: &Path,
        bytes: Bytes,
        notes: &mut Vec<Note>,
    ) -> Result<(Frame, Original)> {
        array::refuse_name(split_spec(spec).1)?;
        match format {
            Format::Raw => self.frame_of(self.raw_frames(bytes)?, notes),
            _ if self.transpose => {
                Err(ErrorKind::unsupported("a recording transposed", "leave out --transpose"))
            }
            Format::Wav => {
                let audio = wav::read(&bytes)?;
                let shape = Shape::by_row(audio.frames(), audio.channels);
                notes.extend(audio.notes);
                let matrix = Matrix::new(Buffer::F32(audio.samples), shape);
                self.named_frames(matrix, Some(audio.format), notes)
            }
            Format::Edf => {
                let (frame, edf) = Edf::read(bytes, &self.selection, notes)?;
                Ok((frame, Original::Recording(Recording::Edf(edf))))
            }
        }
    }

    /// Transposed, the file holds one whole channel after another.
    fn raw_frames(&self, bytes: Bytes) -> Result<Array> {
        let channels = self.channels.or(self.channel_names.as_ref().map(Vec::len));
        let channels = channels.filter(|&count| count > 0).ok_or_else(|| {
            ErrorKind::unsupported("raw frames of unknown width", "give it with --channels")
        })?;
        let (length, frame_bytes) = (bytes.len(), channels.saturating_mul(size_of::<f32>()));
        if length == 0 {
            return Err(ErrorKind::NoRows);
        }
        if !length.is_multiple_of(frame_bytes) {
            let what = format!("{length} bytes as whole frames of {channels} 32-bit floats");
            return Err(ErrorKind::unsupported(what, "check --channels"));
        }
        let shape =
            Shape { nrows: length / frame_bytes, ncols: channels, row_major: !self.transpose };
        Array::new(bytes, 0..length, Element::F32, false, shape)
    }

    pub(crate) fn named_frames(
        &self,
        matrix: Matrix,
        format: Option<WavFormat>,
        notes: &mut Vec<Note>,
    ) -> Result<(Frame, Original)> {
        let (names, expected) = (self.channel_names.clone(), matrix.shape.ncols);
        if let Some(found) = names.as_ref().map(Vec::len).filter(|&found| found != expected) {
            return Err(ErrorKind::WrongCount { what: "channel names", found, expected });
        }
        let frame = Frame { names, ..Frame::unnamed(matrix) };
        Ok((
            self.select(frame.clone(), notes)?,
            Original::Recording(Recording::Frames(frame, format)),
        ))
    }
}

impl Table {
    /// A column's unit of voltage, if the file states one: `V`, `mV`, `uV` or `nV`.
    pub fn unit(&self, column: usize) -> Option<&'static str> {
        match &self.original {
            Original::Recording(Recording::Edf(edf)) => edf.unit(self.frame.position(column)),
            _ => None,
        }
    }

    /// The samples a second, if the file says.
    pub fn rate(&self) -> Option<f64> {
        match &self.original {
            Original::Recording(Recording::Frames(_, format)) => format.map(|wav| wav.rate.into()),
            Original::Recording(Recording::Edf(edf)) => edf.rate(),
            _ => None,
        }
    }
}
