//! Turns figures into kuva's plots and layouts.

use std::collections::HashMap;

use itertools::Itertools;
use kuva::backend::svg::SvgBackend;
use kuva::plot::{BarPlot, LinePlot, MarkerShape, ScatterPlot};
use kuva::render::figure::Figure as Grid;
use kuva::render::layout::{ComputedLayout, Layout};
use kuva::render::plots::Plot;
use kuva::render::render::{Primitive, Scene, TextAnchor};

use super::Figure;
use super::axis::Axis;
use super::images::Images;
use super::panel::{Panel, Series, Style};

/// Okabe and Ito's palette, strongest contrast first, without its faint yellow.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const MARKERS: [MarkerShape; 4] =
    [MarkerShape::Circle, MarkerShape::Triangle, MarkerShape::Square, MarkerShape::Diamond];
const BACKDROP_COLOUR: &str = "#d2d2d2";
const MOST_BACKDROP_POINTS: usize = 5000;
/// The size of the area inside a panel's axes, in pixels.
const PLOT_WIDTH: f64 = 380.0;
const PLOT_HEIGHT: f64 = 300.0;
/// The room around the grid of panels, and between its cells.
const PADDING: f64 = 10.0;
const SPACING: f64 = 15.0;
const TITLE_SIZE: u32 = 15;
/// The room above images, for their title.
const TITLE_HEIGHT: f64 = 36.0;
/// Category names that together are longer than this many characters are slanted.
const MOST_LEVEL_CHARACTERS: usize = 48;

pub(super) fn figure(figure: &Figure) -> String {
    let columns = match figure.panels.len() {
        0 | 1 => 1,
        2 | 4 => 2,
        _ => 3,
    };
    let rows = figure.panels.len().div_ceil(columns).max(1);
    let (plots, mut layouts): (Vec<_>, Vec<_>) = figure.panels.iter().map(panel).unzip();

    // Cells grow with their legends and labels, so that the axes keep their size and shape.
    let (mut widths, mut heights) = (vec![PLOT_WIDTH; columns], vec![PLOT_HEIGHT; rows]);
    let outlines: Vec<_> = layouts.iter().map(ComputedLayout::from_layout).collect();
    for (index, (panel, outline)) in figure.panels.iter().zip(&outlines).enumerate() {
        let (row, column) = (index / columns, index % columns);
        let (width, height) = match panel.images.as_ref().map(Images::size) {
            Some((width, height)) => (width + 2.0 * PADDING, TITLE_HEIGHT + height + PADDING),
            None => (
                outline.margin_left + plot_width(panel) + outline.margin_right,
                outline.margin_top + PLOT_HEIGHT + outline.margin_bottom,
            ),
        };
        (widths[column], heights[row]) = (widths[column].max(width), heights[row].max(height));
    }
    for (index, (panel, outline)) in figure.panels.iter().zip(&outlines).enumerate() {
        let right = widths[index % columns] - outline.margin_left - plot_width(panel);
        let bottom = heights[index / columns] - outline.margin_top - PLOT_HEIGHT;
        let layout = &mut layouts[index];
        layout.force_margin_right = Some(right);
        layout.force_margin_bottom = Some(bottom);
        layout.x_label_offset.1 = outline.margin_bottom - bottom;
    }

    let mut grid = Grid::new(rows, columns)
        .with_title(literal(&figure.title))
        .with_title_size(18)
        .with_padding(PADDING)
        .with_spacing(SPACING)
        .with_plots(plots)
        .with_layouts(layouts);
    for (column, &width) in widths.iter().enumerate() {
        grid = grid.with_col_width(column, width);
    }
    for (row, &height) in heights.iter().enumerate() {
        grid = grid.with_row_height(row, height);
    }
    let mut scene = grid.render();
    let images = place_images(figure, &mut scene, &widths, &heights);
    let mut svg = SvgBackend::new().render_scene(&scene);
    svg.insert_str(svg.rfind("</svg>").unwrap_or(svg.len()), &images);
    svg
}

/// The elements of the panels of images, whose cells kuva left empty. Their titles go into `scene`.
fn place_images(figure: &Figure, scene: &mut Scene, widths: &[f64], heights: &[f64]) -> String {
    let length = |cells: &[f64]| cells.iter().map(|cell| cell + SPACING).sum::<f64>();
    let mut elements = String::new();
    for (index, panel) in figure.panels.iter().enumerate() {
        let Some(images) = &panel.images else { continue };
        let (row, column) = (index / widths.len(), index % widths.len());
        let centre = PADDING + length(&widths[..column]) + widths[column] / 2.0;
        let top = scene.height - PADDING + SPACING - length(&heights[row..]) + TITLE_HEIGHT;
        scene.add(Primitive::Text {
            x: centre,
            y: top - 12.0,
            content: literal(&panel.title),
            size: TITLE_SIZE,
            anchor: TextAnchor::Middle,
            rotate: None,
            bold: false,
            color: None,
        });
        elements += &images.to_svg(centre - images.size().0 / 2.0, top, panel.colour_range);
    }
    elements
}

fn plot_width(panel: &Panel) -> f64 {
    if panel.equal_aspect || panel.heatmap.is_some() { PLOT_HEIGHT } else { PLOT_WIDTH }
}

fn panel(panel: &Panel) -> (Vec<Plot>, Layout) {
    let categories = categories(panel);
    let (x, y) = axes(panel, categories.len());
    let colours = panel.heatmap.as_ref().map(|heatmap| heatmap.colour_axis(panel.colour_range));

    // kuva skips a panel with no plots, axes and all.
    let mut plots = Vec::from_iter(panel.images.is_none().then(|| ScatterPlot::new().into()));
    if let Some((heatmap, colours)) = panel.heatmap.as_ref().zip(colours) {
        plots.extend(heatmap.plots(colours));
    }
    if !categories.is_empty() {
        plots.push(bars(panel, &categories, y));
    }
    let (behind, in_front): (Vec<_>, Vec<_>) =
        panel.series.iter().partition(|series| series.style == Style::Backdrop);
    let ranked = behind
        .into_iter()
        .map(|series| (series, 0))
        .chain(in_front.into_iter().zip(panel.bars.len()..));
    plots.extend(ranked.map(|(one, rank)| series(one, rank, x, y)));

    let mut layout = Layout::auto_from_plots(&plots)
        .with_title(literal(&panel.title))
        .with_title_size(TITLE_SIZE)
        .with_x_label(literal(&panel.x_label))
        .with_y_label(literal(&panel.y_label))
        .with_show_grid(panel.heatmap.is_none() && !panel.equal_aspect)
        .with_legend_box(false)
        .with_x_tick_format(x.tick_format())
        .with_y_tick_format(y.tick_format())
        .with_x_axis_min(x.range.0)
        .with_x_axis_max(x.range.1)
        .with_y_axis_min(y.range.0)
        .with_y_axis_max(y.range.1);
    (layout.x_range, layout.y_range) = (x.range, y.range);
    (layout.data_x_range, layout.data_y_range) = (Some(x.range), Some(y.range));
    let step = if panel.heatmap.is_some() { Axis::index_step } else { Axis::tick_step };
    (layout.x_tick_step, layout.y_tick_step) = (step(x), step(y));
    if let Some(colours) = colours {
        layout = layout.with_colorbar_tick_format(colours.tick_format());
    }
    if categories.iter().map(|name| name.chars().count() + 1).sum::<usize>() > MOST_LEVEL_CHARACTERS
    {
        layout = layout.with_x_tick_rotate(-35.0);
    }
    (plots, layout)
}

fn categories(panel: &Panel) -> Vec<&str> {
    let heights = panel.bars.iter().flat_map(|bars| &bars.heights);
    heights.map(|(category, _)| category.as_str()).unique().collect()
}

fn axes(panel: &Panel, categories: usize) -> (Axis, Axis) {
    if let Some(heatmap) = &panel.heatmap {
        return heatmap.axes();
    }
    let fit = |log: bool, values: Vec<f64>| {
        if log { Axis::log(values) } else { Axis::linear(values) }
    };
    let (xs, mut ys): (Vec<_>, Vec<_>) =
        panel.series.iter().flat_map(|series| &series.points).copied().unzip();
    if categories > 0 {
        let heights = panel.bars.iter().flat_map(|bars| &bars.heights);
        // Linear bars start at zero, and logarithmic ones some way below the shortest.
        let foot = if panel.log_y { 0.5 } else { 0.0 };
        ys.extend(heights.flat_map(|&(_, height)| [foot * height, height]));
        let x = Axis::fixed((0.5, categories as f64 + 0.5), 1.0);
        return (x, fit(panel.log_y, ys).padded_for_bars());
    }
    let (x, y) = (fit(panel.log_x, xs).padded(), fit(panel.log_y, ys).padded());
    if panel.equal_aspect && panel.log_x == panel.log_y { Axis::equalised(x, y) } else { (x, y) }
}

fn bars(panel: &Panel, categories: &[&str], y: Axis) -> Plot {
    let by_category: Vec<HashMap<&str, f64>> = (panel.bars.iter())
        .map(|bars| bars.heights.iter().map(|(name, height)| (name.as_str(), *height)).collect())
        .collect();
    let mut plot = BarPlot::new();
    for category in categories {
        let tops = by_category.iter().map(|heights| {
            heights.get(category).and_then(|&height| y.position(height)).unwrap_or(0.0)
        });
        plot = plot.with_group(literal(category), tops.zip(COLOURS.into_iter().cycle()));
    }
    if panel.bars.iter().any(|bars| !bars.name.is_empty()) {
        plot.legend_label = Some(panel.bars.iter().map(|bars| literal(&bars.name)).collect());
    }
    plot.into()
}

/// The series in the colour and marker of the `rank`th one of its panel.
fn series(series: &Series, rank: usize, x: Axis, y: Axis) -> Plot {
    let points =
        series.points.iter().filter_map(|point| x.position(point.0).zip(y.position(point.1)));
    let colour = COLOURS[rank % COLOURS.len()];
    let legend_label = (!series.name.is_empty()).then(|| literal(&series.name));
    let line =
        LinePlot { legend_label: legend_label.clone(), ..LinePlot::new() }.with_color(colour);
    let scatter = ScatterPlot { legend_label, ..ScatterPlot::new() }.with_color(colour);
    match series.style {
        Style::Line => line.with_data(points).into(),
        Style::Dashed => line.with_data(points).with_dashed().into(),
        Style::Points => scatter
            .with_data(points)
            .with_size(3.5)
            .with_marker(MARKERS[rank % MARKERS.len()])
            .into(),
        Style::Backdrop => {
            let stride = series.points.len().div_ceil(MOST_BACKDROP_POINTS).max(1);
            scatter
                .with_data(points.step_by(stride))
                .with_size(1.5)
                .with_color(BACKDROP_COLOUR)
                .into()
        }
    }
}

/// kuva escapes markup, but reads `$...$` as mathematics and passes on characters that XML forbids.
fn literal(text: &str) -> String {
    printable(text).replace('$', "\\$")
}

pub(super) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
