//! The partition function Z = Σ det(L_S)^p, over the sets that a process allows.

mod anneal;
mod enumerate;
mod polynomial;

use linalg_core::Progress;
use linalg_core::checks::check_setting;
use stable_poly::LogRange;

use self::polynomial::Conditioned;
use crate::{Error, PowerDpp};

/// Settings for bounding, estimating or summing the partition function. Every result is ln Z, with
/// the included items counted in each determinant, as in [`PowerDpp::log_weight`].
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Partition<'a> {
    particles: usize,
    seed: Option<u64>,
    progress: Progress<'a>,
}

/// The result of [`Partition::estimate`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate of ln Z.
    pub log_value: f64,
    /// Its standard error, from the spread of the weights. It is no guarantee.
    pub standard_error: f64,
    /// How many equal weights the particles' are worth. Distrust the error if this is below 10.
    pub effective_samples: f64,
}

impl Default for Partition<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Partition<'a> {
    /// Settings for 256 particles, with a fresh seed.
    pub fn new() -> Self {
        Self { particles: 256, seed: None, progress: Progress::default() }
    }

    /// The number of annealed walks behind an estimate.
    pub fn particles(self, particles: usize) -> Self {
        Self { particles, ..self }
    }

    /// One seed gives the same estimate on one machine, with any number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Bounds from the generating polynomial, at O(nr²) for a kernel of rank r. Without quotas
    /// they are at most |p - 1|·k apart.
    ///
    /// # Errors
    /// If the size or the quotas cannot be met, the rank is past 4,096, or it is cancelled.
    pub fn bounds(&self, dpp: &PowerDpp<'_>) -> Result<LogRange, Error> {
        Conditioned::new(dpp, self.progress)?.bounds()
    }

    /// An estimate by annealed importance sampling: from exact draws at p = 1, or under quotas
    /// from uniform ones at p = 0.
    ///
    /// # Errors
    /// If there are fewer than two particles, those first draws are out of reach, or it is
    /// cancelled.
    pub fn estimate(&self, dpp: &PowerDpp<'_>) -> Result<Estimate, Error> {
        check_setting(
            "number of particles",
            self.particles as f64,
            "at least 2",
            self.particles > 1,
        )?;
        anneal::estimate(dpp, self.particles, self.seed.unwrap_or_else(rand::random), self.progress)
    }

    /// The exact value: by listing the sets if there are at most four million, and otherwise at
    /// p = 1, where quotas on a few groups take a Fourier transform.
    ///
    /// # Errors
    /// If neither way is open, the size or the quotas cannot be met, or it is cancelled.
    pub fn exact(&self, dpp: &PowerDpp<'_>) -> Result<f64, Error> {
        if log_count(dpp) <= 22.01 * std::f64::consts::LN_2 {
            enumerate::log_sum(dpp, self.progress)
        } else if dpp.power != 1.0 {
            Err(Error::Intractable("there are too many sets to list, so bound or estimate it"))
        } else if dpp.quotas.is_some() {
            Conditioned::new(dpp, self.progress)?.exact_under_quotas()
        } else {
            Ok(anneal::ordinary(dpp, self.progress)?.1)
        }
    }
}

/// The open items of each group.
fn open_groups(dpp: &PowerDpp<'_>) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); dpp.vacancies(&[]).len()];
    dpp.open_items().into_iter().for_each(|item| groups[dpp.group_of(item)].push(item));
    groups
}

/// The log of the number of allowed sets, singular ones counted.
fn log_count(dpp: &PowerDpp<'_>) -> f64 {
    if dpp.size().is_none() {
        return dpp.open_items().len() as f64 * std::f64::consts::LN_2;
    }
    let log_choices = |(items, picks): (Vec<usize>, usize)| {
        let factor = |pick: usize| items.len().saturating_sub(pick) as f64 / (pick + 1) as f64;
        (0..picks).map(|pick| factor(pick).ln()).sum::<f64>()
    };
    open_groups(dpp).into_iter().zip(dpp.vacancies(&dpp.included)).map(log_choices).sum()
}
