//! Where an output goes, and in which format.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::array;
use crate::error::{ErrorKind, Result};
use crate::source::{is_stream, split_spec};

#[derive(Clone, Copy)]
pub(super) enum Format {
    /// Text with this delimiter.
    Text(u8),
    Array(array::Format),
}

impl Format {
    pub(super) fn of(path: &Path) -> Result<Self> {
        if is_stream(path) {
            return Ok(Self::Text(b','));
        }
        match extension(path).as_str() {
            "csv" => Ok(Self::Text(b',')),
            "tsv" => Ok(Self::Text(b'\t')),
            "txt" => Ok(Self::Text(b' ')),
            "npy" => Ok(Self::Array(array::Format::Npy)),
            "npz" => Ok(Self::Array(array::Format::Npz)),
            "mat" => Ok(Self::Array(array::Format::Mat)),
            _ => Err(ErrorKind::UnknownFormat),
        }
    }
}

/// The extension before any `.gz`, in lower case.
pub(super) fn extension(path: &Path) -> String {
    let unpacked = if is_gzip(path) { path.with_extension("") } else { path.to_owned() };
    unpacked.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Checks that a file can go at `path` and would not replace one of `inputs`.
pub(super) fn check(path: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    if is_stream(path) {
        return Ok(());
    }
    if path.is_dir() {
        return Err(ErrorKind::IsFolder);
    }
    if let Some(folder) =
        path.parent().filter(|folder| *folder != Path::new("") && !folder.is_dir())
    {
        return Err(ErrorKind::NoFolder { folder: folder.to_owned() });
    }
    // Only regular files are compared, since opening a pipe would block.
    let is_output = |input: &Path| {
        if is_stream(input) {
            same_file::Handle::stdin().is_ok_and(|stdin| {
                same_file::Handle::from_path(path).is_ok_and(|output| output == stdin)
            })
        } else {
            input.is_file() && same_file::is_same_file(input, path).unwrap_or(false)
        }
    };
    let mut files = inputs.into_iter().map(|spec| split_spec(spec.as_ref()).0);
    match files.find(|input| path.is_file() && is_output(input)) {
        Some(input) => Err(ErrorKind::OverwritesInput { input }),
        None => Ok(()),
    }
}

/// Checks that the folder takes a new file, and leaves none there.
pub(super) fn probe(path: &Path) -> Result<()> {
    if !is_stream(path) && !is_device(path) {
        open(path)?.discard()?;
    }
    Ok(())
}

/// Whether `path` is a device or a pipe, which is written into rather than replaced.
fn is_device(path: &Path) -> bool {
    path.exists() && !path.is_file()
}

/// Writes through a link, rather than replace it.
fn open(path: &Path) -> io::Result<AtomicWriteFile> {
    AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))
}

/// Runs `fill` on standard output, or on a file that appears at `path` only once it is whole.
pub(crate) fn create(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if is_stream(path) {
        return buffered(io::stdout().lock(), fill);
    }
    check(path, None::<&Path>)?;
    if is_device(path) {
        return buffered(std::fs::File::create(path)?, fill);
    }
    let mut file = open(path)?;
    if is_gzip(path) {
        let mut packer = GzEncoder::new(&mut file, Compression::new(3));
        buffered(&mut packer, fill)?;
        packer.finish()?;
    } else {
        buffered(&mut file, fill)?;
    }
    Ok(file.commit()?)
}

fn buffered(out: impl Write, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 18, out);
    fill(&mut out)?;
    Ok(out.flush()?)
}
