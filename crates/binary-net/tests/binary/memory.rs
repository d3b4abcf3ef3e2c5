use std::f64::consts::{FRAC_2_PI, PI};

use binary_net::{MeanField, Network, Pairs, RandomNetwork, Readout, Synapse};

use crate::{Outcome, assert_near};

#[test]
fn the_theory_has_its_reference_values() -> Outcome {
    let theory = MeanField::new(1.0, 1.0)?;
    assert_near(theory.fixed_point(), 0.2102, 1e-4);
    assert_near(theory.slope(), 0.519, 5e-4);
    assert_near(theory.memory_per_log_units(), 0.76, 5e-3);
    for (found, expected) in theory.distances().zip([0.5, 0.333, 0.268, 0.239, 0.224]) {
        assert_near(found, expected, 1e-3);
    }
    for (units, expected) in [(128, 2.44), (512, 3.43), (2048, 4.45), (8192, 5.49)] {
        assert_near(theory.memory_time(units)?, expected, 0.01);
    }
    Ok(())
}

#[test]
fn the_map_is_the_angle_between_the_fields_and_the_slope_its_derivative() -> Outcome {
    for (w, u, c) in [(1.0, 0.0, 1.0), (2.0, 0.5, 1.0), (1.0, 3.0, 0.4), (1.0, 1.0, 0.0)] {
        let theory = MeanField::new(w, u)?.with_input_correlation(c)?;
        for d in [0.01, 0.3, 0.9] {
            let cosine = (w * w * (1.0 - 2.0 * d) + c * u * u) / (w * w + u * u);
            assert_near(theory.next_distance(d)?, cosine.acos() / PI, 1e-12);
        }
        let at = |offset: f64| theory.next_distance(theory.fixed_point() + offset);
        assert_near(at(0.0)?, theory.fixed_point(), 1e-14);
        assert_near((at(1e-6)? - at(-1e-6)?) / 2e-6, theory.slope(), 1e-8);
    }
    assert_near(MeanField::new(1.0, 0.0)?.slope(), FRAC_2_PI, 1e-12);
    assert_near(MeanField::new(1.0, 1e6)?.slope(), 0.5, 1e-9);
    Ok(())
}

#[test]
fn pairs_follow_the_theory() -> Outcome {
    let network = RandomNetwork::new(4096).in_degree(200.0).run()?;
    for (input_sd, correlation) in [(1.0, 1.0), (2.0, 0.7)] {
        let theory = MeanField::new(1.0, input_sd)?.with_input_correlation(correlation)?;
        let found = Pairs::new().input_sd(input_sd).input_correlation(correlation).run(&network)?;
        for (&found, expected) in found.means().iter().zip(theory.distances()) {
            assert_near(found, expected, 0.004);
        }
        assert_near(found.settled_spread() / theory.spread(4096)?, 1.0, 0.06);
        assert_near(found.memory_time().unwrap(), theory.memory_time(4096)?, 0.25);
    }
    Ok(())
}

#[test]
fn ordered_and_unsettled_runs_have_no_memory_time() -> Outcome {
    let ordered = RandomNetwork::new(500).in_degree(2.0).recurrent_sd(0.1).run()?;
    let merged = Pairs::new().run(&ordered)?;
    assert_eq!((merged.settled_mean(), merged.memory_time()), (0.0, None));
    let chaotic = RandomNetwork::new(8192).in_degree(100.0).run()?;
    for steps in 0..6 {
        assert_eq!(Pairs::new().steps(steps).run(&chaotic)?.memory_time(), None, "{steps}");
    }
    Ok(())
}

#[test]
fn a_shift_register_recalls_one_input_a_unit() -> Outcome {
    // The input is too weak to sway any unit but the first, which has no other.
    let chain = Vec::from_iter((1..6).map(|to| Synapse { from: to - 1, to, weight: 100.0 }));
    let recall = Readout::new().delays(9).ridge(0.0).run(&Network::from_synapses(6, &chain)?)?;
    for (delay, &found) in recall.by_delay.iter().enumerate() {
        assert_near(found, f64::from(delay < 6), 0.01);
    }
    // Without synapses all units are copies, so the normal equations are singular.
    let copies = Readout::new().ridge(0.0).run(&Network::from_synapses(40, &[])?)?;
    assert_near(copies.capacity(), 1.0, 0.04);
    Ok(())
}

/// The references are single networks in NumPy, so they have scatter of their own.
#[test]
fn capacity_has_its_reference_values() -> Outcome {
    for (units, in_degree, expected) in [(128, 128.0, 4.78), (512, 512.0, 6.58), (512, 3.0, 10.68)]
    {
        let mut total = 0.0;
        for seed in 0..4 {
            let network = RandomNetwork::new(units).in_degree(in_degree).seed(seed).run()?;
            total += Readout::new().seed(seed).run(&network)?.capacity();
        }
        assert_near(total / 4.0, expected, 0.1 * expected);
    }
    Ok(())
}
