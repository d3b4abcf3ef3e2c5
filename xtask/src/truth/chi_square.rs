//! Pearson's test of draws against a known law.

use std::hash::Hash;

use anyhow::Result;
use itertools::Itertools;
use statrs::distribution::{ChiSquared, ContinuousCDF};

/// Rarer outcomes are pooled, or the statistic's far tail would not be chi-square.
const LEAST_EXPECTED_COUNT: f64 = 20.0;

/// How well counted draws fit a law.
pub(crate) struct Fit {
    /// The probability and the observed share of each outcome that is common enough to test.
    pub(crate) shares: Vec<(f64, f64)>,
    /// Chi-square over its degrees of freedom: about 1 for a right sampler.
    pub(crate) reduced_statistic: f64,
    /// The chance that a right sampler fits as badly. Zero if a draw is impossible under the law.
    pub(crate) p_value: f64,
}

impl Fit {
    /// `law` lists every possible outcome with its probability.
    pub(crate) fn of<T: Eq + Hash>(
        law: &[(T, f64)],
        draws: impl IntoIterator<Item = T>,
    ) -> Result<Self> {
        let mut counts = draws.into_iter().counts();
        let total = counts.values().sum::<usize>() as f64;
        let (shares, rare): (Vec<_>, Vec<_>) = (law.iter())
            .map(|(outcome, probability)| {
                (*probability, counts.remove(outcome).unwrap_or(0) as f64 / total)
            })
            .partition(|(probability, _)| probability * total >= LEAST_EXPECTED_COUNT);

        let mut cells = shares.clone();
        cells.extend(rare.into_iter().reduce(|pool, cell| (pool.0 + cell.0, pool.1 + cell.1)));
        let misfit = |(expected, found): &(f64, f64)| total * (found - expected).powi(2) / expected;
        let (statistic, freedom) = (cells.iter().map(misfit).sum(), cells.len() as f64 - 1.0);
        let all_possible = counts.is_empty();
        Ok(Self {
            shares,
            reduced_statistic: statistic / freedom,
            p_value: if all_possible { ChiSquared::new(freedom)?.sf(statistic) } else { 0.0 },
        })
    }
}

#[cfg(test)]
mod tests {
    use std::iter::repeat_n;

    use super::Fit;

    #[test]
    fn a_coin_two_deviations_off_has_the_normal_tail() {
        let fair = [('h', 0.5), ('t', 0.5)];
        let tosses = || repeat_n('h', 60).chain(repeat_n('t', 40));
        assert!((Fit::of(&fair, tosses()).unwrap().p_value - 0.0455).abs() < 1e-4);
        assert_eq!(Fit::of(&fair, tosses().chain(['?'])).unwrap().p_value, 0.0);
    }
}
