//! Gram-Schmidt on unit rows, which tells exact dependence from small weight.

use linalg_core::{RowMatrix, simd};

/// Scales `row` to unit length, and returns the logarithm of its squared length.
pub(super) fn make_unit(row: &mut [f64]) -> f64 {
    let top = crate::logs::largest_magnitude(row);
    if top == 0.0 {
        return f64::NEG_INFINITY;
    }
    row.iter_mut().for_each(|value| *value /= top);
    let squared = simd::dot(row, row);
    simd::scale(row, squared.sqrt().recip());
    squared.ln() + 2.0 * top.ln()
}

/// Each of `items` whose row lies outside the span of those before it, with its squared distance.
pub(super) fn independent(
    rows: &RowMatrix,
    noise: f64,
    items: impl IntoIterator<Item = usize>,
) -> impl Iterator<Item = (usize, f64)> {
    let mut basis = Vec::<Vec<f64>>::new();
    items.into_iter().filter_map(move |item| {
        if basis.len() == rows.ncols() {
            return None;
        }
        let mut row = rows.row(item).to_vec();
        let axes: Vec<&[f64]> = basis.iter().map(Vec::as_slice).collect();
        let (_, squared) = simd::remove_span(&mut row, &axes);
        (squared > noise).then(|| {
            make_unit(&mut row);
            basis.push(row);
            (item, squared)
        })
    })
}

/// The rows' coordinates, an axis a row, in a basis pivoted by `scales` times the distance left.
///
/// What is left of a row is dropped once it is `noise`, so that a heavy row leaks nothing into the
/// axes of the light ones.
pub(super) fn coordinates(mut rows: RowMatrix, noise: f64, scales: &[f64]) -> RowMatrix {
    let items = rows.nrows();
    let mut left: Vec<f64> =
        (0..items).map(|item| simd::dot(rows.row(item), rows.row(item))).collect();
    let mut axes = Vec::new();
    while axes.len() < rows.ncols() {
        let size = |item: usize| scales[item] * left[item].sqrt();
        let live = (0..items).filter(|&item| left[item] > noise);
        let Some(pivot) = live.max_by(|&a, &b| size(a).total_cmp(&size(b))) else { break };
        let mut axis = rows.row(pivot).to_vec();
        make_unit(&mut axis);
        let mut along = vec![0.0; items];
        for (item, left) in left.iter_mut().enumerate().filter(|(_, left)| **left > noise) {
            let row = rows.row_mut(item);
            along[item] = simd::dot(row, &axis);
            simd::add_scaled(row, -along[item], &axis);
            *left = simd::dot(row, row);
        }
        axes.push(along);
    }
    RowMatrix::from_fn(axes.len(), items, |axis, item| axes[axis][item])
}
