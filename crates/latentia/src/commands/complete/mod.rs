//! The command that completes a covariance matrix.

mod inputs;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{ArgGroup, Args, ValueEnum};
use inputs::{Inputs, Source};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use latentia_io::{Missing, Reader, write_matrix};
use linalg_core::nalgebra::DMatrix;
use serde_json::json;
use spsd_complete::{Blocks, Complete, Completion, Method, Stop};

use crate::console::{Console, Report};
use crate::files::Files;
use crate::flags::{Maybe, count};
use crate::table_args::TableArgs;

/// The most variables that a plot shows.
const PLOTTED: usize = 400;

#[derive(Debug, Args)]
#[command(
    group(ArgGroup::new("outputs").args(["output", "factor"]).required(true).multiple(true)),
    after_help = "Example:\n  latentia complete monday.csv tuesday.csv friday.csv -o covariance.csv"
)]
pub(crate) struct CompleteArgs {
    /// One matrix with gaps, or several covariance blocks or recordings with named columns
    #[arg(required = true, value_name = "TABLE")]
    tables: Vec<PathBuf>,

    /// Write the whole fitted matrix, private variances included
    #[arg(short, long, value_name = "FULL")]
    output: Option<PathBuf>,

    /// Write the factor C, a row for each variable: the matrix is CCᵀ plus the private variances
    #[arg(long, value_name = "FILE")]
    factor: Option<PathBuf>,

    /// Write each variable's private variance
    #[arg(long, value_name = "FILE")]
    private: Option<PathBuf>,

    /// The rank of the shared part [default: chosen from the data]
    #[arg(long, value_name = "R", value_parser = count)]
    rank: Option<usize>,

    /// How to fill the gaps [default: factor-analysis]
    #[arg(long)]
    method: Option<MethodArg>,

    /// The number of samples behind each covariance table, which weights it [default: equal weights]
    #[arg(long, value_name = "N,N", value_delimiter = ',', value_parser = count)]
    samples: Vec<usize>,

    /// Take even square tables as recordings, with a sample a row
    #[arg(long, conflicts_with = "samples")]
    recordings: bool,

    /// Draw the observed and the completed correlations
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    reading: TableArgs,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum MethodArg {
    /// Low rank plus private variances; right on real data, and exact on noiseless
    FactorAnalysis,
    /// Bishop and Yu's algorithm as published; biased by private variances
    Stitch,
}

impl CompleteArgs {
    pub(crate) fn run(&self, seed: Option<u64>, console: &Console) -> Result<Report> {
        self.tables
            .iter()
            .fold(Files::default(), Files::input)
            .table(&self.output)
            .table(&self.factor)
            .table(&self.private)
            .plot(&self.plot)
            .check(console)?;
        let reader = self.reading.applied_to(Reader::new().missing(Missing::Keep));
        let sources = Source::read_all(&reader, &self.tables, self.recordings, console)?;
        let inputs = Inputs::new(&sources, &self.samples)?;
        if self.output.is_some() {
            let variables = inputs.blocks.layout().variables();
            linalg_core::checks::check_memory(
                variables,
                variables,
                "write --factor and --private in place of -o",
            )?;
        }

        let watcher = console.watcher();
        let completion = self
            .settings(seed)
            .progress(&watcher)
            .run(&inputs.blocks)
            .map_err(|error| inputs.explain(error))?;
        self.write(&inputs.blocks, &completion)?;
        for warning in warnings(&completion) {
            console.note(warning);
        }
        Ok(report(&inputs, &completion))
    }

    fn settings<'a>(&self, seed: Option<u64>) -> Complete<'a> {
        let method = self.method.map(|method| match method {
            MethodArg::FactorAnalysis => Method::FactorAnalysis,
            MethodArg::Stitch => Method::Stitch,
        });
        Complete::new()
            .validate(true)
            .maybe(method, Complete::method)
            .maybe(self.rank, Complete::rank)
            .maybe(seed, Complete::seed)
    }

    fn write(&self, blocks: &Blocks<'_>, completion: &Completion) -> Result<()> {
        let (covariance, names) =
            (&completion.covariance, Some(blocks.names()).filter(|names| !names.is_empty()));
        if let Some(path) = &self.output {
            write_matrix(path, &covariance.to_matrix()?, names, names)?;
        }
        if let Some(path) = &self.factor {
            let header =
                (0..covariance.rank()).map(|column| format!("factor {column}")).collect_vec();
            write_matrix(path, covariance.factor(), names.and(Some(&header)), names)?;
        }
        if let Some(path) = &self.private {
            let column = DMatrix::from_column_slice(
                covariance.variables(),
                1,
                covariance.private_variances().as_slice(),
            );
            write_matrix(path, &column, names.and(Some(&["private variance".into()])), names)?;
        }
        self.plot
            .as_deref()
            .map_or(Ok(()), |path| plot(path, blocks, completion).context("cannot write the plot"))
    }
}

fn warnings(completion: &Completion) -> impl Iterator<Item = String> {
    let unfinished = completion.convergence.filter(|end| end.stop != Stop::Converged);
    let describe =
        |iterations| format!("the fit stopped after {iterations} iterations without converging");
    unfinished.map(|end| describe(end.iterations)).into_iter().chain(completion.cautions())
}

fn report(inputs: &Inputs<'_>, completion: &Completion) -> Report {
    let (covariance, blocks) = (&completion.covariance, &inputs.block_names);
    let mut lines = vec![
        format!("variables        {}, in {} blocks", covariance.variables(), blocks.len()),
        format!(
            "rank             {}{}",
            covariance.rank(),
            if completion.is_exact { ", exact: the blocks are noiseless" } else { "" }
        ),
    ];
    lines.extend(completion.order.weakest.map(|weakest| {
        let margin = weakest.margin.unwrap_or(f64::NAN);
        format!(
            "weakest overlap  {} variables of {}, margin {margin:.3}",
            weakest.shared, blocks[weakest.block]
        )
    }));
    lines.extend(completion.validation.map(|held_out| {
        format!(
            "held-out error   {:.3}, against {:.3} for a constant fill",
            held_out.error, held_out.constant_error
        )
    }));
    let json = json!({
        "rank": covariance.rank(),
        "variables": covariance.variables(),
        "names": Some(inputs.blocks.names()).filter(|names| !names.is_empty()),
        "blocks": blocks.len(),
        "exact": completion.is_exact,
        "converged": completion.convergence.is_none_or(|end| end.stop == Stop::Converged),
        "held_out_error": completion.validation.map(|held_out| held_out.error),
        "constant_fill_error": completion.validation.map(|held_out| held_out.constant_error),
        "weakest_overlap": completion.order.weakest.map(|weakest| {
            json!({ "block": blocks[weakest.block], "shared": weakest.shared, "margin": weakest.margin })
        }),
    });
    Report { text: lines.join("\n") + "\n", json }
}

/// Correlations, since covariances in mixed units would show only the largest variable.
fn plot(path: &Path, blocks: &Blocks<'_>, completion: &Completion) -> Result<()> {
    let covariance = &completion.covariance;
    let mut blocks_of = vec![Vec::new(); covariance.variables()];
    for (block, variables) in blocks.layout().blocks().iter().enumerate() {
        variables.iter().for_each(|&variable| blocks_of[variable].push(block));
    }
    let in_block_order = (0..blocks_of.len()).sorted_by_key(|&variable| &blocks_of[variable]);
    let shown = in_block_order.step_by(blocks_of.len().div_ceil(PLOTTED)).collect_vec();
    let fitted = DMatrix::from_fn(shown.len(), shown.len(), |row, column| {
        covariance.entry(shown[row], shown[column])
    });
    let deviations = fitted.diagonal().map(f64::sqrt);
    let panel = |title: &str, matrix: &DMatrix<f64>| {
        let correlations = matrix
            .map_with_location(|row, column, entry| entry / deviations[row] / deviations[column]);
        Panel::heatmap(title, "variable, in the order of the blocks", "variable", &correlations)
            .colour_range(-1.0, 1.0)
    };
    let figure = Figure::new(format!("Correlations, completed at rank {}", covariance.rank()))
        .panel(panel("Observed", &blocks.observed(&shown)))
        .panel(panel("Fitted", &fitted));
    Ok(latentia_io::write_text(path, &figure.to_svg())?)
}
