//! The command that puts new rows through a saved model of any kind.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use latentia_io::{ModelFile, Schema, kind};
use serde_json::json;

use super::dpp::nystrom;
use super::{ica, parts};
use crate::console::{Console, Report, Usage};
use crate::files::Files;
use crate::flags::{count, positive};
use crate::rows::Rows;
use crate::table_args::TableArgs;

#[derive(Debug, Args)]
#[command(after_help = "Example:\n  latentia apply parts.safetensors new.csv -o codes.csv")]
pub(crate) struct ApplyArgs {
    /// A model saved by `latentia parts`, `latentia ica` or `latentia nystrom`
    model: PathBuf,

    /// The new rows; the model's columns are found by name, in any order
    pub(super) table: PathBuf,

    /// Write a row of results for each row, with its label
    #[arg(short, long, value_name = "OUT")]
    pub(super) output: PathBuf,

    /// For a model of parts: write 1 for each row's strongest active units, at most K, and 0 for the others
    #[arg(long, value_name = "K", value_parser = count)]
    pub(super) top_k: Option<usize>,

    /// For a model from ica: write the channels without these components, in place of the sources
    #[arg(long, value_name = "I,J", value_delimiter = ',')]
    pub(super) remove: Vec<usize>,

    /// For a model from ica: the samples a second of a WAV output [default: the input's]
    #[arg(long, value_name = "HZ", value_parser = positive)]
    pub(super) rate: Option<f64>,

    #[command(flatten)]
    pub(super) reading: TableArgs,
}

/// What a model made of a table.
pub(super) struct Applied {
    pub(super) rows: usize,
    pub(super) columns: usize,
    /// The root mean squared error of reconstruction, for a model that has one.
    pub(super) rms_error: Option<f64>,
}

impl ApplyArgs {
    pub(crate) fn run(&self, console: &Console) -> Result<Report> {
        Files::default()
            .input(&self.model)
            .input(&self.table)
            .recording(&self.output)
            .check(console)?;
        let file = ModelFile::open(&self.model)?;
        ensure!(
            file.kind() == kind::ICA || self.remove.is_empty() && self.rate.is_none(),
            Usage("--remove and --rate are for a model from ica")
        );
        ensure!(
            file.kind() == kind::PARTS || self.top_k.is_none(),
            Usage("--top-k is for a model of parts")
        );
        let Applied { rows, columns, rms_error } = match file.kind() {
            kind::PARTS => parts::apply(&file, self, console)?,
            kind::ICA => ica::apply(&file, self, console)?,
            kind::NYSTROM => nystrom::apply(&file, self, console)?,
            other => bail!(
                "{}: a {other:?} model does not apply to a table; this takes one from `latentia parts`, `latentia ica` or `latentia nystrom`",
                self.model.display()
            ),
        };
        let mut text = format!("rows     {rows}\ncolumns  {columns}\n");
        text.extend(rms_error.map(|error| format!("error    {error:.3e} (root mean square)\n")));

        let json = json!({ "kind": file.kind(), "rows": rows, "columns": columns, "rms_error": rms_error });
        Ok(Report { text, json })
    }

    /// The table, as a model with these columns must see it.
    pub(super) fn rows<'a>(&'a self, columns: Schema, console: &'a Console) -> Result<Rows<'a>> {
        let blocks = self.reading.reader().matching(columns).blocks(&self.table)?;
        Ok(Rows::new(blocks, &self.table, console))
    }
}
