//! NumPy's `.npz`: a zip archive of `.npy` files.

use std::io::{self, Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{Array, Content, OUTPUT_NAME, choose, npy};
use crate::error::{ErrorKind, MAX_BYTES, Result};
use crate::source::{Bytes, read_limited};

pub(super) fn read(bytes: &[u8], name: Option<&str>) -> Result<Array> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(io::Error::from)?;
    let array_name =
        |index| Some(archive.name_for_index(index)?.ok()?.strip_suffix(".npy")?.to_owned());
    let (indices, names): (Vec<_>, Vec<_>) =
        (0..archive.len()).filter_map(|index| Some((index, array_name(index)?))).unzip();
    if names.is_empty() {
        return Err(ErrorKind::unsupported(
            "a workbook or a zip archive without NumPy arrays",
            "save the sheet as CSV, or unpack the archive",
        ));
    }
    let entry = archive.by_index(indices[choose(names, name)?]).map_err(io::Error::from)?;
    if entry.size() > MAX_BYTES {
        return Err(ErrorKind::TooLarge);
    }
    npy::read(Bytes::Owned(read_limited(entry)?))
}

pub(super) fn write(out: &mut dyn Write, content: Content<'_>) -> Result<()> {
    let options =
        SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    let mut archive = ZipWriter::new_stream(out);
    archive.start_file(format!("{OUTPUT_NAME}.npy"), options).map_err(io::Error::from)?;
    npy::write(&mut archive, content)?;
    archive.finish().map_err(io::Error::from)?;
    Ok(())
}
