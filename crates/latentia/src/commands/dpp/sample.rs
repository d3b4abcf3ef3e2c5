use anyhow::Result;
use clap::{Args, ValueEnum};
use dpp_core::{Dpp, Error, Method, Progress, Sampling};
use itertools::Itertools;
use serde_json::json;

use super::items::{ItemArgs, Items, explain, positions};
use super::power::{PowerArgs, diagnostic_json};
use crate::console::{Console, Report, one_line};

#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  latentia sample points.csv -k 10 --similarity rbf --draws 5 --seed 1"
)]
pub(crate) struct SampleArgs {
    /// The size of each set, included rows counted [default: random, as the kernel decides]
    #[arg(short)]
    k: Option<usize>,

    /// Leave the size random, but scale the kernel so that this is its mean
    #[arg(long, value_name = "SIZE", conflicts_with = "k")]
    expected_size: Option<f64>,

    /// How many sets to draw
    #[arg(long, default_value_t = 1)]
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
        console.check_outputs(&[], self.items.plot.as_deref(), &[&self.items.table])?;
        let table = console.read(&self.items.reader()?, &self.items.table)?;
        let items = self.items.load(&table, console)?;
        let excluded = positions(&table, &self.exclude)?;
        let seed = seed.unwrap_or_else(|| {
            // Short enough to retype, and for any reader of JSON to hold exactly.
            let fresh = rand::random::<u32>().into();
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
