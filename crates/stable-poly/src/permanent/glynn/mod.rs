//! Glynn's formula: the mean, over signs for the rows, of their product times that of the columns'
//! signed sums. For a rectangle the elementary symmetric polynomial replaces the second product.

pub(super) mod direct;
pub(super) mod float;
pub(super) mod modular;
mod primes;
mod ring;
mod terms;
mod walk;

use super::pattern::Pattern;

/// Past this the sum could never finish, and its counters would overflow.
const MOST_ROWS: usize = 56;

/// Roughly the seconds of one core for a sum in real floats.
pub(super) fn seconds(pattern: &Pattern) -> f64 {
    let (rows, columns) = (pattern.nrows(), pattern.ncols);
    if !(walk::LEAST_ROWS..=MOST_ROWS).contains(&rows) {
        return f64::INFINITY;
    }
    let products = if rows == columns { rows } else { 3 * rows * (columns - rows + 1) };
    3e-11 * products as f64 * 2_f64.powi(rows as i32 - 1)
}

/// All the entries row after row, given those of the pattern by position, row and column.
fn dense<const K: usize>(
    pattern: &Pattern,
    entry: impl Fn(usize, usize, usize) -> [f64; K],
) -> Vec<[f64; K]> {
    let mut entries = vec![[0.0; K]; pattern.nrows() * pattern.ncols];
    pattern.entries().for_each(|(at, i, j)| entries[i * pattern.ncols + j] = entry(at, i, j));
    entries
}
