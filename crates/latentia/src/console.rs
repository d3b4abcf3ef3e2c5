//! Results on standard output; notes, progress and errors on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use latentia_io::{ErrorKind, Reader, Table};
use linalg_core::Step;

use crate::files::is_standard_stream;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// A command's result, for people and for programs.
pub(crate) struct Report {
    pub(crate) text: String,
    pub(crate) json: serde_json::Value,
}

/// Flags that do not go together, in a way that the parser cannot see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Usage(pub(crate) &'static str);

pub(crate) struct Console {
    json: bool,
    started: Instant,
    is_terminal: bool,
    bar: OnceLock<ProgressBar>,
    /// The run's outputs, and when each had last changed before it.
    outputs: OnceLock<Vec<(PathBuf, Option<SystemTime>)>>,
}

impl Console {
    pub(crate) fn new(json: bool) -> Self {
        Self {
            json,
            started: Instant::now(),
            is_terminal: io::stderr().is_terminal(),
            bar: OnceLock::new(),
            outputs: OnceLock::new(),
        }
    }

    /// Reads a table, and says what was decided about it.
    pub(crate) fn read(&self, reader: &Reader, path: &Path) -> Result<Table> {
        let table = reader.read(path)?;
        self.notes_on(path, table.notes());
        Ok(table)
    }

    /// Learns of the run's outputs. One that goes to standard output takes the report's place.
    pub(crate) fn expect_outputs<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> Result<()> {
        self.outputs.get_or_init(|| paths.map(|path| (path.to_owned(), modified(path))).collect());
        ensure!(
            !(self.json && self.is_output_taken()),
            Usage("--json needs standard output, so name a file for the table")
        );
        Ok(())
    }

    fn is_output_taken(&self) -> bool {
        self.outputs.get().into_iter().flatten().any(|(path, _)| is_standard_stream(path))
    }

    pub(crate) fn note(&self, note: impl Display) {
        self.say(format_args!("note: {note}"));
    }

    pub(crate) fn notes_on(&self, path: &Path, notes: impl IntoIterator<Item: Display>) {
        notes.into_iter().for_each(|note| self.note(format_args!("{}: {note}", path.display())));
    }

    /// A progress callback for the libraries.
    pub(crate) fn watcher(&self) -> impl Fn(Step) -> ControlFlow<()> + Sync {
        |step| {
            self.advance(step.task, step.done as u64, step.total as u64);
            ControlFlow::Continue(())
        }
    }

    pub(crate) fn advance(&self, task: &'static str, done: u64, total: u64) {
        if self.is_terminal && self.started.elapsed() > PATIENCE {
            let bar = self.bar.get_or_init(new_bar);
            bar.set_message(task);
            bar.set_length(total);
            bar.set_position(done);
        }
    }

    pub(crate) fn present(&self, report: &Report) -> Result<()> {
        self.clear_bar();
        if self.is_output_taken() {
            return Ok(());
        }
        let text = if self.json { &format!("{}\n", report.json) } else { &report.text };
        let mut out = io::stdout().lock();
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            // A reader such as `head` has all that it wants.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            other => other.context("cannot write to standard output"),
        }
    }

    pub(crate) fn fail(&self, error: &anyhow::Error) -> ExitCode {
        self.clear_bar();
        let outputs = self.outputs.get().into_iter().flatten();
        let files = outputs.filter(|(path, _)| !is_standard_stream(path));
        let (written, unwritten): (Vec<_>, Vec<_>) =
            files.partition(|(path, before)| modified(path) != *before);
        if error.downcast_ref().is_some_and(is_closed_output) && unwritten.is_empty() {
            return ExitCode::SUCCESS;
        }
        self.say(format_args!("error: {error:#}"));
        if !written.is_empty() {
            let names = written.iter().map(|(path, _)| path.display()).join(", ");
            self.note(format_args!("written whole before that: {names}"));
        }
        if error.is::<Usage>() { ExitCode::from(2) } else { ExitCode::FAILURE }
    }

    fn say(&self, line: impl Display) {
        // Messages quote names from files.
        let line = printable(&format!("{line}\n"));
        // With standard error closed, there is nowhere to report that.
        let write = || drop(io::stderr().write_all(line.as_bytes()));
        match self.bar.get() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    fn clear_bar(&self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }
}

/// When a regular file last changed.
fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok().filter(|metadata| metadata.is_file())?.modified().ok()
}

/// Whether a table went to a reader, such as `head`, that left once it had all it wanted.
fn is_closed_output(error: &latentia_io::Error) -> bool {
    is_standard_stream(error.path())
        && matches!(error.kind(), ErrorKind::Io(cause) if cause.kind() == io::ErrorKind::BrokenPipe)
}

/// A user's text, kept to one line and unable to steer the terminal.
pub(crate) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Text that keeps its lines and tabs, but cannot steer the terminal.
pub(crate) fn printable(text: &str) -> String {
    let steers = |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t');
    text.replace("\r\n", "\n").replace('\r', "\n").replace(steers, "\u{FFFD}")
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:12} {wide_bar} {pos}/{len} {elapsed}")
        .expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}
