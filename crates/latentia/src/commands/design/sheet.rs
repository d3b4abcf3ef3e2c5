//! The runs in natural units, for a spreadsheet, a terminal and JSON.

use std::iter::once;
use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;
use latentia_io::{Entry, is_text_output, write_entries};
use opt_design::{Factor, RowMatrix};
use serde_json::{Value, json};

use super::LISTED;
use crate::console::one_line;

/// The most factors that a terminal shows.
const SHOWN: usize = 16;

pub(super) struct Sheet {
    pub(super) factors: Vec<Factor>,
    pub(super) runs: RowMatrix,
}

/// Refuses to write a table's rows to an array, if that would lose a categorical factor.
pub(super) fn check_holds(path: &Path, factors: &[Factor]) -> Result<()> {
    let is_array = !is_text_output(path);
    if let Some(factor) = factors.iter().find(|factor| is_array && factor.labels().is_some()) {
        bail!(
            "{}: an array cannot hold the factor {:?}; write .csv or .tsv",
            path.display(),
            factor.name()
        );
    }
    Ok(())
}

impl Sheet {
    fn label(&self, run: usize, at: usize) -> Option<&str> {
        self.factors[at].labels().map(|labels| &*labels[self.runs[(run, at)] as usize])
    }

    fn cell(&self, run: usize, at: usize) -> String {
        let number = || format!("{:?}", self.runs[(run, at)]).trim_end_matches(".0").to_owned();
        self.label(run, at).map_or_else(number, one_line)
    }

    /// The heading of the runs' numbers, which no factor has.
    fn counter(&self) -> String {
        let mut name = "run".to_owned();
        while self.factors.iter().any(|factor| factor.name() == name) {
            name.push('_');
        }
        name
    }

    pub(super) fn write(&self, path: &Path) -> Result<()> {
        let names = self.factors.iter().map(|factor| factor.name().to_owned());
        let row = |run: usize| {
            let entry =
                |at| self.label(run, at).map_or(Entry::Number(self.runs[(run, at)]), Entry::Text);
            once(Entry::Number((run + 1) as f64))
                .chain((0..self.factors.len()).map(entry))
                .collect()
        };
        let rows = (0..self.runs.nrows()).map(row).collect_vec();
        Ok(write_entries(path, &once(self.counter()).chain(names).collect_vec(), &rows)?)
    }

    /// The first runs in aligned columns, with their rows and labels in a table of candidates.
    pub(super) fn listing(&self, rows: Option<&[usize]>, labels: Option<&[&str]>) -> String {
        let count = self.runs.nrows().min(LISTED);
        let column = |name: &str, cell: &dyn Fn(usize) -> String| {
            let cells = once(one_line(name)).chain((0..count).map(cell)).collect_vec();
            let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0).min(60);
            cells.iter().map(|cell| format!("{cell:>width$}")).collect_vec()
        };
        let mut columns = vec![column(&self.counter(), &|run| (run + 1).to_string())];
        columns.extend(rows.map(|rows| column("row", &|run| rows[run].to_string())));
        let is_factor = |labels: &[&str]| {
            (0..self.factors.len())
                .any(|at| (0..count).all(|run| self.label(run, at) == Some(labels[run])))
        };
        let labels = labels.filter(|labels| !is_factor(labels));
        columns.extend(labels.map(|labels| column("label", &|run| one_line(labels[run]))));
        if rows.is_none() || self.factors.len() <= SHOWN {
            let factors = self.factors.iter().enumerate();
            columns.extend(
                factors.map(|(at, factor)| column(factor.name(), &|run| self.cell(run, at))),
            );
        }
        let mut lines = (0..=count).map(|line| columns.iter().map(|cells| &cells[line]).join("  "));
        let more = if count < self.runs.nrows() { "... -o writes every run\n" } else { "" };
        format!("\n{}\n{more}", lines.join("\n"))
    }

    pub(super) fn to_json(&self) -> Value {
        let run = |run: usize| -> Value {
            let setting = |(at, factor): (usize, &Factor)| {
                let value =
                    self.label(run, at).map_or(json!(self.runs[(run, at)]), |label| json!(label));
                (factor.name().to_owned(), value)
            };
            self.factors.iter().enumerate().map(setting).collect()
        };
        (0..self.runs.nrows()).map(run).collect()
    }
}
