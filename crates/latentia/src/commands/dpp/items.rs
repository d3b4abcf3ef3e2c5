//! A table's rows as the items of a kernel, under the row numbers of the file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use dpp_core::{CoreError, Error, Kernel, QueryMeasure};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use latentia_io::{Reader, Table};

use super::kernel_args::{KernelArgs, Similarity};
use crate::console::{Console, Usage};
use crate::files::Files;
use crate::flags::ROWS;

/// The most rows that a plot shows, of the chosen ones and of the others.
const PLOTTED: usize = 400;

#[derive(Debug, Args)]
pub(super) struct ItemArgs {
    #[arg(help = ROWS)]
    pub(super) table: PathBuf,

    /// Make a precomputed kernel valid: symmetric, with negative eigenvalues set to zero
    #[arg(long)]
    repair: bool,

    /// Rows that must be in the result, counted from 0
    #[arg(long, value_name = "I,J", value_delimiter = ',')]
    include: Vec<usize>,

    /// Draw the chosen rows among the others
    #[arg(long, value_name = "FILE.svg")]
    pub(super) plot: Option<PathBuf>,

    #[command(flatten)]
    kernel: KernelArgs,
}

impl ItemArgs {
    pub(super) fn files(&self) -> Files<'_> {
        Files::default().input(&self.table).plot(&self.plot)
    }

    pub(super) fn reader(&self) -> Result<Reader> {
        let is_kernel = self.kernel.similarity == Similarity::Precomputed;
        ensure!(!self.repair || is_kernel, Usage("--repair needs --similarity precomputed"));
        self.kernel.reader()
    }

    pub(super) fn query_measure(&self) -> Result<QueryMeasure> {
        dpp_core::Similarity::from(self.kernel.similarity)
            .query_measure()
            .context("a precomputed kernel has no features to compare with --query; use --scores")
    }

    pub(super) fn load<'a>(&self, table: &'a Table, console: &Console) -> Result<Items<'a>> {
        let (kernel, bandwidth) =
            self.kernel.kernel(table, self.repair).map_err(|error| explain(error, table))?;
        self.kernel.note_bandwidth(bandwidth, console);
        Ok(Items { table, kernel, included: positions(table, &self.include)? })
    }
}

pub(super) struct Items<'a> {
    pub(super) table: &'a Table,
    pub(super) kernel: Kernel<'a>,
    /// The positions in the table of the rows of `--include`.
    pub(super) included: Vec<usize>,
}

impl Items<'_> {
    pub(super) fn row_numbers(&self, positions: &[usize]) -> Vec<usize> {
        row_numbers(self.table, positions)
    }

    pub(super) fn labels(&self, positions: &[usize]) -> Option<Vec<&str>> {
        labels(self.table, positions)
    }

    pub(super) fn plot(&self, path: &Path, title: &str, chosen: &[usize]) -> Result<()> {
        let panel = scatter(self.table, &self.kernel, "chosen", chosen)?;
        Ok(latentia_io::write_text(path, &Figure::new(title).panel(panel).to_svg())?)
    }
}

/// The file's numbers for rows of the table.
pub(super) fn row_numbers(table: &Table, positions: &[usize]) -> Vec<usize> {
    positions.iter().map(|&position| table.original_row(position)).collect()
}

pub(super) fn labels<'a>(table: &'a Table, positions: &[usize]) -> Option<Vec<&'a str>> {
    let labels = table.labels()?;
    Some(positions.iter().map(|&position| labels[position].as_str()).collect())
}

/// The `chosen` rows, under the name `legend`, among the others.
pub(super) fn scatter(
    table: &Table,
    kernel: &Kernel<'_>,
    legend: &str,
    chosen: &[usize],
) -> Result<Panel> {
    let chosen = &chosen[..chosen.len().min(PLOTTED)];
    let spread = (0..table.nrows()).step_by(table.nrows().div_ceil(PLOTTED).max(1));
    let shown = chosen.iter().copied().chain(spread).unique().collect_vec();
    let (points, axes) = if table.ncols() == 2 {
        let values = table.to_matrix();
        let name = |column: usize| {
            table.column_names().map_or(format!("column {column}"), |names| names[column].clone())
        };
        let unit = if table.scaling().is_some() { " (standardised)" } else { "" };
        (
            shown.iter().map(|&row| (values[(row, 0)], values[(row, 1)])).collect(),
            [name(0) + unit, name(1) + unit],
        )
    } else {
        (
            kernel.plane(&shown)?,
            ["first principal component", "second principal component"].map(String::from),
        )
    };
    let (chosen, others) = points.split_at(chosen.len());
    let panel = Panel::new("", &axes[0], &axes[1]).backdrop("other rows", others.to_vec());
    Ok(panel.points(legend, chosen.to_vec()))
}

/// Where the file's `rows` are in the table.
pub(super) fn positions(table: &Table, rows: &[usize]) -> Result<Vec<usize>> {
    let position = |&row: &usize| {
        ensure!(
            row < table.original_len(),
            "there is no row {row}: the {} rows count from 0",
            table.original_len()
        );
        table
            .position_of(row)
            .with_context(|| format!("row {row} was dropped for its missing values"))
    };
    rows.iter().map(position).collect()
}

/// Puts a library's error in terms of the file and the flags.
pub(super) fn explain(error: Error, table: &Table) -> anyhow::Error {
    match error {
        Error::Core(CoreError::NotFinite { .. }) => {
            table.missing_error().map_or_else(|| error.into(), Into::into)
        }
        Error::Core(CoreError::Indefinite { .. } | CoreError::NotSymmetric { .. }) => {
            anyhow!("{error}; --repair uses the nearest valid kernel")
        }
        Error::RankExceeded { .. } => {
            anyhow!(
                "{error}; ask for fewer, or for rows of features use --similarity rbf with a smaller --bandwidth"
            )
        }
        Error::Core(CoreError::RepeatedItem(item)) => {
            anyhow!("row {} is included or excluded more than once", table.original_row(item))
        }
        Error::ImpossibleCondition(item) => {
            anyhow!(
                "no set can hold row {}: it is zero, or adds nothing to the rows included before it",
                table.original_row(item)
            )
        }
        _ => error.into(),
    }
}

/// As [`explain`], for an approximation or a score.
pub(super) fn explain_application(error: dpp_apps::Error, table: &Table) -> anyhow::Error {
    match error {
        dpp_apps::Error::Core(error @ CoreError::NotFinite { .. }) => explain(error.into(), table),
        dpp_apps::Error::Indefinite { row } => {
            dpp_apps::Error::Indefinite { row: table.original_row(row) }.into()
        }
        _ => error.into(),
    }
}
