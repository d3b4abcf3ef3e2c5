//! The command that finds, bounds or estimates a permanent.

use std::f64::consts::LN_10;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use itertools::Itertools;
use latentia_io::{ExactTable, Note};
use linalg_core::{Progress, Stop};
use serde_json::json;
use stable_poly::permanent::{BigInt, Bounding, Estimator, Exact, Matrix};
use stable_poly::{Error, LogRange};

use crate::console::{Console, Report, Usage};
use crate::flags::{Maybe, count, fresh_seed, non_negative, positive};
use crate::table_args::TableArgs;

#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  latentia permanent adjacency.csv\n  latentia permanent adjacency.csv --method bounds"
)]
pub(crate) struct PermanentArgs {
    /// A real, complex or integer matrix, square or not
    table: PathBuf,

    /// What to find
    #[arg(long, value_enum, default_value_t = Method::Exact)]
    method: Method,

    /// For exact: use more precision when the relative error may pass this [default: by order]
    #[arg(long, value_name = "ERROR", value_parser = non_negative)]
    tolerance: Option<f64>,

    /// For exact: refuse work estimated to take one core longer than this [default: 10000]
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    max_seconds: Option<f64>,

    /// For estimate: how many samples to draw
    #[arg(long, value_name = "N", value_parser = count)]
    samples: Option<usize>,

    #[command(flatten)]
    reading: TableArgs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Method {
    /// The value, with every digit for integers
    Exact,
    /// Certified bounds, for a non-negative matrix of any order
    Bounds,
    /// An unbiased estimate and its standard error, for a non-negative matrix
    Estimate,
}

impl PermanentArgs {
    pub(crate) fn run(&self, seed: Option<u64>, console: &Console) -> Result<Report> {
        ensure!(
            self.method == Method::Exact || self.tolerance.or(self.max_seconds).is_none(),
            Usage("--tolerance and --max-seconds go with --method exact")
        );
        ensure!(
            self.method == Method::Estimate || self.samples.is_none(),
            Usage("--samples goes with --method estimate")
        );
        let table = self.reading.reader().read_exact(&self.table)?;
        let name = self.table.display();
        // A square matrix has no column to spare, however regular one looks.
        let is_idle = |note: &&Note| {
            table.real.is_square()
                && matches!(
                    note,
                    Note::LooksLikeId(_) | Note::LooksLikeTime(_) | Note::LooksLikeTotal
                )
        };
        console.notes_on(&self.table, table.notes.iter().filter(|note| !is_idle(note)));
        let matrix = matrix_of(table)?;
        let (rows, columns) = matrix.shape();
        if rows != columns {
            console.note(format_args!("{name}: the matrix is {rows} x {columns}, and not square"));
        }
        let watcher = console.watcher();
        let progress = Progress::from(&watcher);
        let report = match self.method {
            Method::Exact => self.exact(&matrix, progress),
            Method::Bounds => bounds(&matrix, progress),
            Method::Estimate => self.estimate(&matrix, seed, progress, console),
        };
        report.map_err(|error| match error {
            Error::OutOfReach { .. } => {
                anyhow!(
                    "{error} (use --method bounds or --method estimate, or raise --max-seconds)"
                )
            }
            Error::Cancellation { .. } => anyhow!("{error} (--max-seconds, --tolerance)"),
            Error::Negative { .. } | Error::TooLong { .. } => anyhow!("{error} (--method exact)"),
            Error::DeadEnds(_) => anyhow!("{error} (--samples, --method bounds)"),
            _ => error.into(),
        })
    }

    fn exact(&self, matrix: &Matrix, progress: Progress<'_>) -> Result<Report, Error> {
        let value = Exact::new()
            .maybe(self.tolerance, Exact::tolerance)
            .maybe(self.max_seconds, Exact::max_seconds)
            .progress(progress)
            .run(matrix)?;
        let (error, range, phase) = (value.relative_error(), value.log_range(), value.phase());
        let decimal = value.to_string();
        let text = if error == 0.0 {
            format!("{decimal}\n")
        } else {
            let digits = (1.0 - error.log10()) as usize;
            format!("{value:.digits$}\nrelative error below about {error:.0e}\n")
        };
        let json = json!({
            "value": decimal,
            "log_value": value.log_abs(),
            "log_lower": range.lower,
            "log_upper": range.upper,
            "phase": [phase.re, phase.im],
            "relative_error": error,
        });
        Ok(Report { text, json })
    }

    fn estimate(
        &self,
        matrix: &Matrix,
        seed: Option<u64>,
        progress: Progress<'_>,
        console: &Console,
    ) -> Result<Report, Error> {
        let seed = seed.unwrap_or_else(fresh_seed);
        let settings = Estimator::new().seed(seed).maybe(self.samples, Estimator::samples);
        let estimate = settings.progress(progress).run(matrix)?;
        if !estimate.is_reliable() {
            console.note(
                "too few samples carry weight, so the estimate may be far too low and its error \
                 understated: raise --samples, or rely on the bounds",
            );
        }
        let Report { text, mut json } = bounds(matrix, progress)?;
        let (value, error) = (&estimate.value, estimate.relative_standard_error);
        json["value"] = value.to_string().into();
        json["log_value"] = value.log_abs().into();
        json["relative_standard_error"] = error.into();
        json["effective_samples"] = estimate.effective_samples.into();
        json["reliable"] = estimate.is_reliable().into();
        json["samples"] = estimate.samples.into();
        json["seed"] = seed.into();
        let text = format!(
            "{value:.6}\nrelative standard error {error:.1e}, from {:.0} effective samples of {} \
             (--seed {seed})\n{text}",
            estimate.effective_samples, estimate.samples
        );
        Ok(Report { text, json })
    }
}

fn matrix_of(table: ExactTable) -> Result<Matrix> {
    let (rows, columns) = table.real.shape();
    Ok(match (table.long_integers(), &table.imaginary) {
        (Some(digits), _) => {
            let entries: Vec<BigInt> = digits.iter().map(|digits| digits.parse()).try_collect()?;
            Matrix::integer(rows, columns, entries)?
        }
        (None, Some(imaginary)) => Matrix::complex(&table.real, imaginary)?,
        (None, None) => Matrix::real(&table.real)?,
    })
}

fn bounds(matrix: &Matrix, progress: Progress<'_>) -> Result<Report, Error> {
    let bounds = Bounding::new().progress(progress).run(matrix)?;
    let LogRange { lower, upper } = bounds.best();
    let text = if upper.is_finite() {
        let (low, high) = (outward(lower, f64::floor), outward(upper, f64::ceil));
        let (lower, upper) = ((lower * 1e6).floor() / 1e6, (upper * 1e6).ceil() / 1e6 + 0.0);
        format!("between {low} and {high}\nlogarithm between {lower:.6} and {upper:.6}\n")
    } else {
        "exactly 0: every term has a zero\n".to_owned()
    };
    let json = json!({
        "value": (!upper.is_finite()).then_some("0"),
        "log_value": null,
        "log_lower": lower,
        "log_upper": upper,
        "log_capacity_bounds": [bounds.capacity.lower, bounds.capacity.upper],
        "log_bethe_bounds": [bounds.bethe.lower, bounds.bethe.upper],
        "log_soules": bounds.log_soules,
        "converged": bounds.convergence.stop == Stop::Converged,
    });
    Ok(Report { text, json })
}

/// The number with this logarithm, rounded to four digits in a way that keeps it a bound.
fn outward(log: f64, round: fn(f64) -> f64) -> String {
    let power = (log / LN_10).floor();
    format!("{}e{}", round(1e3 * (log - power * LN_10).exp()) / 1e3, power as i64)
}
