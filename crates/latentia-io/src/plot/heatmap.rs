//! Matrices as grids of coloured cells.

use std::sync::Arc;

use itertools::{Itertools, iproduct};
use kuva::plot::{self, ColorMap};
use kuva::render::plots::Plot;

use super::axis::{Axis, extent};

const MOST_CELLS_A_SIDE: usize = 100;

#[derive(Clone, Debug)]
pub(super) struct Heatmap {
    /// The shape of the matrix before pooling.
    shape: (usize, usize),
    cells: Vec<Vec<f64>>,
}

impl Heatmap {
    /// `pool` makes a cell of the finite entries of a block, and gives NaN if there are none.
    pub(super) fn new(
        shape: (usize, usize),
        entry: impl Fn(usize, usize) -> f64,
        pool: fn(&[f64]) -> f64,
    ) -> Self {
        let row_of_cells = |rows: std::ops::Range<usize>| {
            let cell = |columns: std::ops::Range<usize>| {
                let entries = iproduct!(rows.clone(), columns).map(|(i, j)| entry(i, j));
                pool(&entries.filter(|value| value.is_finite()).collect_vec())
            };
            blocks(shape.1).map(cell).collect()
        };
        let cells = blocks(shape.0).map(row_of_cells).collect();
        Self { shape, cells }
    }

    /// Columns run right and rows run down, each centred on its index.
    pub(super) fn axes(&self) -> (Axis, Axis) {
        let end = |count: usize| count.max(1) as f64 - 0.5;
        (Axis::fixed((-0.5, end(self.shape.1)), 1.0), Axis::fixed((-end(self.shape.0), 0.5), -1.0))
    }

    /// The colour scale: the given range, or else that of the cells.
    pub(super) fn colour_axis(&self, range: Option<(f64, f64)>) -> Axis {
        match range {
            Some((low, high)) => Axis::linear([low, high]),
            None => Axis::linear(self.cells.iter().flatten().copied()),
        }
    }

    /// kuva stretches its colours over the data and labels the colour bar from the first heatmap.
    /// So an invisible one carries the scale, and the real one's colour map undoes the stretch.
    pub(super) fn plots(&self, colours: Axis) -> [Plot; 2] {
        let (low, high) = colours.range;
        let share = |&value: &f64| match colours.position(value) {
            Some(position) => ((position - low) / (high - low)).clamp(0.0, 1.0),
            None => f64::NAN,
        };
        let shares: Vec<Vec<f64>> =
            self.cells.iter().rev().map(|row| row.iter().map(share).collect()).collect();
        let (least, most) = extent(shares.iter().flatten().copied()).unwrap_or_default();
        let colour = move |stretched: f64| {
            if stretched.is_nan() {
                "none".to_owned()
            } else {
                ColorMap::Viridis.map(least + stretched * (most - least))
            }
        };

        let mut scale =
            plot::Heatmap::new().with_data([[low, high]]).with_color_map(ColorMap::Viridis);
        scale.cell_size = 0.0;
        let (x, y) = self.axes();
        let cells = plot::Heatmap::new()
            .with_data(shares)
            .with_color_map(ColorMap::Custom(Arc::new(colour)))
            .with_x_range(x.range.0, x.range.1)
            .with_y_range(y.range.0, y.range.1)
            .with_cell_size(1.0);
        [scale.into(), cells.into()]
    }
}

/// Splits `0..length` into runs of nearly equal length, one a cell.
fn blocks(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let count = length.min(MOST_CELLS_A_SIDE);
    (0..count).map(move |block| block * length / count..(block + 1) * length / count)
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(super) fn peak(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::NAN, f64::max)
}
