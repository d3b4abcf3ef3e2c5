//! Rate units, by the classical Runge-Kutta method, which keeps any linear invariant to rounding.

use linalg_core::{RowMatrix, View, simd};

use super::{Clock, Units};
use crate::network::Weights;

/// Each trial's activity at each recorded time, for up to `W` trials side by side.
pub(super) fn run<const W: usize>(
    weights: &Weights,
    starts: View<'_, f64>,
    clock: Clock,
    units: Units<'_>,
) -> Vec<RowMatrix> {
    let (trials, neurons, step) = (starts.nrows(), starts.ncols(), clock.step);
    let mut state =
        RowMatrix::from_fn(neurons, W, |neuron, trial| starts[(trial.min(trials - 1), neuron)]);
    let [mut rates, mut change, mut next] = [(); 3].map(|()| state.clone());
    let [state, rates, change, next] =
        [&mut state, &mut rates, &mut change, &mut next].map(RowMatrix::as_mut_slice);
    let mut activity = vec![RowMatrix::zeros(clock.intervals + 1, neurons); trials];
    for time in 0..=clock.intervals {
        for _ in 0..if time == 0 { 0 } else { clock.steps_an_interval } {
            for (share, reach) in
                [(1.0 / 6.0, 0.5), (1.0 / 3.0, 0.5), (1.0 / 3.0, 1.0), (1.0 / 6.0, 0.0)]
            {
                units.apply(rates);
                weights.apply::<W>(rates, change);
                simd::vectorized(
                    #[inline(always)]
                    || {
                        for (((rate, next), input), state) in
                            rates.iter_mut().zip(&mut *next).zip(&*change).zip(&*state)
                        {
                            let slope = input - *rate;
                            *next += share * step * slope;
                            *rate = state + reach * step * slope;
                        }
                    },
                );
            }
            state.copy_from_slice(next);
            rates.copy_from_slice(next);
        }
        for (trial, activity) in activity.iter_mut().enumerate() {
            activity
                .row_mut(time)
                .iter_mut()
                .zip(state.as_chunks::<W>().0)
                .for_each(|(out, lanes)| *out = lanes[trial]);
        }
    }
    activity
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
