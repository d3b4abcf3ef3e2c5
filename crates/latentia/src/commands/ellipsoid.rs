//! The command that finds the smallest covering ellipsoid.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::Args;
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use latentia_io::{Table, Values};
use linalg_core::{Stop, View};
use opt_design::{Enclose, Enclosure, Error};
use serde_json::json;

use crate::console::{Console, Report, one_line};
use crate::files::Files;
use crate::flags::{ROWS, positive};
use crate::table_args::TableArgs;

/// The text lists this many of the rows that support the ellipsoid.
const LISTED: usize = 12;
const PLOTTED: usize = 5_000;

#[derive(Debug, Args)]
#[command(after_help = "Example:\n  latentia ellipsoid points.csv --plot cover.svg")]
pub(crate) struct EllipsoidArgs {
    #[arg(help = ROWS)]
    table: PathBuf,

    /// How far the logarithm of the volume may lie above the least possible
    #[arg(long, value_name = "GAP", default_value_t = Enclose::DEFAULT_TOLERANCE, value_parser = positive)]
    tolerance: f64,

    /// Draw the points and the ellipsoid's outline
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    reading: TableArgs,
}

impl EllipsoidArgs {
    pub(crate) fn run(&self, console: &Console) -> Result<Report> {
        Files::default().input(&self.table).plot(&self.plot).check(console)?;
        let table = console.read(&self.reading.reader(), &self.table)?;
        let watcher = console.watcher();
        let settings = Enclose::new().tolerance(self.tolerance).progress(&watcher);
        let found = match table.values() {
            Values::F32(points) => settings.run(points),
            Values::F64(points) => settings.run(points),
        }
        .map_err(|error| match error {
            Error::ColumnRange { column, .. } if table.column_names().is_some() => {
                anyhow!("{}: {error}", one_line(&column_name(&table, column)))
            }
            other => table.missing_error().map_or_else(|| other.into(), Into::into),
        })?;

        if found.ellipsoid.dimension() < table.ncols() {
            console.note(format_args!(
                "the points span {} of {} dimensions, so the ellipsoid is flat, and its volume is measured in those",
                found.ellipsoid.dimension(),
                table.ncols()
            ));
        }
        if found.gap > self.tolerance {
            let cause = match found.convergence.stop {
                Stop::IterationLimit => "the search ran out of passes",
                _ => "rounding allows no better for these points",
            };
            console.note(format_args!("the gap is {:.1e}, past the tolerance: {cause}", found.gap));
        }
        if let Some(path) = &self.plot {
            plot(path, &table, &found)?;
        }
        Ok(Report { text: describe(&table, &found), json: to_json(&table, &found, self.tolerance) })
    }
}

fn column_name(table: &Table, column: usize) -> String {
    table.column_names().map_or(format!("column {column}"), |names| names[column].clone())
}

fn to_json(table: &Table, found: &Enclosure, tolerance: f64) -> serde_json::Value {
    let [shape, axes] = [found.ellipsoid.shape(), found.ellipsoid.axes()]
        .map(|matrix| matrix.row_iter().map(|row| row.iter().copied().collect_vec()).collect_vec());
    let (rows, weights): (Vec<usize>, Vec<f64>) = found.support.iter().copied().unzip();
    json!({
        "center": found.ellipsoid.center(),
        "shape": shape,
        "log_volume": found.ellipsoid.log_volume(),
        "dimension": found.ellipsoid.dimension(),
        "radii": found.ellipsoid.radii(),
        "axes": axes,
        "gap": found.gap,
        "converged": found.gap <= tolerance,
        "columns": table.column_names(),
        "indices": rows.iter().map(|&row| table.original_row(row)).collect_vec(),
        "labels": table.labels().map(|labels| rows.iter().map(|&row| &labels[row]).collect_vec()),
        "weights": weights,
    })
}

fn describe(table: &Table, found: &Enclosure) -> String {
    let (center, radii, axes) =
        (found.ellipsoid.center(), found.ellipsoid.radii(), found.ellipsoid.axes());
    let reach =
        |column| (0..radii.len()).map(|i| radii[i] * axes[(i, column)]).fold(0.0, f64::hypot);
    let name = |&(row, _): &(usize, f64)| match table.labels() {
        Some(labels) => format!("{} ({})", table.original_row(row), one_line(&labels[row])),
        None => table.original_row(row).to_string(),
    };
    let support = &found.support;
    let mut rows = support.iter().take(LISTED).map(name).join(", ");
    if support.len() > LISTED {
        rows += &format!(" and {} more", support.len() - LISTED);
    }
    format!(
        "dimension   {}\ncenter      {}\nradii       {}\nlog volume  {:.7}, within {:.1e} of the least\nrests on    {rows}\n",
        found.ellipsoid.dimension(),
        center.iter().enumerate().map(|(column, &x)| rounded(x, reach(column))).join(" "),
        radii.iter().map(|&radius| rounded(radius, radius)).join(" "),
        found.ellipsoid.log_volume(),
        found.gap,
    )
}

/// The value to the sixth digit of `scale`, with an exponent only where it helps.
fn rounded(value: f64, scale: f64) -> String {
    let decimals = 5.0 + value.abs().log10().floor() - scale.log10().floor();
    if value == 0.0 || decimals < 0.0 {
        return "0".into();
    }
    let value = format!("{value:.*e}", decimals.min(16.0) as usize).parse().unwrap_or(value);
    if (1e-4..1e15).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

/// Two columns are drawn as they are, and any other number along the two longest axes.
fn plot(path: &Path, table: &Table, found: &Enclosure) -> Result<()> {
    let (center, axes) = (found.ellipsoid.center(), found.ellipsoid.axes());
    let is_plane = table.ncols() == 2;
    let place = |offset: Vec<f64>| {
        if is_plane {
            return (center[0] + offset[0], center[1] + offset[1]);
        }
        let mut along =
            axes.row_iter().map(|axis| axis.iter().zip(&offset).map(|(a, x)| a * x).sum());
        (along.next().unwrap_or(0.0), along.next().unwrap_or(0.0))
    };
    let point = |row: usize| {
        let mut point = vec![0.0; center.len()];
        match table.values() {
            Values::F32(values) => View::from(&values).copy_row(row, &mut point),
            Values::F64(values) => View::from(&values).copy_row(row, &mut point),
        }
        place(point.iter().zip(center).map(|(x, center): (&f64, _)| x - center).collect())
    };
    let outline = (0..=180).map(|step| {
        let (sin, cos) = f64::from(2 * step).to_radians().sin_cos();
        let parts = || found.ellipsoid.radii().iter().zip([cos, sin]).enumerate();
        let entry =
            |column| parts().map(|(axis, (r, share))| r * share * axes[(axis, column)]).sum();
        place((0..center.len()).map(entry).collect())
    });
    let panel = if is_plane {
        Panel::new("", column_name(table, 0), column_name(table, 1))
    } else {
        // In a projection, the rows that it rests on need not touch the outline.
        let title = format!("Projected from {} columns", table.ncols());
        let title = if table.ncols() > 2 { &*title } else { "" };
        Panel::new(title, "along the longest axis", "along the second axis")
    };
    let panel = panel
        .backdrop("rows", (0..table.nrows()).step_by(table.nrows().div_ceil(PLOTTED)).map(point))
        .line("ellipsoid", outline)
        .points("rows that it rests on", found.support.iter().map(|&(row, _)| point(row)));
    let figure = Figure::new("The smallest covering ellipsoid").panel(panel);
    Ok(latentia_io::write_text(path, &figure.to_svg())?)
}
