//! The command that scores how unusual each row is.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use dpp_apps::{OutlierScores, Outliers, row_major};
use latentia_io::plot::{Figure, Panel};
use latentia_io::{Table, Values};
use serde_json::json;

use super::items::{explain_application, labels, row_numbers, scatter};
use super::kernel_args::KernelArgs;
use crate::files::Files;
use crate::flags::{Maybe, ROWS, count, non_negative};

use crate::console::{Console, Report, one_line};

/// The most top rows that the plot of scores marks.
const CURVE_POINTS: usize = 500;
/// Past them, each point is further along than the last by one part in this many.
const CURVE_STEPS: usize = 50;

#[derive(Debug, Args)]
#[command(
    mut_arg("similarity", |arg| arg.default_value("rbf")),
    after_help = "Example:\n  latentia outliers patients.csv --label id --top 20 -o scores.csv"
)]
pub(crate) struct OutliersArgs {
    #[arg(help = ROWS)]
    table: PathBuf,

    /// A score is the row's chance of being in a set drawn by det^P; a larger P favours fewer rows
    #[arg(long, value_name = "P", value_parser = non_negative, default_value_t = Outliers::DEFAULT_POWER)]
    power: f64,

    /// The size of that set, which the scores sum to [default: from the rows and their rank]
    #[arg(long, value_name = "K", value_parser = count)]
    size: Option<usize>,

    /// How many of the most unusual rows to print
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = count)]
    top: usize,

    /// Write every row's score, with its label
    #[arg(short, long, value_name = "SCORES")]
    output: Option<PathBuf>,

    /// Draw the most unusual rows among the others, and the scores in order
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    kernel: KernelArgs,
}

impl OutliersArgs {
    pub(crate) fn run(&self, seed: Option<u64>, console: &Console) -> Result<Report> {
        Files::default().input(&self.table).table(&self.output).plot(&self.plot).check(console)?;
        let table = console.read(&self.kernel.reader()?, &self.table)?;
        let result = self.score(&table, seed, console)?;
        self.kernel.note_bandwidth(result.bandwidth, console);
        let ranking = result.ranking();
        let top = &ranking[..self.top.min(ranking.len())];

        if let Some(path) = &self.output {
            write_scores(path, &table, &result.scores)?;
        }
        if let Some(path) = &self.plot {
            let (kernel, _) = self.kernel.kernel(&table, false)?;
            let figure =
                Figure::new(format!("The {} most unusual of {} rows", top.len(), ranking.len()))
                    .panel(scatter(&table, &kernel, "most unusual", top)?)
                    .panel(curve(&result.scores, &ranking, top.len()));
            latentia_io::write_text(path, &figure.to_svg())?;
        }
        Ok(self.report(&table, &result, top))
    }

    fn score(&self, table: &Table, seed: Option<u64>, console: &Console) -> Result<OutlierScores> {
        let watcher = console.watcher();
        let similarity = self.kernel.similarity.into();
        let outliers = Outliers::new()
            .power(self.power)
            .similarity(similarity)
            .maybe(self.kernel.bandwidth, Outliers::bandwidth)
            .maybe(self.size, Outliers::size)
            .maybe(seed, Outliers::seed)
            .progress(&watcher);
        let result = match table.values() {
            Values::F32(values) => outliers.run(values),
            Values::F64(values) => outliers.run(values),
        };
        result.map_err(|error| explain_application(error, table))
    }

    fn report(&self, table: &Table, result: &OutlierScores, top: &[usize]) -> Report {
        let (indices, labels) = (row_numbers(table, top), labels(table, top));
        let mut text = format!("row\tscore{}\n", if labels.is_some() { "\tlabel" } else { "" });
        for (place, (row, &position)) in indices.iter().zip(top).enumerate() {
            let label = labels.as_ref().map(|labels| format!("\t{}", one_line(labels[place])));
            text +=
                &format!("{row}\t{:.4}{}\n", result.scores[position], label.unwrap_or_default());
        }
        // A dropped row keeps its place, so that a score's position is its row's number.
        let score = |row| table.position_of(row).map(|position| result.scores[position]);
        let json = json!({
            "scores": (0..table.original_len()).map(score).collect::<Vec<_>>(),
            "indices": indices,
            "labels": labels,
            "power": self.power,
            "size": result.size,
            "bandwidth": result.bandwidth,
        });
        Report { text, json }
    }
}

/// A column of scores, after one of row numbers if some rows were dropped.
fn write_scores(path: &Path, table: &Table, scores: &[f64]) -> Result<()> {
    let first = usize::from(table.nrows() == table.original_len());
    let cells = |(position, &score): (usize, &f64)| {
        [table.original_row(position) as f64, score].into_iter().skip(first)
    };
    let values: Vec<f64> = scores.iter().enumerate().flat_map(cells).collect();
    let names = ["row", "score"].map(String::from);
    let values = row_major(&values, scores.len(), names.len() - first)?;
    Ok(latentia_io::write_matrix(path, values, Some(&names[first..]), table.labels())?)
}

/// The scores from the highest down, on which a gap shows where the outliers end.
fn curve(scores: &[f64], ranking: &[usize], top: usize) -> Panel {
    let point = |place: usize| ((place + 1) as f64, scores[ranking[place]]);
    let next = |&place: &usize| Some(place + 1 + place / CURVE_STEPS);
    let others = std::iter::successors(Some(top), next).take_while(|&place| place < ranking.len());
    Panel::new("", "rank", "score (chance of being in a diverse set)")
        .log_x()
        .backdrop("other rows", others.map(point))
        .points("most unusual", (0..top.min(CURVE_POINTS)).map(point))
}
