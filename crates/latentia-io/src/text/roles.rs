//! Deciding, from all of their cells, which columns are values and which label the rows.

use std::cell::LazyCell;
use std::collections::HashSet;

use itertools::Itertools;

use super::body::ragged;
use super::census::Census;
use super::layout::Layout;
use super::lines::line_number;
use super::number::Cell;
use super::profile::is_text;
use super::record::Field;
use super::scanner::Scanner;
use crate::Note;
use crate::error::{Column, ErrorKind, Place, Result};
use crate::selection::{Chosen, Selection};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    Values,
    Text,
    /// The row names that pandas and R write under no name.
    Index,
    Empty,
}

/// The part that each column plays.
pub(super) struct Plan {
    /// The columns of values, with the one to set aside last.
    pub(super) values: Vec<usize>,
    pub(super) labels: Vec<usize>,
    /// Each column that is kept as text, and whether it was named by itself.
    pub(super) text: Vec<(usize, bool)>,
    /// Every column of numbers, whatever the user chose.
    pub(super) numeric: Vec<usize>,
    /// The candidates that were left out as text or empty.
    doubtful: Vec<usize>,
}

impl Plan {
    /// Checks later rows of the same table.
    pub(super) fn check(&self, text: &str, layout: &Layout, census: &Census) -> Result<()> {
        Columns { text, layout, census, roles: Vec::new() }.check(&self.values)
    }

    /// Checks, from the tallies of all `nrows` rows, that no column of numbers was left out.
    pub(super) fn confirm(&self, layout: &Layout, totals: &Census, nrows: usize) -> Result<()> {
        let has_numbers = |&&j: &&usize| {
            let (numbers, words) = (totals.tallies[j].numbers(nrows), totals.tallies[j].words);
            numbers > 0 && !is_text(numbers, words)
        };
        self.doubtful.iter().find(has_numbers).map_or(Ok(()), |&j| {
            Err(ErrorKind::LateNumbers { column: Column::new(j, layout.names.as_deref()) })
        })
    }
}

pub(super) struct Columns<'a> {
    text: &'a str,
    layout: &'a Layout,
    census: &'a Census,
    roles: Vec<Role>,
}

impl<'a> Columns<'a> {
    pub(super) fn classify(
        text: &'a str,
        layout: &'a Layout,
        census: &'a Census,
        keep_gaps: bool,
    ) -> Self {
        let nrows = census.starts.len();
        let first_used = census.tallies.iter().position(|tally| tally.blank < nrows);
        let last_used = census.tallies.iter().rposition(|tally| tally.blank < nrows);
        // Split once, since finding each column's cell anew is quadratic in the width.
        let fields = |&at: &usize| Scanner::new(text, layout.delimiter, at).fields().collect_vec();
        let sample = LazyCell::new(|| census.starts.iter().take(200).map(fields).collect_vec());
        let role = |j: usize| {
            let tally = &census.tallies[j];
            let name = layout.names.as_ref().map(|names| names[j].as_str());
            let numbers = tally.numbers(nrows);
            let is_unnamed = name.is_some_and(|name| {
                name.is_empty() && Some(j) == first_used || name.starts_with("Unnamed: 0")
            });
            // In a matrix with gaps, an empty column is a variable that was never observed.
            let is_variable = match name {
                Some(name) => !name.is_empty(),
                None => {
                    tally.missing > 0
                        || layout.width == nrows
                        || Some(j) > first_used && Some(j) < last_used
                        || j < nrows && nrows + 1 == layout.width
                }
            };
            if is_unnamed && tally.blank < nrows && first_used != last_used {
                Role::Index
            } else if is_text(numbers, tally.words)
                && !(numbers > 2 && has_placeholders(&sample, j))
            {
                Role::Text
            } else if numbers > 0 || keep_gaps && is_variable {
                Role::Values
            } else {
                Role::Empty
            }
        };
        Self { text, layout, census, roles: (0..layout.width).map(role).collect() }
    }

    pub(super) fn choose(&self, selection: &Selection, notes: &mut Vec<Note>) -> Result<Plan> {
        let names = self.layout.names.as_deref();
        let chosen = &selection.resolve(self.layout.width, names, notes)?;
        let demanded: HashSet<_> = chosen.demanded.iter().collect();
        let is_value = |j: &usize| self.roles[*j] == Role::Values || demanded.contains(j);
        // Among numbers that were asked for, a word is a slip.
        let has_numbers = |j: usize| self.census.tallies[j].numbers(self.census.starts.len()) > 0;
        let is_kept = |&j: &usize| {
            self.layout.keeps_text
                && self.roles[j] == Role::Text
                && !(demanded.contains(&j) && has_numbers(j))
        };
        let (kept, others): (Vec<_>, Vec<_>) = chosen.candidates.iter().copied().partition(is_kept);
        let (mut values, left_out): (Vec<_>, Vec<_>) = others.into_iter().partition(is_value);
        values.extend(chosen.aside);
        if values.is_empty() && !self.layout.keeps_text {
            return Err(ErrorKind::NoColumns);
        }
        self.check(&values)?;

        let labels = if chosen.labels.is_empty() {
            Vec::from_iter(self.likeliest_label(&values, chosen))
        } else {
            chosen.labels.clone()
        };
        notes.extend(labels.iter().map(|&j| Note::Labels(self.column(j))));
        notes.extend(chosen.unused_note(&labels, names));
        let doubtful = left_out.iter().copied().filter(|&j| self.roles[j] != Role::Index).collect();
        let left_out = left_out.into_iter().filter(|j| !labels.contains(j));
        let (empty, text): (Vec<_>, Vec<_>) = left_out.partition(|&j| self.roles[j] == Role::Empty);
        let describe = |columns: Vec<usize>| {
            Some(columns.into_iter().map(|j| self.column(j)).collect_vec())
                .filter(|columns| !columns.is_empty())
        };
        notes.extend(describe(text).map(Note::TextColumns));
        notes.extend(describe(empty).map(Note::EmptyColumns));
        let numeric = self.roles.iter().positions(|&role| role == Role::Values).collect();
        let text = kept.into_iter().map(|j| (j, demanded.contains(&j))).collect();
        Ok(Plan { values, labels, text, numeric, doubtful })
    }

    /// Reports the first row that is too short for the values, or has a word among them.
    fn check(&self, values: &[usize]) -> Result<()> {
        let tallies = &self.census.tallies;
        if let Some(at) = values.iter().filter_map(|&j| tallies[j].first_absent).min() {
            return Err(ragged(self.text, self.layout, at));
        }
        let Some((at, j)) = values.iter().filter_map(|&j| Some((tallies[j].first_word?, j))).min()
        else {
            return Ok(());
        };
        let row = self.census.starts.partition_point(|&start| start < at);
        Err(ErrorKind::NotANumber {
            place: Place { line: Some(line_number(self.text, at)), row, column: self.column(j) },
            value: self.cell(at, j).chars().take(60).collect(),
            first_row: row == 0 && self.layout.names.is_none(),
        })
    }

    /// The first column of words that tells rows apart, or else an index, or else any text.
    fn likeliest_label(&self, values: &[usize], chosen: &Chosen) -> Option<usize> {
        let is_free = |j: &usize| {
            matches!(self.roles[*j], Role::Text | Role::Index)
                && !values.contains(j)
                && !chosen.dropped.contains(j)
        };
        let sample = &self.census.starts[..self.census.starts.len().min(100)];
        let tells_apart =
            |j| sample.iter().map(|&at| self.cell(at, j)).unique().count() * 2 > sample.len();
        (0..self.roles.len()).filter(is_free).take(32).min_by_key(|&j| match self.roles[j] {
            _ if self.census.tallies[j].words > 0 && tells_apart(j) => 0,
            Role::Index => 1,
            _ => 2,
        })
    }

    fn cell(&self, at: usize, j: usize) -> &'a str {
        Scanner::new(self.text, self.layout.delimiter, at)
            .nth_field(j)
            .map_or("", |field| field.text)
    }

    fn column(&self, j: usize) -> Column {
        Column::new(j, self.layout.names.as_deref())
    }
}

/// Whether column `j` varies in its numbers, with only a word or two such as `<0.1` between them.
fn has_placeholders(rows: &[Vec<Field<'_>>], j: usize) -> bool {
    let cells = rows.iter().filter_map(|row| Some(row.get(j)?.text));
    let distinct = cells.unique().map(Cell::guess).collect_vec();
    let words = distinct.iter().filter(|&&cell| cell == Cell::Word).count();
    words <= 2 && distinct.iter().filter(|cell| cell.is_number()).count() > 2
}
