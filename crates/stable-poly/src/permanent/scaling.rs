//! Scaling a square block towards doubly stochastic form. Entries and factors are logarithms.

use linalg_core::{Lbfgs, Objective, Progress, simd};

use super::pattern::Pattern;
use crate::Error;
use crate::logs::largest;

/// The range of logarithms in a row over which Sinkhorn's sweeps still move quickly.
const EASY_SPREAD: f64 = 16.0;

#[derive(Clone, Copy)]
pub(super) struct Logs<'a> {
    pub(super) pattern: &'a Pattern,
    pub(super) logs: &'a [f64],
}

impl Logs<'_> {
    /// With the columns scaled by `tilt`: the rows normalised, and the logarithms of their sums.
    pub(super) fn normalized(self, tilt: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut shares: Vec<f64> =
            self.logs.iter().zip(&self.pattern.columns).map(|(log, &j)| log + tilt[j]).collect();
        let mut log_sums = Vec::with_capacity(self.pattern.nrows());
        for span in self.pattern.spans() {
            let top = largest(&shares[span.clone()]);
            shares[span].iter_mut().for_each(|share| *share = (*share - top).max(-700.0));
            log_sums.push(top);
        }
        simd::exp_in_place(&mut shares);
        for (span, log_sum) in self.pattern.spans().zip(&mut log_sums) {
            *log_sum += normalize(&mut shares[span]).ln();
        }
        (shares, log_sums)
    }

    /// Sinkhorn's sweeps on `tilt`. Returns whether the columns' sums came within `tolerance`.
    pub(super) fn sweep(self, tilt: &mut [f64], sweeps: usize, tolerance: f64) -> bool {
        let mut shares = self.normalized(tilt).0;
        for _ in 0..sweeps {
            let mut factors = self.pattern.column_sums(&shares);
            let error = factors.iter().fold(0.0, |error: f64, sum| error.max((sum - 1.0).abs()));
            for (factor, tilt) in factors.iter_mut().zip(&mut *tilt) {
                *factor = factor.max(1e-100).recip();
                *tilt += factor.ln();
            }
            if error <= tolerance {
                return true;
            }
            shares.iter_mut().zip(&self.pattern.columns).for_each(|(x, &j)| *x *= factors[j]);
            for span in self.pattern.spans() {
                normalize(&mut shares[span]);
            }
        }
        false
    }

    /// A rough tilt. A wide range is met in stages, from a high root of the matrix to the matrix.
    pub(super) fn balance(self) -> Vec<f64> {
        let spread = |row: &[f64]| largest(row) - row.iter().copied().fold(f64::INFINITY, f64::min);
        let widest = self.pattern.spans().map(|span| spread(&self.logs[span])).fold(1.0, f64::max);
        let mut tilt = vec![0.0; self.pattern.ncols];
        for stage in (1..=(widest / EASY_SPREAD).log2().ceil() as i32).rev() {
            let root: Vec<f64> = self.logs.iter().map(|log| log / 2_f64.powi(stage)).collect();
            Logs { logs: &root, ..self }.sweep(&mut tilt, 60, 0.05);
            tilt.iter_mut().for_each(|tilt| *tilt *= 2.0);
        }
        self.sweep(&mut tilt, 60, 0.25);
        tilt
    }

    /// The tilt that attains the capacity. L-BFGS takes over where the sweeps are slow.
    pub(super) fn solve(
        self,
        max_iterations: usize,
        progress: Progress<'_>,
    ) -> Result<Vec<f64>, Error> {
        const TOLERANCE: f64 = 1e-11;
        let mut tilt = self.balance();
        if !self.sweep(&mut tilt, max_iterations.min(40), TOLERANCE) {
            let resolution = 1e-14 * tilt.len() as f64;
            // The bounds measure for themselves how near this came.
            Lbfgs { tolerance: 1e-15, resolution, max_iterations }
                .minimize(&self, &mut tilt, progress)?;
        }
        Ok(tilt)
    }
}

impl Objective for Logs<'_> {
    fn evaluate(&self, tilt: &[f64], gradient: &mut [f64]) -> f64 {
        let (shares, log_sums) = self.normalized(tilt);
        let sums = self.pattern.column_sums(&shares);
        gradient.iter_mut().zip(sums).for_each(|(slope, sum)| *slope = sum - 1.0);
        log_sums.iter().zip(tilt).map(|(log_sum, tilt)| log_sum - tilt).sum()
    }
}

/// Divides by the sum, and returns it.
fn normalize(row: &mut [f64]) -> f64 {
    let sum: f64 = row.iter().sum();
    let factor = sum.recip();
    row.iter_mut().for_each(|x| *x *= factor);
    sum
}
