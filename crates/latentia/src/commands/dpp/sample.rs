//! The command that draws diverse sets of rows.

use anyhow::Result;
use clap::{Args, ValueEnum};
use dpp_core::{Dpp, Error, Method, Progress, Sampling};
use itertools::Itertools;
use linalg_core::checks::check_memory;
use serde_json::json;

use super::items::{ItemArgs, Items, explain, positions};
use super::power::{PowerArgs, diagnostic_json};
use crate::console::{Console, Report, one_line};
use crate::flags::{count, fresh_seed, positive};

/// The memory that an index and its label take in the report, in words of 8 bytes.
const WORDS_AN_INDEX: usize = 24;

#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  latentia sample points.csv -k 10 --similarity rbf --draws 5 --seed 1"
)]
pub(crate) struct SampleArgs {
    /// The size of each set, included rows counted [default: random, as the kernel decides]
    #[arg(short, value_parser = count)]
    k: Option<usize>,

    /// Leave the size random, but scale the kernel so that this is its mean
    #[arg(long, value_name = "SIZE", value_parser = positive, conflicts_with = "k")]
    expected_size: Option<f64>,

    /// How many sets to draw
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = count)]
    draws: usize,

    /// Rows that must not be in a set
    #[arg(long, value_name = "I,J", value_delimiter = ',')]
    exclude: Vec<usize>,

    /// The algorithm; all are exact, and differ only in speed
    #[arg(long, value_enum, default_value_t = MethodArg::Auto)]
    method: MethodArg,

    #[command(flatten)]
    items: ItemArgs,

    #[command(flatten)]
    power: PowerArgs,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum MethodArg {
    Auto,
    Spectral,
    Dual,
    AcceptReject,
    Ldl,
    Intermediate,
}

impl From<MethodArg> for Method {
    fn from(method: MethodArg) -> Self {
        match method {
            MethodArg::Auto => Self::Auto,
            MethodArg::Spectral => Self::Spectral,
            MethodArg::Dual => Self::Dual,
            MethodArg::AcceptReject => Self::AcceptReject,
            MethodArg::Ldl => Self::Ldl,
            MethodArg::Intermediate => Self::Intermediate,
        }
    }
}

impl SampleArgs {
    pub(crate) fn run(&self, seed: Option<u64>, console: &Console) -> Result<Report> {
        self.items.files().check(console)?;
        self.check_report(self.k.unwrap_or(0))?;
        let table = console.read(&self.items.reader()?, &self.items.table)?;
        let items = self.items.load(&table, console)?;
        let excluded = positions(&table, &self.exclude)?;
        let seed = seed.unwrap_or_else(|| {
            let fresh = fresh_seed();
            console.note(format_args!("--seed {fresh} repeats these draws"));
            fresh
        });

        let watcher = console.watcher();
        let (samples, diagnostic) = if self.power.needs_chains() {
            let sampling =
                dpp_power::Sampling::new().draws(self.draws).seed(seed).progress(&watcher);
            let draws = self.power.draw(&items, self.k, &excluded, sampling, console)?;
            (draws.sets, Some(draws.diagnostic))
        } else {
            let samples = self.draw(&items, &excluded, seed, (&watcher).into());
            (samples.map_err(|error| explain(error, &table))?, None)
        };
        self.check_report(samples.iter().map(Vec::len).sum::<usize>() / self.draws)?;
        if let (Some(path), Some(first)) = (&self.items.plot, samples.first()) {
            items.plot(
                path,
                &format!("A draw of {} of {} rows", first.len(), table.nrows()),
                first,
            )?;
        }
        let mut report = report(&items, &samples, seed);
        report.json["diagnostic"] = diagnostic.map(diagnostic_json).into();
        Ok(report)
    }

    /// Refuses draws of this mean `size` if their report would not fit in memory.
    fn check_report(&self, size: usize) -> Result<()> {
        let words = WORDS_AN_INDEX.saturating_mul(size.saturating_add(1));
        // One draw always passes, so that a -k past the rows gets its own message.
        Ok(check_memory(self.draws - 1, words, "ask for fewer draws at once")?)
    }

    fn draw(
        &self,
        items: &Items<'_>,
        excluded: &[usize],
        seed: u64,
        progress: Progress<'_>,
    ) -> Result<Vec<Vec<usize>>, Error> {
        let mut dpp =
            Dpp::with_progress(items.kernel.clone(), progress)?.given(&items.included, excluded)?;
        if let Some(size) = self.k {
            dpp = dpp.with_size(size)?;
        } else if let Some(size) = self.expected_size {
            dpp = dpp.with_expected_size(size)?;
        }
        Sampling::new().method(self.method.into()).draws(self.draws).seed(seed).run(&dpp)
    }
}

fn report(items: &Items<'_>, samples: &[Vec<usize>], seed: u64) -> Report {
    let rows = samples.iter().map(|sample| items.row_numbers(sample)).collect_vec();
    let labels: Option<Vec<_>> = samples.iter().map(|sample| items.labels(sample)).collect();
    let line = |(draw, rows): (usize, &Vec<usize>)| match &labels {
        Some(labels) => {
            format!("{}\t{}\n", rows.iter().join(" "), one_line(&labels[draw].join(", ")))
        }
        None => format!("{}\n", rows.iter().join(" ")),
    };
    Report {
        text: rows.iter().enumerate().map(line).collect(),
        json: json!({ "samples": rows, "labels": labels, "seed": seed }),
    }
}
