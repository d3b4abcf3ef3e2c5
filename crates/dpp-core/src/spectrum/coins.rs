//! Which eigenvectors a draw keeps.
//!
//! A DPP tosses an independent coin for each, with odds equal to its eigenvalue; a k-DPP does so
//! given that k come up. That law is the same under any common factor on the odds. With the factor
//! that makes k the mean, the elementary symmetric polynomials become probabilities of counts,
//! which neither overflow nor cancel.

use linalg_core::{RowMatrix, logistic, softplus};
use rand::{Rng, RngExt};

#[derive(Debug)]
pub(crate) struct Coins {
    chances: Vec<f64>,
    /// For a fixed count: entry (j, l) is the probability that l of the first j coins come up.
    counts: Option<RowMatrix>,
    pub(crate) log_partition: f64,
    /// The log-probability that the process of free size has the fixed count.
    pub(crate) log_count_probability: f64,
}

impl Coins {
    /// The count, if any, must lie between the numbers of infinite and of all `log_values`.
    pub(crate) fn new(log_values: &[f64], log_scale: f64, count: Option<usize>) -> Self {
        let chances_at = |log_scale: f64| {
            log_values.iter().map(|value| logistic(value + log_scale)).collect::<Vec<_>>()
        };
        let finite = log_values.iter().filter(|value| value.is_finite());
        let finite_partition = |log_scale: f64| {
            finite.clone().fold(0.0, |sum, value| sum + softplus(value + log_scale))
        };
        let certain = log_values.len() - finite.clone().count();
        let certain_part = if certain > 0 { f64::INFINITY } else { 0.0 };
        let free = finite_partition(log_scale);
        let Some(count) = count else {
            return Self {
                chances: chances_at(log_scale),
                counts: None,
                log_partition: free + certain_part,
                log_count_probability: 0.0,
            };
        };

        let tilt = log_scale_for_size(log_values, count as f64);
        let mut counts = RowMatrix::zeros(log_values.len() + 1, count + 1);
        counts[(0, 0)] = 1.0;
        for (coin, value) in log_values.iter().enumerate() {
            let (up, down) = (logistic(value + tilt), logistic(-value - tilt));
            counts[(coin + 1, 0)] = down * counts[(coin, 0)];
            for heads in 1..=count.min(coin + 1) {
                counts[(coin + 1, heads)] =
                    down * counts[(coin, heads)] + up * counts[(coin, heads - 1)];
            }
        }
        let untilted = (count - certain) as f64 * (log_scale - tilt);
        let fixed = counts[(log_values.len(), count)].ln() + finite_partition(tilt) + untilted;
        Self {
            chances: chances_at(tilt),
            counts: Some(counts),
            log_partition: fixed + certain_part,
            log_count_probability: fixed - free,
        }
    }

    /// The indices of the coins that come up.
    pub(crate) fn toss(&self, rng: &mut dyn Rng) -> Vec<usize> {
        let mut kept = Vec::new();
        for coin in (0..self.chances.len()).rev() {
            let chance = match &self.counts {
                Some(counts) => self.chance_given(counts, coin, counts.ncols() - 1 - kept.len()),
                None => self.chances[coin],
            };
            if rng.random::<f64>() < chance {
                kept.push(coin);
            }
        }
        kept
    }

    /// The probability that each coin comes up.
    pub(crate) fn probabilities(&self) -> Vec<f64> {
        let Some(counts) = &self.counts else {
            return self.chances.clone();
        };
        // The law of the number still to come up, along the walk that `toss` takes.
        let mut pending = vec![0.0; counts.ncols()];
        pending[counts.ncols() - 1] = 1.0;
        let mut probabilities = vec![0.0; self.chances.len()];
        for (coin, probability) in probabilities.iter_mut().enumerate().rev() {
            for heads in 1..pending.len() {
                let moved = pending[heads] * self.chance_given(counts, coin, heads);
                pending[heads] -= moved;
                pending[heads - 1] += moved;
                *probability += moved;
            }
        }
        probabilities
    }

    /// The probability that `coin` comes up, given that `heads` of the coins up to it do.
    fn chance_given(&self, counts: &RowMatrix, coin: usize, heads: usize) -> f64 {
        match heads {
            0 => 0.0,
            _ if counts[(coin, heads)] == 0.0 => 1.0,
            _ => (self.chances[coin] * counts[(coin, heads - 1)] / counts[(coin + 1, heads)])
                .min(1.0),
        }
    }
}

/// The logarithm of the factor on the eigenvalues that gives this expected count, or comes
/// nearest to it.
pub(crate) fn log_scale_for_size(log_values: &[f64], size: f64) -> f64 {
    let finite = log_values.iter().filter(|value| value.is_finite());
    let Some((lowest, highest)) =
        finite.clone().copied().reduce(f64::min).zip(finite.copied().reduce(f64::max))
    else {
        return 0.0;
    };
    let (mut low, mut high) = (-highest - 60.0, -lowest + 40.0);
    let mut guess = low.midpoint(high);
    // Newton's method, with bisection wherever it would leave the bracket.
    for _ in 0..200 {
        let chances = log_values.iter().map(|value| logistic(value + guess));
        let (mean, variance) =
            chances.fold((0.0, 0.0), |(mean, variance), p| (mean + p, variance + p * (1.0 - p)));
        if (mean - size).abs() <= 1e-13 * size || high - low < 1e-12 {
            break;
        }
        *(if mean < size { &mut low } else { &mut high }) = guess;
        let newton = guess + (size - mean) / variance;
        guess = if low < newton && newton < high { newton } else { low.midpoint(high) };
    }
    guess
}
