//! One pair of axes and what is drawn on it.

use nalgebra::{Dim, Matrix, RawStorage, Scalar};

use super::heatmap::{Heatmap, mean, peak};
use super::images::Images;

/// One pair of axes with its series.
///
/// Series take the colours of a colour-blind-safe palette in the order in which they are added.
/// A series with an empty name stays out of the legend.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Panel {
    pub(super) title: String,
    pub(super) x_label: String,
    pub(super) y_label: String,
    pub(super) series: Vec<Series>,
    pub(super) bars: Vec<Bars>,
    pub(super) heatmap: Option<Heatmap>,
    pub(super) images: Option<Images>,
    pub(super) colour_range: Option<(f64, f64)>,
    pub(super) log_x: bool,
    pub(super) log_y: bool,
    pub(super) equal_aspect: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Series {
    pub(super) name: String,
    pub(super) style: Style,
    pub(super) points: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Style {
    Line,
    Dashed,
    Points,
    Backdrop,
}

#[derive(Clone, Debug)]
pub(super) struct Bars {
    pub(super) name: String,
    pub(super) heights: Vec<(String, f64)>,
}

impl Panel {
    /// Empty, linear axes.
    pub fn new(
        title: impl Into<String>,
        x_label: impl Into<String>,
        y_label: impl Into<String>,
    ) -> Self {
        Self {
            title: title.into(),
            x_label: x_label.into(),
            y_label: y_label.into(),
            ..Self::default()
        }
    }

    /// A matrix as coloured cells, with row 0 at the top and NaN cells as gaps.
    ///
    /// A side longer than 100 is averaged down in blocks, to keep the file small.
    pub fn heatmap<T: Scalar + Copy + Into<f64>, R: Dim, C: Dim>(
        title: impl Into<String>,
        x_label: impl Into<String>,
        y_label: impl Into<String>,
        matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
    ) -> Self {
        let heatmap = Heatmap::new(matrix.shape(), |i, j| matrix[(i, j)].into(), mean);
        Self { heatmap: Some(heatmap), ..Self::new(title, x_label, y_label) }
    }

    /// As [`heatmap`](Self::heatmap), but a block shows its highest value, so that the few large
    /// entries of a sparse matrix keep their size.
    pub fn peak_heatmap<T: Scalar + Copy + Into<f64>, R: Dim, C: Dim>(
        title: impl Into<String>,
        x_label: impl Into<String>,
        y_label: impl Into<String>,
        matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
    ) -> Self {
        let heatmap = Heatmap::new(matrix.shape(), |i, j| matrix[(i, j)].into(), peak);
        Self { heatmap: Some(heatmap), ..Self::new(title, x_label, y_label) }
    }

    /// Each row of a matrix as an image of this height and width, in a grid that has no axes.
    ///
    /// Pixels and images both go row by row. Zero is white, and the highest value of all is black.
    /// Of more than 2,500 images, the first are drawn.
    pub fn images<T: Scalar + Copy + Into<f64>, R: Dim, C: Dim>(
        title: impl Into<String>,
        matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
        shape: (usize, usize),
    ) -> Self {
        let images = Images::new(matrix.shape(), shape, |row, column| matrix[(row, column)].into());
        Self { images: Some(images), ..Self::new(title, "", "") }
    }

    /// Makes each image's own highest value black.
    pub fn scale_each(mut self) -> Self {
        self.images.iter_mut().for_each(|images| images.scales_each = true);
        self
    }

    /// Fixes the values at the ends of the colour scale of a heatmap or of images, so that panels can share it.
    pub fn colour_range(mut self, low: f64, high: f64) -> Self {
        self.colour_range = Some((low, high));
        self
    }

    /// Adds a solid line through the points.
    pub fn line(
        self,
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        self.with_series(name, Style::Line, points)
    }

    /// Adds a dashed line, as for a prediction or a baseline.
    pub fn dashed(
        self,
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        self.with_series(name, Style::Dashed, points)
    }

    /// Adds a marker at each point.
    pub fn points(
        self,
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        self.with_series(name, Style::Points, points)
    }

    /// Adds small pale points behind the other series. Of more than 5,000, an evenly spaced
    /// subset is drawn.
    pub fn backdrop(
        self,
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        self.with_series(name, Style::Backdrop, points)
    }

    /// Adds a bar for each `(category, height)`. Bars of one category stand side by side.
    ///
    /// Categories lie at x = 1, 2, ... in order of first appearance, which is where other series
    /// meet them.
    pub fn bars(
        mut self,
        name: impl Into<String>,
        heights: impl IntoIterator<Item = (impl ToString, f64)>,
    ) -> Self {
        let heights = heights.into_iter().map(|(category, height)| (category.to_string(), height));
        self.bars.push(Bars { name: name.into(), heights: heights.collect() });
        self
    }

    /// Makes the x axis logarithmic.
    pub fn log_x(mut self) -> Self {
        self.log_x = true;
        self
    }

    /// Makes the y axis logarithmic.
    pub fn log_y(mut self) -> Self {
        self.log_y = true;
        self
    }

    /// Draws a unit of x as long as a unit of y, in a square panel.
    pub fn equal_aspect(mut self) -> Self {
        self.equal_aspect = true;
        self
    }

    fn with_series(
        mut self,
        name: impl Into<String>,
        style: Style,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        self.series.push(Series { name: name.into(), style, points: points.into_iter().collect() });
        self
    }
}
