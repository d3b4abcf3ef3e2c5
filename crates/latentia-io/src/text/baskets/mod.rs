//! Baskets as text: [`lists`], a 0/1 [`table`] or an order [`export`], told apart by their first rows.

mod delimiter;
mod export;
mod lists;
mod table;

use std::borrow::Cow;

use itertools::Itertools;

use super::lines::{line_number, line_numbers, next_line};
use super::record::Field;
use super::scanner::{Delimiter, Scanner};
use super::{decode, refuse_binary};
use crate::Note;
use crate::baskets::{BasketFile, BasketLayout, BasketReader, Collector};
use crate::error::{ErrorKind, Result};

/// A file is judged by this many rows, or by fewer that hold this many cells.
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_CELLS: usize = 20_000;
const LEAST_SAMPLE_ROWS: usize = 12;
/// The most lines of a title above a table or an export.
const TITLE_ROWS: usize = 8;

pub(crate) fn read(bytes: &[u8], reader: &BasketReader) -> Result<BasketFile> {
    refuse_binary(bytes)?;
    let (text, is_invalid) = decode(bytes);
    let (delimiter, start) = delimiter::find(&text, reader);
    let mut sheet = Sheet {
        text: &text,
        delimiter,
        header: reader.overrides.header,
        at: start,
        skipped: Vec::new(),
        notes: Vec::from_iter(is_invalid.then_some(Note::InvalidText)),
    };
    let sample = sheet.clone().sample();
    if sample.is_empty() {
        return Err(ErrorKind::NoBaskets);
    }
    let (grid, mut baskets) = (Grid::of(&sample), Collector::default());
    let source = match (&reader.export, reader.layout) {
        (Some((order, item)), _) => export::read(&mut sheet, &grid, [order, item], &mut baskets)?,
        (None, Some(BasketLayout::Table)) => table::read(&mut sheet, &grid, &mut baskets)?,
        (None, Some(BasketLayout::Lists)) => lists::read(&mut sheet, &sample, false, &mut baskets),
        (None, None) if table::is_table(&grid) => {
            export::refuse_if_named(&grid)?;
            table::read(&mut sheet, &grid, &mut baskets)?
        }
        (None, None) => {
            export::refuse(&grid)?;
            lists::refuse_measurements(&grid)?;
            lists::read(&mut sheet, &sample, true, &mut baskets)
        }
    };
    if !sheet.skipped.is_empty() {
        sheet.notes.push(Note::SkippedLines(line_numbers(&text, &sheet.skipped)));
    }
    baskets.finish(source, Some(delimiter), sheet.notes)
}

/// A text, read a row at a time.
#[derive(Clone)]
struct Sheet<'a> {
    text: &'a str,
    delimiter: Delimiter,
    /// What the user said about a header.
    header: Option<bool>,
    at: usize,
    /// Where the lines start that were left out, blank ones aside.
    skipped: Vec<usize>,
    notes: Vec<Note>,
}

#[derive(Default)]
struct Row<'a> {
    start: usize,
    fields: Vec<Field<'a>>,
}

impl<'a> Sheet<'a> {
    /// Puts into `row` the next one that is neither blank nor a comment, if there is one.
    fn advance(&mut self, row: &mut Row<'a>) -> bool {
        while self.at < self.text.len() {
            row.start = self.at;
            if is_comment(&self.text[self.at..]) {
                self.skipped.push(self.at);
                self.at = next_line(self.text, self.at);
                continue;
            }
            let mut scanner = Scanner::new(self.text, self.delimiter, self.at);
            row.fields.clear();
            row.fields.extend(scanner.fields());
            self.at = scanner.at;
            if row.filled().next().is_some() {
                return true;
            }
        }
        false
    }

    fn sample(mut self) -> Vec<Row<'a>> {
        let (mut rows, mut row, mut cells) = (Vec::new(), Row::default(), 0);
        while rows.len() < SAMPLE_ROWS
            && (cells < SAMPLE_CELLS || rows.len() < LEAST_SAMPLE_ROWS)
            && self.advance(&mut row)
        {
            cells += row.fields.len();
            rows.push(std::mem::take(&mut row));
        }
        rows
    }

    /// Passes the lines above `first`, and `first` too if it is the header.
    fn begin(&mut self, first: &Row<'a>, is_header: bool) {
        let mut row = Row::default();
        while self.advance(&mut row) && row.start < first.start {
            self.skipped.push(row.start);
        }
        if is_header {
            self.notes.push(Note::Header(self.line(first)));
        } else {
            self.at = first.start;
        }
    }

    fn line(&self, row: &Row<'_>) -> usize {
        line_number(self.text, row.start)
    }

    fn ragged(&self, row: &Row<'_>, expected: usize) -> ErrorKind {
        ErrorKind::Ragged { line: self.line(row), found: row.fields.len(), expected }
    }
}

impl<'a> Row<'a> {
    /// Cell `j`, which is empty past the row's end.
    fn cell(&self, j: usize) -> &'a str {
        self.fields.get(j).map_or("", |field| field.text)
    }

    fn filled(&self) -> impl Iterator<Item = &'a str> {
        self.fields.iter().filter(|field| !is_gap(field)).map(|field| field.text)
    }

    /// Whether something stands past the first `width` cells.
    fn overflows(&self, width: usize) -> bool {
        !self.fields.iter().skip(width).all(is_gap)
    }

    fn labels(&self) -> Vec<String> {
        self.fields.iter().map(|&field| name(field).into_owned()).collect()
    }
}

/// The first rows, seen as a table.
struct Grid<'s, 'a> {
    /// From the header or the first row of data on, so never empty.
    rows: &'s [Row<'a>],
    /// The commonest number of cells.
    width: usize,
    /// Whether nearly all rows after the first have it.
    is_regular: bool,
}

impl<'s, 'a> Grid<'s, 'a> {
    fn of(sample: &'s [Row<'a>]) -> Self {
        let counts = sample.iter().map(|row| row.fields.len()).counts();
        let commonest = counts.into_iter().max_by_key(|&(width, count)| (count, width));
        let width = commonest.map_or(0, |(width, _)| width);
        // R leaves the column of row names out of the header.
        let is_top = |row: &Row<'_>| {
            let is_full = row.fields.len() + usize::from(width > 2) >= width;
            is_full && (row.filled().count() > 1 || table::count(row.cell(0)).is_some())
        };
        let rows = &sample[sample.iter().take(TITLE_ROWS).position(is_top).unwrap_or(0)..];
        let odd = rows[1..].iter().filter(|row| row.fields.len() != width).count();
        Self { rows, width, is_regular: width > 1 && odd * 10 <= rows.len() }
    }

    /// The rows that are data whether or not there is a header, or else the only row.
    fn body(&self) -> &'s [Row<'a>] {
        &self.rows[usize::from(self.rows.len() > 1)..]
    }
}

/// `#rust` is an item; `# note` and a code fence are not.
fn is_comment(line: &str) -> bool {
    line.starts_with("# ") || line.starts_with("```")
}

/// Whether a cell is empty, or what R and pandas pad short rows with.
fn is_gap(field: &Field<'_>) -> bool {
    field.text.is_empty() || !field.quoted && matches!(field.text, "NA" | "NaN" | "nan")
}

/// [`Field::to_label`] with plain spaces for no-break ones, and with no copy of a plain name.
fn name(field: Field<'_>) -> Cow<'_, str> {
    if field.text.contains(['"', '\'', '\u{a0}']) {
        field.to_label().replace('\u{a0}', " ").into()
    } else {
        field.text.into()
    }
}
