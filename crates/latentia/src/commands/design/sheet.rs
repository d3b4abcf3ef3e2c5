//! The runs in natural units, for a spreadsheet, a terminal and JSON.

use std::iter::once;
use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;
use opt_design::{Factor, RowMatrix};
use serde_json::{Value, json};

use super::LISTED;
use crate::console::{is_standard_output, one_line};

/// The most factors that a terminal shows.
const SHOWN: usize = 16;

pub(super) struct Sheet {
    pub(super) factors: Vec<Factor>,
    pub(super) runs: RowMatrix,
}

/// What separates the cells of a sheet of this name.
pub(super) fn delimiter(path: &Path) -> Result<&'static str> {
    let extension = path.extension().and_then(|extension| extension.to_str());
    match extension.map(str::to_ascii_lowercase).as_deref() {
        _ if is_standard_output(path) => Ok(","),
        Some("csv") => Ok(","),
        Some("tsv") => Ok("\t"),
        _ => bail!("{}: a run sheet's name must end in .csv or .tsv", path.display()),
    }
}

/// Refuses to write a table's rows to an array, if that would lose a categorical factor.
pub(super) fn check_holds(path: &Path, factors: &[Factor]) -> Result<()> {
    let name = path.to_string_lossy().to_ascii_lowercase();
    let is_array =
        [".npy", ".npz", ".mat"].iter().any(|end| name.trim_end_matches(".gz").ends_with(end));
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

    fn cell(&self, run: usize, at: usize, text: fn(&str) -> String) -> String {
        let number = || format!("{:?}", self.runs[(run, at)]).trim_end_matches(".0").to_owned();
        self.label(run, at).map_or_else(number, text)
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
        let mark = delimiter(path)?;
        let names = self.factors.iter().map(|factor| as_text(factor.name()));
        let header = once(self.counter()).chain(names).join(mark);
        let line = |run: usize| {
            let cells = (0..self.factors.len()).map(|at| self.cell(run, at, as_text));
            once((run + 1).to_string()).chain(cells).join(mark)
        };
        let text = once(header).chain((0..self.runs.nrows()).map(line)).join("\n") + "\n";
        Ok(latentia_io::write_text(path, &text)?)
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
            columns
                .extend(factors.map(|(at, factor)| {
                    column(factor.name(), &|run| self.cell(run, at, one_line))
                }));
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

/// A cell that a spreadsheet shows as this text, and never runs as a formula.
fn as_text(text: &str) -> String {
    let bare = text.trim_start_matches(|letter: char| letter == '\'' || letter.is_whitespace());
    let is_number = text.parse::<f64>().is_ok();
    let is_word = text.starts_with(char::is_alphabetic)
        && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if is_word && !is_number {
        return text.to_owned();
    }
    let guard = if bare.starts_with(['=', '+', '-', '@']) && !is_number { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}
