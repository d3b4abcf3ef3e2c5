//! Parsing the rows, in chunks whose bounds depend on the text alone.

use std::ops::Range;

use rayon::prelude::*;

use super::layout::Layout;
use super::number::{Cell, Decimal};
use super::scanner::{Record, Scanner, line_number, next_line};
use crate::error::{ErrorKind, Result};
use crate::source::reserve;

const CHUNK_BYTES: usize = 1 << 20;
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
    fn add(&mut self, later: &Self) {
        self.blank += later.blank;
        self.missing += later.missing;
        self.words += later.words;
        self.first_word = self.first_word.or(later.first_word);
        self.first_absent = self.first_absent.or(later.first_absent);
    }
}

/// Consecutive rows, with a value for every cell: NaN where there is no number.
#[derive(Default)]
pub(super) struct Body {
    /// The values of each chunk, by row.
    blocks: Vec<Vec<f64>>,
    /// Where each row starts.
    pub(super) starts: Vec<usize>,
    pub(super) tallies: Vec<Tally>,
    /// Where each comment or repeated header starts.
    pub(super) remarks: Vec<usize>,
    /// Where each row of empty cells starts, whether or not it was kept.
    pub(super) blank_rows: Vec<usize>,
    /// Where the last record ends.
    pub(super) end: usize,
}

impl Body {
    pub(super) fn parse(text: &str, layout: &Layout, marks: &[Decimal]) -> Result<Self> {
        let parser = Parser {
            text,
            layout,
            marks,
        };
        let Range { start, end } = layout.body;
        let next_cut = |&at: &usize| (at < end).then(|| next_line(text, at + CHUNK_BYTES).min(end));
        let cuts: Vec<_> = std::iter::successors(Some(start), next_cut).collect();
        let parse = |cut: &[usize]| parser.chunk(cut[0]..cut[1]);
        let chunks: Vec<_> = if cuts.len() > 2 {
            cuts.par_windows(2).map(parse).collect()
        } else {
            cuts.windows(2).map(parse).collect()
        };

        let mut body = Self {
            tallies: vec![Tally::default(); layout.width],
            end: start,
            ..Self::default()
        };
        for (chunk, cut) in chunks.into_iter().zip(cuts.windows(2)) {
            // A cut inside a quoted field shows as the chunk before running past it.
            let chunk = if body.end == cut[0] {
                chunk
            } else {
                parser.chunk(body.end..cut[1])
            };
            body.append(chunk.map_err(|at| ragged(text, layout, at))?);
        }
        Ok(body)
    }

    fn append(&mut self, later: Self) {
        self.blocks.extend(later.blocks);
        self.starts.extend(later.starts);
        self.remarks.extend(later.remarks);
        self.blank_rows.extend(later.blank_rows);
        self.tallies
            .iter_mut()
            .zip(&later.tallies)
            .for_each(|(tally, later)| tally.add(later));
        self.end = later.end;
    }

    /// Forgets the last rows, which are blank.
    pub(super) fn truncate(&mut self, nrows: usize) {
        let removed = self.starts.len() - nrows;
        self.starts.truncate(nrows);
        self.tallies
            .iter_mut()
            .for_each(|tally| tally.blank -= removed);
    }

    /// The values of `columns`, by row. Each chunk is freed as soon as it is copied.
    pub(super) fn take_values(&mut self, columns: &[usize]) -> Result<Vec<f64>> {
        let (width, count) = (self.tallies.len(), self.starts.len() * columns.len());
        let is_whole = columns.iter().copied().eq(0..width);
        let mut values = reserve(count)?;
        for block in self.blocks.drain(..) {
            let rows = (block.len() / width).min((count - values.len()) / columns.len());
            let block = &block[..rows * width];
            if is_whole {
                values.extend_from_slice(block);
            } else {
                block
                    .chunks_exact(width)
                    .for_each(|row| values.extend(columns.iter().map(|&j| row[j])));
            }
        }
        Ok(values)
    }
}

/// The error for the record at `at`, which has too many cells or too few.
pub(super) fn ragged(text: &str, layout: &Layout, at: usize) -> ErrorKind {
    let found = Scanner::new(text, layout.delimiter, at).fields().count();
    ErrorKind::Ragged {
        line: line_number(text, at),
        found,
        expected: layout.width,
    }
}

struct Parser<'a> {
    text: &'a str,
    layout: &'a Layout,
    marks: &'a [Decimal],
}

/// What one record turned out to hold, beside its numbers.
#[derive(Default)]
struct Row {
    length: usize,
    has_extra_cells: bool,
    /// The cells that are not numbers, with their columns.
    others: Vec<(usize, Cell)>,
}

impl Parser<'_> {
    /// Parses the records that start in `range`. The error is where a ragged one starts.
    fn chunk(&self, range: Range<usize>) -> Result<Body, usize> {
        let width = self.layout.width;
        let mut scanner = Scanner::new(self.text, self.layout.delimiter, range.start);
        let mut body = Body {
            tallies: vec![Tally::default(); width],
            ..Body::default()
        };
        let (mut values, mut row) = (Vec::new(), Row::default());
        while scanner.at < range.end {
            let (start, filled) = (scanner.at, values.len());
            self.row(&mut scanner, &mut values, &mut row);
            let may_not_be_data = row.others.len() == row.length
                || !row.others.is_empty()
                    && (self.text[start..].trim_start_matches(' ').starts_with('#')
                        || self.is_header(start..scanner.at));
            if may_not_be_data && self.skip(start, &mut body) {
                values.truncate(filled);
                continue;
            }
            if row.has_extra_cells || width - row.length > row.length + MAX_ABSENT {
                return Err(start);
            }
            values.resize(filled + width, f64::NAN);
            record_others(&mut body.tallies, &row, start);
            body.starts.push(start);
            if body.starts.len() == 1 {
                // The first row's length foretells the chunk's, which saves growing step by step.
                values.reserve((range.len() / (scanner.at - start).max(width)) * width);
            }
        }
        Ok(Body {
            blocks: vec![values],
            end: scanner.at,
            ..body
        })
    }

    #[inline]
    fn row(&self, scanner: &mut Scanner<'_>, values: &mut Vec<f64>, row: &mut Row) {
        row.others.clear();
        row.has_extra_cells = false;
        for (j, &mark) in self.marks.iter().enumerate() {
            values.push(scanner.number(mark).unwrap_or_else(|| {
                let cell = Cell::parse(scanner.field().text, mark);
                cell.number().unwrap_or_else(|| {
                    row.others.push((j, cell));
                    f64::NAN
                })
            }));
            if !scanner.advance() {
                row.length = j + 1;
                return;
            }
        }
        row.length = self.marks.len();
        row.has_extra_cells = scanner
            .fields()
            .filter(|field| !field.text.is_empty())
            .count()
            > 0;
    }

    fn is_header(&self, span: Range<usize>) -> bool {
        let line = self.text[span].trim_end().trim_start_matches('\u{feff}');
        self.layout.header_line.as_deref() == Some(line)
    }

    /// Whether the record at `start` is to be passed over, in which case `body` notes why.
    fn skip(&self, start: usize, body: &mut Body) -> bool {
        let Some(record) = Scanner::new(self.text, self.layout.delimiter, start).next() else {
            return true;
        };
        if record.is_blank() {
            return self.skip_blank(&record, body);
        }
        let is_remark = record.is_remark(self.layout.width)
            || self.is_header(record.span.clone()) && record.cells.contains(&Cell::Word);
        body.remarks.extend(is_remark.then_some(start));
        is_remark
    }

    fn skip_blank(&self, record: &Record<'_>, body: &mut Body) -> bool {
        // pandas writes the gap in a single column as `""`.
        if self.layout.width == 1 && record.fields[0].quoted {
            return false;
        }
        let has_cells = record.len() >= self.layout.width;
        body.blank_rows
            .extend(has_cells.then_some(record.span.start));
        !(has_cells && self.layout.keeps_blank_rows)
    }
}

fn record_others(tallies: &mut [Tally], row: &Row, start: usize) {
    for &(j, cell) in &row.others {
        match cell {
            Cell::Word => {
                tallies[j].words += 1;
                tallies[j].first_word.get_or_insert(start);
            }
            Cell::Missing => tallies[j].missing += 1,
            _ => tallies[j].blank += 1,
        }
    }
    for tally in &mut tallies[row.length..] {
        tally.blank += 1;
        tally.first_absent.get_or_insert(start);
    }
}
