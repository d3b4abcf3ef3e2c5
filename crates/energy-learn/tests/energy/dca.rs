use energy_learn::infomax::Density;
use energy_learn::nalgebra::DMatrix;
use energy_learn::{Dca, EnergyModel, Error, Groups, Stop, WakeSleep, Weighing};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::{assert_close, assert_is_gradient, uniform};

/// Draws by plain Metropolis moves, one unit at a time.
fn draws(groups: &Groups, count: usize) -> DMatrix<f64> {
    let (mut rng, units) = (ChaCha8Rng::seed_from_u64(0), EnergyModel::dimension(groups));
    let (mut state, mut draws) = (vec![0.0; units], DMatrix::zeros(count, units));
    let mut energy = groups.energy(&state);
    for row in 0..count {
        for unit in (0..4).flat_map(|_| 0..units) {
            let old = state[unit];
            state[unit] += rng.random_range(-2.0..2.0);
            match groups.energy(&state) {
                moved if rng.random::<f64>().ln() < energy - moved => energy = moved,
                _ => state[unit] = old,
            }
        }
        draws.row_mut(row).copy_from_slice(&state);
    }
    draws
}

#[test]
fn every_derivative_of_the_energy_matches_finite_differences() {
    let groups =
        Groups::torus(2, 3, 2).unwrap().with_weights(&[0.5, 1.0, 1.5, 2.0, 0.7, 0.2]).unwrap();
    let state = uniform(1, 6, 0).as_slice().to_vec();
    let [mut in_weights, mut in_state, mut score, mut slope] = [[0.0; 6]; 4];
    groups.add_gradient(&state, 1.0, &mut in_weights);
    assert_is_gradient(&in_weights, groups.parameters(), |logs| {
        let mut moved = groups.clone();
        moved.parameters_mut().copy_from_slice(logs);
        moved.energy(&state)
    });
    groups.state_gradient(&state, &mut in_state);
    assert!(
        (groups.evaluate(6, &state, &mut score, &mut slope) - groups.energy(&state)).abs() < 1e-12
    );
    for gradient in [in_state, score] {
        assert_is_gradient(&gradient, &state, |state| groups.energy(state));
    }
    assert_is_gradient(&slope[..1], &state, |state| {
        let mut score = [0.0; 6];
        groups.state_gradient(state, &mut score);
        score[0]
    });
}

#[test]
fn score_matching_and_sleep_recover_planted_weights() {
    let (ring, truth) = (Groups::ring(4, 2).unwrap(), [0.5, 1.0, 1.5, 2.0]);
    let sources = draws(&ring.clone().with_weights(&truth).unwrap(), 60_000);
    assert_close(&ring.clone().matched(&sources).unwrap().weights(), &truth, 0.12);
    assert_close(&WakeSleep::new().fit(ring, &sources).unwrap().model.weights(), &truth, 0.12);
}

#[test]
fn a_mixed_ring_is_unmixed_in_its_order() {
    let ring = Groups::ring(8, 2).unwrap();
    let truth = [0.4, 1.6, 0.9, 1.3, 0.4, 0.8, 1.7, 1.0];
    let (sources, mixing) =
        (draws(&ring.clone().with_weights(&truth).unwrap(), 100_000), uniform(8, 8, 1));
    for weighing in [Weighing::ScoreMatching, Weighing::Sleep, Weighing::Fixed] {
        let fit = Dca::new(ring.clone())
            .weighing(weighing)
            .fit(&(&sources * mixing.transpose()))
            .unwrap();
        assert_eq!(fit.convergence.stop, Stop::Converged, "{weighing:?}");
        let product = (fit.model.unmixing() * &mixing).abs();
        assert!(product.row_iter().all(|row| row.max() > 0.99 * row.norm()));
        let order: Vec<usize> = product.row_iter().map(|row| row.transpose().imax()).collect();
        assert!(
            (0..8).all(|unit| matches!(order[unit].abs_diff(order[(unit + 1) % 8]), 1 | 7)),
            "{order:?}"
        );
        // Group g holds the sources g and g + 1, in either direction round the ring.
        let planted = |members: &[usize]| {
            let (first, second) = (order[members[0]], order[members[1]]);
            truth[if (first + 1) % 8 == second { first } else { second }]
        };
        let (found, members) = (fit.groups.weights(), fit.groups.members());
        let factor = truth.iter().sum::<f64>() / found.iter().sum::<f64>();
        let errors = members
            .iter()
            .zip(found)
            .map(|(members, found)| (factor * found - planted(members)).powi(2));
        let error = (errors.sum::<f64>() / 8.0).sqrt();
        // Equal weights miss by 0.46.
        assert_eq!(error < 0.23, weighing != Weighing::Fixed, "{weighing:?}: {error}");
    }
}

#[test]
fn groups_must_cover_their_units() {
    assert_eq!(Groups::new(3, vec![vec![0, 2]]).unwrap_err(), Error::Ungrouped(1));
    assert!(Groups::new(2, vec![vec![0, 1, 2]]).is_err() && Groups::ring(4, 0).is_err());
    assert!(Groups::ring(2, 1).unwrap().matched(&DMatrix::<f64>::zeros(9, 2)).is_err());
}
