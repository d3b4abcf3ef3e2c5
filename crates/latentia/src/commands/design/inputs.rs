//! A table of candidates, as settings of factors.

use std::fmt::Display;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use latentia_io::{Column, ErrorKind, Note, Reader, Table};
use opt_design::{Factor, RowMatrix};

use super::choice::Choice;
use crate::console::Console;

/// A text column with more different values than this names its rows, and is no factor.
const MAX_CATEGORIES: usize = 50;
/// Cells that give no level. `None` and `-` are common names of one.
const GAPS: [&str; 6] = ["", "?", "NA", "N/A", "NaN", "nan"];

pub(super) struct Candidates {
    pub(super) table: Table,
    /// The columns of numbers, then the text columns that are categories.
    pub(super) factors: Vec<Factor>,
    pub(super) points: RowMatrix,
    /// Each point's position in the table.
    pub(super) rows: Vec<usize>,
}

/// A categorical factor, and each row's level unless its cell is a gap.
type Category = (Factor, Vec<Option<usize>>);

impl Candidates {
    pub(super) fn read(
        path: &Path,
        reader: &Reader,
        choice: &Choice,
        console: &Console,
    ) -> Result<Self> {
        let file = File { path, reader, choice, console };
        let (table, mut categories) = file.listed()?;
        table.missing_error().map_or(Ok(()), Err)?;
        for note in table.notes() {
            categories.extend(file.found(note, &table));
        }
        let mut rows = (0..table.nrows()).collect_vec();
        for (factor, levels) in &categories {
            let (name, before) = (factor.name(), rows.len());
            file.say(format_args!("took {name:?} as a categorical factor; --drop leaves it out"));
            if let Some(row) = levels.iter().position(Option::is_none) {
                ensure!(
                    choice.drops_gaps,
                    "{}: row {}, column {name:?}: a value is missing; pass --missing drop, or leave the column out with --drop",
                    path.display(),
                    table.original_row(row)
                );
                rows.retain(|&row| levels[row].is_some());
                file.say(format_args!("left out rows with no {name:?}: {}", before - rows.len()));
            }
        }

        let (values, numeric) = (table.to_matrix(), table.ncols());
        let setting = |row: usize, at: usize| match at.checked_sub(numeric) {
            Some(at) => categories[at].1[row].map_or(f64::NAN, |level| level as f64),
            None => values[(row, at)],
        };
        let width = numeric + categories.len();
        let points = RowMatrix::from_fn(rows.len(), width, |point, at| setting(rows[point], at));
        let name =
            |at: usize| table.column_names().map_or(format!("x{at}"), |names| names[at].clone());
        let measured = (0..numeric).map(name).map(Factor::measured);
        let factors = measured.chain(categories.into_iter().map(|(factor, _)| factor)).collect();
        Ok(Self { table, factors, points, rows })
    }

    /// Whether the columns have no names, and so are the model matrix itself.
    pub(super) fn is_bare(&self) -> bool {
        self.table.column_names().is_none()
    }

    /// Whether the rows' sums vary far less than any one column of numbers does.
    pub(super) fn is_mixture(&self) -> bool {
        let rows =
            || (0..self.points.nrows()).map(|row| &self.points.row(row)[..self.table.ncols()]);
        let range = |of: &dyn Fn(&[f64]) -> f64| {
            rows().map(of).minmax().into_option().map_or(0.0, |(low, high)| high - low)
        };
        let of_sums = range(&|row| row.iter().sum());
        (0..self.table.ncols()).all(|at| of_sums < 0.05 * range(&|row| row[at]))
    }

    /// Moves the rows that are `done` to the front. A fixed run uses up the first candidate that
    /// equals it, which must be its own row and not a twin.
    pub(super) fn put_first(&mut self, done: impl Fn(&Table, usize) -> bool) {
        let (mut order, rest): (Vec<_>, Vec<_>) =
            (0..self.rows.len()).partition(|&point| done(&self.table, self.rows[point]));
        order.extend(rest);
        self.points = pick(&self.points, &order);
        self.rows = order.iter().map(|&point| self.rows[point]).collect();
    }
}

struct File<'a> {
    path: &'a Path,
    reader: &'a Reader,
    choice: &'a Choice,
    console: &'a Console,
}

impl File<'_> {
    fn say(&self, note: impl Display) {
        self.console.note(format_args!("{}: {note}", self.path.display()));
    }

    /// The reader gives text only as labels, so the file is read again, which a pipe cannot be.
    fn cells(&self, reader: &Reader, name: &str) -> Option<Vec<String>> {
        let table = self.path.is_file().then(|| reader.clone().label(name).read(self.path))?;
        table.ok()?.labels().map(<[String]>::to_vec)
    }

    /// The table, and the text columns that `--columns` names, which the reader refuses in turn.
    fn listed(&self) -> Result<(Table, Vec<Category>)> {
        let mut refused: Vec<(String, latentia_io::Error)> = Vec::new();
        let mut reader = self.reader.clone();
        let may_retry = self.choice.lists_columns && !self.choice.is_transposed;
        let table = loop {
            let error = match reader.read(self.path) {
                Ok(table) => break table,
                Err(error) => error,
            };
            let name = match error.kind() {
                ErrorKind::NotANumber { place, .. } if may_retry && self.path.is_file() => {
                    name_of(&place.column).map(str::to_owned)
                }
                ErrorKind::NoColumns if !refused.is_empty() => bail!(refused.swap_remove(0).1),
                _ => None,
            };
            let Some(name) = name.filter(|_| refused.len() < MAX_CATEGORIES) else { bail!(error) };
            refused.push((name, error));
            let names = refused.iter().map(|(name, _)| name.as_str()).collect_vec();
            reader = self.choice.without(self.reader, &names);
        };
        let text = |(name, error): (String, latentia_io::Error)| {
            // Among numbers, a word is a slip and no level.
            let is_number = |cell: &String| cell.parse().is_ok_and(f64::is_finite);
            let cells = self.cells(&reader, &name).filter(|cells| !cells.iter().any(is_number));
            cells.and_then(|cells| category(&name, &cells)).ok_or(error)
        };
        Ok((table, refused.into_iter().map(text).collect::<Result<_, _>>()?))
    }

    /// The factors among the text columns of `note`. What else it tells is passed on.
    fn found(&self, note: &Note, table: &Table) -> Vec<Category> {
        let Choice { lists_columns, names_label, is_transposed, .. } = *self.choice;
        let columns: &[Column] = match note {
            _ if lists_columns || is_transposed => &[],
            Note::Labels(column) if !names_label => std::slice::from_ref(column),
            Note::TextColumns(columns) => &columns[..],
            _ => &[],
        };
        let (mut categories, mut others) = (Vec::new(), Vec::new());
        for column in columns {
            let cells = |name: &str| match note {
                Note::Labels(_) => table.labels().map(<[String]>::to_vec),
                _ if !self.path.is_file() => {
                    self.say(format_args!("{name:?} can be a factor only in a file, not a pipe"));
                    None
                }
                _ => self.cells(&self.choice.without(self.reader, &[]), name),
            };
            let found = name_of(column).and_then(|name| category(name, &cells(name)?));
            match found.filter(|(factor, _)| self.repeats_enough(factor, table.nrows())) {
                Some(category) => categories.push(category),
                None => others.push(column.clone()),
            }
        }
        if categories.is_empty() {
            self.say(note);
        } else if !others.is_empty() {
            self.say(Note::TextColumns(others));
        }
        categories
    }

    fn repeats_enough(&self, factor: &Factor, rows: usize) -> bool {
        let levels = factor.labels().map_or(0, <[String]>::len);
        if 2 * levels > rows && levels < rows {
            self.say(format_args!(
                "{:?} is no factor, as it has {levels} values in {rows} rows; naming it in --columns makes it one",
                factor.name()
            ));
        }
        2 * levels <= rows
    }
}

fn name_of(column: &Column) -> Option<&str> {
    column.name.as_deref().filter(|name| !name.is_empty())
}

/// A text column as a factor, if it has a few values.
fn category(name: &str, cells: &[String]) -> Option<Category> {
    let given = cells.iter().filter(|cell| !GAPS.contains(&cell.trim()));
    let labels = given.unique().take(MAX_CATEGORIES + 1).collect_vec();
    (2..=MAX_CATEGORIES).contains(&labels.len()).then(|| {
        let level = |cell: &String| labels.iter().position(|&label| label == cell);
        (Factor::categorical(name, labels.iter().copied()), cells.iter().map(level).collect())
    })
}

pub(super) fn pick(points: &RowMatrix, rows: &[usize]) -> RowMatrix {
    RowMatrix::from_fn(rows.len(), points.ncols(), |run, at| points[(rows[run], at)])
}
