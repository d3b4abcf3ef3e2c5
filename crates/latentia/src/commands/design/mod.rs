//! The command that plans an experiment.

mod fixed;
mod inputs;
mod picture;
mod sheet;

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::{ArgGroup, Args, ValueEnum};
use itertools::Itertools;
use latentia_io::{Reader, Table, is_text_output};
use opt_design::{
    CoreError, Criterion, Error, Exact, Factor, Method, Model, Quality, RowMatrix, Terms,
};
use serde_json::json;

use self::inputs::Candidates;
use self::sheet::Sheet;
use crate::console::{Console, Report, one_line};
use crate::files::Files;
use crate::flags::{Maybe, count, positive};
use crate::table_args::TableArgs;

/// The most runs, and the most terms, that the report lists.
const LISTED: usize = 200;

#[derive(Debug, Args)]
#[command(
    group = ArgGroup::new("source").required(true).args(["table", "factor"]),
    after_help = "Example:\n  latentia design --factor temp=150:200 --factor catalyst=A,B --terms quadratic -k 8 -o runs.csv"
)]
pub(crate) struct DesignArgs {
    /// A row for each run that could be made. Named columns are factors; a bare array is the model matrix
    table: Option<PathBuf>,

    /// A factor: temp=150:200, temp=150:200:5 (five levels), dose=1,2,5 or catalyst=A,B
    #[arg(long, value_name = "NAME=LEVELS")]
    factor: Vec<String>,

    /// The number of new runs
    #[arg(short = 'k', long, value_name = "K", value_parser = count)]
    runs: usize,

    /// The model's terms, besides an intercept [default: linear]
    #[arg(long)]
    terms: Option<TermsArg>,

    /// Give this factor no interactions and no square, as for a block
    #[arg(long, value_name = "NAME")]
    main_only: Vec<String>,

    /// The levels of each range [default: 2, or 3 for quadratic terms]
    #[arg(long, value_name = "N", value_parser = count, conflicts_with = "table")]
    levels: Option<usize>,

    /// Forbid the runs that meet all these conditions, as in 'temp>180,catalyst=B'
    #[arg(long, value_name = "RULE")]
    exclude: Vec<String>,

    /// What to minimise: d, a, i, e or esp:L [default: d]
    #[arg(long)]
    criterion: Option<Criterion>,

    /// Run no candidate twice
    #[arg(long)]
    no_repeats: bool,

    /// Runs already decided, which come on top of K: a table of them, or rows of TABLE as in 3,17
    #[arg(long, value_name = "RUNS")]
    fixed: Option<PathBuf>,

    /// The coefficients' prior precision: one number for all of them, or a file with its matrix
    #[arg(long, value_name = "PRECISION")]
    prior: Option<PathBuf>,

    /// Multiply the search's work by this [default: 1]
    #[arg(long, value_name = "TIMES", value_parser = positive)]
    effort: Option<f64>,

    /// Skip the search, and round the best approximate design
    #[arg(long, conflicts_with = "effort")]
    round: bool,

    /// Write the new runs, in the random order in which to make them
    #[arg(short, long, value_name = "SHEET")]
    output: Option<PathBuf>,

    /// Draw the runs, for each pair of the first factors
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    reading: TableArgs,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum TermsArg {
    /// Main effects
    Linear,
    /// Also the product of each two factors
    Interactions,
    /// Also the square of each numeric factor
    Quadratic,
}

/// A design, however it was asked for.
struct Outcome {
    sheet: Sheet,
    terms: Vec<String>,
    indices: Option<Vec<usize>>,
    quality: Quality,
    fixed: usize,
}

impl DesignArgs {
    pub(crate) fn run(&self, seed: Option<u64>, console: &Console) -> Result<Report> {
        Files::default()
            .input(&self.table)
            .input(&self.fixed)
            .input(&self.prior)
            .table(&self.output)
            .plot(&self.plot)
            .check(console)?;
        if let (None, Some(path)) = (&self.table, &self.output) {
            let fault = "a run sheet's name must end in .csv, .tsv or .txt";
            ensure!(is_text_output(path), "{}: {fault}", path.display());
        }
        let read = |path| Candidates::read(path, &self.reading, console);
        let mut candidates = self.table.as_deref().map(read).transpose()?;
        if let Some((candidates, path)) = candidates.as_ref().zip(self.output.as_ref()) {
            sheet::check_holds(path, &candidates.factors)?;
        }
        let mut outcome = self.design(candidates.as_mut(), seed.unwrap_or_default(), console)?;
        if let Some((candidates, indices)) = candidates.as_ref().zip(outcome.indices.as_mut()) {
            indices.iter_mut().for_each(|point| *point = candidates.rows[*point]);
        }

        let table = candidates.as_ref().map(|candidates| &candidates.table);
        match (&self.output, table.zip(outcome.indices.as_ref())) {
            (Some(path), Some((table, rows))) => table.write_rows(path, rows)?,
            (Some(path), None) => outcome.sheet.write(path)?,
            (None, _) => {}
        }
        if let Some(path) = &self.plot {
            picture::plot(path, &outcome.sheet, candidates.as_ref())?;
        }
        Ok(self.report(&outcome, table))
    }

    fn design(
        &self,
        mut table: Option<&mut Candidates>,
        seed: u64,
        console: &Console,
    ) -> Result<Outcome> {
        let terms = self.terms.map_or_else(Terms::default, |terms| match terms {
            TermsArg::Linear => Terms::Linear,
            TermsArg::Interactions => Terms::Interactions,
            TermsArg::Quadratic => Terms::Quadratic,
        });
        let parse = |text: &String| Factor::parse(text, self.levels.unwrap_or(terms.levels()));
        let factors: Vec<Factor> = match &table {
            Some(candidates) => candidates.factors.clone(),
            None => self.factor.iter().map(parse).try_collect()?,
        };
        for factor in factors.iter().filter(|factor| table.is_none() && has_numbers(factor)) {
            console.note(format_args!(
                "took {:?} as categorical, as not all of its levels are numbers",
                factor.name()
            ));
        }
        let read = |path| {
            fixed::read(path, &factors, table.as_deref_mut(), self.reading.reader(), console)
        };
        let fixed = self.fixed.as_deref().map(read).transpose()?;
        let table = table.as_deref();
        let ridge = self.prior.as_ref().and_then(|prior| prior.to_str()?.parse().ok());
        let prior = self.prior.as_ref().filter(|_| ridge.is_none());
        let prior = prior.map(|path| console.read(&Reader::new(), path)).transpose()?;
        let prior = prior.as_ref().map(Table::to_matrix);

        let watcher = console.watcher();
        let exact = Exact::new(self.runs)
            .repeats(!self.no_repeats)
            .maybe(self.criterion, Exact::criterion)
            .maybe(fixed.as_ref(), |exact, runs| exact.fixed(runs))
            .maybe(prior.as_ref(), |exact, precision| exact.prior(precision))
            .maybe(ridge, Exact::ridge)
            .maybe(self.effort, Exact::effort)
            .maybe(self.round.then_some(Method::Rounding), Exact::method)
            .seed(seed)
            .progress(&watcher);
        let fixed = fixed.as_ref().map_or(0, RowMatrix::nrows);

        let has_model =
            self.terms.is_some() || !self.exclude.is_empty() || !self.main_only.is_empty();
        if let Some(Candidates { points, .. }) = table.filter(|table| table.is_bare() && !has_model)
        {
            console.note("the table has no names, so it is the model matrix itself; --terms linear adds an intercept");
            let terms = factors.iter().map(|factor| factor.name().to_owned()).collect_vec();
            let named = |error| match error {
                Error::Aliased { aliases, .. } => Error::Aliased { aliases, names: terms.clone() },
                other => other,
            };
            let design = exact.run(points).map_err(|error| self.explain(named(error)))?;
            let rows = design.shuffled(seed);
            let runs = inputs::pick(points, &rows);
            let (sheet, quality) = (Sheet { factors, runs }, design.quality);
            return Ok(Outcome { sheet, terms, indices: Some(rows), quality, fixed });
        }
        let mut model = Model::new(factors.clone(), terms)?;
        model =
            self.main_only.iter().try_fold(model, |model, name| model.main_effect_only(name))?;
        model = self.exclude.iter().try_fold(model, |model, rule| model.exclude(rule))?;
        let plan = match table {
            Some(candidates) => exact.plan_among(&model, &candidates.points),
            None => exact.plan(&model),
        };
        let plan = plan.map_err(|error| self.explain(error))?;
        if table.is_some_and(Candidates::is_mixture) {
            console.note("every row has nearly the same sum, so this design may chase their rounding; for a mixture, --drop one of its shares");
        }
        if plan.indices.is_none() {
            console.note("the grid is too large to list, so this is coordinate exchange, whose efficiency bound is looser");
        }
        let (sheet, terms) = (Sheet { factors, runs: plan.runs }, model.term_names());
        Ok(Outcome { sheet, terms, indices: plan.indices, quality: plan.quality, fixed })
    }

    fn report(&self, outcome: &Outcome, table: Option<&Table>) -> Report {
        let Outcome { sheet, terms, indices, quality, fixed } = outcome;
        let criterion = self.criterion.unwrap_or_default();
        let original = |&row: &usize| table.map_or(row, |table| table.original_row(row));
        let labels = table.and_then(Table::labels).zip(indices.as_ref());
        let labels =
            labels.map(|(labels, rows)| rows.iter().map(|&row| &*labels[row]).collect_vec());
        let indices = indices.as_ref().map(|rows| rows.iter().map(original).collect_vec());
        let more = if terms.len() > LISTED { ", ..." } else { "" };
        let besides = if *fixed > 0 { format!(", besides {fixed} fixed") } else { String::new() };
        // A lower bound is rounded down.
        let percent = (quality.efficiency * 1e3 + 1e-4).floor() / 10.0;
        let mut text = format!(
            "terms       {}: {}{more}\nruns        {}{besides}\nlog det     {:.5}\nefficiency  at least {percent:.1}% of the best {criterion} design\n",
            terms.len(),
            one_line(&terms.iter().take(LISTED).join(", ")),
            self.runs,
            // Rounding must not give zero a sign.
            (quality.log_det * 1e5).round() / 1e5 + 0.0,
        );
        if self.output.is_none() {
            text +=
                &sheet.listing(indices.as_deref().filter(|_| table.is_some()), labels.as_deref());
        }
        let json = json!({
            "indices": indices,
            "labels": labels,
            "log_det": quality.log_det,
            "efficiency": quality.efficiency,
            "criterion": criterion.to_string().to_lowercase(),
            "loss": quality.loss,
            "terms": terms,
            "runs": table.is_none().then(|| sheet.to_json()),
        });
        Report { text, json }
    }

    /// Adds the flags that help to a library's error.
    fn explain(&self, error: Error) -> anyhow::Error {
        let remedy = match error {
            Error::Aliased { .. } if self.table.is_some() => {
                "--drop a column that others determine, centre one that is far from zero, use fewer --terms, or give a --prior"
            }
            Error::Aliased { .. } => "add levels, use fewer --terms, or give a --prior",
            Error::TooFewRuns { .. } => {
                "raise -k, drop terms with --terms or --main-only, or give a --prior"
            }
            Error::TooFewCandidates { .. } => "lower -k, add levels, or leave out --no-repeats",
            // Gaps were refused on reading.
            Error::Core(CoreError::NotFinite { .. }) if self.terms.is_some() => {
                return anyhow!("a product or square of the settings is too large; rescale them");
            }
            _ => return error.into(),
        };
        anyhow!("{}; {remedy}", one_line(&error.to_string()))
    }
}

/// Whether some of a factor's categories are numbers, as when a list of numbers has a slip in it.
fn has_numbers(factor: &Factor) -> bool {
    factor.labels().unwrap_or_default().iter().any(|label| label.parse().is_ok_and(f64::is_finite))
}
