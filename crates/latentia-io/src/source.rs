//! From a file's name to its bytes.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use memmap2::Mmap;

use crate::error::{ErrorKind, MAX_BYTES, Result};

/// Smaller files are read faster than they are mapped.
const MAP_FROM_BYTES: u64 = 1 << 16;

/// The contents of a file.
#[derive(Debug)]
pub(crate) enum Bytes {
    Mapped(Mmap),
    Owned(Vec<u8>),
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Owned(bytes) => bytes,
        }
    }
}

/// Whether `path` stands for standard input or output.
pub(crate) fn is_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Splits `FILE:NAME`, unless a file has that whole name.
pub(crate) fn split_spec(spec: &Path) -> (PathBuf, Option<&str>) {
    match spec.to_str().and_then(|spec| spec.rsplit_once(':')) {
        Some((file, name)) if !spec.exists() && (file == "-" || Path::new(file).is_file()) => {
            (file.into(), Some(name))
        }
        _ => (spec.to_owned(), None),
    }
}

/// The bytes of a file or of standard input, unpacked if they are gzipped.
pub(crate) fn load(path: &Path) -> Result<Bytes> {
    let bytes = if is_stream(path) {
        Bytes::Owned(read_limited(io::stdin().lock())?)
    } else {
        contents(&open_file(path)?)?
    };
    unpack(bytes, MAX_BYTES)
}

fn unpack(bytes: Bytes, limit: u64) -> Result<Bytes> {
    if is_gzip(&bytes) {
        return read_below(MultiGzDecoder::new(&*bytes), limit).map(Bytes::Owned);
    }
    Ok(bytes)
}

pub(crate) fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

pub(crate) fn open_file(path: &Path) -> Result<File> {
    let file = File::open(path)?;
    if file.metadata()?.is_dir() {
        return Err(ErrorKind::IsFolder);
    }
    Ok(file)
}

/// All of a file, wherever it has been read to.
pub(crate) fn contents(mut file: &File) -> Result<Bytes> {
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.len() >= MAP_FROM_BYTES {
        #[expect(unsafe_code, reason = "mapping is the only way to read without a copy")]
        // SAFETY: the map is read-only, and `Reader::read` asks that the file stay unchanged while
        // its table lives. Our own writers replace files and never modify them.
        let map = unsafe { Mmap::map(file) };
        // Some file systems cannot map.
        if let Ok(map) = map {
            return Ok(Bytes::Mapped(map));
        }
    }
    if metadata.is_file() {
        file.rewind()?;
    }
    read_limited(file).map(Bytes::Owned)
}

/// Reads a stream to its end, or to the limit of size.
pub(crate) fn read_limited(stream: impl Read) -> Result<Vec<u8>> {
    read_below(stream, MAX_BYTES)
}

fn read_below(stream: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(limit).read_to_end(&mut bytes)?;
    if bytes.len() as u64 == limit {
        return Err(ErrorKind::TooLarge);
    }
    Ok(bytes)
}

/// An empty vector with room for `count` values, or an error where they cannot fit.
pub(crate) fn reserve<T>(count: usize) -> Result<Vec<T>> {
    if count.saturating_mul(size_of::<T>()) as u64 > MAX_BYTES {
        return Err(ErrorKind::TooLarge);
    }
    let mut values = Vec::new();
    values.try_reserve_exact(count).map_err(io::Error::from)?;
    Ok(values)
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::GzEncoder;

    use super::*;

    #[test]
    fn the_limit_counts_the_unpacked_bytes_of_every_gzip_member() {
        let member = GzEncoder::new(io::repeat(b'0').take(5000), Compression::default());
        let packed = read_limited(member).unwrap().repeat(2);
        let unpacked = |limit| unpack(Bytes::Owned(packed.clone()), limit);
        assert_eq!(unpacked(10_001).unwrap().len(), 10_000);
        assert!(matches!(unpacked(9_999), Err(ErrorKind::TooLarge)));
    }
}
