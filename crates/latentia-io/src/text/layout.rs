//! Finding where in a text the table is: past titles and header, and before any footer.

use std::ops::Range;

use itertools::Itertools;

use super::lines::line_number;
use super::number::Cell;
use super::profile::{Kind, Profile};
use super::record::Record;
use super::scanner::{Delimiter, Scanner, sample};
use super::{Overrides, delimiter, footer, header, numeric_header};
use crate::Note;
use crate::error::{ErrorKind, Result};

/// How far down a header is looked for, once a line with a number has been seen.
const MAX_DETAIL_LINES: usize = 40;

#[derive(Debug, Clone)]
pub(super) struct Layout {
    pub(super) delimiter: Delimiter,
    pub(super) width: usize,
    pub(super) names: Option<Vec<String>>,
    /// The header as written, for spotting it again where files were joined.
    pub(super) header_line: Option<String>,
    /// Whether the first row is labelled like the first column of numbers, as in a square matrix.
    pub(super) mirrors_names: bool,
    /// Whether rows of empty cells are rows of gaps.
    pub(super) keeps_blank_rows: bool,
    pub(super) keeps_text: bool,
    /// The bytes in which rows start.
    pub(super) body: Range<usize>,
    /// Where each line above and below the body starts that is neither blank nor the header.
    pub(super) skipped: Vec<usize>,
    pub(super) profile: Profile,
}

impl Layout {
    /// The layout of a text that has no footer.
    pub(super) fn find_top(
        text: &str,
        overrides: Overrides,
        keep_gaps: bool,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let (delimiter, start) = delimiter::find(text, overrides);
        let all = sample(text, delimiter, start);
        let profile = Profile::of(&all);
        if profile.width() == 0 {
            return Err(ErrorKind::NoRows);
        }
        // Beside labels, an empty row can only be a spacer.
        let keeps_blank_rows = keep_gaps && profile.kinds[0] != Kind::Text;
        let top = Top { records: &all, profile: &profile };
        let (header, first_row) = if overrides.keeps_text && !all.iter().any(Record::has_number) {
            top.split_words(overrides.header)
        } else {
            top.split(overrides.header)
        };
        let rows = top.rows_from(first_row);

        let commented = || {
            top.commented_header(text, delimiter, first_row)
                .filter(|_| overrides.header != Some(false))
        };
        let header = header.map(|i| all[i].clone()).or_else(commented);
        let names =
            header.as_ref().and_then(|header| header::names(header, &rows, &profile, delimiter));
        let header = header.filter(|_| names.is_some());
        let line = |header: &Record<'_>| line_number(text, header.span.start);
        notes.extend(match (&header, overrides.header) {
            (Some(header), None) if header.has_number() => Some(Note::NumericHeader(line(header))),
            (Some(header), _) => Some(Note::Header(line(header))),
            (None, Some(false)) => None,
            (None, _) => Some(Note::NoHeader),
        });

        let is_gap_row = |record: &&Record<'_>| {
            keeps_blank_rows
                && record.is_blank()
                && record.len() == profile.width()
                && record.len() > 1
        };
        let first_row = first_row - all[..first_row].iter().rev().take_while(is_gap_row).count();
        let is_skipped = |record: &&Record<'_>| {
            !record.is_blank()
                && header.as_ref().is_none_or(|header| header.span.end != record.span.end)
        };
        let second_name = names.as_ref().and_then(|names| names.get(1));
        let emptiness =
            if top.rows_from(0).len() > 1 { ErrorKind::NoColumns } else { ErrorKind::NoRows };
        Ok(Self {
            delimiter,
            width: names.as_ref().map_or(profile.width(), Vec::len),
            header_line: header.as_ref().map(|header| header.line.to_owned()),
            mirrors_names: rows
                .first()
                .zip(second_name)
                .is_some_and(|(row, name)| row.fields[0].text == name),
            keeps_blank_rows,
            keeps_text: overrides.keeps_text,
            body: all.get(first_row).ok_or(emptiness)?.span.start..text.len(),
            skipped: all[..first_row]
                .iter()
                .filter(is_skipped)
                .map(|record| record.span.start)
                .collect(),
            names,
            profile: profile.clone(),
        })
    }

    /// Ends the body where the footer starts.
    pub(super) fn cut_footer(&mut self, text: &str) {
        let footer = footer::find(text, self);
        self.body.end = footer.first().copied().unwrap_or(text.len());
        self.skipped.extend(footer);
    }
}

/// The first records of a text.
struct Top<'a> {
    records: &'a [Record<'a>],
    profile: &'a Profile,
}

impl<'a> Top<'a> {
    fn has_content(&self, i: usize) -> bool {
        !self.records[i].is_blank() && !self.records[i].is_remark(self.profile.width())
    }

    fn content(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        range.filter(|&i| self.has_content(i))
    }

    /// The records from `first` on that have the table's width.
    fn rows_from(&self, first: usize) -> Vec<&'a Record<'a>> {
        let records = self.content(first..self.records.len()).map(|i| &self.records[i]);
        records.filter(|record| record.len() == self.profile.width()).collect()
    }

    fn is_names(&self, i: usize) -> bool {
        self.profile.is_names(&self.records[i])
    }

    /// The positions of the header and of the first row.
    fn split(&self, has_header: Option<bool>) -> (Option<usize>, usize) {
        let first_numbers = self.first_numbers();
        let named = self.header_above(first_numbers);
        let is_row = |&i: &usize| {
            self.records[i].len() == self.profile.width()
                && self.profile.count(&self.records[i]).1 == 0
                && self.records[i].cells.contains(&Cell::Missing)
        };
        let first = self.content(0..first_numbers).find(is_row).unwrap_or(first_numbers);
        match (has_header, named) {
            (Some(false), Some(header)) if self.records[header].len() == self.profile.width() => {
                (None, header)
            }
            (Some(false), _) => (None, first),
            (_, Some(header)) if !self.is_title_of_numeric_header(header, first_numbers) => (
                Some(header),
                self.content(header + 1..first_numbers)
                    .find(|&i| !self.is_units(i))
                    .unwrap_or(first_numbers),
            ),
            _ if first < self.records.len()
                && (has_header.is_some() || self.is_numeric_header(first)) =>
            {
                (Some(first), first + 1)
            }
            _ => (None, first),
        }
    }

    /// The same where there are no numbers to go by: the first full row is the header.
    fn split_words(&self, has_header: Option<bool>) -> (Option<usize>, usize) {
        let is_full = |&i: &usize| self.records[i].filled().count() * 2 > self.profile.width();
        let first = self.content(0..self.records.len()).find(is_full).unwrap_or(0);
        if has_header == Some(false) { (None, first) } else { (Some(first), first + 1) }
    }

    fn is_numeric_header(&self, i: usize) -> bool {
        numeric_header::is_header(&self.records[i], &self.rows_from(i + 1), self.profile)
    }

    fn is_title_of_numeric_header(&self, title: usize, next: usize) -> bool {
        self.records[title].filled().count() == 1
            && self.profile.width() > 1
            && self.records[title].len() == 1
            && next < self.records.len()
            && self.is_numeric_header(next)
    }

    /// The first record that has numbers in their places, and is not a detail of the export.
    fn first_numbers(&self) -> usize {
        let (count, mut under_names) = (self.records.len(), false);
        let first = self.content(0..count).find(|&i| {
            let record = &self.records[i];
            if self.is_names(i) {
                under_names |= record.len() >= self.profile.width();
                return false;
            }
            if i == 0 && self.is_word2vec_shape(record) {
                return false;
            }
            let (numbers, words) = self.profile.count(record);
            let is_all_numbers =
                record.len() > 1 && record.cells.iter().all(|cell| cell.is_number());
            let is_whole = self.profile.is_spanned_by(record)
                && (record.len() <= self.profile.width() || words == 0);
            numbers > 0 && (is_whole || under_names) || is_all_numbers
        });
        let Some(first) = first else {
            return count;
        };
        // Details such as `Rate,250` are pairs of a word and a value, with the names still to come.
        let is_pair = |i: usize| {
            self.records[i].filled().count() <= 2 && self.records[i].cells[0] == Cell::Word
        };
        let is_header = |i: usize| {
            self.is_names(i)
                && (self.records[i].filled().count() > 2
                    || self.records[i - 1].is_blank() && !under_names)
        };
        let after_pairs = self
            .content(first..count.min(first + MAX_DETAIL_LINES))
            .find(|&i| !is_pair(i) || i > first && is_header(i));
        match after_pairs.filter(|&i| i > first && is_header(i)) {
            Some(header) => self
                .content(header..count)
                .find(|&i| !self.is_names(i) && self.records[i].has_number())
                .unwrap_or(count),
            None => first,
        }
    }

    /// word2vec and fastText open with the number of words and of dimensions.
    fn is_word2vec_shape(&self, record: &Record<'_>) -> bool {
        let dimensions = self.profile.width() - 1;
        dimensions > 1
            && self.profile.kinds[0] == Kind::Text
            && matches!(record.cells[..], [Cell::Number(_), Cell::Number(n)] if n == dimensions as f64)
    }

    /// In the last block of names above `end`, the first line that names the most columns apart.
    fn header_above(&self, end: usize) -> Option<usize> {
        let last = self.content(0..end).rfind(|&i| self.is_names(i))?;
        let block = (0..=last)
            .rev()
            .take_while(|&i| !self.records[i].is_blank() && (i == last || self.is_names(i)));
        let distinct = |&i: &usize| {
            let record = &self.records[i];
            // An unnamed first column must not lose a header its place to the units below it.
            (
                record.len() <= self.profile.width() || record.cells.last() == Some(&Cell::Blank),
                record
                    .fields
                    .iter()
                    .skip(1)
                    .map(|field| field.text)
                    .filter(|text| !text.is_empty())
                    .unique()
                    .count(),
            )
        };
        block.filter(|&i| self.has_content(i)).max_by_key(distinct)
    }

    /// Whether a record under the header holds units. One word alone could be a stray.
    fn is_units(&self, i: usize) -> bool {
        let record = &self.records[i];
        let is_unit = |text: &str| text.starts_with(['(', '[']);
        let (numbers, words) = self.profile.count(record);
        let has_no_label = self
            .profile
            .columns(Kind::Text)
            .next()
            .is_some_and(|j| record.cells.get(j) == Some(&Cell::Blank));
        numbers == 0 && (words > 1 || words == 1 && (has_no_label || record.filled().any(is_unit)))
    }

    /// Names in a comment right above the rows, where NumPy's `savetxt` puts them.
    fn commented_header<'t>(
        &self,
        text: &'t str,
        delimiter: Delimiter,
        first_row: usize,
    ) -> Option<Record<'t>> {
        let comment = self.records[..first_row].iter().rfind(|record| !record.is_blank())?;
        let names = comment.line.strip_prefix('#')?;
        // A lone `#` is itself the name of a column.
        let skip = if comment.fields[0].text == "#" && delimiter != Delimiter::Spaces {
            0
        } else {
            comment.line.len() - names.len()
        };
        let header = Scanner::new(text, delimiter, comment.span.start + skip).next()?;
        (header.len() == self.profile.width() && !header.has_number()).then_some(header)
    }
}
