//! The `latentia` command line. It parses, calls a library and presents; it holds no mathematics.

mod commands;
mod console;
mod files;
mod flags;
mod precision;
mod resources;
mod rows;
mod table_args;

use std::process::ExitCode;

use clap::{Args, CommandFactory, FromArgMatches, Parser};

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
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,

    /// Threads to use; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = flags::thread_count)]
    threads: Option<usize>,
}

/// Every command and flag. No flag is a digit, so `-1` is always a value.
fn interface() -> clap::Command {
    Cli::command().mut_subcommands(|command| command.allow_negative_numbers(true))
}

fn main() -> ExitCode {
    resources::survive_size_limit();
    let Cli { command, common } =
        Cli::from_arg_matches(&interface().get_matches()).unwrap_or_else(|error| error.exit());
    let console = Console::new(common.json);
    match run(&command, &common, &console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => console.fail(&error),
    }
}

fn run(command: &Command, common: &CommonArgs, console: &Console) -> anyhow::Result<()> {
    resources::start_threads(common.threads)?;
    console.present(&command.run(common.seed, console)?)
}
