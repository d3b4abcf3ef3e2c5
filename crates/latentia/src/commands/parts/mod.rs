//! The command that learns non-negative parts.

mod codes;
mod picture;
mod range;
mod summary;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use latentia_io::kind::PARTS;
use latentia_io::{ModelFile, Reader, Schema, TableModel, write_matrix, write_model, write_text};
use linalg_core::View;
use linalg_core::nalgebra::DMatrix;
use nnsae::{Autoencoder, Fit, FullGradient, Lateral, Nnsae, Published, Rule};

pub(super) use self::codes::apply;

use self::range::{NeedsDouble, Range};
use self::summary::RootMeanSquare;
use crate::console::{Console, Report};
use crate::files::Files;
use crate::flags::{Maybe, count};
use crate::precision::{Float, with_precision};
use crate::rows::Rows;
use crate::table_args::TableArgs;

#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  latentia parts digits.npy --units 100 -o parts.safetensors --plot parts.svg"
)]
pub(crate) struct PartsArgs {
    /// A row for each sample, with no negative values; it may be larger than memory
    table: PathBuf,

    /// The most parts to find; units that are not needed fall silent
    #[arg(long, value_name = "N", value_parser = count, required_unless_present = "resume")]
    units: Option<usize>,

    /// Write the model, for `latentia apply` and --resume
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

    /// Write the parts: a row for each unit, so that codes times basis give the table
    #[arg(long, value_name = "FILE")]
    basis: Option<PathBuf>,

    /// Write each row's code: a column for each unit
    #[arg(long, value_name = "FILE")]
    codes: Option<PathBuf>,

    /// Make the codes binary: 1 for each row's strongest active units, at most K
    #[arg(long, value_name = "K", value_parser = count, requires = "codes")]
    top_k: Option<usize>,

    /// Draw the parts: as images if the columns make a square, or else as bars or a heatmap
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    /// Draw a row as an image of this height and width
    #[arg(long, value_name = "HxW", value_parser = picture::parse_shape, requires = "plot")]
    image: Option<(usize, usize)>,

    /// Go on learning from this model; it forgets parts that the last few thousand rows lack
    #[arg(long, visible_alias = "model", value_name = "MODEL")]
    resume: Option<PathBuf>,

    /// The learning rule [default: lateral]
    #[arg(long, conflicts_with = "resume")]
    rule: Option<RuleArg>,

    /// Rows in each step of learning [default: the rule's own]
    #[arg(long, value_name = "ROWS", value_parser = count, conflicts_with = "resume")]
    batch: Option<usize>,

    /// Passes over the table, or over a sample of a large one [default: until it settles; 1 with --resume]
    #[arg(long, value_name = "N", value_parser = count)]
    epochs: Option<usize>,

    /// Learn in double precision [default: only if the values' range needs it]
    #[arg(long)]
    double: bool,

    #[command(flatten)]
    reading: TableArgs,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum RuleArg {
    /// Works at any scale, and finds the number of parts
    Lateral,
    /// The published rule and constants, for values from 0 to 1
    Published,
    /// The published network, taught by the whole gradient of its error
    FullGradient,
}

impl From<RuleArg> for Rule {
    fn from(rule: RuleArg) -> Self {
        match rule {
            RuleArg::Lateral => Self::Lateral(Lateral::default()),
            RuleArg::Published => Self::Published(Published::default()),
            RuleArg::FullGradient => Self::FullGradient(FullGradient::default()),
        }
    }
}

/// A run's inputs, which are the same in either precision.
struct Job<'a> {
    args: &'a PartsArgs,
    console: &'a Console,
    seed: Option<u64>,
    earlier: Option<ModelFile>,
    rows: Rows<'a>,
    inputs: usize,
}

/// The part of a saved model that says how to read its table.
#[derive(serde::Deserialize)]
struct Columns {
    columns: Schema,
}

impl PartsArgs {
    pub(crate) fn run(&self, seed: Option<u64>, console: &Console) -> Result<Report> {
        Files::default()
            .input(&self.table)
            .input(&self.resume)
            .table(&self.basis)
            .table(&self.codes)
            .model(&self.output)
            .plot(&self.plot)
            .check(console)?;

        let earlier = self.resume.as_ref().map(ModelFile::open).transpose()?;
        let saved = earlier.as_ref().map(|file| file.load::<Columns>(PARTS)).transpose()?;
        let reader = self
            .reading
            .reader()
            .maybe(saved.as_ref().map(|saved| saved.columns.clone()), Reader::matching);
        let blocks = match self.codes {
            Some(_) => reader.rewindable_blocks(&self.table),
            None => reader.blocks(&self.table),
        };
        let mut rows = Rows::new(blocks?, &self.table, console);
        let first = rows.first()?;
        let inputs = first.values().shape().1;
        let is_single = !self.double
            && earlier.as_ref().is_none_or(ModelFile::is_single_precision)
            && Range::default().admit::<f32>(first).is_ok();

        let mut job = Job { args: self, console, seed, earlier, rows, inputs };
        if is_single {
            match job.run::<f32>() {
                Err(error) if error.is::<NeedsDouble>() && job.rows.can_rewind() => {
                    job.rows.rewind()?
                }
                done => return done,
            }
        }
        job.run::<f64>()
    }
}

impl Job<'_> {
    fn run<T: Float>(&mut self) -> Result<Report> {
        let args = self.args;
        let shape = picture::shape(args.image, self.inputs)?;
        let earlier =
            self.earlier.as_ref().map(|file| file.load::<TableModel<Autoencoder<T>>>(PARTS));
        let earlier = earlier.transpose()?.map(|saved| saved.model);
        let used_before = earlier.as_ref().map(Autoencoder::used_units).unwrap_or_default();
        let (Fit { model, convergence, rms_errors, .. }, seen) = self.learn(earlier)?;
        if shape.is_none() && self.earlier.is_none() {
            picture::hint(seen.rows, model.inputs())
                .into_iter()
                .for_each(|hint| self.console.note(hint));
        }
        let saved = TableModel { columns: self.rows.schema()?, model };
        write_model(&args.output, PARTS, &saved)?;

        let (model, names) = (&saved.model, saved.columns.names());
        let (basis, used) = (model.basis(), model.used_units());
        summary::notes(&used_before, &used, model.units()).for_each(|note| self.console.note(note));
        if let Some(path) = &args.basis {
            write_matrix(path, T::values(&basis)?, names, None)?;
        }
        if let Some(path) = &args.plot {
            let basis =
                DMatrix::from_fn(basis.nrows(), basis.ncols(), |i, j| basis.row(i)[j].into());
            write_text(path, &picture::draw(&basis, &used, names, shape).to_svg())?;
        }
        // A long pipe has gone by, so its error is that of the rows that the fit kept.
        let error = if self.rows.can_rewind() {
            self.rows.rewind()?;
            codes::encode(model, &mut self.rows, args.codes.as_deref(), args.top_k)?.rms_error
        } else {
            rms_errors.last().copied()
        };

        let is_single_pass = self.earlier.is_some() && args.epochs.is_none();
        Ok(summary::report(model, &seen, error, (!is_single_pass).then_some(convergence)))
    }

    fn learn<T: Float>(
        &mut self,
        earlier: Option<Autoencoder<T>>,
    ) -> Result<(Fit<T>, RootMeanSquare)> {
        let args = self.args;
        let units = earlier.as_ref().map(Autoencoder::units).or(args.units).unwrap_or_default();
        ensure!(
            args.units.is_none_or(|given| given == units),
            "the model has {units} units, which --units cannot change"
        );
        codes::check_top_k(args.top_k, units)?;

        let watcher = self.console.watcher();
        let settings = Nnsae::new(units)
            .maybe(args.rule.map(Rule::from), Nnsae::rule)
            .maybe(args.batch, Nnsae::batch)
            .maybe(args.epochs, Nnsae::epochs)
            .maybe(self.seed, Nnsae::seed)
            .progress(&watcher);
        let mut stream = match earlier {
            Some(model) => settings.resume(model)?,
            None => settings.stream::<T>(self.inputs)?,
        };
        let (mut seen, mut range) = (RootMeanSquare::default(), Range::default());
        while let Some(block) = self.rows.next("learning")? {
            range.admit::<T>(&block)?;
            let passed = seen.rows;
            with_precision(block.values(), |values: View<'_, T>| {
                seen.add_values(values, range.largest());
                stream.push(values)
            })
            .map_err(|error| {
                codes::explain(error, &block, |row| row.checked_sub(passed), &args.table)
            })?;
        }
        if matches!(args.rule, Some(RuleArg::Published)) {
            range.unfit_for_published().into_iter().for_each(|note| self.console.note(note));
        }
        Ok((stream.finish()?, seen))
    }
}
