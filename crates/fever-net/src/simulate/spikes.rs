use linalg_core::{RowMatrix, simd};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand_distr::{Exp1, Poisson};

use super::Clock;
use crate::network::Weights;

/// One trial's activity at each recorded time, and each ON cell's spikes in each interval. The
/// activity ends early, with zeros after NaN, if it diverges.
pub(super) fn run(
    weights: &Weights,
    start: &[f64],
    clock: Clock,
    gain: f64,
    seed: u64,
    trial: usize,
) -> (RowMatrix, Option<RowMatrix>) {
    let neurons = start.len();
    let mut rng = linalg_core::parallel::stream(seed, trial as u64 + 1);
    let (mut activity, mut counts) = (
        RowMatrix::zeros(clock.intervals + 1, neurons),
        RowMatrix::zeros(clock.intervals, neurons),
    );
    activity.row_mut(0).copy_from_slice(start);
    let (mut state, mut sent, mut firing) = (start.to_vec(), vec![0.0; neurons], Vec::new());
    // A neuron spikes when its rate has used up an exponential wait, so silence needs no random numbers.
    let mut waits: Vec<f64> = (0..neurons).map(|_| rng.sample(Exp1)).collect();
    for interval in 0..clock.intervals {
        for _ in 0..clock.steps_an_interval {
            simd::vectorized(
                #[inline(always)]
                || {
                    waits
                        .iter_mut()
                        .zip(&state)
                        .for_each(|(wait, activity)| *wait -= gain * clock.step * activity.abs())
                },
            );
            firing.clear();
            firing.extend((0..neurons).filter(|&neuron| waits[neuron] < 0.0));
            for &neuron in &firing {
                let Some(spikes) = fire(&mut waits[neuron], &mut rng) else {
                    activity[(interval + 1, 0)] = f64::NAN;
                    return (activity, Some(counts));
                };
                sent[neuron] = spikes.copysign(state[neuron]) / gain;
                counts[(interval, neuron)] += if state[neuron] > 0.0 { spikes } else { 0.0 };
            }
            weights.inhibit(&sent, &mut state);
            for &neuron in &firing {
                let size = std::mem::take(&mut sent[neuron]);
                state[neuron] -= size;
                weights
                    .outgoing
                    .line(neuron)
                    .for_each(|(receiver, weight)| state[receiver] += size * weight);
            }
        }
        activity.row_mut(interval + 1).copy_from_slice(&state);
    }
    (activity, Some(counts))
}

/// The spikes that an overrun `wait` stands for, which it then renews. `None` if they are past counting.
fn fire(wait: &mut f64, rng: &mut ChaCha8Rng) -> Option<f64> {
    let mut spikes = 0.0;
    if *wait < -16.0 {
        spikes = rng.sample(Poisson::new(-*wait).ok()?);
        *wait = -f64::MIN_POSITIVE;
    }
    while *wait < 0.0 {
        *wait += rng.sample::<f64, _>(Exp1);
        spikes += 1.0;
    }
    Some(spikes)
}
