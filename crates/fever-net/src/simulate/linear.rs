//! Linear dynamics, solved in a small Krylov space. A few dozen products with L then serve for
//! many time constants, where Runge-Kutta steps would take hundreds.

use linalg_core::{RowMatrix, simd};
use nalgebra::{DMatrix, DVector};

use super::{Clock, Run};
use crate::Error;
use crate::network::Krylov;

const BASIS: usize = 26;
/// The error that a step may add, relative to the rate of change at the basis's start.
const TOLERANCE: f64 = 1e-10;

/// Fills a `record`, which begins with the start, with the activity at each later time.
pub(super) fn run(run: &Run<'_>, record: &mut [f64]) -> Result<(), Error> {
    let (Run { weights, clock, .. }, neurons) = (*run, run.weights.len());
    let (mut state, mut done) = (record[..neurons].to_vec(), 0);
    let total = clock.intervals * clock.steps_an_interval;
    while done < total {
        // The space is built on the rate of change, so that all of it leaves the stimulus alone.
        let mut change = vec![0.0; neurons];
        weights.apply::<1>(&state, &mut change);
        simd::add_scaled(&mut change, -1.0, &state);
        let size = change.iter().fold(f64::MIN_POSITIVE, |size, value| value.abs().max(size));
        run.reach(done / clock.steps_an_interval, size < 1e300)?;
        change.iter_mut().for_each(|value| *value /= size);
        let speed = size * simd::dot(&change, &change).sqrt();
        let mut krylov = Krylov::new(weights, &[], change);
        krylov.grow(BASIS);

        let first_row = done / clock.steps_an_interval + 1;
        let offsets = krylov.combine(&coordinates(&krylov, clock, &mut done));
        let last = offsets.nrows() - 1;
        for (offset, row) in (0..last).zip(record[first_row * neurons..].chunks_exact_mut(neurons))
        {
            row.copy_from_slice(&state);
            simd::add_scaled(row, speed, offsets.row(offset));
        }
        simd::add_scaled(&mut state, speed, offsets.row(last));
        run.reach(done / clock.steps_an_interval, state.iter().all(|value| value.is_finite()))?;
    }
    Ok(())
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
