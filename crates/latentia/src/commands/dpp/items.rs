//! A table's rows as the items of a kernel, under the row numbers of the file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use dpp_core::{Error, Kernel, MatrixError, QueryMeasure, Real, View, median_distance};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use latentia_io::{Reader, Scale, Table, Values};

use crate::console::{Console, Usage};
use crate::table_args::{ScaleArg, TableArgs};

/// The most rows that a plot shows, of the chosen ones and of the others.
const PLOTTED: usize = 400;

#[derive(Debug, Args)]
pub(super) struct ItemArgs {
    /// A row for each item: text, .npy, .npz or .mat (FILE:NAME picks an array), or - for standard input
    pub(super) table: PathBuf,

    /// How alike two rows are
    #[arg(long, value_enum, default_value_t = Similarity::Cosine)]
    similarity: Similarity,

    /// The rbf similarity's length scale, after any scaling [default: the median distance]
    #[arg(long, value_name = "S")]
    bandwidth: Option<f64>,

    /// Make a precomputed kernel valid: symmetric, with negative eigenvalues set to zero
    #[arg(long)]
    repair: bool,

    /// Whether to standardise the columns first
    #[arg(long, value_enum, default_value_t = ScaleArg::Auto)]
    scale: ScaleArg,

    /// Rows that must be in the result, counted from 0
    #[arg(long, value_name = "I,J", value_delimiter = ',')]
    include: Vec<usize>,

    /// Draw the chosen rows among the others
    #[arg(long, value_name = "FILE.svg")]
    pub(super) plot: Option<PathBuf>,

    #[command(flatten)]
    reading: TableArgs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Similarity {
    /// The cosine of their angle, as for embeddings
    Cosine,
    /// Their inner product, so that longer rows are preferred
    Linear,
    /// exp(-distance² / 2S²), as for points and measurements
    Rbf,
    /// The table is itself the kernel
    Precomputed,
}

impl ItemArgs {
    pub(super) fn reader(&self) -> Result<Reader> {
        let is_kernel = self.similarity == Similarity::Precomputed;
        ensure!(
            self.bandwidth.is_none() || self.similarity == Similarity::Rbf,
            Usage("--bandwidth needs --similarity rbf")
        );
        ensure!(!self.repair || is_kernel, Usage("--repair needs --similarity precomputed"));
        ensure!(
            !(is_kernel && self.scale == ScaleArg::Standard),
            Usage("a precomputed kernel cannot be standardised")
        );
        Ok(self.reading.reader().scale(if is_kernel { Scale::None } else { self.scale.into() }))
    }

    pub(super) fn query_measure(&self) -> Result<QueryMeasure> {
        match self.similarity {
            Similarity::Cosine => Ok(QueryMeasure::Cosine),
            Similarity::Linear => Ok(QueryMeasure::Dot),
            Similarity::Rbf => Ok(QueryMeasure::Distance),
            Similarity::Precomputed => Err(anyhow!(
                "a precomputed kernel has no features to compare with --query; use --scores"
            )),
        }
    }

    pub(super) fn load<'a>(&self, table: &'a Table, console: &Console) -> Result<Items<'a>> {
        let kernel = match table.values() {
            Values::F32(values) => self.kernel(values.into(), console),
            Values::F64(values) => self.kernel(values.into(), console),
        };
        Ok(Items {
            table,
            kernel: kernel.map_err(|error| explain(error, table))?,
            included: positions(table, &self.include)?,
        })
    }

    fn kernel<'a, T: Real>(
        &self,
        values: View<'a, T>,
        console: &Console,
    ) -> Result<Kernel<'a>, Error> {
        match (self.similarity, self.bandwidth) {
            (Similarity::Cosine, _) => Kernel::cosine(values),
            (Similarity::Linear, _) => Kernel::linear(values),
            (Similarity::Rbf, Some(bandwidth)) => Kernel::rbf(values, bandwidth),
            (Similarity::Rbf, None) => {
                let bandwidth = median_distance(values)?;
                console.note(format_args!(
                    "the bandwidth is {bandwidth:.4e}, the median distance between rows"
                ));
                Kernel::rbf(values, bandwidth)
            }
            (Similarity::Precomputed, _) if self.repair => Kernel::repaired(values),
            (Similarity::Precomputed, _) => Kernel::dense(values),
        }
    }
}

pub(super) struct Items<'a> {
    pub(super) table: &'a Table,
    pub(super) kernel: Kernel<'a>,
    /// The positions in the table of the rows of `--include`.
    pub(super) included: Vec<usize>,
}

impl Items<'_> {
    /// The file's numbers for rows of the table.
    pub(super) fn row_numbers(&self, positions: &[usize]) -> Vec<usize> {
        positions.iter().map(|&position| self.table.original_row(position)).collect()
    }

    pub(super) fn labels(&self, positions: &[usize]) -> Option<Vec<&str>> {
        let labels = self.table.labels()?;
        Some(positions.iter().map(|&position| labels[position].as_str()).collect())
    }

    pub(super) fn plot(&self, path: &Path, title: &str, chosen: &[usize]) -> Result<()> {
        let chosen = &chosen[..chosen.len().min(PLOTTED)];
        let spread = (0..self.table.nrows()).step_by(self.table.nrows().div_ceil(PLOTTED).max(1));
        let shown = chosen.iter().copied().chain(spread).unique().collect_vec();
        let (points, axes) = if self.table.ncols() == 2 {
            let values = self.table.to_matrix();
            let name = |column: usize| {
                self.table
                    .column_names()
                    .map_or(format!("column {column}"), |names| names[column].clone())
            };
            let unit = if self.table.scaling().is_some() { " (standardised)" } else { "" };
            (
                shown.iter().map(|&row| (values[(row, 0)], values[(row, 1)])).collect(),
                [name(0) + unit, name(1) + unit],
            )
        } else {
            (
                self.kernel.plane(&shown)?,
                ["first principal component", "second principal component"].map(String::from),
            )
        };
        let (chosen, others) = points.split_at(chosen.len());
        let panel = Panel::new("", &axes[0], &axes[1])
            .backdrop("other rows", others.to_vec())
            .points("chosen", chosen.to_vec());
        Ok(latentia_io::write_text(path, &Figure::new(title).panel(panel).to_svg())?)
    }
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
        Error::Matrix(MatrixError::NotFinite { .. }) => {
            table.missing_error().map_or_else(|| error.into(), Into::into)
        }
        Error::Matrix(MatrixError::Indefinite { .. } | MatrixError::NotSymmetric { .. }) => {
            anyhow!("{error}; --repair uses the nearest valid kernel")
        }
        Error::RankExceeded { .. } => {
            anyhow!(
                "{error}; ask for fewer, or for rows of features use --similarity rbf with a smaller --bandwidth"
            )
        }
        Error::RepeatedItem(item) => {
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
