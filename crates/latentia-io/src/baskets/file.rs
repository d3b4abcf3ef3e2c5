//! The baskets of a file, and how they are gathered.

use std::collections::HashMap;

use itertools::Itertools;

use crate::error::{Column, ErrorKind, Result};
use crate::{Delimiter, Note};

/// What a file turned out to be.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Source {
    Lists,
    Table { is_named: bool },
    Export { order: Column, item: Column },
}

/// At least one basket, over a catalogue of at least one item.
#[derive(Debug, Clone)]
pub struct BasketFile {
    names: Vec<String>,
    /// The items of all baskets, and where each basket's end.
    items: Vec<usize>,
    ends: Vec<usize>,
    source: Source,
    pub(super) delimiter: Option<Delimiter>,
    notes: Vec<Note>,
}

#[expect(clippy::len_without_is_empty, reason = "it is never empty")]
impl BasketFile {
    /// The catalogue: a table's columns, named by position if it has no header, or else the items
    /// as they first appear.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of baskets. A table's rows of zeros count, as empty ones; blank lines do not.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Each basket, as ascending positions in [`names`](Self::names) with no repeats.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        let start = |basket: usize| basket.checked_sub(1).map_or(0, |before| self.ends[before]);
        (0..self.len()).map(move |basket| &self.items[start(basket)..self.ends[basket]])
    }

    /// How the file was taken, for showing to the user.
    pub fn summary(&self) -> String {
        let marks = match self.delimiter {
            Some(Delimiter::Comma) => "commas",
            Some(Delimiter::Semicolon) => "semicolons",
            Some(Delimiter::Tab) => "tabs",
            Some(Delimiter::Pipe) => "bars",
            Some(Delimiter::Spaces) | None => "spaces",
        };
        let how = match &self.source {
            Source::Lists => format!("one a line, split at {marks}"),
            Source::Table { is_named: true } => "from a 0/1 table with a column an item".into(),
            Source::Table { is_named: false } => {
                "from a 0/1 table, whose columns are the items, numbered from 0".into()
            }
            Source::Export { order, item } => format!("by grouping {item} by {order}"),
        };
        format!("read {} baskets over {} items, {how}", self.len(), self.names.len())
    }

    /// What else the reader decided.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Takes the names of `first`, if only positions can match the two.
    pub(super) fn named_like(mut self, first: &Self) -> Result<Self> {
        if let (Source::Table { is_named }, Source::Table { is_named: is_first_named }) =
            (&self.source, &first.source)
            && !(*is_named && *is_first_named)
        {
            let (found, expected) = (self.names.len(), first.names.len());
            if found != expected {
                return Err(ErrorKind::ItemCount { found, expected });
            }
            self.notes.extend((is_named != is_first_named).then_some(Note::ByPosition));
            self.names.clone_from(&first.names);
        }
        Ok(self)
    }
}

/// Gathers baskets an item at a time.
#[derive(Debug, Default)]
pub(crate) struct Collector {
    positions: HashMap<String, usize>,
    items: Vec<usize>,
    ends: Vec<usize>,
    open: Vec<usize>,
    repeats: usize,
}

impl Collector {
    /// The position of `name` in the catalogue, which it joins if it is new.
    pub(crate) fn item(&mut self, name: &str) -> usize {
        self.positions.get(name).copied().unwrap_or_else(|| {
            let position = self.positions.len();
            self.positions.insert(name.to_owned(), position);
            position
        })
    }

    pub(crate) fn add(&mut self, item: usize) {
        self.open.push(item);
    }

    /// Adds an item that the file holds `count` times.
    pub(crate) fn add_count(&mut self, item: usize, count: u32) {
        self.open.extend((count > 0).then_some(item));
        self.repeats += usize::from(count > 1);
    }

    /// Ends a basket.
    pub(crate) fn close(&mut self) {
        self.open.sort_unstable();
        for run in self.open.chunk_by(|a, b| a == b) {
            self.items.push(run[0]);
            self.repeats += usize::from(run.len() > 1);
        }
        self.open.clear();
        self.ends.push(self.items.len());
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn finish(
        self,
        source: Source,
        delimiter: Option<Delimiter>,
        mut notes: Vec<Note>,
    ) -> Result<BasketFile> {
        if self.items.is_empty() {
            return Err(ErrorKind::NoBaskets);
        }
        notes.extend((self.repeats > 0).then_some(Note::RepeatedItems(self.repeats)));
        let names = self.positions.into_iter().sorted_unstable_by_key(|&(_, position)| position);
        let names = names.map(|(name, _)| name).collect_vec();
        notes.extend(alike(&names));
        Ok(BasketFile { names, items: self.items, ends: self.ends, source, delimiter, notes })
    }
}

/// The first two names that differ only in case, spacing or punctuation.
fn alike(names: &[String]) -> Option<Note> {
    let mut seen = HashMap::new();
    names.iter().filter(|name| name.contains(char::is_alphabetic)).find_map(|name| {
        let letters = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
        let earlier = seen.insert(letters.collect::<String>(), name)?;
        Some(Note::AlikeNames(earlier.clone(), name.clone()))
    })
}
