//! Glynn's sum in floats, on a block scaled by powers of two.

use std::f64::consts::LOG2_E;

use linalg_core::Progress;
use nalgebra::Complex;

use super::ring::{Doubled, Float, Paired, Ring};
use super::terms::{Symmetric, degrees};
use super::{dense, walk};
use crate::Error;
use crate::permanent::pattern::Pattern;
use crate::permanent::scaling::Logs;
use crate::permanent::wide::{Wide, modulus, shifted};
use crate::permanent::{Matrix, Permanent};

/// Sign patterns at which the terms' sensitivity to their column sums is measured.
const PROBES: u64 = 8;
/// More than underflow can take from the mean of the terms.
const UNDERFLOW: f64 = 1e-270;

pub(in crate::permanent) struct Scaled {
    entries: Vec<[f64; 2]>,
    rows: usize,
    columns: usize,
    /// The power of two that was taken out of the permanent.
    exponent: i64,
}

impl Scaled {
    pub(in crate::permanent) fn new(block: &Matrix, values: &[Complex<f64>]) -> Self {
        let (pattern, (rows, columns)) = (&block.pattern, block.shape());
        let (down, across) = mild_exponents(pattern, values).unwrap_or_else(|| exponents(block));
        let entries = dense(pattern, |at, i, j| {
            let scaled = shifted(values[at], down[i] + across[j]);
            [scaled.re, scaled.im]
        });
        Self { entries, rows, columns, exponent: -down.iter().chain(&across).sum::<i64>() }
    }

    /// The permanent in ordinary or in `doubled` precision.
    pub(in crate::permanent) fn permanent(
        &self,
        doubled: bool,
        progress: Progress<'_>,
    ) -> Result<Permanent, Error> {
        let is_complex = self.entries.iter().any(|entry| entry[1] != 0.0);
        let (sum, size) = match (is_complex, doubled) {
            (false, false) => self.sum(Float, |[re, _]| [re], |[re]| [re, 0.0], progress),
            (true, false) => self.sum(Paired(Float), |both| both, |both| both, progress),
            (false, true) => self.sum(Doubled, |both| both, |[a, b]| [a + b, 0.0], progress),
            (true, true) => self.sum(
                Paired(Doubled),
                |[re, im]| [re, 0.0, im, 0.0],
                |[a, b, c, d]| [a + b, c + d],
                progress,
            ),
        }?;
        let mean = shifted(sum, 1 - self.rows as i64);
        let mean_size = size / 2_f64.powi(self.rows as i32 - 1);
        let unit = if doubled { 8.0 * f64::EPSILON * f64::EPSILON } else { f64::EPSILON };
        let error = unit * (2.0 * self.columns as f64 * mean_size + self.sensitivity()) + UNDERFLOW;
        let relative_error = error / (modulus(mean) - error).max(0.0) + f64::EPSILON;
        Ok(Permanent::rounded(Wide::new(mean, self.exponent), relative_error))
    }

    fn sum<const K: usize>(
        &self,
        ring: impl Ring<K>,
        to_parts: fn([f64; 2]) -> [f64; K],
        from_parts: fn([f64; K]) -> [f64; 2],
        progress: Progress<'_>,
    ) -> Result<(Complex<f64>, f64), Error> {
        let entries: Vec<_> = self.entries.iter().copied().map(to_parts).collect();
        let terms = Symmetric { ring, rows: self.rows };
        let (parts, size) = walk::sum(&terms, &entries, self.columns, progress)?;
        let [re, im] = from_parts(parts);
        Ok((Complex::new(re, im), size))
    }

    /// How fast a typical term grows as each column sum moves by the size of its entries.
    ///
    /// The sizes of the terms do not show this error where a column sum has itself cancelled.
    fn sensitivity(&self) -> f64 {
        let Self { rows, columns, .. } = *self;
        let column = |j: usize| self.entries[j..].iter().step_by(columns);
        let reach: Vec<f64> =
            (0..columns).map(|j| column(j).map(|[re, im]| re.abs() + im.abs()).sum()).collect();
        let mut partial = vec![(1.0, 0.0); rows + 1];
        let slope = |probe: u64| {
            let signs = probe.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
            partial[1..].fill((0.0, 0.0));
            for (j, reach) in reach.iter().enumerate() {
                let sum = column(j).enumerate().fold([0.0; 2], |sum, (i, entry)| {
                    let sign = 1.0 - 2.0 * (signs >> i & 1) as f64;
                    [sum[0] + sign * entry[0], sum[1] + sign * entry[1]]
                });
                let size = (sum[0] * sum[0] + sum[1] * sum[1]).sqrt() + f64::EPSILON * reach;
                for degree in degrees(j, rows, columns).rev() {
                    let (value, slope) = partial[degree - 1];
                    partial[degree].0 += value * size;
                    partial[degree].1 += slope * size + value * reach;
                }
            }
            partial[rows].1
        };
        (1..=PROBES).map(slope).sum::<f64>() / PROBES as f64
    }
}

/// Powers of two for the rows and the columns, if scaling the rows balances the columns too.
/// That is usual, and spares a small block the logarithms that would take most of its time.
fn mild_exponents(pattern: &Pattern, values: &[Complex<f64>]) -> Option<(Vec<i64>, Vec<i64>)> {
    let (mut down, mut sums) = (Vec::with_capacity(pattern.nrows()), vec![0.0; pattern.ncols]);
    for span in pattern.spans() {
        let row = &values[span.clone()];
        let sum: f64 = row.iter().map(Complex::l1_norm).sum();
        let factor = Some(sum.recip()).filter(|factor| factor.is_normal())?;
        row.iter().zip(&pattern.columns[span]).for_each(|(x, &j)| sums[j] += x.l1_norm() * factor);
        down.push(factor.log2().round() as i64);
    }
    sums.iter().all(|sum| (0.5..2.0).contains(sum)).then(|| (down, vec![0; pattern.ncols]))
}

/// Powers of two for the rows and the columns that bring the sums of both near 1.
fn exponents(block: &Matrix) -> (Vec<i64>, Vec<i64>) {
    let (rows, columns) = block.shape();
    let logs = Logs { pattern: &block.pattern, logs: &block.logs() };
    // A rectangle's terms use different columns, so no factor of a column is common to them.
    let tilt = if rows == columns { logs.balance() } else { vec![0.0; columns] };
    let bits = |log: f64| (log * LOG2_E).round() as i64;
    let down = logs.normalized(&tilt).1.into_iter().map(|log_sum| -bits(log_sum)).collect();
    (down, tilt.into_iter().map(bits).collect())
}
