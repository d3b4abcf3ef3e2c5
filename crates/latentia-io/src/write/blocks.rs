//! Writing a table whose rows come a block at a time.

use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use tempfile::SpooledTempFile;

use super::target::Format;
use super::{check_counts, create, delimited};
use crate::array::{self, Array, Content, Element, npy};
use crate::error::{Error, ErrorKind, Result};
use crate::source::{Bytes, read_limited};
use crate::table::{Shape, Values};

/// An array's header needs its length, so its values wait: in memory, or past this on disk.
const SPOOL_BYTES: usize = 8 << 20;

/// Takes the rows of the table that [`write_blocks`] is writing.
pub struct BlockWriter<'a> {
    path: &'a Path,
    out: &'a mut dyn Write,
    /// `None` for an array.
    delimiter: Option<u8>,
    names: Option<&'a [String]>,
    form: Option<Form>,
    nrows: usize,
}

/// What all blocks have in common.
#[derive(Clone, Copy, PartialEq)]
struct Form {
    ncols: usize,
    element: Element,
    has_labels: bool,
}

/// Writes what [`write_matrix`](crate::write_matrix) would, from the blocks that `fill` pushes.
///
/// Memory is bounded, except that `.npz` and `.mat` are put together in it.
///
/// # Errors
///
/// If `fill` fails or pushes nothing, or as `write_matrix`. An earlier file then stays whole.
pub fn write_blocks<E: From<Error>>(
    path: impl AsRef<Path>,
    column_names: Option<&[String]>,
    fill: impl FnOnce(&mut BlockWriter<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let (path, mut failure) = (path.as_ref(), None);
    let run = |out: &mut dyn Write, delimiter| {
        let mut writer =
            BlockWriter { path, out, delimiter, names: column_names, form: None, nrows: 0 };
        failure = fill(&mut writer).err();
        let form = writer.form.filter(|_| failure.is_none()).ok_or(ErrorKind::NoRows)?;
        Ok((form, writer.nrows))
    };
    let result = Format::of(path).and_then(|format| match format {
        Format::Text(delimiter) => create(path, |out| run(out, Some(delimiter)).map(drop)),
        Format::Array(format) => create(path, |out| {
            let folder = path.parent().filter(|folder| folder.is_dir()).unwrap_or(Path::new("."));
            let mut spool = BufWriter::new(SpooledTempFile::new_in(SPOOL_BYTES, folder));
            let (form, nrows) = run(&mut spool, None)?;
            spool.rewind()?;
            write_array(
                out,
                format,
                spool.get_mut(),
                form.element,
                Shape::by_row(nrows, form.ncols),
            )
        }),
    });
    failure.map_or(result.map_err(|kind| kind.at(path).into()), Err)
}

fn write_array(
    out: &mut dyn Write,
    format: array::Format,
    values: &mut SpooledTempFile,
    element: Element,
    shape: Shape,
) -> Result<()> {
    if format == array::Format::Npy {
        npy::write_header(out, element, (shape.nrows, shape.ncols))?;
        return Ok(io::copy(values, out).map(drop)?);
    }
    let bytes = read_limited(values)?;
    let range = 0..bytes.len();
    let array = Array::new(Bytes::Owned(bytes), range, element, false, shape)?;
    format.write(out, Content::Stored(&array))
}

impl BlockWriter<'_> {
    /// Adds rows.
    ///
    /// # Errors
    ///
    /// If they differ from the first in width, precision or having labels, or cannot be written.
    pub fn push<'v>(
        &mut self,
        values: impl Into<Values<'v>>,
        row_labels: Option<&[String]>,
    ) -> Result<(), Error> {
        self.write(values.into(), row_labels).map_err(|kind| kind.at(self.path))
    }

    fn write(&mut self, values: Values<'_>, labels: Option<&[String]>) -> Result<()> {
        check_counts(values, self.names, labels)?;
        let (content, (nrows, ncols)) = (Content::Floats(values), values.shape());
        let form = Form { ncols, element: content.element(), has_labels: labels.is_some() };
        let is_first = self.form.is_none();
        if *self.form.get_or_insert(form) != form {
            return Err(ErrorKind::CannotWrite(
                "a block differs from the first in its width, its precision or having labels",
            ));
        }
        self.nrows += nrows;
        let Some(delimiter) = self.delimiter else {
            return Ok(content.write_elements(self.out, true)?);
        };
        if is_first {
            delimited::matrix_header(self.out, delimiter, ncols, self.names, form.has_labels)?;
        }
        Ok(delimited::matrix_rows(self.out, delimiter, values, labels)?)
    }
}
