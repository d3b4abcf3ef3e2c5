use linalg_core::simd;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand_distr::{Exp1, Poisson};

use super::Run;
use crate::Error;

/// Fills a `record`, which begins with the start, with the activity at each later time and then
/// with each ON cell's spikes in each interval.
pub(super) fn run(
    run: &Run<'_>,
    record: &mut [f64],
    gain: f64,
    mut rng: ChaCha8Rng,
) -> Result<(), Error> {
    let (Run { weights, clock, .. }, neurons) = (*run, run.weights.len());
    let (activity, counts) = record.split_at_mut((clock.intervals + 1) * neurons);
    let (mut state, mut sent, mut firing) =
        (activity[..neurons].to_vec(), vec![0.0; neurons], Vec::new());
    // A neuron spikes when its rate has used up an exponential wait, so silence needs no random numbers.
    let mut waits: Vec<f64> = (0..neurons).map(|_| rng.sample(Exp1)).collect();
    for interval in 0..clock.intervals {
        for step in 1..=clock.steps_an_interval {
            if step.is_multiple_of(1024) {
                run.reach(interval, true)?;
            }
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
                    return run.reach(interval, false);
                };
                sent[neuron] = spikes.copysign(state[neuron]) / gain;
                counts[interval * neurons + neuron] +=
                    if state[neuron] > 0.0 { spikes } else { 0.0 };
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
        run.reach(interval, state.iter().all(|value| value.is_finite()))?;
        activity[(interval + 1) * neurons..][..neurons].copy_from_slice(&state);
    }
    Ok(())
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
