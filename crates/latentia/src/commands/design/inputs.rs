//! A table of candidates, as settings of factors.

use std::fmt::Arguments;
use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use latentia_io::{ErrorKind, Note, Table, TextColumn};
use opt_design::{Factor, RowMatrix};

use crate::console::Console;
use crate::table_args::TableArgs;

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
    pub(super) fn read(path: &Path, reading: &TableArgs, console: &Console) -> Result<Self> {
        let table = reading.reader().keep_text(true).read(path)?;
        table.missing_error().map_or(Ok(()), Err)?;
        let say = |note: Arguments<'_>| console.note(format_args!("{}: {note}", path.display()));
        let categories = categories(path, &table, &say)?;
        let is_empty = table.ncols() + categories.len() == 0;
        ensure!(!is_empty, "{}: {}", path.display(), ErrorKind::NoColumns);
        let mut rows = (0..table.nrows()).collect_vec();
        for (factor, levels) in &categories {
            let (name, before) = (factor.name(), rows.len());
            say(format_args!("took {name:?} as a categorical factor; --drop leaves it out"));
            if let Some(row) = levels.iter().position(Option::is_none) {
                ensure!(
                    reading.drops_gaps(),
                    "{}: row {}, column {name:?}: a value is missing; pass --missing drop, or leave the column out with --drop",
                    path.display(),
                    table.original_row(row)
                );
                rows.retain(|&row| levels[row].is_some());
                say(format_args!("left out rows with no {name:?}: {}", before - rows.len()));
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
        self.table.ncols() > 0
            && (0..self.table.ncols()).all(|at| of_sums < 0.05 * range(&|row| row[at]))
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

/// The factors among the columns of text. The reader's notes are passed on, as far as they hold.
fn categories(path: &Path, table: &Table, say: &dyn Fn(Arguments<'_>)) -> Result<Vec<Category>> {
    let (mut categories, mut notes, mut others) = (Vec::new(), table.notes().to_vec(), Vec::new());
    for TextColumn { column, cells, is_demanded, .. } in table.text_columns() {
        let found = column.name.as_deref().and_then(|name| category(name, &cells));
        let levels = found.as_ref().and_then(|(factor, _)| factor.labels()).map(<[String]>::len);
        ensure!(
            found.is_some() || !is_demanded,
            "{}: {column} is text, so as a factor it needs a name and 2 to {MAX_CATEGORIES} levels",
            path.display()
        );
        let (rows, as_labels) = (cells.len(), Note::Labels(column.clone()));
        if levels.is_some_and(|levels| is_demanded || 2 * levels <= rows) {
            notes.retain(|note| *note != as_labels);
            categories.extend(found);
            continue;
        }
        if let Some(levels) = levels.filter(|&levels| levels < rows) {
            say(format_args!(
                "{column} is no factor, as it has {levels} values in {rows} rows; naming it in --columns makes it one"
            ));
        }
        others.extend((!notes.contains(&as_labels)).then_some(column));
    }
    notes.extend((!others.is_empty()).then_some(Note::TextColumns(others)));
    notes.iter().for_each(|note| say(format_args!("{note}")));
    Ok(categories)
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
