//! Finding the one delimiter of a text of names.

use super::{SAMPLE_ROWS, is_comment};
use crate::baskets::BasketReader;
use crate::text::delimiter::announced;
use crate::text::scanner::Delimiter;

/// From the least likely to be part of a name, to the most.
const MARKS: [Delimiter; 4] =
    [Delimiter::Tab, Delimiter::Semicolon, Delimiter::Pipe, Delimiter::Comma];
/// A mark on fewer than one line in this many is taken for part of a name.
const RAREST: usize = 100;
const SAMPLE_BYTES: usize = 1 << 18;

/// The delimiter, and where the rows start.
pub(super) fn find(text: &str, reader: &BasketReader) -> (Delimiter, usize) {
    let (announced, start) = announced(text);
    let found = reader.overrides.delimiter.or(announced).or_else(|| sniff(text));
    (found.or(reader.usual_delimiter).unwrap_or(Delimiter::Spaces), start)
}

/// The first mark that splits more than half as many lines as any other.
fn sniff(text: &str) -> Option<Delimiter> {
    let lines = text.split(['\n', '\r']).map(str::trim);
    let (mut split, mut total, mut bytes) = ([0; MARKS.len()], 0, 0);
    for line in lines.filter(|line| !line.is_empty() && !is_comment(line)).take(SAMPLE_ROWS) {
        for (count, is_there) in split.iter_mut().zip(unquoted_marks(line.as_bytes())) {
            *count += usize::from(is_there);
        }
        (total, bytes) = (total + 1, bytes + line.len());
        if bytes > SAMPLE_BYTES && total >= RAREST {
            break;
        }
    }
    let most = split.into_iter().max().filter(|&most| most > 0 && most * RAREST >= total)?;
    MARKS.into_iter().zip(split).find(|&(_, count)| count * 2 > most).map(|(mark, _)| mark)
}

/// Which marks stand outside quotes. A quote opens only at the start of a cell, unlike in `12" pan`.
fn unquoted_marks(line: &[u8]) -> [bool; MARKS.len()] {
    let (mut found, mut is_quoted, mut may_open) = ([false; MARKS.len()], false, true);
    for &byte in line {
        if byte == b'"' && (is_quoted || may_open) {
            (is_quoted, may_open) = (!is_quoted, true);
        } else if !is_quoted && byte != b' ' {
            let mark = MARKS.iter().position(|mark| mark.byte() == byte);
            mark.into_iter().for_each(|mark| found[mark] = true);
            may_open = mark.is_some();
        }
    }
    found
}
