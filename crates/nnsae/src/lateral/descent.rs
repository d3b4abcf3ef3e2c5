//! Coordinate descent for non-negative least squares, on many columns at once. It serves both the
//! codes, given the parts, and the parts, given the codes' moments.

use linalg_core::{Real, View, dense, simd};

/// Rows that share one matrix product.
const GROUP: usize = 16;

/// Lowers tr(XᵀAX)/2 - tr(XᵀB) over X ≥ 0, by giving each row of X in turn its best value. A is
/// `coupling` and B is `targets`; `rows` holds X, row after row.
pub(super) fn sweep<T: Real>(coupling: View<'_, T>, targets: &[T], rows: &mut [T], sweeps: usize) {
    let count = coupling.nrows();
    let width = rows.len() / count.max(1);
    let mut gradients = vec![T::default(); GROUP * width];
    let mut moves = vec![T::default(); GROUP * width];
    let mut links = Vec::with_capacity(GROUP);
    for first in (0..sweeps).flat_map(|_| (0..count).step_by(GROUP)) {
        let group = first..count.min(first + GROUP);
        let gradients = &mut gradients[..group.len() * width];
        gradients.copy_from_slice(&targets[first * width..group.end * width]);
        let all = View::of_rows(rows, count, width, width);
        dense::multiply_add(gradients, width, -1.0, coupling.rows(group.clone()), all);
        for (row, gradient) in group.zip(gradients.chunks_exact_mut(width)) {
            let (moved, own) = moves.split_at_mut((row - first) * width);
            let mut earlier: [&[T]; GROUP] = [&[]; GROUP];
            earlier.iter_mut().zip(moved.chunks(width)).for_each(|(slot, moved)| *slot = moved);
            links.clear();
            links.extend((first..row).map(|other| -coupling[(row, other)]));
            simd::add_combination(gradient, &links, &earlier);
            let curvature: f64 = coupling[(row, row)].into();
            // Nothing is known of a silent unit, so it stays as it is.
            let rate = if curvature > 1e-12 { curvature.recip() } else { 0.0 };
            step(&mut rows[row * width..][..width], T::nearest(rate), gradient, own);
        }
    }
}

fn step<T: Real>(values: &mut [T], rate: T, gradient: &[T], moved: &mut [T]) {
    simd::vectorized(
        #[inline(always)]
        || {
            for ((value, &slope), moved) in values.iter_mut().zip(gradient).zip(moved) {
                *moved = if rate * slope > -*value { rate * slope } else { -*value };
                *value += *moved;
            }
        },
    );
}
