//! Putting a recording through a model, and writing its sources or its cleaned channels.

use std::path::Path;

use anyhow::Result;
use infomax::Unmixing;
use latentia_io::kind::ICA;
use latentia_io::{ModelFile, SignalWriter, Table, TableModel, Values};
use linalg_core::{RowMatrix, View};

use super::explain;
use crate::commands::apply::{Applied, ApplyArgs};
use crate::console::Console;
use crate::precision::Float;

pub(in crate::commands) fn apply(
    file: &ModelFile,
    args: &ApplyArgs,
    console: &Console,
) -> Result<Applied> {
    let TableModel { columns, model } = file.load::<TableModel<Unmixing>>(ICA)?;
    let table = console.read(&args.reading.reader().matching(columns), &args.table)?;
    let output = Output::new(&table, &args.output, args.rate.or(table.rate()), &args.remove)?;
    let columns = match table.values() {
        Values::F32(data) => {
            output.write::<f32>(&model, data.into(), &args.table, console)?.ncols()
        }
        Values::F64(data) => {
            output.write::<f64>(&model, data.into(), &args.table, console)?.ncols()
        }
    };
    Ok(Applied { rows: table.nrows(), columns, rms_error: None })
}

pub(super) fn component_name(component: usize) -> String {
    format!("component {component}")
}

pub(super) struct Output<'a> {
    table: &'a Table,
    writer: SignalWriter<'a>,
    /// With none, the output is the sources.
    removed: &'a [usize],
}

impl<'a> Output<'a> {
    pub(super) fn new(
        table: &'a Table,
        path: &'a Path,
        rate: Option<f64>,
        removed: &'a [usize],
    ) -> Result<Self> {
        let open = if removed.is_empty() { SignalWriter::new } else { SignalWriter::replacing };
        Ok(Self { table, writer: open(table, path, rate)?, removed })
    }

    /// Returns what it wrote. `data` is the table's values, which came from `input`.
    pub(super) fn write<T: Float>(
        &self,
        model: &Unmixing,
        data: View<'_, T>,
        input: &Path,
        console: &Console,
    ) -> Result<RowMatrix<T>> {
        let result = match self.removed {
            [] => model.transform(data),
            removed => model.remove(data, removed),
        };
        let result = result.map_err(|error| explain(error, self.table, input))?;
        let gain = self.writer.write(T::values(&result)?, component_name)?;
        if gain < 1.0 {
            console.note(format_args!("scaled the output by {gain:.3e}, so that it does not clip"));
        }
        Ok(result)
    }
}
