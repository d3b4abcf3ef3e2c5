use std::iter;

use linalg_core::checks::{check_memory, check_setting};
use linalg_core::{Progress, parallel};
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use crate::network::{Row, check_units, power_of_two_below, scaled_row};
use crate::seed::Purpose;
use crate::{Error, Network};

/// Units drawn between two reports of progress.
const BATCH: usize = 2048;
/// The cost of drawing a synapse, in multiply-adds.
const WORK_PER_SYNAPSE: usize = 64;

/// Settings for a random [`Network`] of N units with mean in-degree K.
///
/// Each weight, a unit's own included, is nonzero with probability K/N, and is then normal with
/// variance σ²/K. So a unit's recurrent input has variance σ² at any N and K.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct RandomNetwork<'a> {
    units: usize,
    in_degree: f64,
    recurrent_sd: f64,
    seed: u64,
    progress: Progress<'a>,
}

impl<'a> RandomNetwork<'a> {
    /// A fully connected network.
    pub fn new(units: usize) -> Self {
        let in_degree = units as f64;
        Self { units, in_degree, recurrent_sd: 1.0, seed: 0, progress: Progress::default() }
    }

    /// K, the mean number of synapses that a unit receives; N by default.
    pub fn in_degree(self, in_degree: f64) -> Self {
        Self { in_degree, ..self }
    }

    /// σ, the standard deviation of a unit's recurrent input; 1 by default.
    pub fn recurrent_sd(self, recurrent_sd: f64) -> Self {
        Self { recurrent_sd, ..self }
    }

    /// The seed; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Draws the network, in time proportional to its synapses.
    ///
    /// # Errors
    /// If a setting is out of range, the synapses would not fit in memory, or it is cancelled.
    pub fn run(&self) -> Result<Network, Error> {
        let Self { units, in_degree, recurrent_sd, .. } = *self;
        check_units(units)?;
        let is_possible = in_degree > 0.0 && in_degree <= units as f64;
        check_setting("in-degree", in_degree, "above 0 and at most the units", is_possible)?;
        let sd = recurrent_sd / in_degree.sqrt();
        let allowed = "at least 0, and small enough for finite weights";
        check_setting("recurrent s.d.", recurrent_sd, allowed, (0.0..f64::INFINITY).contains(&sd))?;
        let row_len = in_degree.ceil() as usize;
        check_memory(units, row_len, "lower the in-degree")?;

        let scale = power_of_two_below(sd);
        let mut rows = vec![Row::new(); units];
        for (batch, first) in rows.chunks_mut(BATCH).zip((0..).step_by(BATCH)) {
            self.progress.report("connecting", first, units)?;
            let work = (batch.len() * row_len).saturating_mul(WORK_PER_SYNAPSE);
            parallel::for_each_chunk(batch, 32, work, |offset, rows| {
                for (row, unit) in rows.iter_mut().zip(first + offset..) {
                    *row = scaled_row(self.draw_row(unit, sd), scale);
                }
            });
        }
        Ok(Network::from_rows(rows, scale))
    }

    /// Jumps from one source to the next: the gaps are geometric, which is a floored exponential.
    fn draw_row(&self, unit: usize, sd: f64) -> impl Iterator<Item = (usize, f64)> {
        let mut rng = Purpose::Weights.rng(self.seed, unit);
        let gap_scale = -(-self.in_degree / self.units as f64).ln_1p().recip();
        let mut next = 0usize;
        iter::from_fn(move || {
            let from = next.saturating_add((gap_scale * rng.sample::<f64, _>(Exp1)) as usize);
            next = from.saturating_add(1);
            (from < self.units).then(|| (from, sd * rng.sample::<f64, _>(StandardNormal)))
        })
    }
}
