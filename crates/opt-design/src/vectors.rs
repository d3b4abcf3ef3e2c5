//! Small operations on lists of numbers that designs and ellipsoids share.

use linalg_core::{Real, RowMatrix, View, simd};

/// Short rows are padded with zeros to a multiple of this, since a scalar tail would take most of
/// the time spent on them.
pub(crate) const LANES: usize = 8;

/// A copy whose rows are padded.
pub(crate) fn padded(matrix: View<'_, f64>) -> RowMatrix {
    let mut copy = RowMatrix::zeros(matrix.nrows(), matrix.ncols().next_multiple_of(LANES));
    (0..matrix.nrows())
        .for_each(|row| matrix.copy_row(row, &mut copy.row_mut(row)[..matrix.ncols()]));
    copy
}

/// The `count` of `indices` that have the highest scores, highest first.
pub(crate) fn highest(mut indices: Vec<usize>, count: usize, scores: &[f64]) -> Vec<usize> {
    let order = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
    if count == 1 {
        return indices.into_iter().min_by(order).into_iter().collect();
    }
    if count < indices.len() {
        indices.select_nth_unstable_by(count, order);
        indices.truncate(count);
    }
    indices.sort_unstable_by(order);
    indices
}

/// Adds the squares of each column of a matrix, whose rows start `stride` apart, to `sums`.
pub(crate) fn add_squares<T: Real>(sums: &mut [T], matrix: &[T], stride: usize) {
    simd::vectorized(
        #[inline(always)]
        || {
            for row in matrix.chunks_exact(stride) {
                sums.iter_mut().zip(row).for_each(|(sum, &entry)| *sum += entry * entry);
            }
        },
    );
}
