//! Atomic outputs, in the format that their extension names.

mod blocks;
mod delimited;
mod merged;
mod signals;
mod target;

use std::path::Path;

use nalgebra::{Complex, DMatrix};

pub use self::blocks::{BlockWriter, write_blocks};
pub(crate) use self::signals::SignalFormat;
pub use self::signals::{SignalWriter, is_signal_output};
use self::target::Format;
pub(crate) use self::target::create;
use crate::array::{Content, npy};
use crate::error::{Error, ErrorKind, Result};
use crate::signal::Recording;
use crate::table::{Frame, Original, Values};

/// A cell of a table of numbers and text.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Entry<'a> {
    /// Written with the fewest digits that read back exactly.
    Number(f64),
    /// Written so that it is read as text, and never run as a formula.
    Text(&'a str),
}

/// Whether the extension names a format that holds names, labels and [`Entry::Text`].
pub fn is_text_output(path: impl AsRef<Path>) -> bool {
    matches!(Format::of(path.as_ref()), Ok(Format::Text(_)))
}

/// Checks, before any work is done, that a table can be written to `path`.
///
/// # Errors
///
/// If the extension names no format, or as [`check_destination`].
pub fn check_output(
    path: impl AsRef<Path>,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), Error> {
    let path = path.as_ref();
    check_destination(path, inputs)?;
    Format::of(path).map(drop).map_err(|kind| kind.at(path))
}

/// Checks, before any work is done, that a file of any kind can be written to `path`.
///
/// # Errors
///
/// If the folder is missing or read-only, or `path` is a folder or one of `inputs`, even by a link or as `FILE:NAME`.
pub fn check_destination(
    path: impl AsRef<Path>,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), Error> {
    let path = path.as_ref();
    target::check(path, inputs).and_then(|()| target::probe(path)).map_err(|kind| kind.at(path))
}

/// Writes `text` to a file atomically, or to standard output for `-`.
///
/// # Errors
///
/// If the file cannot be written, in which case an earlier one stays whole.
pub fn write_text(path: impl AsRef<Path>, text: &str) -> Result<(), Error> {
    let path = path.as_ref();
    create(path, |out| Ok(out.write_all(text.as_bytes())?)).map_err(|kind| kind.at(path))
}

/// Writes a matrix atomically as `.npy`, `.npz`, `.mat`, `.csv`, `.tsv` or `.txt`, gzipped if `.gz`
/// follows, or as CSV to standard output for `-`.
///
/// `values` is a `&DMatrix`, a view or a [`Values`]. Every number reads back exactly, once rounded
/// to the precision that it had. Only text formats hold the names and labels.
///
/// # Errors
///
/// If the extension names no format, the names or labels do not match the shape, or the file
/// cannot be written, in which case an earlier one stays whole.
pub fn write_matrix<'a>(
    path: impl AsRef<Path>,
    values: impl Into<Values<'a>>,
    column_names: Option<&[String]>,
    row_labels: Option<&[String]>,
) -> Result<(), Error> {
    let path = path.as_ref();
    matrix(path, values.into(), column_names, row_labels).map_err(|kind| kind.at(path))
}

/// Writes rows of numbers and text under a header, in a text format of [`write_matrix`].
///
/// # Errors
///
/// If the format is another, a row does not match the names, or the file cannot be written.
pub fn write_entries(
    path: impl AsRef<Path>,
    column_names: &[String],
    rows: &[Vec<Entry<'_>>],
) -> Result<(), Error> {
    let (path, found) = (path.as_ref(), column_names.len());
    let Ok(Format::Text(delimiter)) = Format::of(path) else {
        return Err(ErrorKind::CannotWrite("only .csv, .tsv and .txt hold text").at(path));
    };
    if let Some(expected) = rows.iter().map(Vec::len).find(|&length| length != found) {
        return Err(ErrorKind::WrongCount { what: "column names", found, expected }.at(path));
    }
    create(path, |out| Ok(delimited::entries(out, delimiter, column_names, rows)?))
        .map_err(|kind| kind.at(path))
}

/// Writes a complex matrix atomically as `.npy`.
///
/// # Errors
///
/// If the extension is another, or the file cannot be written.
pub fn write_complex(path: impl AsRef<Path>, values: &DMatrix<Complex<f32>>) -> Result<(), Error> {
    let path = path.as_ref();
    if target::extension(path) != "npy" {
        return Err(ErrorKind::CannotWrite("complex numbers are written only as .npy").at(path));
    }
    create(path, |out| Ok(npy::write_complex(out, values)?)).map_err(|kind| kind.at(path))
}

fn matrix(
    path: &Path,
    values: Values<'_>,
    names: Option<&[String]>,
    labels: Option<&[String]>,
) -> Result<()> {
    check_counts(values, names, labels)?;
    match Format::of(path)? {
        Format::Text(delimiter) => {
            create(path, |out| Ok(delimited::matrix(out, delimiter, values, names, labels)?))
        }
        Format::Array(format) => create(path, |out| format.write(out, Content::Floats(values))),
    }
}

fn check_counts(
    values: Values<'_>,
    names: Option<&[String]>,
    labels: Option<&[String]>,
) -> Result<()> {
    let (nrows, ncols) = values.shape();
    for (what, given, expected) in [("column names", names, ncols), ("row labels", labels, nrows)] {
        if let Some(found) = given.map(<[_]>::len).filter(|&found| found != expected) {
            return Err(ErrorKind::WrongCount { what, found, expected });
        }
    }
    Ok(())
}

pub(crate) fn original_rows(path: &Path, original: &Original, rows: &[usize]) -> Result<()> {
    let frame = match (original, Format::of(path)?) {
        (Original::Text(source), Format::Text(delimiter)) => {
            return create(path, |out| {
                Ok(delimited::rows(out, delimiter, source, rows, |_, _| ())?)
            });
        }
        (Original::Array(array), Format::Array(format)) => {
            let array = array.select_rows(rows)?;
            return create(path, |out| format.write(out, Content::Stored(&array)));
        }
        (Original::Text(source), Format::Array(_)) => Frame::unnamed(source.numbers(rows)?),
        (Original::Array(array), Format::Text(_)) => {
            Frame::unnamed(array.select_rows(rows)?.to_matrix()?)
        }
        (Original::Transposed(frame) | Original::Recording(Recording::Frames(frame, _)), _) => {
            frame.select_rows(rows)?
        }
        (Original::Recording(Recording::Edf(edf)), _) => {
            edf.frame(edf.alike().collect())?.select_rows(rows)?
        }
    };
    matrix(path, frame.matrix.values(), frame.names.as_deref(), frame.labels.as_deref())
}
