//! Carathéodory's reduction: the same information matrix from fewer points.
//!
//! An interior-point method spreads weight over all points that tie, and a working set that kept
//! them would grow with every pass.

use linalg_core::{RowMatrix, simd};

use super::lifted::{Whitened, free_entries, gap_of, normalize};

/// An entry of the tableau below this is rounding.
const NEGLIGIBLE: f64 = 1e-11;

/// Leaves at most d(d + 1)/2 weights positive, unless rounding would cost the tolerance.
pub(super) fn prune(candidates: &RowMatrix, weights: &mut Vec<f64>, tolerance: f64) {
    let (order, count) = (candidates.nrows(), weights.len());
    let support: Vec<usize> = (0..count).filter(|&point| weights[point] > 0.0).collect();
    if support.len() <= free_entries(order) {
        return;
    }
    let Some(whitened) = Whitened::new(candidates, weights) else { return };
    let entries: Vec<_> = (0..order).flat_map(|i| (0..=i).map(move |j| (i, j))).collect();
    let mut tableau = RowMatrix::from_fn(entries.len(), support.len(), |entry, point| {
        let ((i, j), point) = (entries[entry], support[point]);
        whitened.columns[(i, point)] * whitened.columns[(j, point)]
    });

    // Gauss-Jordan elimination writes each point's outer product in terms of a basis of them.
    let mut basis = Vec::new();
    for row in 0..entries.len() {
        let size = |point: &usize| tableau[(row, *point)].abs();
        let best = (0..support.len()).max_by(|a, b| size(a).total_cmp(&size(b)));
        if let Some(point) = best.filter(|point| size(point) > NEGLIGIBLE) {
            pivot(&mut tableau, row, point);
            basis.push((row, support[point]));
        }
    }

    // Each other point gives its weight to the basis, or replaces the member that runs out first.
    let mut pruned = weights.clone();
    for (column, &point) in support.iter().enumerate() {
        if basis.iter().any(|&(_, member)| member == point) {
            continue;
        }
        let (mut moved, mut leaving) = (pruned[point], None);
        for (slot, &(row, member)) in basis.iter().enumerate() {
            let rate = -tableau[(row, column)];
            if rate > NEGLIGIBLE && pruned[member] < moved * rate {
                (moved, leaving) = (pruned[member] / rate, Some(slot));
            }
        }
        pruned[point] -= moved;
        for &(row, member) in &basis {
            pruned[member] = (pruned[member] + moved * tableau[(row, column)]).max(0.0);
        }
        if let Some(slot) = leaving {
            pruned[std::mem::replace(&mut basis[slot].1, point)] = 0.0;
            pivot(&mut tableau, basis[slot].0, column);
        }
    }
    normalize(&mut pruned);
    if gap_of(candidates, &pruned) <= whitened.gap(1.0).max(tolerance) {
        *weights = pruned;
    }
}

fn pivot(tableau: &mut RowMatrix, row: usize, column: usize) {
    let unit: Vec<f64> = tableau.row(row).iter().map(|x| x / tableau[(row, column)]).collect();
    for other in 0..tableau.nrows() {
        let factor = tableau[(other, column)];
        simd::add_scaled(tableau.row_mut(other), -factor, &unit);
    }
    tableau.row_mut(row).copy_from_slice(&unit);
}
