use binary_net::nalgebra::DMatrix;
use binary_net::{Input, Network, Pairs, RandomNetwork, Readout, States, Synapse, row_major};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::{Outcome, assert_near};

fn signs(fields: DMatrix<f64>) -> DMatrix<f64> {
    fields.map(|field| if field >= 0.0 { 1.0 } else { -1.0 })
}

/// Small integers, which sum exactly and often tie.
fn integers(rows: usize, columns: usize, density: f64, rng: &mut ChaCha8Rng) -> DMatrix<f64> {
    let mut draw = || f64::from(rng.random_range(-5..=5) * i32::from(rng.random_bool(density)));
    DMatrix::from_fn(rows, columns, |_, _| draw())
}

#[test]
fn runs_equal_a_matrix_product_at_any_shape_and_scale() -> Outcome {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    for (units, trials) in [(1, 1), (2, 3), (17, 128), (50, 129), (131, 300), (270, 64)] {
        for (density, exponent) in [(0.0, -900), (0.1, 0), (0.1, 900), (1.0, 0), (1.0, -900)] {
            let scale = 2f64.powi(exponent);
            let weights = integers(units, units, density, rng) * scale;
            let network = Network::from_matrix(&weights)?;
            assert_eq!(network.to_matrix()?, weights);
            let mut states = States::random(trials, units, rng.random())?;
            let mut expected = states.to_matrix()?;
            for rows in [trials, 1, trials, 1] {
                let currents = integers(rows, units, 0.5, rng) * scale;
                states = network.step(&states, Input::new().currents(&currents))?;
                let each = DMatrix::from_fn(trials, units, |row, at| currents[(row % rows, at)]);
                expected = signs(expected * weights.transpose() + each);
                assert_eq!(states, States::from_matrix(&expected)?, "{units} x {trials}");
            }
        }
    }
    Ok(())
}

#[test]
fn real_weights_differ_from_f64_only_within_rounding_of_zero() -> Outcome {
    for in_degree in [20.0, 300.0] {
        let network = RandomNetwork::new(300).in_degree(in_degree).run()?;
        let states = States::random(200, 300, 0)?;
        let fields = states.to_matrix()? * network.to_matrix()?.transpose();
        let next = network.step(&states, Input::new())?.to_matrix()?;
        assert!(fields.component_mul(&next).min() > -1e-5);
    }
    Ok(())
}

#[test]
fn every_layout_and_a_list_of_synapses_give_one_network() -> Outcome {
    let weights = integers(9, 9, 0.4, &mut ChaCha8Rng::seed_from_u64(1));
    let by_rows = weights.transpose().cast::<f32>();
    let spaced = DMatrix::from_fn(18, 18, |row, column| weights[(row / 2, column / 2)]);
    let mut synapses: Vec<Synapse> = Network::from_matrix(&weights)?.synapses().collect();
    synapses.reverse();
    for network in [
        Network::from_matrix(row_major(by_rows.as_slice(), 9, 9)?)?,
        Network::from_matrix(spaced.view_with_steps((0, 0), (9, 9), (1, 1)))?,
        Network::from_synapses(9, &synapses)?,
    ] {
        assert_eq!(network.to_matrix()?, weights);
    }
    Ok(())
}

#[test]
fn noise_is_normal_into_its_tails() -> Outcome {
    let (units, trials) = (2000, 4096);
    let (network, states) =
        (Network::from_synapses(units, &[])?, States::random(trials, units, 0)?);
    let off =
        network.step(&states, Input::new().currents(&DMatrix::from_element(1, units, -1.0)))?;
    for (seed, z) in (0..).zip([-4.2, -3.0, -1.5, -0.4, 0.0, 0.1, 1.0, 2.2, 4.0]) {
        let bias = DMatrix::from_element(1, units, 3.0 * z);
        let next = network.step(&states, Input::new().noise(3.0, seed).currents(&bias))?;
        let share = next.distances(&off)?.iter().sum::<f64>() / trials as f64;
        let p = Normal::standard().cdf(z);
        assert_near(share, p, 4.5 * (p * (1.0 - p) / (units * trials) as f64).sqrt());
    }
    Ok(())
}

#[test]
fn noise_is_independent_over_units_trials_and_seeds() -> Outcome {
    let (network, states) = (Network::from_synapses(400, &[])?, States::random(400, 400, 0)?);
    let draw = |seed| network.step(&states, Input::new().noise(1.0, seed))?.to_matrix();
    let (x, y) = (draw(0)?, draw(1)?);
    let own = DMatrix::identity(400, 400) * 400.0;
    for products in [&x * x.transpose() - &own, x.transpose() * &x - &own, x.transpose() * y] {
        // Sums of 400 independent signs have an s.d. of 20.
        assert!(products.amax() < 6.0 * 20.0);
        assert_near(products.norm() / 400.0, 20.0, 0.3);
    }
    Ok(())
}

#[test]
fn flips_have_their_probability_and_distances_count_them() -> Outcome {
    let states = States::random(200, 1000, 0)?;
    for p in [0.0, 0.003, 0.3, 0.5, 1.0] {
        let flipped = states.flipped(p, 1)?;
        let counted = (states.to_matrix()? - flipped.to_matrix()?).abs().column_sum() / 2000.0;
        assert_eq!(states.distances(&flipped)?, counted.as_slice());
        assert_near(counted.mean(), p, 4.5 * (p * (1.0 - p) / 2e5).sqrt());
    }
    assert_eq!(states.is_on(199, 7), Some(states.to_matrix()?[(199, 7)] > 0.0));
    assert_eq!(states.is_on(200, 7), None);
    Ok(())
}

#[test]
fn random_networks_have_binomial_degrees_and_the_given_variance() -> Outcome {
    for in_degree in [30.0, 600.0, 1000.0] {
        let settings = RandomNetwork::new(1000).in_degree(in_degree).recurrent_sd(2.0);
        let weights = settings.run()?.to_matrix()?;
        let present = weights.map(|weight| f64::from(weight != 0.0));
        let variance = in_degree * (1.0 - in_degree / 1000.0);
        for degrees in [present.column_sum(), present.row_sum_tr()] {
            assert_near(degrees.mean(), in_degree, 4.5 * (variance / 1000.0).sqrt());
            assert_near(degrees.variance(), variance, 0.2 * variance);
        }
        assert_near(weights.norm_squared() / 1000.0, 4.0, 0.2);
    }
    Ok(())
}

#[test]
fn threads_change_nothing() -> Outcome {
    for in_degree in [60.0, 700.0] {
        let run = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| -> Result<_, binary_net::Error> {
                let network = RandomNetwork::new(700).in_degree(in_degree).run()?;
                Ok((Pairs::new().steps(5).run(&network)?, Readout::new().run(&network)?))
            })
        };
        assert_eq!(run(1)?, run(3)?);
    }
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_network_is_the_same_and_is_checked() -> Outcome {
    let network = RandomNetwork::new(40).in_degree(5.0).run()?;
    let text = serde_json::to_string(&network).unwrap();
    assert!(serde_json::from_str::<Network>(&text).unwrap().synapses().eq(network.synapses()));
    assert!(serde_json::from_str::<Network>(&text.replace(":40,", ":4,")).is_err());
    Ok(())
}
