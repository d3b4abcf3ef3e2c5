//! Columns chosen by name, position and range.

use itertools::Itertools;

use crate::error::{Column, ErrorKind, Result};
use crate::{Note, Schema};

/// The user's choice of columns, as typed.
#[derive(Debug, Clone, Default)]
pub(crate) struct Selection {
    pub(crate) columns: Option<String>,
    pub(crate) drop: Option<String>,
    /// Whether a column to drop that the file lacks is only noted.
    pub(crate) may_lack_dropped: bool,
    pub(crate) label: Option<String>,
    pub(crate) aside: Option<String>,
    /// The columns that a model needs, among those chosen.
    pub(crate) schema: Option<Schema>,
}

/// A [`Selection`] as positions in one file.
pub(crate) struct Chosen {
    /// The columns that may become values, in their order.
    pub(crate) candidates: Vec<usize>,
    /// The columns named one by one, which must hold numbers. A range may span text.
    pub(crate) demanded: Vec<usize>,
    pub(crate) dropped: Vec<usize>,
    pub(crate) labels: Vec<usize>,
    pub(crate) aside: Option<usize>,
    /// Whether the user listed the candidates.
    pub(crate) is_listed: bool,
    /// The columns that were candidates until a schema turned them down.
    pub(crate) unused: Vec<usize>,
}

impl Chosen {
    /// Tells of the unused columns that did not become `labels`.
    pub(crate) fn unused_note(&self, labels: &[usize], names: Option<&[String]>) -> Option<Note> {
        let unused = self.unused.iter().filter(|j| !labels.contains(j));
        let columns = unused.map(|&j| Column::new(j, names)).collect_vec();
        (!columns.is_empty()).then_some(Note::UnusedColumns(columns))
    }
}

impl Selection {
    pub(crate) fn is_empty(&self) -> bool {
        let Self { columns, drop, label, aside, schema, .. } = self;
        [columns, drop, label, aside].iter().all(|list| list.is_none()) && schema.is_none()
    }

    /// The one column that a name or a position stands for.
    pub(crate) fn one(column: &str, width: usize, names: Option<&[String]>) -> Result<usize> {
        Header { width, names: names.unwrap_or_default() }.exactly_one(column)
    }

    pub(crate) fn resolve(
        &self,
        width: usize,
        names: Option<&[String]>,
        notes: &mut Vec<Note>,
    ) -> Result<Chosen> {
        let header = Header { width, names: names.unwrap_or_default() };
        let mut groups = |list: &Option<String>, may_lack: bool| {
            let mut groups = Vec::new();
            for item in list.iter().flat_map(|list| header.items(list)) {
                match header.item(&item) {
                    Err(_) if may_lack => notes.push(Note::NothingToDrop(item)),
                    columns => groups.push(columns?),
                }
            }
            Ok::<_, ErrorKind>(groups)
        };
        let listed = groups(&self.columns, false)?;
        let dropped = groups(&self.drop, self.may_lack_dropped)?.concat();
        let labels = groups(&self.label, false)?.concat();
        let aside = self.aside.as_deref().map(|name| header.exactly_one(name)).transpose()?;

        let mut taken = vec![false; width];
        dropped.iter().chain(&labels).chain(&aside).for_each(|&j| taken[j] = true);
        let mut candidates = if listed.is_empty() { (0..width).collect() } else { listed.concat() };
        candidates.retain(|&j| !std::mem::replace(&mut taken[j], true));
        let demanded =
            listed.iter().filter(|group| group.len() == 1).map(|group| group[0]).collect();
        let (is_listed, unused) = (!listed.is_empty(), Vec::new());
        let mut chosen = Chosen { candidates, demanded, dropped, labels, aside, is_listed, unused };
        if let Some(schema) = &self.schema {
            schema.narrow(&mut chosen, width, names, notes)?;
        }
        Ok(chosen)
    }
}

struct Header<'a> {
    width: usize,
    names: &'a [String],
}

impl Header<'_> {
    /// The items of a comma-separated list. A name may hold commas itself.
    fn items(&self, list: &str) -> Vec<String> {
        let pieces = list.split(',').collect_vec();
        let mut rest = &pieces[..];
        let mut items = Vec::new();
        while !rest.is_empty() {
            let is_name = |&count: &usize| !self.named(&rest[..count].join(",")).is_empty();
            let count = (2..=rest.len().min(8)).rev().find(is_name).unwrap_or(1);
            items.push(rest[..count].join(","));
            rest = &rest[count..];
        }
        items
    }

    fn exactly_one(&self, name: &str) -> Result<usize> {
        match self.item(name)?[..] {
            [column] => Ok(column),
            ref columns => {
                Err(ErrorKind::SeveralColumns { name: name.to_owned(), count: columns.len() })
            }
        }
    }

    fn item(&self, item: &str) -> Result<Vec<usize>> {
        let named = self.named(item);
        if !named.is_empty() {
            return Ok(named);
        }
        let columns = self.position(item).map(|j| vec![j]).or_else(|| self.range(item));
        columns.ok_or_else(|| ErrorKind::UnknownColumn {
            name: item.to_owned(),
            last: self.width.saturating_sub(1),
            names: self.names.to_vec(),
        })
    }

    /// The columns of this name, or failing that of this name in another case.
    fn named(&self, name: &str) -> Vec<usize> {
        let name = name.trim();
        if name.is_empty() {
            return Vec::new();
        }
        let exact = self.names.iter().positions(|other| other == name).collect_vec();
        if !exact.is_empty() {
            return exact;
        }
        let lower = name.to_lowercase();
        self.names.iter().positions(|other| other.to_lowercase() == lower).collect()
    }

    /// A position from the start, or a negative one from the end.
    fn position(&self, text: &str) -> Option<usize> {
        let position: isize = text.trim().parse().ok()?;
        let origin = if position < 0 { self.width } else { 0 };
        origin.checked_add_signed(position).filter(|&j| j < self.width)
    }

    /// `A-B`, `A:B` or `A..B`, with both ends included. An absent end is the table's edge.
    fn range(&self, text: &str) -> Option<Vec<usize>> {
        let end = |text: &str, edge| match text.trim() {
            "" => Some(edge),
            text => self.named(text).first().copied().or_else(|| self.position(text)),
        };
        // Names may hold dashes, so try every split. A leading dash is a sign.
        let splits = ["..", ":", "-"].into_iter().flat_map(|mark| text.match_indices(mark));
        splits.filter(|&split| split != (0, "-")).find_map(|(at, mark)| {
            let first = end(&text[..at], 0)?;
            let last = end(&text[at + mark.len()..], self.width.checked_sub(1)?)?;
            (first <= last).then(|| (first..=last).collect())
        })
    }
}
