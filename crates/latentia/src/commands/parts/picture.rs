//! The used units as images, or else as bars or a heatmap.

use anyhow::{Result, ensure};
use latentia_io::plot::{Figure, Panel};
use linalg_core::nalgebra::DMatrix;

use crate::flags::count;

/// Fewer columns than this are square by chance.
const LEAST_PIXELS: usize = 16;
const LEAST_HINTED_SIDE: usize = 8;
/// The most bars in a panel, and panels of them in a figure.
const MOST_BARS: usize = 24;
const MOST_PANELS: usize = 12;

/// The value of `--image`.
pub(super) fn parse_shape(text: &str) -> Result<(usize, usize), &'static str> {
    text.split_once(['x', 'X', '×', ','])
        .and_then(|(height, width)| count(height).ok().zip(count(width).ok()))
        .ok_or("expected a height and a width, as in 28x28")
}

/// The height and width of a row as an image, if it is one.
pub(super) fn shape(
    given: Option<(usize, usize)>,
    columns: usize,
) -> Result<Option<(usize, usize)>> {
    if let Some((height, width)) = given {
        ensure!(
            height.checked_mul(width) == Some(columns),
            "--image {height}x{width} does not fit the table's {columns} columns of numbers"
        );
    }
    Ok(given.or(square_side(columns).map(|side| (side, side))))
}

fn square_side(pixels: usize) -> Option<usize> {
    Some(pixels.isqrt()).filter(|side| pixels >= LEAST_PIXELS && side * side == pixels)
}

/// A note for a table that is one flag away from being square images.
pub(super) fn hint(rows: usize, columns: usize) -> Option<String> {
    let side = |pixels| square_side(pixels).filter(|&side| side >= LEAST_HINTED_SIDE);
    if let Some(side) = side(columns - 1) {
        return Some(format!(
            "if a row is a {side}x{side} image and its class, --label 0 or --label -1 takes the class out"
        ));
    }
    let side = side(rows).filter(|_| columns > rows)?;
    Some(format!("if a column is a {side}x{side} image, pass --transpose"))
}

pub(super) fn draw(
    basis: &DMatrix<f64>,
    used: &[usize],
    names: Option<&[String]>,
    shape: Option<(usize, usize)>,
) -> Figure {
    let figure = Figure::new(format!("Parts: {} of {} units are used", used.len(), basis.nrows()));
    if let Some(shape) = shape {
        let title = "In order of unit; dark is heavy";
        return figure.panel(Panel::images(title, &basis.select_rows(used), shape).scale_each());
    }
    if basis.ncols() > MOST_BARS || used.len() > MOST_PANELS {
        let (title, parts) = ("The highest weight in each cell", basis.select_rows(used));
        return figure.panel(Panel::peak_heatmap(title, "column", "used unit, in order", &parts));
    }
    let name = |j: usize| names.map_or_else(|| j.to_string(), |names| names[j].clone());
    used.iter().fold(figure, |figure, &unit| {
        let weights = (0..basis.ncols()).map(|j| (name(j), basis[(unit, j)]));
        figure.panel(Panel::new(format!("Unit {unit}"), "column", "weight").bars("", weights))
    })
}
