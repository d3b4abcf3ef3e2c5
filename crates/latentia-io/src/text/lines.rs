//! Lines, which may end in LF, CRLF or CR.

use memchr::{memchr_iter, memmem};

/// The number of line ends.
pub(super) fn count_lines(bytes: &[u8]) -> usize {
    let returns = memchr_iter(b'\r', bytes).count();
    let pairs = if returns > 0 { memmem::find_iter(bytes, b"\r\n").count() } else { 0 };
    memchr_iter(b'\n', bytes).count() + returns - pairs
}

/// The start of the line that holds byte `at`.
pub(super) fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..at]).map_or(0, |end| end + 1)
}

/// The start of the first line after byte `at`.
pub(super) fn next_line(text: &str, at: usize) -> usize {
    let rest = text.as_bytes().get(at..).unwrap_or_default();
    match memchr::memchr2(b'\n', b'\r', rest) {
        Some(end) => at + end + 1 + usize::from(rest[end..].starts_with(b"\r\n")),
        None => text.len(),
    }
}

/// The line, counted from 1, of each of the ascending `offsets`.
pub(super) fn line_numbers(text: &str, offsets: &[usize]) -> Vec<usize> {
    let (mut line, mut next) = (1, next_line(text, 0));
    let line_of = |&offset: &usize| {
        while next <= offset && next < text.len() {
            (line, next) = (line + 1, next_line(text, next));
        }
        line
    };
    offsets.iter().map(line_of).collect()
}

pub(super) fn line_number(text: &str, offset: usize) -> usize {
    line_numbers(text, &[offset])[0]
}
