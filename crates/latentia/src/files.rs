//! The files of a run, checked before any work.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use latentia_io::{check_destination, check_output, is_signal_output};

use crate::console::{Console, Usage};

/// Ends the walk along links that lead in a circle.
const MOST_LINKS: usize = 40;

/// What a command reads and writes. Each method takes a path, or an optional one.
#[derive(Default)]
#[must_use]
pub(crate) struct Files<'a> {
    inputs: Vec<&'a Path>,
    outputs: Vec<(&'a Path, Output)>,
}

#[derive(Clone, Copy)]
enum Output {
    Table,
    /// A table, or one of the formats for signals.
    Recording,
    Model,
    Plot,
}

impl<'a> Files<'a> {
    pub(crate) fn input(mut self, path: impl Into<Option<&'a PathBuf>>) -> Self {
        self.inputs.extend(path.into().map(PathBuf::as_path));
        self
    }

    pub(crate) fn table(self, path: impl Into<Option<&'a PathBuf>>) -> Self {
        self.output(path.into(), Output::Table)
    }

    pub(crate) fn recording(self, path: impl Into<Option<&'a PathBuf>>) -> Self {
        self.output(path.into(), Output::Recording)
    }

    pub(crate) fn model(self, path: impl Into<Option<&'a PathBuf>>) -> Self {
        self.output(path.into(), Output::Model)
    }

    pub(crate) fn plot(self, path: impl Into<Option<&'a PathBuf>>) -> Self {
        self.output(path.into(), Output::Plot)
    }

    fn output(mut self, path: Option<&'a PathBuf>, kind: Output) -> Self {
        self.outputs.extend(path.map(|path| (path.as_path(), kind)));
        self
    }

    /// Refuses an output that cannot be written, is an input or shares a file with another.
    pub(crate) fn check(self, console: &Console) -> Result<()> {
        ensure!(
            self.inputs.iter().filter(|path| is_standard_stream(path)).count() < 2,
            Usage("only one file can come from standard input")
        );
        let mut taken = Vec::new();
        for &(path, kind) in &self.outputs {
            self.check_format(path, kind)?;
            let destination = destination(path);
            ensure!(!taken.contains(&destination), "{} is named for two outputs", path.display());
            taken.push(destination);
        }
        console.expect_outputs(self.outputs.iter().map(|&(path, _)| path))
    }

    fn check_format(&self, path: &Path, kind: Output) -> Result<()> {
        match kind {
            Output::Recording if is_signal_output(path) => {}
            Output::Table | Output::Recording => return Ok(check_output(path, &self.inputs)?),
            Output::Model => {
                ensure!(
                    !is_standard_stream(path),
                    Usage("a model is binary, so name a file for it")
                )
            }
            Output::Plot => ensure!(
                path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")),
                "{}: a plot is SVG, so its name must end in .svg",
                path.display()
            ),
        }
        Ok(check_destination(path, &self.inputs)?)
    }
}

/// Whether `path` stands for standard input or output.
pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// The resolved folder and the name of the file that `path` leads to, which need not exist yet.
fn destination(path: &Path) -> PathBuf {
    if is_standard_stream(path) {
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
