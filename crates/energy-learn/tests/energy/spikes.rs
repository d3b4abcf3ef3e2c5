use energy_learn::nalgebra::DMatrix;
use energy_learn::{Error, Spike, SpikeInfomax, SpikingLayer, Stop, Timing};

use crate::{assert_is_gradient, uniform};

const TAU: f64 = 5.0;

fn trial(spikes: usize, lines: usize, seed: u64) -> Vec<Spike> {
    let times = uniform(spikes, 1, seed);
    (0..spikes).map(|index| Spike { time: 15.0 * times[index], line: index % lines }).collect()
}

fn layer(seed: u64) -> SpikingLayer {
    SpikingLayer::new(&uniform(4, 3, seed).map(|value| 0.6 + value), TAU).unwrap()
}

fn potential(layer: &SpikingLayer, inputs: &[Spike], outputs: &[Spike], at: Spike) -> f64 {
    let lag = |spike: &Spike| (at.time - spike.time) / TAU;
    let response = |input: &Spike| {
        layer.weights()[(at.line, input.line)] * lag(input) * (1.0 - lag(input)).exp()
    };
    let resets = outputs.iter().filter(|output| output.line == at.line && lag(output) > 0.0);
    inputs.iter().filter(|input| lag(input) > 0.0).map(response).sum::<f64>()
        - resets.map(|output| (-lag(output)).exp()).sum::<f64>()
}

#[test]
fn neurons_fire_at_every_crossing_and_nowhere_else() {
    for seed in 0..10 {
        let (layer, inputs) = (layer(seed), trial(8, 3, seed + 50));
        let outputs = layer.run(&inputs).unwrap();
        assert!(outputs.len() > 4);
        assert!(
            outputs
                .iter()
                .all(|&output| (potential(&layer, &inputs, &outputs, output) - 1.0).abs() < 1e-12)
        );
        let mut grid = (0..4).flat_map(|line| {
            (-1500..6000).map(move |tick| Spike { time: f64::from(tick) / 100.0, line })
        });
        assert!(grid.all(|at| potential(&layer, &inputs, &outputs, at) < 1.0 + 1e-12));
    }
}

#[test]
fn the_jacobian_and_gradient_match_finite_differences_through_resets() {
    for seed in 0..6 {
        let (layer, inputs) = (layer(seed), trial(7, 3, seed + 50));
        let found = layer.sensitivity(&inputs, Timing::Moving).unwrap();
        let times: Vec<f64> = inputs.iter().map(|input| input.time).collect();
        for output in 0..found.outputs.len() {
            assert_is_gradient(found.jacobian.row(output), &times, |times| {
                let moved: Vec<Spike> = inputs
                    .iter()
                    .zip(times)
                    .map(|(&input, &time)| Spike { time, ..input })
                    .collect();
                layer.run(&moved).unwrap()[output].time
            });
        }
        assert_is_gradient(found.gradient.as_slice(), layer.weights().as_slice(), |weights| {
            let moved = SpikingLayer::new(&DMatrix::from_column_slice(4, 3, weights), TAU).unwrap();
            moved.sensitivity(&inputs, Timing::Moving).unwrap().value
        });
    }
}

#[test]
fn the_held_gradient_is_that_of_a_jacobian_at_fixed_times() {
    let (layer, inputs) = (layer(1), trial(6, 3, 2));
    let found = layer.sensitivity(&inputs, Timing::Held).unwrap();
    let outputs = &found.outputs;
    assert_is_gradient(found.gradient.as_slice(), layer.weights().as_slice(), |weights| {
        let drives = DMatrix::from_fn(outputs.len(), 6, |k, l| {
            let lag = (outputs[k].time - inputs[l].time) / TAU;
            f64::from(lag > 0.0)
                * weights[outputs[k].line + 4 * inputs[l].line]
                * (1.0 - lag)
                * (1.0 - lag).exp()
        });
        let resets = DMatrix::from_fn(outputs.len(), outputs.len(), |k, m| {
            f64::from(m < k && outputs[m].line == outputs[k].line)
                * ((outputs[m].time - outputs[k].time) / TAU).exp()
        });
        let system = DMatrix::from_diagonal(&(drives.column_sum() + resets.column_sum())) - resets;
        let jacobian = system.solve_lower_triangular(&drives).unwrap();
        (jacobian.transpose() * jacobian + DMatrix::identity(6, 6) * 0.01).determinant().ln() / 2.0
    });
}

#[test]
fn learning_raises_sensitivity_at_a_controlled_rate_even_from_silence() {
    let trials: Vec<_> = (0..64).map(|seed| trial(6, 6, seed)).collect();
    for start in [0.0, 0.4] {
        let layer =
            SpikingLayer::new(&uniform(6, 6, 0).map(|value| start + 0.1 * value), TAU).unwrap();
        let fit = SpikeInfomax::new().epochs(200).fit(layer, &trials).unwrap();
        assert!(fit.sensitivities[199] > fit.sensitivities[0] + 0.3, "{:?}", fit.sensitivities);
        assert!((0.7..1.6).contains(&fit.spike_counts[199]), "{:?}", fit.spike_counts);
    }
}

#[test]
fn a_layer_that_is_still_losing_sensitivity_has_not_converged() {
    let trials: Vec<_> = (0..16).map(|seed| trial(6, 3, seed)).collect();
    let fit = SpikeInfomax::new().rate_control(0.5, 3.0).epochs(4).fit(layer(0), &trials).unwrap();
    assert!(fit.sensitivities[3] < fit.sensitivities[2] - 0.01, "{:?}", fit.sensitivities);
    assert_eq!(fit.convergence.stop, Stop::IterationLimit);
}

#[test]
fn bad_spikes_are_named_and_none_are_harmless() {
    let stray = [Spike { time: 0.0, line: 3 }];
    assert_eq!(layer(0).run(&stray), Err(Error::NoSuchLine { spike: 0, line: 3, lines: 3 }));
    assert!(layer(0).run(&[Spike { time: f64::NAN, line: 0 }]).is_err());
    assert_eq!(layer(0).sensitivity(&[], Timing::Moving).unwrap().value, 0.0);
    assert!(SpikeInfomax::new().fit(layer(0), &[vec![]]).is_err());
}
