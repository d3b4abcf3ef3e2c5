//! Finding the number of parts: retiring units that explain only noise, and recruiting idle ones.

use linalg_core::{Real, RowMatrix, View, simd};

use super::cone::Directions;
use super::encoder::{Encoder, normalize};
use super::moments::Moments;
use super::noise::Noise;
use crate::{Lateral, samples};

/// Batches between reviews.
const INTERVAL: usize = 4;
/// Batches that new units get to find their parts before any unit is judged. The first
/// units, which start at random, get twice as many.
const GRACE: usize = 12;

#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Review {
    /// Batches seen.
    clock: usize,
    /// The time of the last recruitment.
    recruited: usize,
    /// Whether the next review takes on recruits that promise nothing.
    pub(super) is_exploring: bool,
    /// The number of rows, while a fit serves the same ones again and again.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) repeated_rows: Option<usize>,
}

impl Review {
    /// Gives the units time to settle, as after a recruitment.
    pub(super) fn postpone(&mut self) {
        self.recruited = self.clock;
    }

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
        if !self.clock.is_multiple_of(INTERVAL) || waited < GRACE || self.clock < 2 * GRACE {
            return;
        }
        let mut residual = encoder.residual(batch);
        let used = encoder.used_units();
        // On few rows, a unit can learn their noise by heart.
        let caution = self
            .repeated_rows
            .map_or(1.0, |rows| (1000.0 / rows as f64).powf(0.25).clamp(1.0, 1.5));
        let noise = Noise::new(batch, &residual, used.len(), caution * rule.significance);
        let surplus = surplus_units(encoder, moments, &used, &noise);
        let blank = vec![T::default(); batch.ncols()];
        let changes: Vec<(usize, Vec<T>)> = if surplus.is_empty() {
            let idle = (0..encoder.parts.nrows()).filter(|unit| used.binary_search(unit).is_err());
            let is_exploring = std::mem::take(&mut self.is_exploring);
            // Too many on trial would take over single inputs, and leave no noise to judge by.
            let trials = (2 + used.len() / 4).min(noise.dimensions / 5);
            let most = if is_exploring { trials } else { used.len().max(8) };
            let promise = |part: &[T]| if is_exploring { 0.0 } else { noise.to_join(part) };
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
            self.postpone();
        }
    }
}

/// The units that the others could replace at a cost in error no greater than noise.
///
/// A unit is worth what is new in its activity times what is new in its part. Only non-negative
/// combinations of the others count: all the rows of a grid add up to all its columns, yet each bar
/// is a part.
fn surplus_units<T: Real>(
    encoder: &Encoder<T>,
    moments: &Moments<T>,
    used: &[usize],
    noise: &Noise,
) -> Vec<usize> {
    let overlaps = encoder.overlaps();
    let moment = |i: usize, j: usize| -> f64 { moments.units[(used[i], used[j])].into() };
    let parts = Directions::new(used.len(), |i, j| overlaps[(used[i], used[j])].into());
    let activity = Directions::new(used.len(), moment);
    // Worth is measured in units of what it takes to stay.
    let energy =
        |index: usize| moment(index, index) / noise.to_stay(encoder.parts.row(used[index]));
    let worth = |index: usize, present: &[bool]| {
        energy(index) * parts.cone_distance(index, present) * activity.cone_distance(index, present)
    };
    let mut present = vec![true; used.len()];
    let (part_bounds, activity_bounds) = (parts.span_distances(), activity.span_distances());
    let mut suspects: Vec<(f64, usize)> = (0..used.len())
        .filter(|&index| energy(index) * part_bounds[index] * activity_bounds[index] < 1.0)
        .map(|index| (worth(index, &present), index))
        .filter(|&(worth, _)| worth < 1.0)
        .collect();
    suspects.sort_by(|first, second| first.0.total_cmp(&second.0));
    // Retiring a few at a time lets the rest settle, and show their true worth.
    let most = used.len().div_ceil(4).min(used.len().saturating_sub(1));
    let mut surplus = Vec::new();
    for (_, index) in suspects {
        // Those already retired can no longer stand in for this one.
        if surplus.len() < most && worth(index, &present) < 1.0 {
            present[index] = false;
            surplus.push(used[index]);
        }
    }
    surplus
}

/// The unit whose activity follows most closely from the others', if any all but does.
pub(super) fn dependent_unit<T: Real>(moments: &Moments<T>, used: &[usize]) -> Option<usize> {
    let activity = Directions::new(used.len(), |i, j| moments.units[(used[i], used[j])].into());
    let distances = used.iter().zip(activity.span_distances());
    let (&unit, distance) = distances.min_by(|first, second| first.1.total_cmp(&second.1))?;
    (distance < 2e-3).then_some(unit)
}

/// Non-negative parts that would each explain more than their `promise` of the residual.
///
/// Each is found on half of the rows and judged on the other half, where noise cannot flatter it.
fn missing_parts<T: Real>(
    residual: &mut RowMatrix<T>,
    promise: impl Fn(&[T]) -> f64,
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
        if energy(&amounts[half..]) <= promise(&part) * (count - half) as f64 {
            return None;
        }
        for (row, &amount) in residual.as_mut_slice().chunks_exact_mut(inputs).zip(&amounts) {
            simd::add_scaled(row, -amount, &part);
        }
        Some(part)
    })
}
