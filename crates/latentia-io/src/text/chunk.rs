//! Parsing a run of rows, and counting the cells that are not numbers.

use std::ops::Range;

use super::layout::Layout;
use super::lines::count_lines;
use super::lookahead::Lookahead;
use super::number::{Cell, Decimal};
use super::record::Record;
use super::scanner::Scanner;

/// A row may leave off this many cells beyond those it has; more would let a small file fill memory.
const MAX_ABSENT: usize = 64;

/// The cells of a column that are not numbers.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) blank: usize,
    pub(super) missing: usize,
    pub(super) words: usize,
    /// Where the first row with a word here starts.
    pub(super) first_word: Option<usize>,
    /// Where the first row that ends before this column starts.
    pub(super) first_absent: Option<usize>,
}

impl Tally {
    /// How many of a column's `nrows` cells are numbers.
    pub(super) fn numbers(&self, nrows: usize) -> usize {
        nrows - self.blank - self.missing - self.words
    }

    fn add(&mut self, later: &Self) {
        self.blank += later.blank;
        self.missing += later.missing;
        self.words += later.words;
        self.first_word = self.first_word.or(later.first_word);
        self.first_absent = self.first_absent.or(later.first_absent);
    }
}

/// All that is known of some consecutive rows, beside their values.
#[derive(Default)]
pub(super) struct Census {
    /// Where each row starts.
    pub(super) starts: Vec<usize>,
    pub(super) tallies: Vec<Tally>,
    pub(super) has_infinity: bool,
    /// Where each comment or repeated header starts.
    pub(super) remarks: Vec<usize>,
    /// Where each row of empty cells starts, whether or not it was kept.
    pub(super) blank_rows: Vec<usize>,
    /// Where the last record ends.
    pub(super) end: usize,
}

impl Census {
    pub(super) fn new(width: usize, end: usize) -> Self {
        Self { tallies: vec![Tally::default(); width], end, ..Self::default() }
    }

    pub(super) fn append(&mut self, later: Self) {
        self.add_tallies(&later);
        self.starts.extend(later.starts);
        self.remarks.extend(later.remarks);
        self.blank_rows.extend(later.blank_rows);
        self.has_infinity |= later.has_infinity;
        self.end = later.end;
    }

    pub(super) fn add_tallies(&mut self, later: &Self) {
        self.tallies.iter_mut().zip(&later.tallies).for_each(|(tally, later)| tally.add(later));
    }

    /// The number of rows of empty cells above the last row.
    pub(super) fn inner_blank_rows(&self) -> usize {
        self.blank_rows.iter().filter(|&at| Some(at) < self.starts.last()).count()
    }

    /// Forgets blank rows at the end, which are padding, except those that make the matrix square.
    pub(super) fn trim_blank_rows(&mut self) {
        let (nrows, width) = (self.starts.len(), self.tallies.len());
        let from_end = self.starts.iter().rev().zip(self.blank_rows.iter().rev());
        let filled = nrows - from_end.take_while(|(row, blank)| row == blank).count();
        let used =
            self.tallies.iter().rposition(|tally| tally.blank < nrows).map_or(0, |last| last + 1);
        let square = [width, used].into_iter().find(|side| (filled..=nrows).contains(side));
        let kept = square.unwrap_or(filled);
        self.starts.truncate(kept);
        self.tallies.iter_mut().for_each(|tally| tally.blank -= nrows - kept);
    }

    /// Whether every cell of `columns` is a finite number.
    pub(super) fn is_complete(&self, columns: &[usize]) -> bool {
        let mut tallies = columns.iter().map(|&j| &self.tallies[j]);
        !self.has_infinity && tallies.all(|tally| tally.blank + tally.missing + tally.words == 0)
    }

    fn add_row(&mut self, row: &Row, start: usize) {
        self.starts.push(start);
        self.has_infinity |= row.has_infinity;
        for &(j, cell) in &row.others {
            let tally = &mut self.tallies[j];
            match cell {
                Cell::Word => {
                    tally.words += 1;
                    tally.first_word.get_or_insert(start);
                }
                Cell::Missing => tally.missing += 1,
                _ => tally.blank += 1,
            }
        }
        for tally in &mut self.tallies[row.length..] {
            tally.blank += 1;
            tally.first_absent.get_or_insert(start);
        }
    }
}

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

    /// Parses the records that start in `range`. The error is where a ragged one starts.
    pub(super) fn parse(&self, range: Range<usize>, values: &mut [f64]) -> Result<Census, usize> {
        let width = self.layout.width;
        let mut scanner = Scanner::new(self.text, self.layout.delimiter, range.start);
        let (mut census, mut row) = (Census::new(width, range.start), Row::default());
        let mut ahead = Lookahead::new(self.text, self.layout.delimiter, self.marks);
        census.starts.reserve((values.len() / width).min(range.len()));
        while scanner.at < range.end {
            let start = scanner.at;
            let slots = &mut values[census.starts.len() * width..][..width];
            self.row(&mut scanner, &mut ahead, slots, &mut row);
            if self.may_not_be_data(&row, start..scanner.at) && self.skip(start, &mut census) {
                continue;
            }
            if row.has_extra_cells || width - row.length > row.length + MAX_ABSENT {
                return Err(start);
            }
            slots[row.length..].fill(f64::NAN);
            census.add_row(&row, start);
        }
        Ok(Census { end: scanner.at, ..census })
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
