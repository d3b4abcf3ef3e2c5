//! The flat that the points span, and coordinates in it that no unit or offset affects.

use linalg_core::dense::multiply;
use linalg_core::{AnyView, Progress, RowMatrix, parallel, simd};

use super::metric::Metric;
use super::{largest, spread};
use crate::Error;
use crate::vectors::highest;

/// A direction counts only if the points are this thick in it, relative to the columns' ranges and
/// times the root of their number. A shape matrix holds squares, so it cannot express less.
const FLAT: f64 = 1e-7;
/// Beyond this range, or below its inverse, a shape matrix would leave the range of `f64`.
const WIDEST: f64 = 1e140;
/// How far outside the simplex, in each coordinate, points may lie on average.
const REACH: f64 = 8.0;

/// A large simplex of the points, with a vertex at the origin and edges of about unit length.
pub(super) struct Hull {
    /// The rows at the vertices.
    pub(super) simplex: Vec<usize>,
    /// A few rows that show the whole set's extent, the vertices among them.
    pub(super) sample: Vec<usize>,
    pub(super) origin: Vec<f64>,
    /// Takes p - origin to its coordinates.
    pub(super) map: RowMatrix,
    /// Its rows are the coordinates' unit vectors, in the points' space.
    pub(super) edges: RowMatrix,
    /// If the points are not flat, the logarithm of the volume of the coordinates' unit cube.
    pub(super) log_unit: f64,
}

impl Hull {
    /// Builds the simplex from a sample, to which it adds the points that stand far out of it.
    pub(super) fn of(points: AnyView<'_>, progress: Progress<'_>) -> Result<Self, Error> {
        let (scales, columns) = (column_scales(points)?, points.ncols());
        let all: Vec<usize> = (0..points.nrows()).collect();
        let batch = 64 + 8 * columns;
        let mut sample: Vec<usize> = spread(&all, batch).collect();
        loop {
            let hull = Self::of_sample(points, &scales, sample, progress)?;
            if hull.sample.len() == all.len() {
                return Ok(hull);
            }
            let (map, shift) = (&hull.misfit(&scales), &vec![0.0; columns]);
            let mut misfits =
                Metric { map, origin: &hull.origin, shift, slack: None }.measure(points, &all);
            hull.sample.iter().for_each(|&row| misfits[row] = 0.0);
            let outside: Vec<usize> = (0..all.len()).filter(|&row| misfits[row] > 1.0).collect();
            if outside.is_empty() {
                return Ok(hull);
            }
            sample = hull.sample;
            sample.extend(highest(outside, batch, &misfits));
        }
    }

    pub(super) fn dimension(&self) -> usize {
        self.map.nrows()
    }

    /// These rows' differences from the origin.
    pub(super) fn differences(&self, points: AnyView<'_>, rows: &[usize]) -> RowMatrix {
        let mut differences = points.select_rows(rows);
        (0..rows.len())
            .for_each(|row| simd::add_scaled(differences.row_mut(row), -1.0, &self.origin));
        differences
    }

    /// Gram-Schmidt, with the point furthest from the flat so far as each next vertex.
    fn of_sample(
        points: AnyView<'_>,
        scales: &[f64],
        sample: Vec<usize>,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let columns = points.ncols();
        let values = points.select_rows(&sample);
        let relative_to = |first: usize| {
            RowMatrix::from_fn(sample.len(), columns, |row, column| {
                (values[(row, column)] - values[(first, column)]) / scales[column]
            })
        };
        let first = longest_row(&relative_to(0)).0;
        let mut rest = relative_to(first);
        let (mut simplex, mut lengths) = (vec![sample[first]], Vec::new());
        let mut basis = RowMatrix::zeros(columns.min(sample.len()), columns);
        while lengths.len() < basis.nrows() {
            progress.report("spanning", lengths.len(), basis.nrows())?;
            let (vertex, length) = longest_row(&rest);
            if length <= thinnest(columns) {
                break;
            }
            let mut direction = rest.row(vertex).to_vec();
            let (_, squared) = simd::remove_span(&mut direction, &basis.first_rows(lengths.len()));
            simd::scale(&mut direction, squared.sqrt().recip());
            for row in 0..sample.len() {
                let overlap = simd::dot(rest.row(row), &direction);
                simd::add_scaled(rest.row_mut(row), -overlap, &direction);
            }
            basis.row_mut(lengths.len()).copy_from_slice(&direction);
            simplex.push(sample[vertex]);
            lengths.push(length);
        }
        let scaled = |power: i32| {
            RowMatrix::from_fn(lengths.len(), columns, |row, column| {
                basis[(row, column)] * (lengths[row] * scales[column]).powi(power)
            })
        };
        Ok(Self {
            simplex,
            origin: values.row(first).to_vec(),
            map: scaled(-1),
            edges: scaled(1),
            log_unit: lengths.iter().chain(scales).map(|length| length.ln()).sum(),
            sample,
        })
    }

    /// A map that takes a point past length 1 if it is far from the simplex, or off its flat.
    fn misfit(&self, scales: &[f64]) -> RowMatrix {
        let (dimension, columns) = (self.dimension(), scales.len());
        let reach = REACH * (dimension as f64).sqrt();
        let projection = multiply(self.edges.view().transpose(), self.map.view());
        let normals = if dimension < columns { columns } else { 0 };
        RowMatrix::from_fn(dimension + normals, columns, |row, column| {
            match row.checked_sub(dimension) {
                None => self.map[(row, column)] / reach,
                Some(row) => {
                    (f64::from(row == column) - projection[(row, column)])
                        / (2.0 * thinnest(columns) * scales[row])
                }
            }
        })
    }
}

fn thinnest(columns: usize) -> f64 {
    FLAT * (columns as f64).sqrt()
}

fn longest_row(matrix: &RowMatrix) -> (usize, f64) {
    let squares: Vec<f64> =
        (0..matrix.nrows()).map(|row| simd::dot(matrix.row(row), matrix.row(row))).collect();
    let most = largest(&squares);
    (squares.iter().position(|&square| square == most).unwrap_or(0), most.sqrt())
}

/// Half of each column's range; or more under a large offset, so that the rounding of the values
/// themselves is not taken for thickness.
fn column_scales(points: AnyView<'_>) -> Result<Vec<f64>, Error> {
    let (rows, columns) = (points.nrows(), points.ncols());
    let parts = parallel::map_ranges(rows, 1 << 14, 4 * rows * columns, |rows| {
        let (mut low, mut high) = (vec![f64::MAX; columns], vec![f64::MIN; columns]);
        let mut point = vec![0.0; columns];
        for row in rows {
            points.copy_row(row, &mut point);
            for ((low, high), &x) in low.iter_mut().zip(&mut high).zip(&point) {
                (*low, *high) =
                    (if x < *low { x } else { *low }, if x > *high { x } else { *high });
            }
        }
        (low, high)
    });
    let scale = |column: usize| {
        let low = parts.iter().map(|part| part.0[column]).fold(f64::MAX, f64::min);
        let high = parts.iter().map(|part| part.1[column]).fold(f64::MIN, f64::max);
        let range = high - low;
        if range == 0.0 {
            return Ok(1.0);
        }
        if !(WIDEST.recip()..=WIDEST).contains(&range) {
            return Err(Error::ColumnRange { column, range });
        }
        Ok((range / 2.0).max(high.max(-low) * points.epsilon() / (2.0 * FLAT)))
    };
    (0..columns).map(scale).collect()
}
