//! Rate units, by the Dormand-Prince method. It chooses its own steps, interpolates the recorded
//! times, and like every Runge-Kutta method keeps a linear invariant to rounding.

use linalg_core::{RowMatrix, simd};

use super::{Run, Units};
use crate::Error;

/// The error that a step may add, relative to the activity.
const TOLERANCE: f64 = 2e-6;

/// How each stage mixes the slopes before it. The last gives the step's end.
const STAGES: [&[f64]; 6] = [
    &[0.2],
    &[0.075, 0.225],
    &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0],
    &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0],
    &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0],
    &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0],
];
/// The mix that estimates a step's error.
const ERROR: [f64; 7] = [
    71.0 / 57600.0,
    0.0,
    -71.0 / 16695.0,
    71.0 / 1920.0,
    -17253.0 / 339_200.0,
    22.0 / 525.0,
    -0.025,
];
/// The mix that raises cubic interpolation within a step to fourth order.
const BULGE: [f64; 7] = [
    -12_715_105_075.0 / 11_282_082_432.0,
    0.0,
    87_487_479_700.0 / 32_700_410_799.0,
    -10_690_763_975.0 / 1_880_347_072.0,
    701_980_252_875.0 / 199_316_789_632.0,
    -1_453_857_185.0 / 822_651_844.0,
    69_997_945.0 / 29_380_423.0,
];

/// Fills the `records` of up to `W` trials side by side. Each begins with its start.
pub(super) fn run<const W: usize>(
    run: &Run<'_>,
    records: &mut [&mut [f64]],
    units: Units<'_>,
) -> Result<(), Error> {
    let (Run { weights, clock, .. }, neurons) = (*run, run.weights.len());
    let mut state = RowMatrix::from_fn(neurons, W, |neuron, trial| {
        records[trial.min(records.len() - 1)][neuron]
    });
    let [mut next, mut scratch] = [(); 2].map(|()| state.clone());
    let mut slopes = RowMatrix::zeros(7, neurons * W);
    let slope_at = |point: &RowMatrix, rates: &mut RowMatrix, slope: &mut [f64]| {
        let rates = rates.as_mut_slice();
        rates.copy_from_slice(point.as_slice());
        units.apply(rates);
        weights.apply::<W>(rates, slope);
        simd::add_scaled(slope, -1.0, rates);
    };
    slope_at(&state, &mut scratch, slopes.row_mut(0));

    let (mut time, mut step, mut recorded) = (0.0, clock.longest_step.min(0.1), 1);
    while recorded <= clock.intervals {
        for (stage, mix) in STAGES.iter().enumerate() {
            advance(&state, step, mix, &slopes, &mut next);
            slope_at(&next, &mut scratch, slopes.row_mut(stage + 1));
        }
        let excess = worst_error::<W>(&state, step, &slopes, &mut scratch) / TOLERANCE;
        run.reach(recorded - 1, excess.is_finite())?;
        // A jump in f can keep the estimate from ever falling, so a tiny step always passes.
        if excess <= 1.0 || step <= 1e-4 * clock.longest_step {
            while recorded <= clock.intervals && recorded as f64 * clock.interval <= time + step {
                let share = (recorded as f64 * clock.interval - time) / step;
                advance(&state, step, &interpolation(share), &slopes, &mut scratch);
                let lanes = scratch.as_slice().as_chunks::<W>().0;
                for (trial, record) in records.iter_mut().enumerate() {
                    let row = record[recorded * neurons..].iter_mut();
                    row.zip(lanes).for_each(|(out, lanes)| *out = lanes[trial % W]);
                }
                recorded += 1;
            }
            time += step;
            std::mem::swap(&mut state, &mut next);
            slopes.as_mut_slice().copy_within(6 * neurons * W.., 0);
        }
        step = (step * (0.9 * excess.powf(-0.2)).clamp(0.2, 5.0))
            .clamp(1e-4 * clock.longest_step, clock.longest_step);
    }
    Ok(())
}

/// Sets `out` to `state` plus `step` times a mix of the slopes.
fn advance(state: &RowMatrix, step: f64, mix: &[f64], slopes: &RowMatrix, out: &mut RowMatrix) {
    let weights: Vec<f64> = mix.iter().map(|weight| step * weight).collect();
    out.as_mut_slice().copy_from_slice(state.as_slice());
    simd::add_combination(out.as_mut_slice(), &weights, &slopes.first_rows(mix.len()));
}

/// The largest relative error of the step among the trials.
fn worst_error<const W: usize>(
    state: &RowMatrix,
    step: f64,
    slopes: &RowMatrix,
    scratch: &mut RowMatrix,
) -> f64 {
    scratch.as_mut_slice().fill(0.0);
    simd::add_combination(
        scratch.as_mut_slice(),
        &ERROR.map(|weight| step * weight),
        &slopes.first_rows(7),
    );
    let [errors, sizes] = [&*scratch, state].map(|values| {
        let rows = values.as_slice().as_chunks::<W>().0.iter();
        rows.fold([0.0; W], |sums, lanes| {
            std::array::from_fn(|lane| sums[lane] + lanes[lane].abs())
        })
    });
    let shares =
        errors.iter().zip(sizes).map(|(error, size)| error / (size + error).max(f64::MIN_POSITIVE));
    shares.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
}

/// The mix of slopes that leads to a point `share` of the way through a step.
fn interpolation(share: f64) -> [f64; 7] {
    let rest = 1.0 - share;
    std::array::from_fn(|slope| {
        let (whole, first, last) = (
            STAGES[5].get(slope).copied().unwrap_or(0.0),
            f64::from(slope == 0),
            f64::from(slope == 6),
        );
        share
            * (whole
                + rest
                    * (first - whole + share * (2.0 * whole - first - last + rest * BULGE[slope])))
    })
}

impl Units<'_> {
    /// Replaces activities with rates.
    pub(super) fn apply(self, values: &mut [f64]) {
        match self {
            Self::Linear | Self::Spiking { .. } => {}
            Self::Rectified => {
                values.iter_mut().for_each(|value| *value = if *value < 0.0 { 0.0 } else { *value })
            }
            Self::Tanh => simd::tanh_in_place(values),
            Self::Custom(function) => values.iter_mut().for_each(|value| *value = function(*value)),
        }
    }
}
