//! Writing what was made of a recording: other signals, or the recording with new values.

use std::io::Write;
use std::path::Path;

use itertools::Itertools;

use super::merged::Merged;
use super::target::{Format, extension};
use super::{check_destination, create, delimited, matrix, write_blocks};
use crate::error::{Error, ErrorKind, Result};
use crate::signal::Recording;
use crate::signal::wav::{Sample, WavFormat, gain_for, peak};
use crate::table::{Original, Table, Values};
use crate::text::{Decimal, TextRows};

const NOT_OWN_FORMAT: ErrorKind = ErrorKind::CannotWrite(
    "only the cleaned channels of an EDF file go to .edf, and of a BDF file to .bdf; write .fdt or a table",
);
const UNKNOWN_FORMAT: ErrorKind = ErrorKind::CannotWrite(
    "the extension names no output format; use .csv, .tsv, .txt, .npy, .npz, .mat, .fdt, .wav, .edf or .bdf",
);

/// The outputs that are not tables.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SignalFormat {
    Raw,
    Wav,
    Edf,
    Bdf,
}

impl SignalFormat {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "fdt" | "f32" => Some(Self::Raw),
            "wav" => Some(Self::Wav),
            "edf" => Some(Self::Edf),
            "bdf" => Some(Self::Bdf),
            _ => None,
        }
    }
}

/// Whether the extension is one that only a [`SignalWriter`] takes.
pub fn is_signal_output(path: impl AsRef<Path>) -> bool {
    SignalFormat::of(path.as_ref()).is_some()
}

/// An output with a row for each row of a table: any table format, raw frames of `f32` (`.fdt` or
/// `.f32`), `.wav`, or the `.edf` or `.bdf` that the table came from.
#[derive(Debug)]
pub struct SignalWriter<'a> {
    table: &'a Table,
    path: &'a Path,
    is_replacing: bool,
    wav: Option<WavFormat>,
}

impl<'a> SignalWriter<'a> {
    /// For new values of the table's own columns. They go back among the columns that were left
    /// out, as far as the format can hold those. A WAV file needs the sampling `rate`.
    ///
    /// # Errors
    ///
    /// If they could not be written to `path`.
    pub fn replacing(table: &'a Table, path: &'a Path, rate: Option<f64>) -> Result<Self, Error> {
        check_destination(path, [&table.path])?;
        let is_own = |is_bdf| matches!(&table.original, Original::Recording(Recording::Edf(edf)) if edf.is_bdf() == is_bdf);
        let wav = match SignalFormat::of(path) {
            None => Format::of(path).map(|_| None).or(Err(UNKNOWN_FORMAT)),
            Some(SignalFormat::Raw) => Ok(None),
            Some(SignalFormat::Wav) => wav_format(table, rate).map(Some),
            Some(format) if is_own(format == SignalFormat::Bdf) => Ok(None),
            Some(_) => Err(NOT_OWN_FORMAT),
        };
        Ok(Self { table, path, is_replacing: true, wav: wav.map_err(|kind| kind.at(path))? })
    }

    /// For other signals, which take only the table's labels with them.
    ///
    /// # Errors
    ///
    /// As [`replacing`](Self::replacing), and for `.edf` and `.bdf`.
    pub fn new(table: &'a Table, path: &'a Path, rate: Option<f64>) -> Result<Self, Error> {
        if matches!(SignalFormat::of(path), Some(SignalFormat::Edf | SignalFormat::Bdf)) {
            return Err(NOT_OWN_FORMAT.at(path));
        }
        Ok(Self { is_replacing: false, ..Self::replacing(table, path, rate)? })
    }

    /// Writes atomically. `name` names each column of other signals. Returns the gain that kept a
    /// WAV file from clipping, and otherwise 1.
    ///
    /// # Errors
    ///
    /// If the shape does not match the table, or the file cannot be written.
    pub fn write(&self, values: Values<'_>, name: impl Fn(usize) -> String) -> Result<f64, Error> {
        self.write_values(values, name).map_err(|kind| kind.at(self.path))
    }

    fn write_values(&self, values: Values<'_>, name: impl Fn(usize) -> String) -> Result<f64> {
        let (table, (nrows, ncols)) = (self.table, values.shape());
        let width = if self.is_replacing { table.ncols() } else { ncols };
        for (what, found, expected) in [("rows", nrows, table.nrows()), ("columns", ncols, width)] {
            if found != expected {
                return Err(ErrorKind::WrongCount { what, found, expected });
            }
        }
        if !self.is_replacing {
            let names = Some((0..ncols).map(name).collect());
            return self.write_merged(&Merged::whole(table, values, names));
        }
        let positions = (0..ncols).map(|j| table.frame.position(j)).collect_vec();
        match (&table.original, SignalFormat::of(self.path), Format::of(self.path)) {
            (
                Original::Recording(Recording::Edf(edf)),
                Some(SignalFormat::Edf | SignalFormat::Bdf),
                _,
            ) => create(self.path, |out| edf.write(out, &positions, values)).map(|()| 1.0),
            _ if positions.iter().copied().eq(0..table.frame.file_width) => {
                self.write_merged(&Merged::whole(table, values, table.frame.names.clone()))
            }
            (Original::Text(text), _, Ok(Format::Text(delimiter))) => {
                create(self.path, |out| self.write_text(out, delimiter, text, values)).map(|()| 1.0)
            }
            _ => self.write_merged(&Merged::with_rest(table, values, &positions)?),
        }
    }

    /// The other cells stay as they were typed.
    fn write_text(
        &self,
        out: &mut dyn Write,
        delimiter: u8,
        text: &TextRows,
        values: Values<'_>,
    ) -> Result<()> {
        let rows = (0..self.table.nrows()).map(|row| self.table.original_row(row)).collect_vec();
        let has_commas = text.numeric_columns().iter().any(|&(_, mark)| mark == Decimal::Comma);
        let (mut buffer, mark) = (zmij::Buffer::new(), if has_commas { "," } else { "." });
        Ok(delimited::rows(out, delimiter, text, &rows, |row, cells| {
            for j in 0..self.table.ncols() {
                let number = delimited::digits(&values, (row, j), &mut buffer);
                cells[self.table.frame.position(j)] = number.replace('.', mark);
            }
        })?)
    }

    fn write_merged(&self, merged: &Merged<'_>) -> Result<f64> {
        let (nrows, ncols) = (self.table.nrows(), merged.columns.len());
        if let Some(wav) = self.wav {
            let peaks = merged.blocks().map(|(_, block)| peak(block.values()));
            let gain = gain_for(peaks.max_by(f64::total_cmp).unwrap_or(0.0))?;
            let cell = merged.cells();
            return wav
                .write_with(self.path, (nrows, ncols), |i, j| gain * cell(i, j))
                .map(|()| gain);
        }
        if SignalFormat::of(self.path).is_some() {
            return create(self.path, |out| merged.write_raw(out)).map(|()| 1.0);
        }
        // Labels that came from columns are back in those columns.
        let are_apart = merged.rest.is_none() || self.table.frame.label_columns.is_empty();
        let labels = self.table.labels().filter(|_| are_apart);
        if merged.rest.is_none() {
            return matrix(self.path, merged.values, merged.names.as_deref(), labels).map(|()| 1.0);
        }
        let written = write_blocks(self.path, merged.names.as_deref(), |out| {
            merged.blocks().try_for_each(|(rows, block)| {
                out.push(block.values(), labels.map(|labels| &labels[rows]))
            })
        });
        written.map(|()| 1.0).map_err(Error::into_kind)
    }
}

fn wav_format(table: &Table, rate: Option<f64>) -> Result<WavFormat> {
    let rate = rate.filter(|rate| (1.0..=f64::from(u32::MAX)).contains(rate));
    let rate = rate.ok_or(ErrorKind::CannotWrite(
        "a WAV file needs a rate, from 1 Hz to 4 GHz; give it with --rate",
    ))?;
    let sample = match &table.original {
        Original::Recording(Recording::Frames(_, Some(format))) => format.for_results().sample,
        _ => Sample::F32,
    };
    Ok(WavFormat { rate: rate.round() as u32, sample })
}
