//! Pairs of pictures without axes, on a light card that suits a dark page too.

use itertools::Itertools;
use nalgebra::DMatrix;

use crate::inputs::images::SIDE;

const WIDTH: f64 = 200.0;
const HEIGHT: f64 = 160.0;
const GAP: f64 = 24.0;
/// Where the tiles of the problems and of the answers start.
const TOPS: [f64; 2] = [70.0, 274.0];
const INK: &str = "#1f2933";
const BLUE: &str = "#0072b2";
const ORANGE: &str = "#d55e00";

/// A problem and its answer, each with a caption.
pub(super) struct Column {
    pub(super) title: &'static str,
    pub(super) before: (&'static str, Tile),
    pub(super) after: (&'static str, Tile),
}

/// SVG elements. What has no colour of its own is grey in a problem, and blue in an answer.
pub(super) struct Tile(String);

pub(super) fn draw(columns: &[Column]) -> String {
    let (width, height) = (GAP + columns.len() as f64 * (WIDTH + GAP), TOPS[1] + HEIGHT + GAP);
    let column = |(index, Column { title, before, after }): (usize, &Column)| {
        let (left, middle) = (GAP + index as f64 * (WIDTH + GAP), WIDTH / 2.0);
        let tile = |top: f64, colour: &str, Tile(elements): &Tile| {
            format!(
                r##"<g transform="translate(0 {top})" color="{colour}" fill="currentColor"><rect width="{WIDTH}" height="{HEIGHT}" rx="6" fill="#f3f5f7"/>{elements}</g>"##
            )
        };
        format!(
            r##"<g transform="translate({left})">
<text x="{middle}" y="36" font-size="16" font-weight="bold">{title}</text>
<text x="{middle}" y="{}" fill="#59636e">{}</text>
{}
<path d="M{middle} {}l6 -7h-12z" fill="{BLUE}"/>
<text x="{middle}" y="{}" font-family="monospace" fill="{BLUE}">{}</text>
{}
</g>"##,
            TOPS[0] - 9.0,
            before.0,
            tile(TOPS[0], "#59636e", &before.1),
            TOPS[1] - 28.0,
            TOPS[1] - 9.0,
            after.0,
            tile(TOPS[1], BLUE, &after.1),
        )
    };
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="14" text-anchor="middle" fill="{INK}">
<rect width="{width}" height="{height}" rx="12" fill="white"/>
{}
</svg>
"##,
        columns.iter().enumerate().map(column).join("\n")
    )
}

impl Tile {
    /// Points in the unit square, some of them picked.
    pub(super) fn scatter(all: &[(f64, f64)], picked: &[(f64, f64)]) -> Self {
        let dots = |points: &[(f64, f64)], style: &str| {
            let dot = |(x, y): &(f64, f64)| {
                format!(r#"<circle cx="{:.1}" cy="{:.1}" {style}/>"#, x * WIDTH, y * HEIGHT)
            };
            points.iter().map(dot).join("")
        };
        Self(dots(all, r##"r="1.7" fill="#b4bcc5""##) + &dots(picked, r#"r="5" stroke="white""#))
    }

    /// A curve for each column.
    pub(super) fn traces(signals: &DMatrix<f64>) -> Self {
        let (step, lane) =
            ((WIDTH - 16.0) / signals.nrows() as f64, HEIGHT / signals.ncols() as f64);
        let trace = |index: usize| {
            let signal = signals.column(index);
            let (low, high) = (signal.min(), signal.max());
            let point = |(time, value): (usize, &f64)| {
                let depth = index as f64 + 0.82 - 0.64 * (value - low) / (high - low);
                format!("{:.1},{:.1}", 8.0 + step * time as f64, lane * depth)
            };
            format!(
                r#"<polyline points="{}" fill="none" stroke="currentColor" stroke-width="1.5" stroke-linejoin="round"/>"#,
                signal.iter().enumerate().map(point).join(" ")
            )
        };
        Self((0..signals.ncols()).map(trace).collect())
    }

    /// Up to twenty images, in rows of five.
    pub(super) fn images<'a>(images: impl Iterator<Item = &'a [f32]>) -> Self {
        const PIXEL: f64 = 3.6;
        let image = |(index, pixels): (usize, &[f32])| {
            let (left, top) = (8 + 38 * (index % 5), 7 + 38 * (index / 5));
            let brightest = pixels.iter().copied().fold(0.0, f32::max);
            let lit = pixels.iter().enumerate().filter(|(_, pixel)| **pixel > 0.05 * brightest);
            let cells =
                lit.map(|(at, pixel)| cell(at % SIDE, at / SIDE, (pixel / brightest).into()));
            format!(
                r#"<g transform="translate({left} {top}) scale({PIXEL})" shape-rendering="crispEdges"><rect width="{SIDE}" height="{SIDE}" fill="white"/>{}</g>"#,
                String::from_iter(cells)
            )
        };
        Self(images.take(20).enumerate().map(image).collect())
    }

    /// Entries from -1 to 1, with gaps for NaN.
    pub(super) fn matrix(matrix: &DMatrix<f64>) -> Self {
        let (order, side) = (matrix.nrows(), HEIGHT - 16.0);
        let of_sign = |sign: f64, colour: &str| {
            let entries = matrix.iter().enumerate().filter(|(_, entry)| sign * **entry > 0.0);
            let cells = entries.map(|(at, entry)| cell(at / order, at % order, entry.abs()));
            format!(r#"<g fill="{colour}">{}</g>"#, String::from_iter(cells))
        };
        Self(format!(
            r#"<g transform="translate({} 8) scale({})" shape-rendering="crispEdges">{}{}</g>"#,
            (WIDTH - side) / 2.0,
            side / order as f64,
            of_sign(1.0, BLUE),
            of_sign(-1.0, ORANGE)
        ))
    }
}

fn cell(x: usize, y: usize, strength: f64) -> String {
    format!(r#"<path d="M{x} {y}h1v1h-1z" opacity="{:.2}"/>"#, strength.min(1.0))
}
