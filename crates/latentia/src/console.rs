//! Results on standard output; notes, progress and errors on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use latentia_io::{ErrorKind, Reader, Table};
use linalg_core::Step;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);
/// Ends the walk along links that lead in a circle.
const MOST_LINKS: usize = 40;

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
    /// Where the outputs that have been checked will go.
    destinations: Mutex<Vec<PathBuf>>,
}

impl Console {
    pub(crate) fn new(json: bool) -> Self {
        Self {
            json,
            started: Instant::now(),
            is_terminal: io::stderr().is_terminal(),
            bar: OnceLock::new(),
            destinations: Mutex::default(),
        }
    }

    /// Reads a table, and says what was decided about it.
    pub(crate) fn read(&self, reader: &Reader, path: &Path) -> Result<Table> {
        let table = reader.read(path)?;
        for note in table.notes() {
            self.note(format_args!("{}: {note}", path.display()));
        }
        Ok(table)
    }

    /// Checks, before any work, that a table can be written, and that a plot can.
    /// Check each output once: two that share a file are refused, even in separate calls.
    pub(crate) fn check_outputs(
        &self,
        tables: &[Option<&Path>],
        plot: Option<&Path>,
        inputs: &[&Path],
    ) -> Result<()> {
        for &path in tables.iter().flatten() {
            ensure!(
                !(self.json && is_standard_output(path)),
                Usage("--json needs standard output, so name a file for the table")
            );
            latentia_io::check_output(path, inputs)?;
            self.claim(path)?;
        }
        if let Some(path) = plot {
            let is_svg =
                path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
            ensure!(is_svg, "{}: a plot is SVG, so its name must end in .svg", path.display());
            latentia_io::check_destination(path, inputs)?;
            self.claim(path)?;
        }
        Ok(())
    }

    /// Checks, before any work, that a model can be written.
    pub(crate) fn check_model_output(&self, path: &Path, inputs: &[&Path]) -> Result<()> {
        ensure!(!is_standard_output(path), Usage("a model is binary, so name a file for it"));
        latentia_io::check_destination(path, inputs)?;
        self.claim(path)
    }

    /// Keeps a file for one output, however its path is spelled.
    fn claim(&self, path: &Path) -> Result<()> {
        let destination = destination(path);
        let mut taken = self.destinations.lock().unwrap_or_else(PoisonError::into_inner);
        ensure!(!taken.contains(&destination), "{} is named for two outputs", path.display());
        taken.push(destination);
        Ok(())
    }

    pub(crate) fn note(&self, note: impl Display) {
        self.say(format_args!("note: {note}"));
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

    pub(crate) fn present(&self, report: &Report) -> io::Result<()> {
        self.clear_bar();
        let text = if self.json { &format!("{}\n", report.json) } else { &report.text };
        let mut out = io::stdout().lock();
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            // A reader such as `head` has all that it wants.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            other => other,
        }
    }

    pub(crate) fn fail(&self, error: &anyhow::Error) -> ExitCode {
        self.clear_bar();
        if error.downcast_ref().is_some_and(is_closed_output) {
            return ExitCode::SUCCESS;
        }
        self.say(format_args!("error: {error:#}"));
        if error.is::<Usage>() { ExitCode::from(2) } else { ExitCode::FAILURE }
    }

    fn say(&self, line: impl Display) {
        // With standard error closed, there is nowhere to report that.
        let write = || drop(writeln!(io::stderr(), "{line}"));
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

pub(crate) fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-")
}

/// The resolved folder and the name of the file that `path` leads to, which need not exist yet.
fn destination(path: &Path) -> PathBuf {
    if is_standard_output(path) {
        return path.to_owned();
    }
    let mut file = Path::new(".").join(path);
    for _ in 0..MOST_LINKS {
        let Ok(target) = file.read_link() else { break };
        file.pop();
        file.push(target);
    }
    let folder = file.parent().and_then(|folder| folder.canonicalize().ok());
    folder.zip(file.file_name()).map_or_else(|| file.clone(), |(folder, name)| folder.join(name))
}

/// Whether a table went to a reader, such as `head`, that left once it had all it wanted.
fn is_closed_output(error: &latentia_io::Error) -> bool {
    is_standard_output(error.path())
        && matches!(error.kind(), ErrorKind::Io(cause) if cause.kind() == io::ErrorKind::BrokenPipe)
}

/// A user's text, kept to one line and unable to steer the terminal.
pub(crate) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:12} {wide_bar} {pos}/{len} {elapsed}")
        .expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}
