//! The pass over all points.

use linalg_core::dense::multiply_add;
use linalg_core::{AnyView, RowMatrix, parallel, simd};

use crate::vectors::{LANES, add_squares};

/// Points that are mapped by one product, within the first-level cache.
const BLOCK: usize = 144;

/// The squared length of `map` (p - origin - shift). The centre comes in two parts so that a large
/// offset costs no digits.
pub(super) struct Metric<'a> {
    pub(super) map: &'a RowMatrix,
    pub(super) origin: &'a [f64],
    pub(super) shift: &'a [f64],
    /// Adds the square of this vector's product with the absolute differences.
    pub(super) slack: Option<&'a [f64]>,
}

impl Metric<'_> {
    /// The value at each of these rows.
    pub(super) fn measure(&self, points: AnyView<'_>, rows: &[usize]) -> Vec<f64> {
        let (outputs, columns) = (self.map.nrows(), points.ncols());
        let mut values = vec![0.0; rows.len()];
        let work = rows.len() * (outputs + 16) * columns;
        parallel::for_each_chunk(&mut values, 32 * BLOCK, work, |first, values| {
            // With a point a column, all the arithmetic runs along whole vectors.
            let stride = BLOCK.min(values.len().next_multiple_of(LANES));
            let mut block = RowMatrix::zeros(columns, stride);
            let mut mapped = RowMatrix::zeros(outputs, stride);
            for (values, rows) in values.chunks_mut(BLOCK).zip(rows[first..].chunks(BLOCK)) {
                write_as_columns(points, &rows[..values.len()], block.as_mut_slice(), stride);
                self.center(&mut block, values);
                let mapped = mapped.as_mut_slice();
                mapped.fill(0.0);
                multiply_add(mapped, stride, 1.0, self.map.view(), block.view());
                add_squares(values, mapped, stride);
            }
        });
        values
    }

    /// Takes the centre from each point of `block`, and gives the zeros in `values` their slack.
    fn center(&self, block: &mut RowMatrix, values: &mut [f64]) {
        simd::vectorized(
            #[inline(always)]
            || {
                for (column, (origin, shift)) in self.origin.iter().zip(self.shift).enumerate() {
                    let line = &mut block.row_mut(column)[..values.len()];
                    line.iter_mut().for_each(|x| *x = (*x - origin) - shift);
                    if let Some(slack) = self.slack.map(|slack| slack[column]) {
                        values.iter_mut().zip(&*line).for_each(|(sum, x)| *sum += x.abs() * slack);
                    }
                }
                values.iter_mut().for_each(|sum| *sum *= *sum);
            },
        );
    }
}

/// Writes these rows as columns, into lines that start `stride` apart.
fn write_as_columns(points: AnyView<'_>, rows: &[usize], lines: &mut [f64], stride: usize) {
    for (column, line) in (0..points.ncols()).zip(lines.chunks_exact_mut(stride)) {
        line.iter_mut().zip(rows).for_each(|(out, &row)| *out = points.get(row, column));
    }
}
