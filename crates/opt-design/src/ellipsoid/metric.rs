//! The pass over all points.

use linalg_core::dense::multiply_add;
use linalg_core::{RowMatrix, View, parallel, simd};

use super::points::Points;
use crate::vectors::add_squares;

/// Points that are mapped by one product, within the first-level cache.
const BLOCK: usize = 128;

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
    pub(super) fn measure(&self, points: Points<'_>, rows: &[usize]) -> Vec<f64> {
        let (outputs, columns) = (self.map.nrows(), points.ncols());
        let mut values = vec![0.0; rows.len()];
        let work = rows.len() * (outputs + 16) * columns;
        parallel::for_each_chunk(&mut values, 32 * BLOCK, work, |first, values| {
            let mut block = vec![0.0; BLOCK * columns];
            let mut mapped = vec![0.0; BLOCK * outputs];
            for (values, rows) in values.chunks_mut(BLOCK).zip(rows[first..].chunks(BLOCK)) {
                let len = values.len();
                self.center(points, rows, &mut block, values);
                // With a point a column, the sums of squares run along whole vectors.
                let block = View::of_rows(&block, len, columns, columns).transpose();
                mapped.fill(0.0);
                multiply_add(&mut mapped, BLOCK, 1.0, self.map.view(), block);
                add_squares(values, &mapped, BLOCK);
            }
        });
        values
    }

    /// Fills `block` with the rows' differences from the centre, and `values` with their slack.
    fn center(&self, points: Points<'_>, rows: &[usize], block: &mut [f64], values: &mut [f64]) {
        simd::vectorized(
            #[inline(always)]
            || {
                let slots = block.chunks_exact_mut(points.ncols()).zip(values);
                for (&row, (point, value)) in rows.iter().zip(slots) {
                    points.copy_row(row, point);
                    for ((x, origin), shift) in point.iter_mut().zip(self.origin).zip(self.shift) {
                        *x = (*x - origin) - shift;
                    }
                    if let Some(slack) = self.slack {
                        let terms = point.iter().zip(slack).map(|(x, slack)| x.abs() * slack);
                        *value = terms.sum::<f64>().powi(2);
                    }
                }
            },
        );
    }
}
