//! Parsing a run of rows.

use std::ops::Range;

use super::census::Census;
use super::layout::Layout;
use super::lines::count_lines;
use super::lookahead::Lookahead;
use super::number::{Cell, Decimal};
use super::record::Record;
use super::scanner::Scanner;

/// A row may leave off this many cells beyond those it has; more would let a small file fill memory.
const MAX_ABSENT: usize = 64;

/// What one record turned out to hold, beside its numbers.
#[derive(Default)]
struct Row {
    length: usize,
    has_extra_cells: bool,
    has_infinity: bool,
    /// The cells that are not numbers, with their columns.
    others: Vec<(usize, Cell)>,
}

impl Row {
    fn count_in(&self, census: &mut Census, start: usize) {
        census.has_infinity |= self.has_infinity;
        for &(j, cell) in &self.others {
            let tally = &mut census.tallies[j];
            match cell {
                Cell::Word => {
                    tally.words += 1;
                    tally.first_word.get_or_insert(start);
                }
                Cell::Missing => tally.missing += 1,
                _ => tally.blank += 1,
            }
        }
        for tally in &mut census.tallies[self.length..] {
            tally.blank += 1;
            tally.first_absent.get_or_insert(start);
        }
    }

    /// Whether it is `width` finite numbers, which leave nothing to count.
    fn is_plain(&self, width: usize) -> bool {
        self.others.is_empty()
            && self.length == width
            && !self.has_extra_cells
            && !self.has_infinity
    }

    /// The value that stands for `cell` in column `j`.
    fn take(&mut self, j: usize, cell: Cell) -> f64 {
        let Cell::Number(number) = cell else {
            self.others.push((j, cell));
            return f64::NAN;
        };
        self.has_infinity |= number.is_infinite();
        number
    }
}

/// Where a chunk puts its rows' values, and where they start.
pub(super) struct Room<'a> {
    pub(super) values: &'a mut [f64],
    pub(super) starts: &'a mut [usize],
}

pub(super) struct Parser<'a> {
    pub(super) text: &'a str,
    pub(super) layout: &'a Layout,
    /// The decimal mark of each column.
    pub(super) marks: &'a [Decimal],
}

impl Parser<'_> {
    /// The rows' worth of room that [`parse`](Self::parse) may need for `range`.
    pub(super) fn capacity(&self, range: Range<usize>) -> usize {
        let bytes = &self.text.as_bytes()[range];
        let is_open = !matches!(bytes.last(), Some(b'\n' | b'\r'));
        let lines = count_lines(bytes) + usize::from(is_open);
        let shortest_row = (self.layout.width.saturating_sub(MAX_ABSENT) / 2).max(1);
        lines.min(bytes.len() / shortest_row + 2)
    }

    /// Parses the records that start in `range`, and counts the rows. The error is where a ragged one starts.
    pub(super) fn parse(
        &self,
        range: Range<usize>,
        room: Room<'_>,
    ) -> Result<(Census, usize), usize> {
        let width = self.layout.width;
        let mut scanner = Scanner::new(self.text, self.layout.delimiter, range.start);
        let (mut census, mut row) = (Census::new(width, range.start), Row::default());
        let mut ahead = Lookahead::new(self.text, self.layout.delimiter, self.marks);
        let mut nrows = 0;
        while scanner.at < range.end {
            let start = scanner.at;
            let slots = &mut room.values[nrows * width..][..width];
            self.row(&mut scanner, &mut ahead, slots, &mut row);
            if !row.is_plain(width) {
                if self.may_not_be_data(&row, start..scanner.at) && self.skip(start, &mut census) {
                    continue;
                }
                if row.has_extra_cells || width - row.length > row.length + MAX_ABSENT {
                    return Err(start);
                }
                slots[row.length..].fill(f64::NAN);
                row.count_in(&mut census, start);
            }
            room.starts[nrows] = start;
            nrows += 1;
            // One plain row makes more likely, and in a narrow table the work above is most of theirs.
            if row.is_plain(width) {
                let (values, starts) =
                    (&mut room.values[nrows * width..], &mut room.starts[nrows..]);
                nrows += ahead.rows(&mut scanner.at, range.end, width, Room { values, starts });
            }
        }
        Ok((Census { end: scanner.at, ..census }, nrows))
    }

    #[inline]
    fn row(
        &self,
        scanner: &mut Scanner<'_>,
        ahead: &mut Lookahead<'_>,
        slots: &mut [f64],
        row: &mut Row,
    ) {
        row.others.clear();
        (row.length, row.has_extra_cells, row.has_infinity) = (slots.len(), false, false);
        let mut j = 0;
        while j < slots.len() {
            let (filled, ends_line) = match ahead.numbers(&mut scanner.at, &mut slots[j..]) {
                Some(found) => found,
                None => scanner.numbers(&mut slots[j..], &self.marks[j..]),
            };
            j += filled;
            if !ends_line {
                slots[j] = row.take(j, Cell::parse(scanner.field().text, self.marks[j]));
            }
            j += 1;
            if !scanner.advance() {
                row.length = j;
                return;
            }
        }
        row.has_extra_cells = scanner.fields().filter(|field| !field.text.is_empty()).count() > 0;
    }

    /// A quick test that spares most rows a closer look.
    fn may_not_be_data(&self, row: &Row, span: Range<usize>) -> bool {
        match row.others.first() {
            _ if row.others.len() == row.length => true,
            Some((0, _)) => {
                self.text[span.clone()].trim_ascii_start().starts_with('#') || self.is_header(span)
            }
            _ => false,
        }
    }

    fn is_header(&self, span: Range<usize>) -> bool {
        let line = self.text[span].trim_start_matches('\u{feff}');
        let is_line = |header: &str| {
            line.bytes().next() == header.bytes().next() && line.trim_end() == header
        };
        self.layout.header_line.as_deref().is_some_and(is_line)
    }

    /// Whether the record at `start` is to be passed over, in which case `census` notes why.
    fn skip(&self, start: usize, census: &mut Census) -> bool {
        let Some(record) = Scanner::new(self.text, self.layout.delimiter, start).next() else {
            return true;
        };
        if record.is_blank() {
            return self.skip_blank(&record, census);
        }
        let is_remark = record.is_remark(self.layout.width)
            || self.is_header(record.span.clone()) && record.cells.contains(&Cell::Word);
        census.remarks.extend(is_remark.then_some(start));
        is_remark
    }

    fn skip_blank(&self, record: &Record<'_>, census: &mut Census) -> bool {
        // pandas writes the gap in a single column as `""`.
        if self.layout.width == 1 && record.fields[0].quoted {
            return false;
        }
        let has_cells = record.len() >= self.layout.width;
        census.blank_rows.extend(has_cells.then_some(record.span.start));
        !(has_cells && self.layout.keeps_blank_rows)
    }
}
