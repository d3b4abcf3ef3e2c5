use rand::{Rng, RngExt};

use crate::PowerDpp;

/// A power to walk at, with proposals in proportion to each item's diagonal at that power.
///
/// Residuals are at most 1, so these weights lie above every up step's.
#[derive(Debug, Clone)]
pub(crate) struct Level {
    pub(crate) power: f64,
    pub(super) log_total: f64,
    running_sums: Vec<f64>,
}

impl Level {
    pub(crate) fn new(dpp: &PowerDpp<'_>, power: f64) -> Self {
        let mut logs = dpp.kernel.log_diagonal().to_vec();
        dpp.included.iter().for_each(|&item| logs[item] = f64::NEG_INFINITY);
        let top = logs.iter().copied().fold(f64::MIN / 1e7, f64::max);
        let mut total = 0.0;
        for log in &mut logs {
            total += if log.is_finite() { (power * (*log - top)).exp() } else { 0.0 };
            *log = total;
        }
        Self { power, log_total: power * top + f64::ln(total), running_sums: logs }
    }

    /// There must be an item of positive weight.
    pub(super) fn propose<R: Rng + ?Sized>(&self, rng: &mut R) -> usize {
        let last = self.running_sums.len() - 1;
        let target = rng.random::<f64>() * self.running_sums[last];
        self.running_sums[..last].partition_point(|&sum| sum <= target)
    }
}
