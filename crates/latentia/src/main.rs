//! The `latentia` command line. It parses, calls a library and presents; it holds no mathematics.

mod commands;
mod console;
mod rows;
mod table_args;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Args, Parser};

use crate::commands::Command;
use crate::console::Console;

/// Find structure in data
#[derive(Debug, Parser)]
#[command(version, after_help = "Example:\n  latentia select embeddings.npy -k 20")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Every command")]
struct CommonArgs {
    /// Print one JSON object, and nothing else, on standard output
    #[arg(long, global = true)]
    json: bool,

    /// Seed for random choices [default: fresh for samples, fixed for fits]
    #[arg(long, global = true)]
    seed: Option<u64>,

    /// Threads to use; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_parser = thread_count)]
    threads: Option<NonZeroUsize>,
}

fn thread_count(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse()
        .ok()
        .filter(|count: &NonZeroUsize| count.get() <= 1024)
        .ok_or("expected a number from 1 to 1024")
}

fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    let console = Console::new(common.json);
    match run(&command, &common, &console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => console.fail(&error),
    }
}

fn run(command: &Command, common: &CommonArgs, console: &Console) -> anyhow::Result<()> {
    if let Some(threads) = common.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global()?;
    }
    let report = command.run(common.seed, console)?;
    Ok(console.present(&report)?)
}
