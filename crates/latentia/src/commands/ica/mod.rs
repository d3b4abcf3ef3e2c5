//! The command that finds independent components, and removes them from a recording.

mod choices;
mod complex;
mod output;
mod summary;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use infomax::{CoreError, Error, Ica, IcaFit, Sobi, SobiFit, Sources};
use latentia_io::kind::ICA;
use latentia_io::{
    ErrorKind, Locations, Table, TableModel, Values, write_matrix, write_model, write_text,
};
use linalg_core::{RowMatrix, View};

use self::choices::{DensityArg, MethodArg};
pub(super) use self::output::apply;
use self::output::{Output, component_name};
use self::summary::{Fit, Summary};

use crate::console::{Console, Report, Usage};
use crate::files::Files;
use crate::flags::{Maybe, SAVE_MODEL, count, positive};
use crate::precision::Float;
use crate::table_args::TableArgs;

#[derive(Debug, Args)]
#[command(after_help = "Example:\n  \
    latentia ica eeg.edf --highpass 1 -o sources.npy --plot components.svg\n  \
    latentia ica eeg.edf --highpass 1 --remove 0 -o clean.edf")]
pub(crate) struct IcaArgs {
    /// A row for each sample and a column for each channel: a table, EDF, BDF, WAV or raw frames
    table: PathBuf,

    /// Write the sources or, with --remove, the cleaned channels: a table, .fdt, .wav, .edf or .bdf
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// The number of components [default: the rank of the channels]
    #[arg(long, value_name = "N", value_parser = count)]
    components: Option<usize>,

    /// Fit to a copy without the drifts below this frequency; what is written is not filtered
    #[arg(long, value_name = "HZ", value_parser = positive)]
    highpass: Option<f64>,

    /// Samples a second [default: the file's]
    #[arg(long, value_name = "HZ", value_parser = positive)]
    rate: Option<f64>,

    /// Take these components out of the channels; the same file and flags give the same numbers
    #[arg(long, value_name = "I,J", value_delimiter = ',')]
    remove: Vec<usize>,

    #[arg(long, value_name = "FILE", help = SAVE_MODEL)]
    save_model: Option<PathBuf>,

    /// Write the mixing matrix: a row for each channel and a column for each component
    #[arg(long, value_name = "FILE")]
    mixing: Option<PathBuf>,

    /// Draw each component's course and its pattern, on the scalp if the channels' places are known
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    /// The channels' names and places, as EEGLAB saves them [default: the 10-20 system]
    #[arg(long, value_name = "FILE.locs")]
    locations: Option<PathBuf>,

    /// How the sources are found [default: picard]
    #[arg(long)]
    method: Option<MethodArg>,

    /// The model of the sources [default: adaptive]
    #[arg(long)]
    density: Option<DensityArg>,

    /// Stop when no entry of the gradient is this large [default: 1e-7]
    #[arg(long, value_name = "T", value_parser = positive)]
    tolerance: Option<f64>,

    /// The most iterations [default: 2000]
    #[arg(long, value_name = "N", value_parser = count)]
    max_iterations: Option<usize>,

    #[command(flatten)]
    reading: TableArgs,
}

/// A run's inputs, which are the same in either precision.
struct Job<'a> {
    args: &'a IcaArgs,
    console: &'a Console,
    table: &'a Table,
    locations: Locations,
    rate: Option<f64>,
    settings: Ica<'a>,
}

impl IcaArgs {
    pub(crate) fn run(&self, seed: Option<u64>, console: &Console) -> Result<Report> {
        Files::default()
            .input(&self.table)
            .input(&self.locations)
            .recording(&self.output)
            .table(&self.mixing)
            .model(&self.save_model)
            .plot(&self.plot)
            .check(console)?;

        let locations = self.locations.as_ref().map(Locations::read).transpose()?;
        let reader = self
            .reading
            .reader()
            .maybe(locations.as_ref().map(Locations::names), |reader, names| {
                reader.channel_names(names)
            });
        let table = match reader.read_channels(&self.table) {
            Err(error) if matches!(error.kind(), ErrorKind::Complex) => {
                return complex::run(self, &reader, console);
            }
            other => other?,
        };
        console.notes_on(&self.table, table.notes());
        let (rate, watcher) = (self.rate.or(table.rate()), console.watcher());
        let settings = self.settings(seed, rate)?.progress(&watcher);
        let locations = locations.unwrap_or_default();
        let job = Job { args: self, console, table: &table, locations, rate, settings };
        match table.values() {
            Values::F32(data) => job.run::<f32>(data.into()),
            Values::F64(data) => job.run::<f64>(data.into()),
        }
    }

    fn settings(&self, seed: Option<u64>, rate: Option<f64>) -> Result<Ica<'static>> {
        let settings = Ica::new()
            .maybe(self.components, Ica::components)
            .maybe(self.method.and_then(MethodArg::optimiser), Ica::method)
            .maybe(self.density.map(Sources::from), Ica::sources)
            .maybe(self.tolerance, Ica::tolerance)
            .maybe(self.max_iterations, Ica::max_iterations)
            .maybe(seed, Ica::seed);
        let Some(cutoff) = self.highpass else { return Ok(settings) };
        let rate = rate.context("--highpass needs the sampling rate; give it with --rate")?;
        Ok(settings.highpass(cutoff, rate))
    }
}

impl Job<'_> {
    fn run<T: Float>(&self, data: View<'_, T>) -> Result<Report> {
        let (args, table) = (self.args, self.table);
        let output = Output::new(table, &args.output, self.rate, &args.remove)?;
        let fit = self.fit(data)?;
        let model = &fit.model;

        // One result is held at a time, so that memory peaks no higher than during the fit.
        let result = output.write(model, data, &args.table, self.console)?;
        let summary = if args.remove.is_empty() && args.highpass.is_none() {
            self.describe(&fit, &result)?
        } else if args.remove.is_empty() {
            let mut sources = T::into_single(result);
            self.settings.filter(&mut sources)?;
            self.describe(&fit, &sources)?
        } else {
            drop(result);
            self.describe(&fit, &self.settings.fitted_sources(model, data)?)?
        };
        if let Some(path) = &args.mixing {
            let names: Vec<String> = (0..model.components()).map(component_name).collect();
            write_matrix(path, model.mixing(), Some(&names), table.column_names())?;
        }
        if let Some(path) = &args.save_model {
            write_model(path, ICA, &TableModel { columns: table.schema(), model })?;
        }
        summary.notes(args).into_iter().for_each(|note| self.console.note(note));
        Ok(summary.report(&args.remove))
    }

    fn fit<T: Float>(&self, data: View<'_, T>) -> Result<Fit> {
        let (args, explain) = (self.args, |error| explain(error, self.table, &self.args.table));
        if !matches!(args.method, Some(MethodArg::Sobi)) {
            let IcaFit { model, convergence, .. } = self.settings.fit(data).map_err(explain)?;
            return Ok(Fit { model, convergence });
        }
        ensure!(
            args.highpass.or(args.tolerance).is_none()
                && args.density.is_none()
                && args.max_iterations.is_none(),
            Usage("--method sobi takes no --highpass, --density, --tolerance or --max-iterations")
        );
        let watcher = self.console.watcher();
        let settings = Sobi::new().maybe(args.components, Sobi::components);
        let SobiFit { model, convergence, .. } =
            settings.progress(&watcher).fit(data).map_err(explain)?;
        Ok(Fit { model, convergence })
    }

    /// Sums the components up, and draws them if asked to.
    fn describe<'a, T: Float>(&self, fit: &'a Fit, sources: &RowMatrix<T>) -> Result<Summary<'a>> {
        let summary =
            Summary::new(fit, self.table, &self.locations, self.rate, infomax::kurtosis(sources)?);
        if let Some(path) = &self.args.plot {
            write_text(path, &summary.draw(T::values(sources)?))?;
        }
        Ok(summary)
    }
}

fn too_few_samples(samples: usize, channels: usize, path: &Path) -> anyhow::Error {
    anyhow!(
        "{}: {samples} rows are too few for {channels} columns, as a row is a sample and a column \
         a channel; if the file has a row for each channel, pass --transpose",
        path.display()
    )
}

/// Puts a library's error in terms of the file.
fn explain(error: Error, table: &Table, path: &Path) -> anyhow::Error {
    match error {
        Error::TooFewSamples { samples, channels } => too_few_samples(samples, channels, path),
        Error::Core(CoreError::NotFinite { .. }) => {
            table.missing_error().map_or_else(|| error.into(), Into::into)
        }
        other => anyhow!("{}: {other}", path.display()),
    }
}
