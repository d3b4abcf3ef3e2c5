//! Splitting text into records and fields.
//!
//! Not `csv`: it splits at one byte, never at runs of spaces, misses a quote after padding, as in
//! `1, "a, b"`, and does not say which fields were quoted, which tells a header from a row.

use super::float::leading_number;
use super::number::{Cell, Decimal};
use super::record::{Field, Record};

/// From this many bytes on, a field's end is searched for a vector at a time.
const LONG_FIELD: usize = 24;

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
    pub(super) const ALL: [Self; 5] =
        [Self::Tab, Self::Semicolon, Self::Pipe, Self::Comma, Self::Spaces];

    pub(super) const fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Pipe => b'|',
            Self::Spaces => b' ',
        }
    }
}

/// For each byte, a bit for each delimiter under which it ends a field.
const ENDS_FIELD: [u8; 256] = {
    let (mut table, mut k) = ([0; 256], 0);
    while k < Delimiter::ALL.len() {
        table[Delimiter::ALL[k].byte() as usize] = 1 << Delimiter::ALL[k] as u8;
        k += 1;
    }
    table[b'\t' as usize] |= 1 << Delimiter::Spaces as u8;
    (table[b'\n' as usize], table[b'\r' as usize]) = (u8::MAX, u8::MAX);
    table
};

/// A position in a text, which moves forward a field at a time.
#[derive(Debug, Clone)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    delimiter: Delimiter,
    /// The delimiter as a byte, and as its bit in [`ENDS_FIELD`].
    mark: u8,
    bit: u8,
    pub(super) at: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str, delimiter: Delimiter, at: usize) -> Self {
        Self { text, delimiter, mark: delimiter.byte(), bit: 1 << delimiter as u8, at }
    }

    /// The byte at `at`. The text behaves as if it ended in a line break.
    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    #[inline]
    fn ends_field(&self, at: usize) -> bool {
        ENDS_FIELD[usize::from(self.byte(at))] & self.bit != 0
    }

    #[inline]
    fn after_padding(&self, mut at: usize) -> usize {
        while self.byte(at) == b' ' || self.byte(at) == b'\t' && self.delimiter != Delimiter::Tab {
            at += 1;
        }
        at
    }

    /// Fills `slots` for as long as fields are plain, finite numbers. Returns how many it filled and
    /// stepped past, which is never all, and whether the next slot too holds one, which ends its
    /// line. This is the hot loop for long numbers.
    #[inline]
    pub(super) fn numbers(&mut self, slots: &mut [f64], marks: &[Decimal]) -> (usize, bool) {
        let (delimiter, mut rest) = (self.mark, &self.text.as_bytes()[self.at..]);
        let (last, mut filled, mut ends_line) = (slots.len() - 1, 0, false);
        for (slot, &mark) in slots.iter_mut().zip(marks) {
            while let [b' ', after @ ..] = rest {
                rest = after;
            }
            let Some((number, length)) =
                leading_number(rest, mark).or_else(|| quoted_number(rest, mark))
            else {
                break;
            };
            let Some([end, after @ ..]) = rest.get(length..) else { break };
            *slot = number;
            // Spaces at the end of a line are no delimiter.
            let is_padding = || {
                let next = after.iter().find(|&&byte| byte != b' ' && byte != b'\t');
                matches!(next, None | Some(b'\n' | b'\r'))
            };
            let may_be_mark = delimiter == b',' && mark == Decimal::Comma;
            if *end != delimiter || filled == last || may_be_mark || *end == b' ' && is_padding() {
                ends_line = matches!(end, b'\n' | b'\r') && !may_be_mark;
                rest = if ends_line { &rest[length..] } else { rest };
                break;
            }
            (rest, filled) = (after, filled + 1);
        }
        self.at = self.text.len() - rest.len();
        (filled, ends_line)
    }

    /// Takes the next field, whatever it holds.
    pub(super) fn field(&mut self) -> Field<'a> {
        let start = self.after_padding(self.at);
        if let Some((close, end)) = self.closing_quote(start) {
            self.at = end;
            return Field { text: trim(&self.text[start + 1..close]), quoted: true };
        }
        self.at = start;
        while !self.ends_field(self.at) {
            self.at += 1;
            if self.at - start == LONG_FIELD && self.delimiter != Delimiter::Spaces {
                let rest = &self.text.as_bytes()[self.at..];
                self.at += memchr::memchr3(self.mark, b'\n', b'\r', rest).unwrap_or(rest.len());
            }
        }
        Field { text: trim(&self.text[start..self.at]), quoted: false }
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

    /// Field `n` of the next record.
    pub(super) fn nth_field(mut self, n: usize) -> Option<Field<'a>> {
        // Counting delimiters is quicker than taking fields, as long as no quote comes between.
        let (mut at, mut passed) = (self.at, 0);
        while passed < n
            && self.delimiter != Delimiter::Spaces
            && !matches!(self.byte(at), b'"' | b'\n' | b'\r')
        {
            passed += usize::from(self.byte(at) == self.mark);
            at += 1;
        }
        if passed < n {
            return self.fields().nth(n);
        }
        self.at = at;
        Some(self.field())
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

/// The number that `bytes` start with in quotes, and its length with them.
fn quoted_number(bytes: &[u8], mark: Decimal) -> Option<(f64, usize)> {
    let inside = bytes.strip_prefix(b"\"")?;
    let (number, length) = leading_number(inside, mark)?;
    (inside.get(length) == Some(&b'"')).then_some((number, length + 2))
}

/// Also trims what exports leave behind: NULs, end-of-file marks and invisible characters.
fn trim(text: &str) -> &str {
    if let [b'!'..=b'~', .., b'!'..=b'~'] = text.as_bytes() {
        return text;
    }
    text.trim_matches(|c: char| {
        c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{200b}' | '\u{feff}')
    })
}

/// The first records from `at`: enough to judge a table by, however wide it is.
pub(super) fn sample(text: &str, delimiter: Delimiter, at: usize) -> Vec<Record<'_>> {
    let (mut filled, mut numeric, mut numbers) = (0, 0, 0);
    let is_needed = |record: &Record<'_>| {
        filled += usize::from(!record.is_blank());
        numeric += usize::from(record.has_number() && !record.line.starts_with('#'));
        numbers += record.cells.iter().filter(|cell| cell.is_number()).count();
        let is_long = record.span.start - at > 1 << 16 || numbers > 2000;
        numeric <= 200
            && !(is_long && filled > 12 && (numeric > 8 || record.span.start - at > 1 << 18))
    };
    Scanner::new(text, delimiter, at).take(10_000).take_while(is_needed).collect()
}
