//! Where `select` gets each row's score.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args};
use itertools::Itertools;
use latentia_io::{Reader, Table, Values};

use super::items::{ItemArgs, explain};
use crate::console::Console;

#[derive(Debug, Args)]
#[command(next_help_heading = "Relevance", group(ArgGroup::new("given_scores").args(["scores", "score_column"])))]
pub(super) struct RelevanceArgs {
    /// A file with one score for each row; higher is better
    #[arg(long, value_name = "FILE")]
    scores: Option<PathBuf>,

    /// The table's column that holds the scores, by name or position
    #[arg(long, value_name = "COLUMN")]
    score_column: Option<String>,

    /// A file with one row; each row's score is its similarity to that
    #[arg(long, value_name = "FILE", conflicts_with = "given_scores")]
    query: Option<PathBuf>,

    /// Take low scores as the relevant ones, as for prices or distances
    #[arg(long, requires = "given_scores")]
    lower_is_better: bool,
}

impl RelevanceArgs {
    pub(super) fn file(&self) -> Option<&PathBuf> {
        self.scores.as_ref().or(self.query.as_ref())
    }

    /// Makes the reader keep the score column out of the features.
    pub(super) fn adapt(&self, reader: Reader) -> Reader {
        match &self.score_column {
            Some(column) => reader.aside(column),
            None => reader,
        }
    }

    /// A score for each row of `table`, if any were asked for.
    pub(super) fn scores(
        &self,
        table: &Table,
        items: &ItemArgs,
        console: &Console,
    ) -> Result<Option<Vec<f64>>> {
        let mut scores = table.aside().map(<[f64]>::to_vec);
        if let Some(path) = self.file() {
            let file = console.read(&Reader::new(), path)?;
            if let Some(error) = file.missing_error() {
                return Err(error.into());
            }
            let in_file = || path.display().to_string();
            scores = Some(if self.query.is_some() {
                let (measure, query) =
                    (items.query_measure()?, query_row(&file, table).with_context(in_file)?);
                let scores = match table.values() {
                    Values::F32(rows) => measure.scores(rows, &query),
                    Values::F64(rows) => measure.scores(rows, &query),
                };
                scores.map_err(|error| explain(error, table))?
            } else {
                aligned_scores(&file, table).with_context(in_file)?
            });
        }
        if self.lower_is_better {
            scores.iter_mut().flatten().for_each(|score| *score = -*score);
        }
        Ok(scores)
    }
}

/// The scores of the table's kept rows: by label if the files share labels, else by position.
fn aligned_scores(file: &Table, table: &Table) -> Result<Vec<f64>> {
    let scores = vector(file, "one score for each row")?;
    ensure!(
        scores.len() == table.original_len(),
        "there are {} scores, but the table has {} rows",
        scores.len(),
        table.original_len()
    );
    if let Some((labels, wanted)) = file.labels().zip(table.labels()) {
        let known: HashSet<&String> = labels.iter().collect();
        let in_order = (0..wanted.len()).all(|row| labels[table.original_row(row)] == wanted[row]);
        if !in_order && wanted.iter().any(|label| known.contains(label)) {
            return lookup(labels, &scores, wanted).with_context(|| {
                match wanted.iter().find(|label| !known.contains(label)) {
                    Some(label) => format!("there is no score for the row labelled {label:?}"),
                    None => {
                        "the labels are in another order than the table's, and some are repeated"
                            .into()
                    }
                }
            });
        }
    }
    Ok((0..table.nrows()).map(|row| scores[table.original_row(row)]).collect())
}

/// The query in the table's columns and scaling: by name if both files name their columns.
fn query_row(file: &Table, table: &Table) -> Result<Vec<f64>> {
    let mut query = vector(file, "one query")?;
    if let (1, Some(names), Some(wanted)) =
        (file.nrows(), file.column_names(), table.column_names())
        && names != wanted
    {
        let folded = |names: &[String]| names.iter().map(|name| name.to_lowercase()).collect_vec();
        let missing =
            || match wanted.iter().find(|name| !folded(names).contains(&name.to_lowercase())) {
                Some(name) => format!("the query has no number for the column {name:?}"),
                None => "the query's columns differ from the table's, and some names are repeated"
                    .into(),
            };
        let found = lookup(names, &query, wanted)
            .or_else(|| lookup(&folded(names), &query, &folded(wanted)));
        query = found.with_context(missing)?;
    }
    ensure!(
        query.len() == table.ncols(),
        "the query has {} values, but the table's rows have {}",
        query.len(),
        table.ncols()
    );
    if let Some(scaling) = table.scaling() {
        query
            .iter_mut()
            .enumerate()
            .for_each(|(column, value)| *value = scaling.apply(column, *value));
    }
    Ok(query)
}

fn vector(file: &Table, expected: &str) -> Result<Vec<f64>> {
    let (rows, columns) = (file.nrows(), file.ncols());
    ensure!(
        rows == 1 || columns == 1,
        "expected {expected}, as one row or one column, but found {rows} rows of {columns} numbers"
    );
    Ok(file.to_matrix().data.into())
}

/// The value under each `wanted` key, if the keys are distinct and hold them all.
fn lookup(keys: &[String], values: &[f64], wanted: &[String]) -> Option<Vec<f64>> {
    let by_key: HashMap<&String, f64> = keys.iter().zip(values.iter().copied()).collect();
    if by_key.len() != values.len() {
        return None;
    }
    wanted.iter().map(|key| by_key.get(key).copied()).collect()
}
