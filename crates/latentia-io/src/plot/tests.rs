use itertools::{Itertools, iproduct};
use kuva::plot::ColorMap;
use nalgebra::DMatrix;

use super::{Figure, Panel};

fn svg(panel: Panel) -> String {
    Figure::new("figure").panel(panel).to_svg()
}

fn blank() -> Panel {
    Panel::new("panel", "x", "y")
}

#[test]
fn text_is_shown_literally() {
    let text = "<b>$5 & $6\u{0}";
    let panel =
        Panel::new(text, text, text).bars(text, [(text, 1.0)]).line(text, [(1.0, 1.0), (2.0, 2.0)]);
    let svg = Figure::new(text).panel(panel).to_svg();
    assert_eq!(svg.matches("&lt;b&gt;$5 &amp; $6 <").count(), 7);
}

#[test]
fn degenerate_values_give_finite_drawings() {
    let cases: [&[f64]; 9] = [
        &[],
        &[0.0],
        &[3.0, 3.0],
        &[-1.0, -2.0],
        &[f64::NAN, f64::INFINITY],
        &[1.0, f64::NAN, 2.0],
        &[f64::MIN, f64::MAX],
        &[5e-324, 1e-323],
        &[1e15, 1e15 + 0.125],
    ];
    let scales: [fn(Panel) -> Panel; 3] =
        [|panel| panel, |panel| panel.log_x().log_y(), Panel::equal_aspect];
    for (values, scale) in iproduct!(cases, scales) {
        let points = || values.iter().map(|&value| (value, value));
        let matrix = DMatrix::from_row_slice(1, values.len(), values);
        let svg = Figure::new("figure")
            .panel(scale(blank().line("a", points()).points("b", points()).backdrop("c", points())))
            .panel(scale(blank().bars("a", values.iter().copied().enumerate())))
            .panel(scale(Panel::heatmap("panel", "x", "y", &matrix)))
            .panel(scale(Panel::peak_heatmap("panel", "x", "y", &matrix.transpose())))
            .to_svg();
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{values:?}");
    }
    assert!(Figure::new("no panels").to_svg().contains("no panels"));
}

#[test]
fn images_of_any_shape_are_drawn_under_their_title() {
    let matrix = DMatrix::from_fn(100, 784, |i, j| ((i * j) % 97) as f32);
    for shape in [(28, 28), (1, 784), (784, 1), (3, 3), (0, 0), (usize::MAX, usize::MAX)] {
        let svg = svg(Panel::images("<b>$5 & $6", &matrix, shape));
        assert!(svg.contains("&lt;b&gt;$5 &amp; $6<") && svg.contains("base64,iVBOR"));
        assert!(svg.len() < 1_000_000);
    }
    assert!(svg(Panel::images("none", &DMatrix::<f64>::zeros(0, 0), (2, 2))).contains("none<"));
}

#[test]
fn logarithmic_axes_reach_rounding_errors() {
    let svg = svg(blank().line("", [(0.0, 1e-16), (1.0, 1e-13)]).log_y());
    assert!(svg.contains(">1e-16<") && svg.contains(">1e-13<"));
}

#[test]
fn missing_cells_are_gaps() {
    let unfilled = |corner: f64| {
        let matrix = DMatrix::from_row_slice(2, 2, &[1.0, 2.0, 3.0, corner]);
        svg(Panel::heatmap("", "", "", &matrix)).matches("fill=\"none\"").count()
    };
    assert_eq!(unfilled(f64::NAN), unfilled(2.5) + 1);
}

#[test]
fn lone_entries_of_a_wide_matrix_keep_their_size() {
    let lone = DMatrix::from_fn(2, 400, |i, j| f64::from(j == 200 * i));
    let filled = DMatrix::from_fn(2, 400, |i, j| f64::from(j / 4 == 50 * i));
    let shapes = |panel| {
        let svg = svg(panel);
        svg.split('<').filter(|tag| tag.starts_with("rect") || tag.starts_with("text")).join("<")
    };
    let peaks = shapes(Panel::peak_heatmap("", "", "", &lone));
    assert!(peaks == shapes(Panel::heatmap("", "", "", &filled)));
    assert!(peaks != shapes(Panel::heatmap("", "", "", &lone)));
}

#[test]
fn a_shared_range_gives_a_value_one_colour() {
    let cells_coloured_as_four = |row: [f64; 2]| {
        let matrix = DMatrix::from_row_slice(1, 2, &row);
        let svg = svg(Panel::heatmap("", "", "", &matrix).colour_range(0.0, 10.0));
        svg.matches(&ColorMap::Viridis.map(0.4)).count()
    };
    let in_colour_bar = cells_coloured_as_four([1.0, 9.0]);
    assert_eq!(cells_coloured_as_four([4.0, 9.0]), in_colour_bar + 1);
    assert_eq!(cells_coloured_as_four([1.0, 4.0]), in_colour_bar + 1);
}

#[test]
fn large_inputs_give_small_files() {
    let matrix = DMatrix::from_fn(1500, 1500, |i, j| (i * j) as f32);
    assert!(svg(Panel::heatmap("", "", "", &matrix)).len() < 1_000_000);
    let points = (0..1_000_000).map(|i| (f64::from(i), f64::from(i % 977)));
    assert!(svg(blank().backdrop("", points)).len() < 1_000_000);
}
