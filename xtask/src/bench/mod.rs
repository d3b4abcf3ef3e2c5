//! Times Latentia and its peers in turn, on the same files.

mod table;
mod timing;
mod tools;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use itertools::Itertools;
use latentia_io::{Values, write_matrix};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use table::{Goals, Row, duration, memory};
pub(crate) use timing::{Measured, time};
use tools::Tools;

use crate::text::names;
use crate::workspace_path;

/// An entry of the registry in [`crate::jobs`].
#[derive(Clone, Copy, Debug)]
pub struct Job {
    /// `source-subject`.
    pub(crate) name: &'static str,
    /// The size that is run by default, and at which the goals apply.
    pub(crate) size: Size,
    pub(crate) goals: Goals,
    /// Writes the inputs, times each side, and fails unless the answers agree or ours is better.
    pub(crate) run: fn(&Bench) -> Result<Row>,
}

/// How much data a job is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Size {
    /// Where fixed costs matter
    Small,
    /// Where the algorithm matters
    Large,
    /// Ten times large
    Huge,
}

/// A Python script in `xtask/peers/`.
pub(crate) struct Peer {
    pub(crate) name: &'static str,
    pub(crate) script: &'static str,
    /// The script runs once with each as its `setting`, and the fastest counts.
    pub(crate) settings: &'static [&'static str],
}

/// What a job is given.
pub(crate) struct Bench<'a> {
    size: Size,
    tools: &'a Tools,
    inputs: &'a Path,
}

impl Bench<'_> {
    /// The amount of data at this run's size.
    pub(crate) fn scale(&self, small: usize, large: usize) -> usize {
        match self.size {
            Size::Small => small,
            Size::Large => large,
            Size::Huge => 10 * large,
        }
    }

    /// Installs the Python package from this checkout, unless the peers' Python already has it.
    pub(crate) fn install_package(&self) -> Result<()> {
        self.tools.install_package()
    }

    /// A path for an input file, which is deleted after the job.
    pub(crate) fn input(&self, file: &str) -> String {
        self.inputs.join(file).display().to_string()
    }

    /// Writes a matrix as an input file, and returns its path.
    pub(crate) fn write<'m>(&self, file: &str, matrix: impl Into<Values<'m>>) -> Result<String> {
        let path = self.input(file);
        write_matrix(&path, matrix, None, None)?;
        Ok(path)
    }

    /// Times a peer in its own process, with a JSON object as its keyword arguments.
    pub(crate) fn peer<T: DeserializeOwned>(
        &self,
        peer: &Peer,
        mut arguments: Value,
    ) -> Result<Measured<T>> {
        let (runs, failures): (Vec<Measured<T>>, Vec<_>) = (peer.settings.iter())
            .map(|&setting| {
                arguments["setting"] = setting.into();
                let label = format!("{} {setting}", peer.name);
                match self.tools.script(peer.script, &arguments) {
                    Ok(run) => Ok(Measured { label, ..run }),
                    Err(error) => Err(format!("{label} failed: {error}")),
                }
            })
            .partition_result();
        let fastest = runs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let mut fastest = fastest.with_context(|| failures.join("; "))?;
        if !failures.is_empty() {
            fastest.label += &format!(" ({})", failures.join("; "));
        }
        Ok(fastest)
    }

    /// Has [`crate::jobs::apart`] do some work, so that the library's peak memory is known.
    pub(crate) fn apart<T: DeserializeOwned>(&self, work: &impl Serialize) -> Result<Measured<T>> {
        self.tools.apart(&serde_json::to_string(work)?)
    }

    /// Times a whole `latentia` command. Its answer is the value at `key` of what `--json` prints.
    pub(crate) fn command<T: DeserializeOwned>(
        &self,
        arguments: &[&str],
        key: &str,
    ) -> Result<Measured<T>> {
        let run = timing::repeat(|| self.tools.latentia(arguments))?;
        let mut printed: Value = serde_json::from_str(&run.answer)?;
        let answer = serde_json::from_value(printed[key].take())
            .with_context(|| format!("no usable `{key}`"))?;
        Ok(run.with_answer(answer))
    }
}

/// Runs the named jobs, or all, and prints a Markdown table, a row as each job ends.
///
/// # Errors
///
/// An unknown name fails at once. A job whose answers disagree, or that cannot finish, fails the
/// run after the others have had their turn. A missed goal is only marked.
pub fn run(jobs: &[Job], names: &[String], size: Option<Size>, out: &mut impl Write) -> Result<()> {
    let chosen = names::choose(jobs, |job| job.name, names)?;
    let folder = workspace_path("target/bench");
    let tools = Tools::install(&folder)?;

    writeln!(out, "{}", table::HEADER)?;
    let mut failures = Vec::new();
    for job in chosen {
        let inputs = tempfile::tempdir_in(&folder)?;
        let size = size.unwrap_or(job.size);
        let goals = if size == job.size { job.goals } else { Goals::NONE };
        match (job.run)(&Bench { size, tools: &tools, inputs: inputs.path() }) {
            Ok(row) => writeln!(out, "{}", row.markdown(goals))?,
            Err(error) => failures.push(format!("{}: {error:#}", job.name)),
        }
    }
    writeln!(out, "\n{}", table::LEGEND)?;
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok(())
}
