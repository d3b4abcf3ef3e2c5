//! The command that picks relevant and diverse rows.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use dpp_core::{Error, Select, Selection, Until, Window};
use serde_json::json;

use super::items::{ItemArgs, Items, explain};
use super::relevance::RelevanceArgs;

use crate::console::{Console, Report, one_line};
use crate::flags::{count, fraction};

#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  latentia select embeddings.npy -k 20 --query question.npy --diversity 0.3"
)]
pub(crate) struct SelectArgs {
    /// How many rows to pick, included ones counted
    #[arg(short, value_parser = count)]
    k: usize,

    /// From 0, which ranks by score alone, to 1, which ignores it
    #[arg(long, value_name = "D", default_value_t = Select::DEFAULT_DIVERSITY, value_parser = fraction)]
    diversity: f64,

    /// Let only the last W - 1 picks repel, so that every W in a row are diverse
    #[arg(long, value_name = "W", value_parser = count)]
    window: Option<usize>,

    /// Make the windows disjoint pages, and not sliding
    #[arg(long, requires = "window")]
    disjoint: bool,

    /// Afterwards swap picks for other rows while that improves the set
    #[arg(long, conflicts_with = "window")]
    refine: bool,

    /// Until short of K once no row adds a new direction
    #[arg(long)]
    stop_at_rank: bool,

    /// Write the picked rows, as they stand in the table, to this file
    #[arg(short, long, value_name = "ROWS")]
    output: Option<PathBuf>,

    #[command(flatten)]
    items: ItemArgs,

    #[command(flatten)]
    relevance: RelevanceArgs,
}

impl SelectArgs {
    pub(crate) fn run(&self, console: &Console) -> Result<Report> {
        self.items.files().input(self.relevance.file()).table(&self.output).check(console)?;
        let table = console.read(&self.relevance.adapt(self.items.reader()?), &self.items.table)?;
        let items = self.items.load(&table, console)?;
        let scores = self.relevance.scores(&table, &self.items, console)?;

        let watcher = console.watcher();
        let mut select = self.settings().include(&items.included).progress(&watcher);
        if let Some(scores) = &scores {
            select = select.scores(scores);
        }
        let selection = select.run(&items.kernel).map_err(|error| match error {
            Error::RankExceeded { .. } => {
                anyhow!("{error}; only a selection without --refine can go past the rank")
            }
            _ => explain(error, &table),
        })?;
        if let Some(rank) = selection.rank_reached {
            let sequel = if self.stop_at_rank {
                "so the selection stops"
            } else {
                "so later picks come from new windows"
            };
            console.note(format_args!("no row adds a new direction after {rank} picks, {sequel}"));
        }

        if let Some(path) = &self.items.plot {
            items.plot(
                path,
                &format!("{} of {} rows", selection.indices.len(), table.nrows()),
                &selection.indices,
            )?;
        }

        if let Some(path) = &self.output {
            table.write_rows(path, &selection.indices)?;
        }
        Ok(report(&items, &selection))
    }

    fn settings<'a>(&self) -> Select<'a> {
        let window = self
            .window
            .map_or(Window::All, if self.disjoint { Window::Disjoint } else { Window::Sliding });
        let until = if self.stop_at_rank { Until::Rank } else { Until::Count };
        Select::new(self.k)
            .diversity(self.diversity)
            .window(window)
            .until(until)
            .refine(self.refine)
    }
}

fn report(items: &Items<'_>, selection: &Selection) -> Report {
    let (indices, labels) =
        (items.row_numbers(&selection.indices), items.labels(&selection.indices));
    let line = |(pick, index): (usize, &usize)| match &labels {
        Some(labels) => format!("{index}\t{}\n", one_line(labels[pick])),
        None => format!("{index}\n"),
    };
    Report {
        text: indices.iter().enumerate().map(line).collect(),
        json: json!({ "indices": indices, "labels": labels, "gains": selection.gains, "rank_reached": selection.rank_reached }),
    }
}
