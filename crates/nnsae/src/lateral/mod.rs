//! The default network: rectifier units with lateral inhibition.
//!
//! Nothing in it has a scale: the encoder is homogeneous, and each batch is divided by its own
//! size before it is learned.

mod cone;
mod descent;
mod encoder;
mod moments;
mod noise;
mod review;

use linalg_core::checks::{check_length, check_memory, check_setting};
use linalg_core::{Real, RowMatrix, View, simd};
use rand::RngExt;

use self::encoder::Encoder;
use self::moments::Moments;
use self::review::Review;
use crate::Lateral;
use crate::error::Error;
use crate::fit::check_batch;
use crate::samples::{self, Draw};

const SMALLEST_BATCH: usize = 128;

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LateralNetwork<T: Real> {
    rule: Lateral,
    seed: u64,
    batch: usize,
    encoder: Encoder<T>,
    moments: Moments<T>,
    review: Review,
    /// Whether there are parts to build on: given ones, or those of a whole batch.
    has_begun: bool,
    /// The rows of the unfinished batch, none of them blank.
    waiting: Vec<T>,
}

impl<T: Real> LateralNetwork<T> {
    pub(crate) fn new(
        rule: Lateral,
        units: usize,
        inputs: usize,
        batch: Option<usize>,
        seed: u64,
    ) -> Result<Self, Error> {
        rule.check()?;
        check_memory(units, units.saturating_mul(8), "use fewer units")?;
        // A step must see more samples than it has units to fit.
        let usual = (2 * units.min(inputs)).next_multiple_of(256);
        let batch = batch.unwrap_or(usual).max(SMALLEST_BATCH);
        check_batch(batch, inputs.max(units))?;
        Ok(Self {
            rule,
            seed,
            batch,
            encoder: Encoder::idle(units, inputs),
            moments: Moments::new(units, inputs),
            review: Review::default(),
            has_begun: false,
            waiting: Vec::new(),
        })
    }

    pub(crate) fn adopt(&mut self, basis: View<'_, T>) {
        let mut part = vec![T::default(); basis.ncols()];
        for unit in 0..basis.nrows() {
            basis.copy_row(unit, &mut part);
            self.encoder.assign(unit, &part);
        }
        self.encoder.refresh();
        self.has_begun = true;
    }

    /// Checks a network that was loaded, and rebuilds what is not saved.
    pub(crate) fn restore(&mut self) -> Result<(), Error> {
        let (units, inputs) = (self.parts().nrows(), self.parts().ncols());
        self.rule.check()?;
        check_batch(self.batch, inputs.max(units))?;
        let is_allowed = self.batch >= SMALLEST_BATCH;
        check_setting("batch", self.batch as f64, "at least 128", is_allowed)?;
        let rows = (self.waiting.len() / inputs).min(self.batch - 1);
        check_length("waiting values", self.waiting.len(), rows * inputs)?;
        samples::check(View::of_rows(&self.waiting, rows, inputs, inputs), inputs, f64::MAX, 0)?;
        self.moments.check(units, inputs)?;
        self.encoder.restore()
    }

    pub(crate) fn parts(&self) -> &RowMatrix<T> {
        &self.encoder.parts
    }

    pub(crate) fn batch(&self) -> usize {
        self.batch
    }

    /// Tries out a few idle units. A missing part can distort the others so that the residual does
    /// not show it; the reviews that follow retire the recruits that were not needed.
    pub(crate) fn explore(&mut self) {
        self.review.is_exploring = true;
    }

    /// Retires a unit that may be spare, although no non-negative combination stands in for it.
    /// Only further learning shows whether the others can. Returns false if there is none.
    pub(crate) fn shed(&mut self) -> bool {
        let Some(unit) = review::dependent_unit(&self.moments, &self.used_units()) else {
            return false;
        };
        self.encoder.assign(unit, &vec![T::default(); self.parts().ncols()]);
        self.encoder.refresh();
        self.moments.forget(unit);
        self.moments.hurry(0);
        self.review.postpone();
        true
    }

    pub(crate) fn expect_repeats(&mut self, rows: Option<usize>) {
        self.review.repeated_rows = rows;
    }

    pub(crate) fn used_units(&self) -> Vec<usize> {
        self.encoder.used_units()
    }

    pub(crate) fn encode(&self, data: View<'_, T>, codes: &mut [T]) {
        let by_unit = self.encoder.encode(data);
        for (sample, code) in codes.chunks_exact_mut(self.parts().nrows()).enumerate() {
            by_unit.view().transpose().copy_row(sample, &mut code[..by_unit.nrows()]);
        }
    }

    pub(crate) fn learn(&mut self, data: View<'_, T>) {
        let inputs = data.ncols();
        let batch =
            self.review.repeated_rows.map_or(self.batch, |rows| repeated_batch(self.batch, rows));
        let sketched = sketched_rows(self.waiting.len() / inputs);
        for row in 0..data.nrows() {
            let start = self.waiting.len();
            self.waiting.resize(start + inputs, T::default());
            data.copy_row(row, &mut self.waiting[start..]);
            if self.waiting[start..].iter().all(|&value| value == T::default()) {
                self.waiting.truncate(start);
            } else if self.waiting.len() >= batch * inputs {
                self.learn_waiting();
            }
        }
        // Until the first batch is whole, a sketch stands in. It depends on those rows alone.
        let rows = sketched_rows(self.waiting.len() / inputs);
        if !self.has_begun && rows != sketched {
            let mut values = self.waiting[..rows * inputs].to_vec();
            self.begin(standardized(&mut values, inputs), 16);
        }
    }

    fn learn_waiting(&mut self) {
        let mut values = std::mem::take(&mut self.waiting);
        let batch = standardized(&mut values, self.parts().ncols());
        if self.has_begun {
            self.review.run(self.rule, &mut self.encoder, &mut self.moments, batch);
            self.step(batch);
        } else {
            // Small problems can afford to get the most out of their first batch.
            let work = self.batch * self.parts().as_slice().len();
            self.begin(batch, ((1 << 24) / work).clamp(1, 16));
            self.has_begun = true;
        }
        values.clear();
        self.waiting = values;
    }

    /// Starts afresh from sparse random parts, on the inputs that the batch uses.
    fn begin(&mut self, batch: View<'_, T>, steps: usize) {
        let (units, inputs) = (self.parts().nrows(), self.parts().ncols());
        (self.encoder, self.moments) = (Encoder::idle(units, inputs), Moments::new(units, inputs));
        let means = noise::column_means(batch);
        let reach: Vec<f64> = means.iter().map(|mean| mean.sqrt()).collect();
        // With a unit for each input nothing is left over, and so nothing to judge units by.
        let active = reach.iter().filter(|&&reach| reach > 0.0).count();
        let plain = noise::spectrum(batch, &means, self.rule.significance)
            .map_or(1, |(_, strong)| strong.clamp(1, 8));
        let count = (active / 2).min(8 + active / 4).max(plain).min(units).min(batch.nrows());
        let sparseness = (inputs as i32 / 4).clamp(2, 32);
        let mut rng = Draw::Weights.rng(self.seed);
        let mut part = vec![T::default(); inputs];
        for unit in 0..count {
            for (weight, reach) in part.iter_mut().zip(&reach) {
                *weight = T::nearest(reach * rng.random::<f64>().powi(sparseness));
            }
            self.encoder.assign(unit, &part);
        }
        self.encoder.refresh();
        for _ in 0..steps {
            self.moments.hurry(0);
            self.step(batch);
        }
    }

    fn step(&mut self, batch: View<'_, T>) {
        self.moments.absorb(self.encoder.activity(batch).view(), batch);
        let lengths = self.encoder.reshape(|parts| self.moments.descend(parts));
        self.moments.rescale(&lengths);
    }
}

/// The batch while the same `rows` are served again and again. More copies of them would tell
/// nothing new, but a review needs all of them in each half.
pub(crate) fn repeated_batch(batch: usize, rows: usize) -> usize {
    batch.min(rows.saturating_mul(2))
}

/// `rows`, rounded down to three binary digits, so that the sketch is seldom redone.
fn sketched_rows(rows: usize) -> usize {
    let dropped = rows.checked_ilog2().unwrap_or(0).saturating_sub(2);
    rows >> dropped << dropped
}

/// Scales rows so that their mean squared length is 1.
fn standardized<T: Real>(values: &mut [T], inputs: usize) -> View<'_, T> {
    let rows = values.len() / inputs;
    samples::divide(values, samples::peak(values).max(f64::from_bits(1)));
    samples::rectify(values, 1e-12);
    let energy = simd::dot(values, values).into().max(1.0);
    samples::divide(values, (energy / rows as f64).sqrt());
    View::of_rows(values, rows, inputs, inputs)
}
