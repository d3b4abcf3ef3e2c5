//! A file or pipe as a stream of unpacked bytes, whose beginning can be looked at first.

use std::fs::File;
use std::io::{self, Chain, Cursor, Read, Seek};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::error::{ErrorKind, Result};
use crate::source::{is_gzip, is_stream, open_file};

type Peeked = Chain<Cursor<Vec<u8>>, Box<dyn Read + Send>>;

pub(crate) struct Input {
    bytes: Peeked,
    /// The file behind `bytes`, with which it shares a position, unless they come from a pipe.
    file: Option<File>,
    is_packed: bool,
    head_bytes: usize,
}

impl Input {
    /// With `rewindable`, a long pipe is first copied to a temporary file.
    pub(super) fn open(path: &Path, rewindable: bool, head_bytes: usize) -> Result<Self> {
        let pipe: Box<dyn Read + Send> = if is_stream(path) {
            Box::new(io::stdin())
        } else {
            let file = open_file(path)?;
            if file.metadata()?.is_file() {
                return Self::of_file(file, head_bytes);
            }
            Box::new(file)
        };
        let mut input = Self::new(pipe, None, head_bytes)?;
        if !rewindable || input.head().len() < head_bytes {
            return Ok(input);
        }
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut input, &mut copy)?;
        Self::of_file(copy, head_bytes)
    }

    fn of_file(mut file: File, head_bytes: usize) -> Result<Self> {
        file.rewind()?;
        Self::new(Box::new(file.try_clone()?), Some(file), head_bytes)
    }

    fn new(raw: Box<dyn Read + Send>, file: Option<File>, head_bytes: usize) -> Result<Self> {
        let mut input = Self { bytes: peek(raw, head_bytes)?, file, is_packed: false, head_bytes };
        if is_gzip(input.head()) {
            input.bytes = peek(Box::new(MultiGzDecoder::new(input.bytes)), head_bytes)?;
            input.is_packed = true;
        }
        Ok(input)
    }

    /// The same bytes from their start.
    pub(super) fn again(&self) -> Result<Self> {
        let file = self
            .file()
            .ok_or_else(|| ErrorKind::unsupported("a pipe twice", "save it to a file"))?;
        Self::of_file(file.try_clone()?, self.head_bytes)
    }

    /// The first bytes: fewer than were asked for only if there are no more.
    pub(crate) fn head(&self) -> &[u8] {
        self.bytes.get_ref().0.get_ref()
    }

    pub(super) fn file(&self) -> Option<&File> {
        self.file.as_ref()
    }

    /// The file, if it holds these very bytes.
    pub(crate) fn plain_file(&self) -> Option<&File> {
        self.file().filter(|_| !self.is_packed)
    }

    pub(super) fn progress(&self) -> Option<(u64, u64)> {
        let mut file = self.file()?;
        Some((file.stream_position().ok()?, file.metadata().ok()?.len()))
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

fn peek(mut bytes: Box<dyn Read + Send>, count: usize) -> io::Result<Peeked> {
    let mut head = Vec::new();
    bytes.by_ref().take(count as u64).read_to_end(&mut head)?;
    // A terminal that has ended once would wait for more.
    let rest = if head.len() < count { Box::new(io::empty()) } else { bytes };
    Ok(Cursor::new(head).chain(rest))
}
