//! The command that factorises a kernel from a few landmark rows, and its arm of `apply`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use dpp_apps::{Approximation, CoreError, Landmarks, Nystrom, NystromModel};
use latentia_io::kind::NYSTROM;
use latentia_io::plot::Figure;
use latentia_io::{ModelFile, Table, TableModel, Values, write_blocks};
use serde_json::json;

use super::items::{explain_application, labels, row_numbers, scatter};
use super::kernel_args::KernelArgs;
use crate::commands::apply::{Applied, ApplyArgs};
use crate::files::Files;
use crate::flags::{Maybe, ROWS, SAVE_MODEL, count};

use crate::console::{Console, Report};
use crate::precision::{Float, with_precision};

/// The most features in memory at a time in `apply`: a block of few columns makes far more.
const BATCH_FEATURES: usize = 1 << 21;

#[derive(Debug, Args)]
#[command(
    mut_arg("similarity", |arg| arg.default_value("rbf")),
    after_help = "Example:\n  latentia nystrom houses.csv -k 200 -o factor.npy --save-model nystrom.safetensors"
)]
pub(crate) struct NystromArgs {
    #[arg(help = ROWS)]
    table: PathBuf,

    /// How many landmarks, and so columns of the factor
    #[arg(short, value_parser = count)]
    k: usize,

    /// Write the factor F, a row for each point, with F Fᵀ close to the kernel
    #[arg(short, long, value_name = "FACTOR")]
    output: Option<PathBuf>,

    #[arg(long, value_name = "FILE", help = SAVE_MODEL)]
    save_model: Option<PathBuf>,

    /// How the landmarks are chosen [default: trace]
    #[arg(long, value_enum, value_name = "RULE")]
    landmarks: Option<LandmarksArg>,

    /// Draw the landmarks among the other rows
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    kernel: KernelArgs,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum LandmarksArg {
    /// Each lowers the trace of the error most
    Trace,
    /// Each is drawn in proportion to its residual variance
    RandomPivots,
    /// Each has the largest residual variance
    Greedy,
    /// They are drawn from a k-DPP
    #[value(alias = "k-dpp")]
    Dpp,
    /// They are drawn uniformly
    Uniform,
}

impl From<LandmarksArg> for Landmarks {
    fn from(rule: LandmarksArg) -> Self {
        match rule {
            LandmarksArg::Trace => Self::Trace,
            LandmarksArg::RandomPivots => Self::RandomPivots,
            LandmarksArg::Greedy => Self::Greedy,
            LandmarksArg::Dpp => Self::Dpp,
            LandmarksArg::Uniform => Self::Uniform,
        }
    }
}

impl NystromArgs {
    pub(crate) fn run(&self, seed: Option<u64>, console: &Console) -> Result<Report> {
        Files::default()
            .input(&self.table)
            .table(&self.output)
            .model(&self.save_model)
            .plot(&self.plot)
            .check(console)?;
        let table = console.read(&self.kernel.reader()?, &self.table)?;
        let result = self.approximate(&table, seed, console)?;
        let (model, rank) = (&result.model, result.model.rank());
        self.kernel.note_bandwidth(model.bandwidth(), console);
        if rank < self.k {
            console.note(format_args!(
                "further landmarks added nothing new, so the factor has {rank} columns"
            ));
        }

        if let Some(path) = &self.output {
            let (factor, names) = (f64::values(&result.factor)?, feature_names(rank));
            latentia_io::write_matrix(path, factor, Some(&names), table.labels())?;
        }
        if let Some(path) = &self.save_model {
            latentia_io::write_model(
                path,
                NYSTROM,
                &TableModel { columns: table.schema(), model },
            )?;
        }
        if let Some(path) = &self.plot {
            let (kernel, _) = self.kernel.kernel(&table, false)?;
            let title = format!("{rank} landmarks among {} rows", table.nrows());
            let panel = scatter(&table, &kernel, "landmarks", model.indices())?;
            latentia_io::write_text(path, &Figure::new(title).panel(panel).to_svg())?;
        }
        Ok(self.report(&table, &result))
    }

    fn rule(&self) -> Landmarks {
        self.landmarks.map(Into::into).unwrap_or_default()
    }

    fn approximate(
        &self,
        table: &Table,
        seed: Option<u64>,
        console: &Console,
    ) -> Result<Approximation> {
        let watcher = console.watcher();
        let nystrom = Nystrom::new(self.k)
            .similarity(self.kernel.similarity.into())
            .landmarks(self.rule())
            .maybe(self.kernel.bandwidth, Nystrom::bandwidth)
            .maybe(seed, Nystrom::seed)
            .progress(&watcher);
        let result = match table.values() {
            Values::F32(values) => nystrom.approximate(values),
            Values::F64(values) => nystrom.approximate(values),
        };
        result.map_err(|error| explain_application(error, table))
    }

    fn report(&self, table: &Table, result: &Approximation) -> Report {
        let (model, rule) = (&result.model, self.rule().name());
        let text = format!(
            "rows       {}\nlandmarks  {} ({rule})\nerror      {:.3e} of the kernel's trace\n",
            table.nrows(),
            model.rank(),
            result.relative_error()
        );

        let json = json!({
            "indices": row_numbers(table, model.indices()),
            "labels": labels(table, model.indices()),
            "landmarks": rule,
            "rank": model.rank(),
            "bandwidth": model.bandwidth(),
            "trace_error": result.trace_error,
            "relative_error": result.relative_error(),
        });
        Report { text, json }
    }
}

fn feature_names(rank: usize) -> Vec<String> {
    (0..rank).map(|column| format!("feature {column}")).collect()
}

pub(in crate::commands) fn apply(
    file: &ModelFile,
    args: &ApplyArgs,
    console: &Console,
) -> Result<Applied> {
    let TableModel { columns, model } = file.load::<TableModel<NystromModel>>(NYSTROM)?;
    let (mut rows, mut count) = (args.rows(columns, console)?, 0);
    let step = BATCH_FEATURES.div_ceil(model.rank().max(1));
    write_blocks(&args.output, Some(&feature_names(model.rank())), |out| {
        while let Some(block) = rows.next("transforming")? {
            let explain = |error: dpp_apps::Error| match (&error, block.missing_error()) {
                (dpp_apps::Error::Core(CoreError::NotFinite { .. }), Some(gap)) => gap.into(),
                _ => anyhow::Error::from(error),
            };
            with_precision::<f64, _>(block.values(), |values| {
                (0..block.nrows()).step_by(step).try_for_each(|first| {
                    let range = first..block.nrows().min(first + step);
                    let features = model.transform(values.rows(range.clone())).map_err(explain)?;
                    let labels = block.labels().map(|labels| &labels[range]);
                    anyhow::Ok(out.push(f64::values(&features)?, labels)?)
                })
            })?;
            count += block.nrows();
        }
        anyhow::Ok(())
    })?;
    Ok(Applied { rows: count, columns: model.rank(), rms_error: None })
}
