//! Tables of candidates and of fixed runs, as settings of factors.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use latentia_io::{Column, Note, Reader, Table};
use opt_design::{Factor, RowMatrix};

use crate::console::{Console, one_line};

/// A text column with more different values than this names its rows, and is no factor.
const MAX_CATEGORIES: usize = 50;

pub(super) struct Candidates {
    pub(super) table: Table,
    /// The columns of numbers, then the text columns that are categories.
    pub(super) factors: Vec<Factor>,
    pub(super) points: RowMatrix,
}

impl Candidates {
    pub(super) fn read(path: &Path, reader: &Reader, console: &Console) -> Result<Self> {
        let table = reader.read(path)?;
        table.missing_error().map_or(Ok(()), Err)?;
        let say =
            |note: &dyn std::fmt::Display| console.note(format_args!("{}: {note}", path.display()));
        let name =
            |at: usize| table.column_names().map_or(format!("x{at}"), |names| names[at].clone());
        let mut factors = (0..table.ncols()).map(name).map(Factor::measured).collect_vec();
        let mut categories = Vec::new();
        for note in table.notes() {
            let columns = match note {
                Note::Labels(column) => std::slice::from_ref(column),
                Note::TextColumns(columns) => columns,
                _ => &[],
            };
            let mut others = Vec::new();
            for column in columns {
                let Some((factor, levels)) = category(path, reader, column, table.nrows()) else {
                    others.push(column.clone());
                    continue;
                };
                say(&format_args!(
                    "took {:?} as a categorical factor; --drop leaves it out",
                    factor.name()
                ));
                factors.push(factor);
                categories.push(levels);
            }
            if others.len() == columns.len() {
                say(note);
            } else if !others.is_empty() {
                say(&Note::TextColumns(others));
            }
        }
        let (values, numeric) = (table.to_matrix(), table.ncols());
        let points = RowMatrix::from_fn(table.nrows(), factors.len(), |row, at| {
            if at < numeric { values[(row, at)] } else { categories[at - numeric][row] }
        });
        Ok(Self { table, factors, points })
    }

    /// Whether the columns have no names, and so are the model matrix itself.
    pub(super) fn is_bare(&self) -> bool {
        self.table.column_names().is_none()
    }
}

/// A text column as a factor and each row's level, if it is named and has a few repeated values.
fn category(
    path: &Path,
    reader: &Reader,
    column: &Column,
    rows: usize,
) -> Option<(Factor, Vec<f64>)> {
    // The reader gives text only as labels, so the file is read again, which a pipe cannot be.
    let name = column.name.as_ref().filter(|name| !name.is_empty() && path.is_file())?;
    let table = reader.clone().label(column.position.to_string()).read(path).ok()?;
    let labels = table.labels().filter(|labels| labels.len() == rows)?;
    let levels = labels.iter().unique().take(MAX_CATEGORIES + 1).collect_vec();
    let is_category = (2..=MAX_CATEGORIES.min(rows / 2)).contains(&levels.len());
    let factor = is_category.then(|| Factor::categorical(name, levels))?;
    let levels = levels_of(&factor, labels).ok()?;
    Some((factor, levels))
}

fn levels_of(factor: &Factor, cells: &[String]) -> Result<Vec<f64>> {
    let level = |(row, cell): (usize, &String)| {
        let level =
            factor.labels().and_then(|labels| labels.iter().position(|label| label == cell));
        let fault = || format!("row {row}: the factor {:?} has no level {cell:?}", factor.name());
        level.map(|level| level as f64).with_context(fault)
    };
    cells.iter().enumerate().map(level).collect()
}

pub(super) fn pick(points: &RowMatrix, rows: &[usize]) -> RowMatrix {
    RowMatrix::from_fn(rows.len(), points.ncols(), |run, at| points[(rows[run], at)])
}

/// The fixed runs: rows of the candidates by number, or a table with a column for each factor.
pub(super) fn fixed(
    path: &Path,
    factors: &[Factor],
    candidates: Option<&Candidates>,
    console: &Console,
) -> Result<RowMatrix> {
    let listed = path.to_str().filter(|_| !path.exists()).and_then(|text| {
        text.split(',').map(|row| row.trim().parse().ok()).collect::<Option<Vec<usize>>>()
    });
    if let Some((rows, Candidates { table, points, .. })) = listed.zip(candidates) {
        let find = |&row: &usize| {
            table.position_of(row).with_context(|| format!("--fixed: the table has no row {row}"))
        };
        return Ok(pick(points, &rows.iter().map(find).collect::<Result<Vec<_>>>()?));
    }
    let numeric = factors.iter().filter(|factor| factor.labels().is_none()).map(Factor::name);
    let reader = match (candidates, numeric.clone().join(",")) {
        (Some(candidates), _) => Reader::new().matching(candidates.table.schema()),
        (None, names) if names.is_empty() => Reader::new(),
        (None, names) => Reader::new().header(true).columns(names),
    };
    let is_mixed = factors.iter().any(|factor| factor.labels().is_some());
    let table = if is_mixed { reader.read(path)? } else { console.read(&reader, path)? };
    table.missing_error().map_or(Ok(()), Err)?;
    let (values, place) = (table.to_matrix(), || one_line(&path.display().to_string()));
    ensure!(values.ncols() >= numeric.count(), "{}: a factor has no column", place());
    let mut numbers = values.column_iter();
    let mut columns: Vec<Vec<f64>> = Vec::new();
    for factor in factors {
        columns.push(if factor.labels().is_some() {
            let labelled = reader.clone().label(factor.name()).read(path)?;
            levels_of(factor, labelled.labels().unwrap_or_default()).with_context(place)?
        } else {
            numbers.next().iter().flat_map(|column| column.iter().copied()).collect()
        });
    }
    ensure!(columns.iter().map(Vec::len).all_equal(), "{}: the columns differ in length", place());
    Ok(RowMatrix::from_fn(table.nrows(), factors.len(), |row, at| columns[at][row]))
}
