//! One pass of a model over a table, for its codes and its error.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use latentia_io::kind::PARTS;
use latentia_io::{Block, BlockWriter, ModelFile, TableModel, write_blocks};
use linalg_core::{RowMatrix, View};
use nnsae::{Autoencoder, CoreError, Error};

use super::summary::RootMeanSquare;
use crate::commands::apply::{Applied, ApplyArgs};
use crate::console::Console;
use crate::precision::{Float, with_precision};
use crate::rows::Rows;

/// The most codes in memory at a time: a narrow table's block could make far more than it holds.
const BATCH_CODES: usize = 1 << 20;

pub(in crate::commands) fn apply(
    file: &ModelFile,
    args: &ApplyArgs,
    console: &Console,
) -> Result<Applied> {
    fn run<T: Float>(
        saved: TableModel<Autoencoder<T>>,
        args: &ApplyArgs,
        console: &Console,
    ) -> Result<Applied> {
        check_top_k(args.top_k, saved.model.units())?;
        let mut rows = args.rows(saved.columns, console)?;
        encode(&saved.model, &mut rows, Some(&args.output), args.top_k)
    }
    if file.is_single_precision() {
        run::<f32>(file.load(PARTS)?, args, console)
    } else {
        run::<f64>(file.load(PARTS)?, args, console)
    }
}

pub(super) fn check_top_k(top_k: Option<usize>, units: usize) -> Result<()> {
    ensure!(top_k.is_none_or(|k| k <= units), "--top-k is more than the model's {units} units");
    Ok(())
}

pub(super) fn unit_names(units: usize) -> Vec<String> {
    (0..units).map(|unit| format!("unit {unit}")).collect()
}

/// Measures the error over all rows, and writes their codes if there is an `output`.
pub(super) fn encode<T: Float>(
    model: &Autoencoder<T>,
    rows: &mut Rows<'_>,
    output: Option<&Path>,
    top_k: Option<usize>,
) -> Result<Applied> {
    let mut error = RootMeanSquare::default();
    let mut pass = |mut out: Option<&mut BlockWriter<'_>>| {
        while let Some(block) = rows.next("encoding")? {
            with_precision(block.values(), |values: View<'_, T>| {
                let step = BATCH_CODES.div_ceil(model.units());
                for first in (0..block.nrows()).step_by(step) {
                    let range = first..block.nrows().min(first + step);
                    let batch = values.rows(range.clone());
                    let explain =
                        |fault| explain(fault, &block, |row| Some(first + row), rows.path);
                    error.add(model.rms_error(batch).map_err(explain)?, range.len());
                    if let Some(out) = &mut out {
                        let codes = codes(model, batch, top_k).map_err(explain)?;
                        out.push(T::values(&codes)?, block.labels().map(|labels| &labels[range]))?;
                    }
                }
                anyhow::Ok(())
            })?;
        }
        anyhow::Ok(())
    };
    match output {
        Some(path) => write_blocks(path, Some(&unit_names(model.units())), |out| pass(Some(out)))?,
        None => pass(None)?,
    }
    Ok(Applied { rows: error.rows, columns: model.units(), rms_error: Some(error.value) })
}

fn codes<T: Float>(
    model: &Autoencoder<T>,
    values: View<'_, T>,
    top_k: Option<usize>,
) -> Result<RowMatrix<T>, Error> {
    let Some(k) = top_k else { return model.encode(values) };
    let mut codes = RowMatrix::zeros(values.nrows(), model.units());
    for (row, units) in model.top_k(values, k)?.into_iter().enumerate() {
        units.into_iter().for_each(|unit| codes.row_mut(row)[unit] = T::nearest(1.0));
    }
    Ok(codes)
}

/// Puts a library's error in terms of the file. `in_block` finds the block's row for the error's.
pub(super) fn explain(
    error: Error,
    block: &Block,
    in_block: impl Fn(usize) -> Option<usize>,
    path: &Path,
) -> anyhow::Error {
    let (row, column, fault) = match error {
        Error::Negative { row, column, .. } => {
            let remedy = "shift the column, or leave it out with --drop";
            (row, column, format!("the value is negative, and parts only add; {remedy}"))
        }
        Error::TooLarge { row, column, value, limit } => {
            (row, column, format!("{value:e} is past this model's limit of {limit:e}"))
        }
        Error::Core(CoreError::NotFinite { row, column, .. }) => match block.missing_error() {
            Some(missing) => return missing.into(),
            None => (row, column, "the value is too large for a single-precision model".into()),
        },
        other => return other.into(),
    };
    match in_block(row).filter(|&row| row < block.nrows()) {
        Some(row) => anyhow!("{}: {}: {fault}", path.display(), block.place(row, column)),
        None => error.into(),
    }
}
