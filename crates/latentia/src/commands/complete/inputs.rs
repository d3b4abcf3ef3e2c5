//! Tables as blocks of one covariance matrix.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use latentia_io::{Table, Values};
use spsd_complete::{Blocks, Error, MatrixError, Real, View};

use crate::console::{Console, one_line};

pub(super) struct Inputs<'a> {
    pub(super) blocks: Blocks<'a>,
    /// What to call each block in a message.
    pub(super) block_names: Vec<String>,
}

impl<'a> Inputs<'a> {
    /// A square table is a covariance, unless all are said to be `recordings`.
    pub(super) fn new(
        tables: &'a [Table],
        paths: &[PathBuf],
        recordings: bool,
        samples: &[usize],
        console: &Console,
    ) -> Result<Self> {
        ensure!(
            samples.is_empty() || samples.len() == tables.len(),
            "--samples needs one count for each of the {} tables",
            tables.len()
        );
        let mut inputs = Self { blocks: Blocks::new(), block_names: Vec::new() };
        for (index, (table, path)) in tables.iter().zip(paths).enumerate() {
            let is_recording = recordings || table.nrows() != table.ncols();
            let file = path.display();
            let taken_as = if is_recording {
                "a recording, with a sample a row"
            } else {
                "a covariance matrix"
            };
            console.note(format_args!("{file}: taken as {taken_as}"));
            inputs
                .add(table, is_recording, samples.get(index).copied(), tables.len() == 1)
                .with_context(|| file.to_string())?;

            let found = inputs.blocks.layout().blocks().len() - inputs.block_names.len();
            let name = |block| {
                if found == 1 { file.to_string() } else { format!("block {block} of {file}") }
            };
            inputs.block_names.extend((0..found).map(name));
        }
        Ok(inputs)
    }

    fn add(
        &mut self,
        table: &'a Table,
        is_recording: bool,
        samples: Option<usize>,
        is_alone: bool,
    ) -> Result<()> {
        let (header, labels) = (table.column_names(), table.labels());
        if let Some((header, labels)) = header.zip(labels) {
            let is_shuffled = header != labels && header.iter().sorted().eq(labels.iter().sorted());
            ensure!(
                is_recording || !is_shuffled,
                "the rows are named in another order than the columns"
            );
            let named_rows = labels.iter().filter(|label| header.contains(label)).count();
            ensure!(
                table.nrows() == table.ncols() || 2 * named_rows <= table.nrows(),
                "the rows are named like the columns, as in a covariance matrix, but there are {} rows and {} columns",
                table.nrows(),
                table.ncols()
            );
        }
        ensure!(
            !is_recording || samples.is_none(),
            "a recording's rows are its samples, so --samples does not apply"
        );
        let variables = match header.or(labels.filter(|_| !is_recording)) {
            Some(names) => self.blocks.name(names)?,
            None if is_alone => (0..table.ncols()).collect(),
            None => {
                return Err(anyhow!(
                    "the columns have no names, and tables are matched only by name; add a header, or use --header if the first row is one"
                ));
            }
        };
        let added = match table.values() {
            Values::F32(values) => {
                self.add_values(&variables, values.into(), is_recording, samples)
            }
            Values::F64(values) => {
                self.add_values(&variables, values.into(), is_recording, samples)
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
            Error::Unrecoverable(fault) => {
                anyhow!(fault.describe(&|block| self.block_names[block].clone(), &variable))
            }
            Error::Unobserved(index) => {
                anyhow!("variable {} was never observed; leave it out", variable(index))
            }
            Error::NoVariance(index) => {
                anyhow!("variable {} has covariances, but its variance is missing", variable(index))
            }
            Error::NotCovariance(block) => anyhow!(
                "{} is far from positive semi-definite, so it is no covariance",
                self.block_names[block]
            ),
            Error::Matrix(MatrixError::NotSymmetric { .. }) => {
                anyhow!("{error}; if the rows are samples, use --recordings")
            }
            _ => error.into(),
        }
    }
}
