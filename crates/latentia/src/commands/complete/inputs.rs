//! Tables as blocks of one covariance matrix.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use latentia_io::{Reader, Table, Values};
use linalg_core::nalgebra::DMatrix;
use rayon::prelude::*;
use spsd_complete::{Blocks, CoreError, Error, Real, View};

use crate::console::{Console, one_line};

pub(super) struct Inputs<'a> {
    pub(super) blocks: Blocks<'a>,
    /// What to call each block in a message.
    pub(super) block_names: Vec<String>,
}

/// A table, and what it is taken for.
pub(super) struct Source {
    path: PathBuf,
    table: Table,
    is_recording: bool,
    /// For a covariance whose rows are not its columns in order: the rows that match them.
    aligned: Option<DMatrix<f64>>,
}

impl Source {
    /// Reads the tables side by side. A note that holds for several of them is said once.
    pub(super) fn read_all(
        reader: &Reader,
        paths: &[PathBuf],
        recordings: bool,
        console: &Console,
    ) -> Result<Vec<Self>> {
        let tables = paths.par_iter().zip(reader.read_each(paths)?);
        let sources: Vec<_> =
            tables.map(|(path, table)| Self::new(path, table, recordings)).collect();
        let sources: Vec<Self> = sources.into_iter().try_collect()?;
        let notes = sources
            .iter()
            .flat_map(|source| source.notes().map(|note| (note, &source.path)))
            .collect_vec();
        let counts = notes.iter().counts_by(|(note, _)| note);
        for (note, path) in notes.iter().unique_by(|(note, _)| note) {
            match counts[note] - 1 {
                0 => console.notes_on(path, [note]),
                others => {
                    console.note(format_args!("{} and {others} more: {note}", path.display()))
                }
            }
        }
        Ok(sources)
    }

    fn notes(&self) -> impl Iterator<Item = String> {
        let taken_as = if self.is_recording {
            "a recording, with a sample a row"
        } else {
            "a covariance matrix"
        };
        self.table.notes().iter().map(ToString::to_string).chain([format!("taken as {taken_as}")])
    }

    /// A table that is square, or whose rows bear its columns' names, is a covariance, unless it is
    /// said to be a `recording`.
    fn new(path: &Path, table: Table, recording: bool) -> Result<Self> {
        let mut aligned = None;
        if let Some((header, labels)) = table
            .column_names()
            .zip(table.labels())
            .filter(|(header, labels)| !recording && header != labels)
        {
            let row_of: HashMap<&String, usize> = labels.iter().zip(0..).collect();
            let (rows, missing): (Vec<usize>, Vec<&String>) =
                header.iter().map(|name| row_of.get(name).copied().ok_or(name)).partition_result();
            // Numbers name a recording's columns and its rows alike.
            if 2 * rows.len() > labels.len()
                && (labels.len() == header.len()
                    || header.iter().any(|name| name.parse::<usize>().is_err()))
            {
                ensure!(
                    missing.is_empty(),
                    "{}: the rows are named like the columns, but there is no row {:?}",
                    path.display(),
                    missing[0]
                );
                aligned = Some(table.to_matrix().select_rows(&rows));
            }
        }
        let is_recording = recording || (aligned.is_none() && table.nrows() != table.ncols());

        Ok(Self { path: path.into(), table, is_recording, aligned })
    }

    fn names(&self) -> Option<&[String]> {
        self.table.column_names().or(self.table.labels().filter(|_| !self.is_recording))
    }

    /// Whether the names are only the positions that pandas or R write for unnamed columns.
    fn has_default_names(&self) -> bool {
        let follows = |name: &dyn Fn(usize) -> String| {
            self.names().is_some_and(|names| names.iter().cloned().eq((0..names.len()).map(name)))
        };
        follows(&|column| column.to_string()) || follows(&|column| format!("V{}", column + 1))
    }
}

impl<'a> Inputs<'a> {
    /// `samples` is empty, or has a count for each covariance.
    pub(super) fn new(sources: &'a [Source], samples: &[usize]) -> Result<Self> {
        let covariances = sources.iter().filter(|source| !source.is_recording).count();
        ensure!(
            samples.is_empty() || samples.len() == covariances,
            "--samples needs one count for each of the {covariances} covariance tables"
        );
        if let Some((first, second)) =
            sources.iter().filter(|source| source.has_default_names()).next_tuple()
        {
            bail!(
                "{} and {} only number their columns, and tables are matched only by name; give the variables names",
                first.path.display(),
                second.path.display()
            );
        }
        let (mut inputs, mut samples) =
            (Self { blocks: Blocks::new(), block_names: Vec::new() }, samples.iter().copied());
        for source in sources {
            let (file, samples) =
                (source.path.display(), if source.is_recording { None } else { samples.next() });
            inputs.add(source, samples, sources.len() == 1).with_context(|| file.to_string())?;
            let found = inputs.blocks.layout().blocks().len() - inputs.block_names.len();
            let name = |block| {
                if found == 1 { file.to_string() } else { format!("block {block} of {file}") }
            };
            inputs.block_names.extend((0..found).map(name));
        }
        Ok(inputs)
    }

    fn add(&mut self, source: &'a Source, samples: Option<usize>, is_alone: bool) -> Result<()> {
        let variables = match source.names() {
            Some(names) => self.blocks.name(names)?,
            None if is_alone => (0..source.table.ncols()).collect(),
            None => bail!(
                "the columns have no names, and tables are matched only by name; add a header, or use --header if the first row is one"
            ),
        };
        let added = match source.aligned.as_ref().map_or(source.table.values(), Values::from) {
            Values::F32(values) => {
                self.add_values(&variables, values.into(), source.is_recording, samples)
            }
            Values::F64(values) => {
                self.add_values(&variables, values.into(), source.is_recording, samples)
            }
        };
        added.map_err(|error| self.explain(error))
    }

    fn add_values<T: Real>(
        &mut self,
        variables: &[usize],
        values: View<'a, T>,
        is_recording: bool,
        samples: Option<usize>,
    ) -> Result<(), Error> {
        if is_recording {
            self.blocks.add_recording(variables, values)
        } else {
            self.blocks.add(variables, values, samples)
        }
    }

    /// Puts a library's error in terms of the files and the flags.
    pub(super) fn explain(&self, error: Error) -> anyhow::Error {
        let variable = |index: usize| {
            self.blocks.names().get(index).map_or(index.to_string(), |name| one_line(name))
        };
        match error {
            Error::Core(CoreError::NotSymmetric { .. }) => {
                anyhow!("{error}; if the rows are samples, use --recordings")
            }
            _ => anyhow!(error.describe(&|block| self.block_names[block].clone(), &variable)),
        }
    }
}
