//! Finding the number of parts: retiring units that explain only noise, and recruiting idle ones.

use linalg_core::{Real, RowMatrix, View, simd};

use super::cone::Directions;
use super::encoder::{Encoder, normalize};
use super::moments::Moments;
use crate::{Lateral, samples};

/// Batches between reviews.
const INTERVAL: usize = 4;
/// Batches that new units get to find their parts before any unit is judged.
const GRACE: usize = 12;
/// A unit that explains this share of the variance stays, however noisy the data.
const LARGE_SHARE: f64 = 0.015;
/// One that explains less than this share goes, however clean.
const SMALL_SHARE: f64 = 1e-4;

#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Review {
    /// Batches seen.
    clock: usize,
    /// The time of the last recruitment.
    recruited: usize,
    /// Whether the next review takes on recruits that promise nothing.
    pub(super) is_exploring: bool,
}

impl Review {
    /// Call it before the batch is learned, so that its residual is that of unseen samples.
    pub(super) fn run<T: Real>(
        &mut self,
        rule: Lateral,
        encoder: &mut Encoder<T>,
        moments: &mut Moments<T>,
        batch: View<'_, T>,
    ) {
        self.clock = self.clock.wrapping_add(1);
        let waited = self.clock.wrapping_sub(self.recruited);
        if !self.clock.is_multiple_of(INTERVAL) || waited < GRACE {
            return;
        }
        let mut residual = encoder.residual(batch);
        let used = encoder.used_units();
        let (variance, noise) = (variance(batch), Noise::new(&residual, used.len()));
        let floor = SMALL_SHARE * variance + 1e-7;
        let threshold = (rule.significance * noise.variance).min(LARGE_SHARE * variance).max(floor);
        let surplus = surplus_units(encoder, moments, &used, threshold);
        let blank = vec![T::default(); batch.ncols()];
        let changes: Vec<(usize, Vec<T>)> = if surplus.is_empty() {
            let idle = (0..encoder.gains.len()).filter(|unit| used.binary_search(unit).is_err());
            let (promise, most) = match std::mem::take(&mut self.is_exploring) {
                // Too many at once would take over single inputs, and leave no noise to judge by.
                true => (0.0, (2 + used.len() / 4).min(noise.dimensions / 5)),
                // A recruit that splits a unit in two shows only a fraction of its gain beforehand.
                false => (threshold.min(LARGE_SHARE / 2.5 * variance + floor), used.len().max(8)),
            };
            idle.zip(missing_parts(&mut residual, promise)).take(most).collect()
        } else {
            surplus.iter().map(|&unit| (unit, blank.clone())).collect()
        };
        if changes.is_empty() {
            return;
        }
        for (unit, part) in &changes {
            encoder.assign(*unit, part);
            moments.forget(*unit);
        }
        encoder.refresh();
        moments.hurry(1);
        if surplus.is_empty() {
            self.recruited = self.clock;
        }
    }
}

/// What the parts leave over.
struct Noise {
    /// That of a typical input, where the inputs that vary most count most.
    variance: f64,
    /// The inputs that are not blank, less the parts.
    dimensions: usize,
}

impl Noise {
    fn new<T: Real>(residual: &RowMatrix<T>, used: usize) -> Self {
        let mut squares = vec![T::default(); residual.ncols()];
        for row in residual.first_rows(residual.nrows()) {
            squares.iter_mut().zip(row).for_each(|(sum, &value)| *sum += value * value);
        }
        let squares: Vec<f64> = squares.into_iter().map(Into::into).collect();
        let typical = simd::dot(&squares, &squares) / squares.iter().sum::<f64>().max(1e-30);
        let active = squares.iter().filter(|&&square| square > 0.0).count().max(1);
        let dimensions = active.saturating_sub(used);
        // The parts have absorbed the noise in their own directions.
        let free_share = (dimensions as f64 / active as f64).max(0.25);
        Self { variance: typical / residual.nrows() as f64 / free_share, dimensions }
    }
}

/// The total variance of rows whose mean squared length is 1.
fn variance<T: Real>(batch: View<'_, T>) -> f64 {
    let shares = vec![T::nearest(1.0 / batch.nrows() as f64); batch.nrows()];
    let mean = samples::product(View::of_rows(&shares, 1, shares.len(), shares.len()), batch);
    (1.0 - simd::dot(mean.as_slice(), mean.as_slice()).into()).max(0.0)
}

/// The units that the others could replace at a cost in error below `threshold`.
///
/// A unit is worth what is new in its activity times what is new in its part. Only non-negative
/// combinations of the others count: all the rows of a grid add up to all its columns, yet each bar
/// is a part.
fn surplus_units<T: Real>(
    encoder: &Encoder<T>,
    moments: &Moments<T>,
    used: &[usize],
    threshold: f64,
) -> Vec<usize> {
    let overlaps = encoder.overlaps();
    let moment = |i: usize, j: usize| -> f64 { moments.units[(used[i], used[j])].into() };
    let parts = Directions::new(used.len(), |i, j| overlaps[(used[i], used[j])]);
    let activity = Directions::new(used.len(), moment);
    let energy = |index: usize| moment(index, index) * encoder.gains[used[index]].powi(2);
    let worth = |index: usize, present: &[bool]| {
        energy(index) * parts.cone_distance(index, present) * activity.cone_distance(index, present)
    };
    let mut present = vec![true; used.len()];
    let (part_bounds, activity_bounds) = (parts.span_distances(), activity.span_distances());
    let mut suspects: Vec<(f64, usize)> = (0..used.len())
        .filter(|&index| energy(index) * part_bounds[index] * activity_bounds[index] < threshold)
        .map(|index| (worth(index, &present), index))
        .filter(|&(worth, _)| worth < threshold)
        .collect();
    suspects.sort_by(|first, second| first.0.total_cmp(&second.0));
    // Retiring a few at a time lets the rest settle, and show their true worth.
    let most = used.len().div_ceil(4).min(used.len().saturating_sub(1));
    let mut surplus = Vec::new();
    for (_, index) in suspects {
        // Those already retired can no longer stand in for this one.
        if surplus.len() < most && worth(index, &present) < threshold {
            present[index] = false;
            surplus.push(used[index]);
        }
    }
    surplus
}

/// Non-negative parts that would each explain more than `threshold` of the residual.
///
/// Each is found on half of the rows and judged on the other half, where noise cannot flatter it.
fn missing_parts<T: Real>(
    residual: &mut RowMatrix<T>,
    threshold: f64,
) -> impl Iterator<Item = Vec<T>> {
    let (count, inputs) = (residual.nrows(), residual.ncols());
    let half = count / 2;
    std::iter::from_fn(move || {
        let rows = residual.first_rows(count);
        let energy = |row: &[T]| -> f64 { simd::dot(row, row).into() };
        let energies = rows[..half].iter().map(|row| energy(row)).enumerate();
        let (worst, _) = energies.max_by(|first, second| first.1.total_cmp(&second.1))?;
        let mut part = rows[worst].to_vec();
        let mut amounts = vec![T::default(); count];
        for iteration in 0..=8 {
            if iteration > 0 {
                part.fill(T::default());
                simd::add_combination(&mut part, &amounts[..half], &rows[..half]);
            }
            normalize(&mut part);
            simd::dots(&rows, &[&part], &mut amounts);
            samples::rectify(&mut amounts, 0.0);
        }
        if energy(&amounts[half..]) <= threshold * (count - half) as f64 {
            return None;
        }
        for (row, &amount) in residual.as_mut_slice().chunks_exact_mut(inputs).zip(&amounts) {
            simd::add_scaled(row, -amount, &part);
        }
        Some(part)
    })
}
