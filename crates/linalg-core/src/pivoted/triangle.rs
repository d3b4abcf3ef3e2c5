use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Gram, Precision, simd};

/// Columns solved between two products with the columns before them.
const PANEL: usize = 16;

/// The rows of the Cholesky factor, for a matrix that is known only by its entries.
#[derive(Debug)]
pub(super) struct Triangle {
    /// The pivots' rows, each ending with its diagonal entry.
    pivot_rows: Vec<Vec<f64>>,
    /// Each item's row, as far as it has been needed. Threads work on different items, so the
    /// locks are never contended.
    rows: Vec<Mutex<Vec<f64>>>,
}

impl Triangle {
    pub(super) fn new(items: usize) -> Self {
        Self { pivot_rows: Vec::new(), rows: (0..items).map(|_| Mutex::default()).collect() }
    }

    pub(super) fn push(
        &mut self,
        gram: &Gram<'_>,
        pivots: &[usize],
        item: usize,
        threshold: f64,
    ) -> Option<f64> {
        let mut row = self.columns(gram, pivots, &[item], 0);
        let residual = 1.0 - simd::dot(&row, &row);
        (residual > threshold).then(|| {
            row.push(residual.sqrt());
            self.pivot_rows.push(row);
            residual
        })
    }

    pub(super) fn columns(
        &self,
        gram: &Gram<'_>,
        pivots: &[usize],
        items: &[usize],
        from: usize,
    ) -> Vec<f64> {
        let count = items.len();
        let lock = |&item: &usize| self.rows[item].lock().unwrap_or_else(PoisonError::into_inner);
        let mut rows: Vec<MutexGuard<'_, Vec<f64>>> = items.iter().map(lock).collect();
        let Some(known) = rows.iter().map(|row| row.len()).min() else {
            return Vec::new();
        };

        let first = from.min(known);
        let mut columns = vec![0.0; (pivots.len() - first) * count];
        let (stored, fresh) = columns.split_at_mut((known - first) * count);
        for (position, row) in rows.iter_mut().enumerate() {
            row.truncate(known);
            let column_entries = stored.iter_mut().skip(position).step_by(count);
            column_entries.zip(&row[first..]).for_each(|(out, &entry)| *out = entry);
        }
        gram.similarities(items, &pivots[known..], Precision::Double, fresh);
        for (index, panel) in fresh.chunks_mut(PANEL * count).enumerate() {
            self.solve_panel(&rows, known + index * PANEL, panel);
            for (position, row) in rows.iter_mut().enumerate() {
                row.extend(panel[position..].iter().step_by(count));
            }
        }
        columns.drain(..(from - first) * count);
        columns
    }

    /// Turns similarities to the pivots from `start` on into the factor's columns, by forward
    /// substitution.
    fn solve_panel(&self, rows: &[MutexGuard<'_, Vec<f64>>], start: usize, panel: &mut [f64]) {
        let count = rows.len();
        let pivot_rows = &self.pivot_rows[start..start + panel.len() / count];
        let left: Vec<&[f64]> = rows.iter().map(|row| row.as_slice()).collect();
        let right: Vec<&[f64]> = pivot_rows.iter().map(|row| &row[..start]).collect();
        let mut explained = vec![0.0; panel.len()];
        simd::dots(&left, &right, &mut explained);
        simd::vectorized(
            #[inline(always)]
            || {
                for (index, pivot_row) in pivot_rows.iter().enumerate() {
                    let (solved, rest) = panel.split_at_mut(index * count);
                    let explained = &mut explained[index * count..][..count];
                    for (earlier, weight) in solved.chunks_exact(count).zip(&pivot_row[start..]) {
                        explained
                            .iter_mut()
                            .zip(earlier)
                            .for_each(|(sum, entry)| *sum += weight * entry);
                    }
                    let diagonal = pivot_row[start + index];
                    rest.iter_mut()
                        .zip(explained)
                        .for_each(|(entry, sum)| *entry = (*entry - *sum) / diagonal);
                }
            },
        );
    }
}
