//! Every gradient against finite differences, and every learner against planted parameters.

mod boltzmann;
mod dca;
mod spikes;
mod wake_sleep;

use energy_learn::nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn uniform(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
}

#[track_caller]
fn assert_is_gradient(gradient: &[f64], point: &[f64], function: impl Fn(&[f64]) -> f64) {
    for (index, exact) in gradient.iter().enumerate() {
        let [above, below] = [1e-6, -1e-6].map(|step| {
            let mut moved = point.to_vec();
            moved[index] += step;
            function(&moved)
        });
        let found = (above - below) / 2e-6;
        assert!((found - exact).abs() < 1e-6 * exact.abs().max(1.0), "{index}: {found} {exact}");
    }
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_close =
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < tolerance);
    assert!(is_close && found.len() == expected.len(), "{found:?} {expected:?}");
}

#[cfg(feature = "serde")]
#[test]
fn models_are_saved_whole_and_checked() {
    use energy_learn::{Boltzmann, Groups, SpikingLayer};
    use serde_json::{from_value, json};

    let machine = Boltzmann::try_from(vec![0.1, 0.2, 0.3]).unwrap();
    let layer = SpikingLayer::new(&uniform(2, 3, 0), 5.0).unwrap();
    let groups = Groups::ring(3, 2).unwrap().with_weights(&[0.3, 1.1, 2.7]).unwrap();
    assert_eq!(from_value::<Boltzmann>(json!(machine)).unwrap(), machine);
    assert_eq!(from_value::<SpikingLayer>(json!(layer)).unwrap(), layer);
    assert_eq!(json!(from_value::<Groups>(json!(groups)).unwrap()), json!(groups));
    assert!(from_value::<Boltzmann>(json!([1.0, 2.0])).is_err());
    assert!(
        from_value::<Groups>(json!({"units": 2, "members": [[0, 5]], "log_weights": [0.0]}))
            .is_err()
    );
}
