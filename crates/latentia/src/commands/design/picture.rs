//! The runs among the candidates, for each pair of factors.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use opt_design::RowMatrix;

use super::inputs::Candidates;
use super::sheet::Sheet;

/// The most factors whose pairs are plotted.
const PLOTTED: usize = 4;

pub(super) fn plot(path: &Path, sheet: &Sheet, candidates: Option<&Candidates>) -> Result<()> {
    let axis = |at: usize| {
        let factor = &sheet.factors[at];
        let key = factor.labels().map(|labels| {
            labels.iter().enumerate().map(|(level, label)| format!("{level} {label}")).join(", ")
        });
        key.map_or_else(|| factor.name().to_owned(), |key| format!("{} ({key})", factor.name()))
    };
    let pairs = |rows: &RowMatrix, x, y| {
        (0..rows.nrows()).map(|row| (rows[(row, x)], rows[(row, y)])).collect_vec()
    };
    let mut figure = Figure::new("The new runs");
    if sheet.factors.len() == 1 {
        let runs = (0..sheet.runs.nrows()).map(|run| (sheet.runs[(run, 0)], (run + 1) as f64));
        figure = figure.panel(Panel::new("", axis(0), "run").points("", runs));
    }
    let shown = PLOTTED.min(sheet.factors.len());
    for (x, y) in (0..shown).flat_map(|x| (x + 1..shown).map(move |y| (x, y))) {
        let mut panel = Panel::new("", axis(x), axis(y));
        if let Some(candidates) = candidates {
            panel = panel.backdrop("candidates", pairs(&candidates.points, x, y));
        }
        figure = figure.panel(panel.points("runs", pairs(&sheet.runs, x, y)));
    }
    Ok(latentia_io::write_text(path, &figure.to_svg())?)
}
