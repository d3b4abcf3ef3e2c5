//! Linear dynamics, solved in a small Krylov space. A few dozen products with L then serve for
//! many time constants, where Runge-Kutta steps would take hundreds.

use linalg_core::{RowMatrix, simd};
use nalgebra::{DMatrix, DVector};

use super::Clock;
use crate::network::{Krylov, Weights};

const BASIS: usize = 26;
/// The error that a step may add, relative to the rate of change at the basis's start.
const TOLERANCE: f64 = 1e-10;

/// The activity at each recorded time. It ends early, with zeros after NaN, if it diverges.
pub(super) fn run(weights: &Weights, start: &[f64], clock: Clock) -> RowMatrix {
    let neurons = start.len();
    let mut activity = RowMatrix::zeros(clock.intervals + 1, neurons);
    activity.row_mut(0).copy_from_slice(start);
    let (mut state, mut done, total) =
        (start.to_vec(), 0, clock.intervals * clock.steps_an_interval);
    while done < total {
        // The space is built on the rate of change, so that all of it leaves the stimulus alone.
        let mut change = vec![0.0; neurons];
        weights.apply::<1>(&state, &mut change);
        simd::add_scaled(&mut change, -1.0, &state);
        let size = change.iter().fold(f64::MIN_POSITIVE, |size, value| value.abs().max(size));
        if !(size < 1e300 && state.iter().all(|value| value.is_finite())) {
            activity[(done / clock.steps_an_interval + 1, 0)] = f64::NAN;
            break;
        }
        change.iter_mut().for_each(|value| *value /= size);
        let speed = size * simd::dot(&change, &change).sqrt();
        let mut krylov = Krylov::new(weights, &[], change);
        krylov.grow(BASIS);

        let first_row = done / clock.steps_an_interval + 1;
        let offsets = krylov.combine(&coordinates(&krylov, clock, &mut done));
        let last = offsets.nrows() - 1;
        for offset in 0..last {
            activity.row_mut(first_row + offset).copy_from_slice(&state);
            simd::add_scaled(activity.row_mut(first_row + offset), speed, offsets.row(offset));
        }
        simd::add_scaled(&mut state, speed, offsets.row(last));
    }
    activity
}

/// Steps y′ = (H - I)y + e₁ from zero for as long as the space holds the solution. Returns y at
/// each recorded time that it passes, and then where it stopped.
fn coordinates(krylov: &Krylov<'_>, clock: Clock, done: &mut usize) -> RowMatrix {
    let (size, projection) = (krylov.len(), krylov.projection());
    // A last coordinate that stays 1 carries the constant term.
    let generator =
        DMatrix::from_fn(size + 1, size + 1, |row, column| match (row < size, column < size) {
            (true, true) => projection[(row, column)] - f64::from(row == column),
            (_, is_inner) => f64::from(row == 0 && !is_inner),
        });
    let propagator = (generator * clock.step).exp();
    let (mut position, mut rows) =
        (DVector::from_fn(size + 1, |row, _| f64::from(row == size)), Vec::new());
    let first = *done;
    while *done < clock.intervals * clock.steps_an_interval {
        let next = &propagator * &position;
        let is_sound =
            (krylov.leak() * next[size - 1] * clock.step).abs() <= TOLERANCE && next.amax() < 1e3;
        if !is_sound && *done > first {
            break;
        }
        (position, *done) = (next, *done + 1);
        if (*done).is_multiple_of(clock.steps_an_interval) {
            rows.push(position.clone());
        }
    }
    rows.push(position);
    RowMatrix::from_fn(rows.len(), size, |row, column| rows[row][column])
}
