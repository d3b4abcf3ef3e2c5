use std::ops::ControlFlow;

use fever_net::nalgebra::DMatrix;
use fever_net::{Connect, CoreError, Dictionary, Error, Network, Rule, Simulate, Step, Units};

use crate::{connect, random};

fn networks() -> [Network; 3] {
    let dictionary = Dictionary::gabor(120, 4, 0).unwrap();
    [Rule::BasisPursuit, Rule::Dale, Rule::Lasso { penalty: 0.05 }]
        .map(|rule| connect(&dictionary, rule))
}

#[test]
fn linear_units_follow_the_matrix_exponential() {
    for network in networks() {
        let generator = network.to_matrix().unwrap() - DMatrix::identity(120, 120);
        for (trials, duration, intervals) in [(1, 10.0, 100), (11, 60.0, 3)] {
            let starts = random(trials, 120, 1);
            let expected = &starts * (&generator * duration).exp().transpose();
            let settings = Simulate::new(duration).intervals(intervals);
            for (settings, tolerance) in [(settings, 1e-9), (settings.step(0.01), 1e-8)] {
                let recording = settings.run(&network, &starts).unwrap();
                assert!((0..trials).all(|trial| {
                    (recording.activity(trial).row(intervals) - expected.row(trial)).amax()
                        < tolerance
                }));
            }
        }
    }
}

#[test]
fn nonlinear_units_follow_small_euler_steps() {
    let [network, ..] = networks();
    let (generator, starts) =
        (network.to_matrix().unwrap() - DMatrix::identity(120, 120), random(3, 120, 2) * 10.0);
    type Function = fn(f64) -> f64;
    let kinds: [(Units<'_>, Function); 3] = [
        (Units::Tanh, f64::tanh),
        (Units::Rectified, |a| a.max(0.0)),
        (Units::Custom(&f64::sin), f64::sin),
    ];
    for (units, function) in kinds {
        let expected = (0..10_000)
            .fold(starts.transpose(), |state, _| &generator * state.map(function) * 1e-4 + state);
        let recording =
            Simulate::new(2.0).intervals(20).units(units).run(&network, &starts).unwrap();
        assert!(
            (recording.activity(2).row(10) - expected.column(2).transpose()).amax() < 1e-3,
            "{units:?}"
        );
        assert!(
            (recording.psth().row(9).transpose() - expected.map(function).column_mean()).amax()
                < 1e-3
        );
    }
}

#[test]
fn every_kind_of_unit_keeps_the_stimulus_with_the_default_step() {
    let [exact, dale, lasso] = networks();
    let stiff = connect(&Dictionary::random(41, 40, 3).unwrap(), Rule::BasisPursuit);
    for units in [Units::Linear, Units::Rectified, Units::Tanh, Units::Spiking { gain: 20.0 }] {
        let settings = Simulate::new(10.0).intervals(5).units(units);
        for network in [&exact, &dale] {
            let recording = settings.run_from_random(network).unwrap();
            assert!(
                recording.drift(network).unwrap() < 1e-9
                    && (0.33..3.0).contains(&recording.activity_change()),
                "{units:?}"
            );
        }
        assert!(settings.run_from_random(&lasso).unwrap().drift(&lasso).unwrap() > 0.01);
    }
    assert!(
        Simulate::new(10.0)
            .units(Units::Tanh)
            .run_from_random(&stiff)
            .unwrap()
            .drift(&stiff)
            .unwrap()
            < 1e-9
    );
    assert!(
        Simulate::new(10.0)
            .units(Units::Custom(&f64::signum))
            .run_from_random(&exact)
            .unwrap()
            .drift(&exact)
            .unwrap()
            < 1e-9
    );
}

#[test]
fn a_fading_stimulus_decays_at_its_rate() {
    let network = Connect::new()
        .rule(Rule::Dale)
        .fade(0.8)
        .run(&Dictionary::random(60, 6, 4).unwrap())
        .unwrap();
    let recording = Simulate::new(5.0).run_from_random(&network).unwrap();
    let stimulus = network.dictionary().decode(&recording.activity(0)).unwrap();
    assert!(
        (stimulus.row(100) - stimulus.row(0) * (-1f64).exp()).amax() < 1e-9
            && recording.drift(&network).unwrap() < 1e-9
    );
}

#[test]
fn an_even_leak_is_drift_and_not_fading() {
    let unconnected = connect(&Dictionary::random(30, 4, 6).unwrap(), Rule::Lasso { penalty: 2.0 });
    assert!(
        Simulate::new(10.0).run_from_random(&unconnected).unwrap().drift(&unconnected).unwrap()
            > 0.999
    );
}

#[test]
fn spikes_are_poisson_and_their_mean_is_linear() {
    // With L = I activity is frozen, so the counts have a known law at any rate.
    let frozen =
        Network::new(Dictionary::random(3, 1, 0).unwrap(), &DMatrix::<f64>::identity(3, 3))
            .unwrap();
    let starts = DMatrix::from_fn(4000, 3, |_, neuron| [0.5, 5000.0, -1.0][neuron]);
    let recording = Simulate::new(1.0)
        .intervals(1)
        .units(Units::Spiking { gain: 6.0 })
        .run(&frozen, &starts)
        .unwrap();
    let counts =
        DMatrix::from_fn(4000, 3, |trial, neuron| recording.spikes(trial).unwrap()[neuron]);
    for (neuron, mean) in [3.0, 30_000.0, 0.0f64].into_iter().enumerate() {
        assert!((recording.psth()[neuron] - mean).abs() <= 5.0 * (mean / 4000.0).sqrt());
        assert!((counts.column(neuron).variance() - mean).abs() <= 0.12 * mean);
    }

    let ([network, ..], start) = (networks(), random(1, 120, 5) * 10.0);
    let settings = Simulate::new(2.0).intervals(1);
    let spiking = settings
        .units(Units::Spiking { gain: 50.0 })
        .run(&network, &start.select_rows(&[0; 200]))
        .unwrap();
    let mean = (0..200).map(|trial| spiking.activity(trial)).sum::<DMatrix<f64>>() / 200.0;
    assert!((mean - settings.run(&network, &start).unwrap().activity(0)).amax() < 0.06);
}

#[test]
fn runaway_activity_and_bad_settings_are_errors() {
    let network =
        Network::new(Dictionary::random(2, 1, 0).unwrap(), &DMatrix::from_element(2, 2, 50.0))
            .unwrap();
    for units in [Units::Linear, Units::Rectified, Units::Spiking { gain: 1.0 }] {
        let run = Simulate::new(20.0).units(units).run(&network, &DMatrix::from_element(1, 2, 9.0));
        assert!(matches!(run, Err(Error::Diverged { .. })), "{units:?}");
    }
    for settings in [
        Simulate::new(f64::NAN),
        Simulate::new(1.0).intervals(0),
        Simulate::new(1.0).step(0.0),
        Simulate::new(1e300),
    ] {
        assert!(matches!(
            settings.run_from_random(&network),
            Err(Error::Core(CoreError::Setting { .. }))
        ));
    }
    assert_eq!(
        Simulate::new(1.0).run(&network, &DMatrix::<f64>::zeros(1, 2)).unwrap().activity(0).amax(),
        0.0
    );
}

#[test]
fn one_long_trial_can_be_cancelled() {
    let network = connect(&Dictionary::random(24, 3, 0).unwrap(), Rule::default());
    let stop = |step: Step| match step.done {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    for units in [Units::Linear, Units::Tanh, Units::Spiking { gain: 5.0 }] {
        let run = Simulate::new(100.0).units(units).progress(&stop).run_from_random(&network);
        assert_eq!(run.err(), Some(CoreError::Cancelled.into()), "{units:?}");
    }
}
