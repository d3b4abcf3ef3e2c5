//! Upper bounds that are products over the rows. Entries and bounds are logarithms.

use crate::logs::largest;
use crate::permanent::pattern::Pattern;
use crate::permanent::scaling::Logs;

/// Soules's bound for a square matrix, which for zeros and ones is Bregman's.
pub(in crate::permanent) fn by_rows(pattern: &Pattern, logs: &[f64]) -> f64 {
    let longest = pattern.spans().map(|span| span.len()).max().unwrap_or(0);
    let (mut log_factorial, mut previous) = (0.0, 0.0);
    let step = |count: usize| {
        log_factorial += (count as f64).ln();
        let root = (log_factorial / count as f64).exp();
        root - std::mem::replace(&mut previous, root)
    };
    let steps: Vec<f64> = (1..=longest).map(step).collect();
    let mut row = Vec::new();
    let log_factor = |span| {
        row.clear();
        row.extend_from_slice(&logs[span]);
        row.sort_unstable_by(|a: &f64, b| b.total_cmp(a));
        let top = largest(&row);
        top + row.iter().zip(&steps).map(|(log, step)| (log - top).exp() * step).sum::<f64>().ln()
    };
    pattern.spans().map(log_factor).sum()
}

/// The product of the rows' sums, which bounds a wide rectangle too.
pub(in crate::permanent) fn row_sums(pattern: &Pattern, logs: &[f64]) -> f64 {
    Logs { pattern, logs }.normalized(&vec![0.0; pattern.ncols]).1.iter().sum()
}

/// The least of Soules's bounds by rows and by columns, as given and after scaling.
pub(super) fn best(Logs { pattern, logs }: Logs<'_>, tilt: &[f64], log_sums: &[f64]) -> f64 {
    let (by_column, sources) = pattern.transposed();
    let either_way = |logs: &[f64]| {
        let transposed: Vec<f64> = sources.iter().map(|&at| logs[at]).collect();
        by_rows(pattern, logs).min(by_rows(&by_column, &transposed))
    };
    let scaled: Vec<f64> =
        pattern.entries().map(|(at, i, j)| logs[at] + tilt[j] - log_sums[i]).collect();
    let taken_out: f64 = log_sums.iter().zip(tilt).map(|(log_sum, tilt)| log_sum - tilt).sum();
    either_way(logs).min(either_way(&scaled) + taken_out)
}
