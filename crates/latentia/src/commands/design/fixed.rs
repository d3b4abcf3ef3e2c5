//! The runs that are already decided, as settings of factors.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use latentia_io::{Note, Reader};
use opt_design::{Factor, RowMatrix};

use super::inputs::{Candidates, pick};
use crate::console::{Console, one_line};

/// Rows of the candidates by number, or a table with a column for each factor. Where there are no
/// candidates, `reader` is for this table.
pub(super) fn read(
    path: &Path,
    factors: &[Factor],
    candidates: Option<&mut Candidates>,
    reader: Reader,
    console: &Console,
) -> Result<RowMatrix> {
    let listed = path.to_str().filter(|_| !path.exists()).and_then(|text| {
        text.split(',').map(|row| row.trim().parse().ok()).collect::<Option<Vec<usize>>>()
    });
    if let Some(rows) = listed {
        let fault = "--fixed takes row numbers only with a TABLE: give a file of the runs";
        return by_number(&rows, candidates.context(fault)?);
    }
    let numeric = factors.iter().filter(|factor| factor.labels().is_none()).map(Factor::name);
    let reader = match (&candidates, numeric.clone().join(",")) {
        (Some(candidates), _) => Reader::new().matching(candidates.table.schema()),
        (None, names) if names.is_empty() => reader.header(true).drop("0:"),
        (None, names) => reader.header(true).columns(names),
    };
    let table = reader.keep_text(numeric.clone().next().is_none()).read(path)?;
    let place = || one_line(&path.display().to_string());
    let is_mixed = factors.iter().any(|factor| factor.labels().is_some());
    for note in table.notes() {
        // These would call a categorical factor's column unused.
        if !(is_mixed
            && matches!(note, Note::Labels(_) | Note::TextColumns(_) | Note::UnusedColumns(_)))
        {
            console.note(format_args!("{}: {note}", place()));
        }
    }
    table.missing_error().map_or(Ok(()), Err)?;
    let values = table.to_matrix();
    ensure!(values.ncols() >= numeric.count(), "{}: a factor has no column", place());
    let mut numbers = values.column_iter();
    let mut columns: Vec<Vec<f64>> = Vec::new();
    for factor in factors {
        columns.push(if factor.labels().is_some() {
            levels_of(factor, &table.text(factor.name())?).with_context(place)?
        } else {
            numbers.next().iter().flat_map(|column| column.iter().copied()).collect()
        });
    }
    if let Some((candidates, done)) = candidates.zip(table.labels()) {
        let done: HashSet<&String> = done.iter().collect();
        candidates
            .put_first(|table, row| table.labels().is_some_and(|all| done.contains(&all[row])));
    }
    Ok(RowMatrix::from_fn(table.nrows(), factors.len(), |row, at| columns[at][row]))
}

fn by_number(rows: &[usize], candidates: &mut Candidates) -> Result<RowMatrix> {
    let find = |&row: &usize| {
        let position = candidates.table.position_of(row);
        let point = position.and_then(|position| candidates.rows.binary_search(&position).ok());
        point.with_context(|| format!("--fixed: the table has no row {row}"))
    };
    let runs = pick(&candidates.points, &rows.iter().map(find).collect::<Result<Vec<_>>>()?);
    let done: HashSet<usize> = rows.iter().copied().collect();
    candidates.put_first(|table, row| done.contains(&table.original_row(row)));
    Ok(runs)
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
