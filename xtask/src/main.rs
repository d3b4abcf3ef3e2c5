//! The `cargo xtask` command.

use std::io::stdout;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use xtask::bench::Size;
use xtask::data::{Cache, MANIFEST};
use xtask::repro::{DEFAULT_SEED, Runner};
use xtask::{bench, experiments, jobs};

/// Reproduces Latentia's figures, runs its benchmarks and fetches public data.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run experiments: draw their figures, check their claims and compare their snapshots
    Repro {
        /// Experiments, or groups such as `dpp` [default: all]
        names: Vec<String>,
        /// Add the experiments on public data, and download what is missing
        #[arg(long)]
        real: bool,
        /// Accept new and changed snapshots
        #[arg(long, conflicts_with = "seed")]
        bless: bool,
        /// Any seed but the default checks the claims only
        #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
        seed: u64,
    },
    /// Time Latentia against its peers, and print a Markdown table
    Bench {
        /// Jobs, or groups such as `dpp-select` [default: all]
        names: Vec<String>,
        /// [default: for each job, the size at which its goals are set]
        #[arg(long)]
        size: Option<Size>,
    },
    /// Do part of a benchmark in a process of its own
    #[command(hide = true)]
    Apart { request: String },
    /// Download public data into target/data, or the folder that LATENTIA_DATA names
    Data {
        /// Files [default: all]
        names: Vec<String>,
    },
}

impl Task {
    fn run(self) -> Result<()> {
        let out = &mut stdout();
        match self {
            Self::Repro { names, real, bless, seed } => {
                let runner = Runner { real, bless, seed, ..Runner::default() };
                runner.run(&experiments::all(), &names, out)
            }
            Self::Bench { names, size } => bench::run(&jobs::all(), &names, size, out),
            Self::Apart { request } => jobs::apart(&request, out),
            Self::Data { names } => Cache::from_env().fetch_named(MANIFEST, &names, out),
        }
    }
}

#[expect(clippy::print_stderr, reason = "this is where failures reach the user")]
fn main() -> ExitCode {
    match Task::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
