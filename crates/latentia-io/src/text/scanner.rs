//! Splitting text into records and fields.
//!
//! This is not the `csv` crate, because it must split at runs of spaces, start in the middle of a
//! file, and parse numbers in the same pass.

use std::ops::Range;

use super::needs_guard;
use super::number::{Cell, Decimal, leading_number};

/// What separates the cells of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delimiter {
    /// `,`
    Comma,
    /// `;`
    Semicolon,
    /// A single tab.
    Tab,
    /// `|`
    Pipe,
    /// Any run of spaces and tabs.
    Spaces,
}

impl Delimiter {
    pub(super) const ALL: [Self; 5] = [
        Self::Tab,
        Self::Semicolon,
        Self::Pipe,
        Self::Comma,
        Self::Spaces,
    ];

    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Pipe => b'|',
            Self::Spaces => b' ',
        }
    }
}

/// The text of one cell, without its padding and quotes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) text: &'a str,
    pub(super) quoted: bool,
}

impl Field<'_> {
    /// The text as its author meant it: with quotes undoubled, and no guard against formulas.
    pub(super) fn to_label(self) -> String {
        let text = self
            .text
            .strip_prefix('\'')
            .filter(|rest| needs_guard(rest))
            .unwrap_or(self.text);
        if self.quoted {
            text.replace("\"\"", "\"")
        } else {
            text.to_owned()
        }
    }
}

/// One row, which is one line unless a quoted field holds line breaks.
#[derive(Debug, Clone)]
pub(super) struct Record<'a> {
    /// Its bytes in the text, line end included.
    pub(super) span: Range<usize>,
    pub(super) line: &'a str,
    pub(super) fields: Vec<Field<'a>>,
    /// What each field holds under either decimal mark.
    pub(super) cells: Vec<Cell>,
}

impl Record<'_> {
    pub(super) fn len(&self) -> usize {
        self.fields.len()
    }

    /// The texts of the fields that are not blank.
    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.fields
            .iter()
            .map(|field| field.text)
            .filter(|text| !text.is_empty())
    }

    pub(super) fn is_blank(&self) -> bool {
        self.filled().next().is_none()
    }

    pub(super) fn has_number(&self) -> bool {
        self.cells.iter().any(|cell| cell.is_number())
    }

    /// Whether this is a `#` comment, a rule or a code fence, in a table of `width` columns.
    pub(super) fn is_remark(&self, width: usize) -> bool {
        let line = self.line.trim_start();
        // `#1` and `#ff0000` are labels, and `#N/A` is a gap.
        let is_row =
            || self.len() == width && (self.has_number() || self.cells[0] == Cell::Missing);
        line.strip_prefix('#')
            .is_some_and(|rest| rest.starts_with(' ') || !is_row())
            || line.starts_with("```")
            || (line.contains("---") || line.contains("==="))
                && line.bytes().all(|byte| b"-=+|:,; \t".contains(&byte))
    }
}

/// A position in a text, which moves forward a field at a time.
#[derive(Debug, Clone)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    delimiter: Delimiter,
    /// The delimiter as one byte, and as the other byte that may stand for it.
    marks: [u8; 2],
    pub(super) at: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str, delimiter: Delimiter, at: usize) -> Self {
        let other = if delimiter == Delimiter::Spaces {
            b'\t'
        } else {
            delimiter.byte()
        };
        Self {
            text,
            delimiter,
            marks: [delimiter.byte(), other],
            at,
        }
    }

    /// The byte at `at`. The text behaves as if it ended in a line break.
    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    #[inline]
    fn ends_field(&self, at: usize) -> bool {
        let byte = self.byte(at);
        byte == self.marks[0] || byte == self.marks[1] || byte == b'\n' || byte == b'\r'
    }

    #[inline]
    fn after_padding(&self, mut at: usize) -> usize {
        while self.byte(at) == b' ' || self.byte(at) == b'\t' && self.delimiter != Delimiter::Tab {
            at += 1;
        }
        at
    }

    /// Takes the next field if it is a bare number.
    #[inline]
    pub(super) fn number(&mut self, decimal: Decimal) -> Option<f64> {
        if decimal == Decimal::Comma && self.delimiter == Delimiter::Comma {
            return None;
        }
        self.at = self.after_padding(self.at);
        let (number, length) = leading_number(&self.text.as_bytes()[self.at..], decimal)?;
        if number.is_nan() || !self.ends_field(self.at + length) {
            return None;
        }
        self.at += length;
        Some(number)
    }

    /// Takes the next field, whatever it holds.
    pub(super) fn field(&mut self) -> Field<'a> {
        let start = self.after_padding(self.at);
        if let Some((close, end)) = self.closing_quote(start) {
            self.at = end;
            return Field {
                text: trim(&self.text[start + 1..close]),
                quoted: true,
            };
        }
        self.at = start;
        while !self.ends_field(self.at) {
            self.at += 1;
        }
        Field {
            text: trim(&self.text[start..self.at]),
            quoted: false,
        }
    }

    /// Where a quote at `open` closes, and where its field ends. Other quotes are ordinary text.
    fn closing_quote(&self, open: usize) -> Option<(usize, usize)> {
        if self.byte(open) != b'"' {
            return None;
        }
        let mut at = open + 1;
        loop {
            let quote = at + memchr::memchr(b'"', &self.text.as_bytes()[at..])?;
            if self.byte(quote + 1) == b'"' {
                at = quote + 2;
            } else if let Some(end) = [quote + 1, self.after_padding(quote + 1)]
                .into_iter()
                .find(|&end| self.ends_field(end))
            {
                return Some((quote, end));
            } else if self.byte(quote - 1) == b'\\' {
                at = quote + 1;
            } else {
                return None;
            }
        }
    }

    /// Steps over what follows a field, and says whether the record has another.
    #[inline]
    pub(super) fn advance(&mut self) -> bool {
        if self.delimiter == Delimiter::Spaces {
            self.at = self.after_padding(self.at);
        }
        match self.byte(self.at) {
            b'\n' | b'\r' => {
                let is_pair = self.byte(self.at) == b'\r' && self.byte(self.at + 1) == b'\n';
                self.at = self.text.len().min(self.at + 1 + usize::from(is_pair));
                false
            }
            _ => {
                self.at += usize::from(self.delimiter != Delimiter::Spaces);
                true
            }
        }
    }

    /// The fields of the next record.
    pub(super) fn fields(&mut self) -> impl Iterator<Item = Field<'a>> {
        let mut more = true;
        std::iter::from_fn(move || {
            let field = more.then(|| self.field())?;
            more = self.advance();
            Some(field)
        })
    }
}

impl<'a> Iterator for Scanner<'a> {
    type Item = Record<'a>;

    fn next(&mut self) -> Option<Record<'a>> {
        let start = self.at;
        if start >= self.text.len() {
            return None;
        }
        let fields: Vec<_> = self.fields().collect();
        let cells = fields.iter().map(|field| Cell::guess(field.text)).collect();
        Some(Record {
            span: start..self.at,
            line: self.text[start..self.at].trim_end(),
            fields,
            cells,
        })
    }
}

/// Also trims what exports leave behind: NULs, end-of-file marks and invisible characters.
fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| {
        c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{200b}' | '\u{feff}')
    })
}

/// The first records from `at`: enough to judge a table by, however wide it is.
pub(super) fn sample(text: &str, delimiter: Delimiter, at: usize) -> Vec<Record<'_>> {
    let (mut filled, mut numeric) = (0, 0);
    let is_needed = |record: &Record<'_>| {
        filled += usize::from(!record.is_blank());
        numeric += usize::from(record.has_number() && !record.line.starts_with('#'));
        let is_long = record.span.start - at > 1 << 16;
        numeric <= 200
            && !(is_long && filled > 12 && (numeric > 8 || record.span.start - at > 1 << 18))
    };
    Scanner::new(text, delimiter, at)
        .take(10_000)
        .take_while(is_needed)
        .collect()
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
