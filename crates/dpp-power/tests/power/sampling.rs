use dpp_power::{Chain, Inclusion, Kernel, PowerDpp, Sampling};
use nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::oracle::{Law, REJECTED, degenerate, determinant, features, process};

#[test]
fn default_draws_fit_the_law_at_every_power() {
    let rows = features(7, 4, 1);
    for power in [0.0, 0.5, 1.0, 2.0, 8.0] {
        for size in [Some(3), None] {
            Law::sized(&rows, power, size).assert_sampled_by(&process(&rows, power, size), 1200);
        }
    }
}

#[test]
fn small_powers_never_draw_a_singular_set() {
    let rows = degenerate();
    for power in [0.0, 0.02, 0.3] {
        for size in [Some(2), Some(3), None] {
            Law::sized(&rows, power, size).assert_sampled_by(&process(&rows, power, size), 1200);
        }
    }
    // The rank is now hidden in a kernel that has been rounded to single precision.
    let kernel = (&rows * rows.transpose()).map(|entry| entry as f32 / 7.0);
    let dpp = PowerDpp::new(Kernel::dense(&kernel).unwrap(), 0.0).unwrap();
    Law::sized(&rows, 0.0, None).assert_sampled_by(&dpp, 1200);
}

#[test]
fn the_count_test_rejects_a_nearby_power() {
    let rows = features(7, 4, 1);
    let draws = Sampling::new().draws(1200).seed(1).run(&process(&rows, 0.8, Some(3))).unwrap();
    assert!(Law::sized(&rows, 0.5, Some(3)).p_value(&draws.sets) < REJECTED);
}

#[test]
fn conditions_are_kept() {
    let rows = features(8, 4, 2);
    for (power, size) in [(0.5, Some(3)), (3.0, Some(3)), (0.5, None)] {
        let allows = |set: &[usize]| {
            set.contains(&5) && !set.contains(&0) && size.is_none_or(|size| size == set.len())
        };
        let dpp = process(&rows, power, size).given(&[5], &[0]).unwrap();
        Law::new(&rows, power, allows).assert_sampled_by(&dpp, 1200);
    }
}

#[test]
fn the_first_draws_of_a_run_fit_too() {
    let rows = features(5, 3, 3);
    let dpp = process(&rows, 1.0, Some(2));
    let run = |seed| Sampling::new().draws(4).seed(seed).run(&dpp).unwrap().sets;
    let draws: Vec<_> = (0..300).flat_map(run).collect();
    assert!(Law::sized(&rows, 1.0, Some(2)).p_value(&draws) > REJECTED);
}

/// Copies of a few rows make enough items for drawing by rejection, and for several tiles.
#[test]
fn many_items_fit_the_law() {
    let kinds = features(6, 3, 4) / 8.0;
    for (items, power, size) in [(1200, 0.5, Some(2)), (600, 2.0, Some(3)), (60, 1.0, None)] {
        let rows = DMatrix::from_fn(items, 3, |item, axis| kinds[(item % 6, axis)]);
        let per_member = (items / 6) as f64 / 64f64.powf(power);
        let whole = Law::sized(&(&kinds * 8.0), power, size).weights.into_iter();
        let law = Law::of(
            whole.map(|(set, weight)| (set.clone(), weight * per_member.powi(set.len() as i32))),
        );
        let mut draws =
            Sampling::new().draws(1000).seed(1).run(&process(&rows, power, size)).unwrap().sets;
        for set in &mut draws {
            set.iter_mut().for_each(|item| *item %= 6);
            set.sort_unstable();
        }
        assert!(law.p_value(&draws) > REJECTED, "{items} items");
    }
}

#[test]
fn tempering_joins_modes_that_the_diagnostic_finds_apart() {
    // Two orthogonal frames, with every mixed set far lighter.
    let halves =
        DMatrix::from_fn(4, 4, |i: usize, j: usize| (-1f64).powi((i & j).count_ones() as i32));
    let rows =
        DMatrix::from_fn(
            8,
            4,
            |i, j| if i < 4 { 2.0 * f64::from(i == j) } else { halves[(i - 4, j)] },
        );
    let dpp = process(&rows, 8.0, Some(4));
    let law = Law::sized(&rows, 8.0, Some(4));
    law.assert_sampled_by(&dpp, 600);
    let untempered =
        |seed| Sampling::new().rungs(1).burn_in(128).seed(seed).run(&dpp).unwrap().diagnostic;
    // All four chains start in one mode an eighth of the time.
    assert!((0..40).filter(|&seed| !untempered(seed).converged).count() >= 28);
}

fn sorted(set: &[usize]) -> Vec<usize> {
    let mut set = set.to_vec();
    set.sort_unstable();
    set
}

#[test]
fn metropolis_moves_fit_the_law() {
    for (rows, power) in [(degenerate(), 0.0), (degenerate(), 0.1), (features(6, 4, 5), 1.5)] {
        for size in [Some(3), None] {
            let dpp = process(&rows, power, size);
            let mut chain = Chain::new(&dpp, 1).unwrap();
            let draws: Vec<_> = (0..1200)
                .map(|_| chain.metropolis(150).map(|_| sorted(chain.members())).unwrap())
                .collect();
            assert!(Law::sized(&rows, power, size).p_value(&draws) > REJECTED, "{power} {size:?}");
        }
    }
}

/// The three-move chain by whole determinants, with the delete factor raised to `sign`.
fn three_moves(rows: &DMatrix<f64>, sign: i32) -> Vec<Vec<usize>> {
    let (mut rng, mut set, n) = (ChaCha8Rng::seed_from_u64(1), Vec::new(), rows.nrows());
    let mut step = || {
        let (m, item, coin) = (set.len() as f64, rng.random_range(0..n), rng.random::<f64>());
        let (full, mut next, mut factor) = (m / n as f64, set.clone(), 1.0);
        // Picking one item of the n supplies one factor of each move's chance.
        match set.iter().position(|&member| member == item) {
            None if coin < (1.0 - full) / 2.0 => {
                next.push(item);
                factor = (m + 1.0) / (n as f64 - m);
            }
            None if coin < 0.5 => next[rng.random_range(0..set.len())] = item,
            Some(position) if coin < full / 2.0 => {
                next.remove(position);
                factor = ((n as f64 - m + 1.0) / m).powi(sign);
            }
            _ => {}
        }
        if rng.random::<f64>() * determinant(rows, &set) < factor * determinant(rows, &next) {
            set = next;
        }
        sorted(&set)
    };
    (0..60_000).map(|_| step()).step_by(50).collect()
}

#[test]
fn the_count_test_rejects_the_reciprocal_delete_factor() {
    let rows = DMatrix::identity(2, 2);
    let law = Law::sized(&rows, 1.0, None);
    assert!(law.p_value(&three_moves(&rows, 1)) > REJECTED);
    assert!(law.p_value(&three_moves(&rows, -1)) < REJECTED);
    law.assert_sampled_by(&process(&rows, 1.0, None), 1200);
}

#[test]
fn updated_factors_do_not_drift() {
    let rows = features(90, 40, 6);
    for size in [Some(8), Some(16), Some(37), None] {
        let dpp = process(&rows, 0.5, size).given(&[3, 70], &[]).unwrap();
        let mut chain = Chain::new(&dpp, 1).unwrap();
        for _ in 0..3 {
            assert!(chain.metropolis(3000).unwrap() > 0);
            chain.walk(500).unwrap();
            let chosen = rows.select_rows(chain.members());
            let truth = 2.0 * chosen.transpose().qr().r().determinant().abs().ln();
            assert!((chain.log_det() - truth).abs() < 1e-8);
        }
    }
}

#[test]
fn inclusion_probabilities_match_enumeration() {
    for (rows, power) in [(degenerate(), 0.0), (features(9, 4, 7), 0.5), (features(9, 4, 7), 3.0)] {
        let law = Law::new(&rows, power, |set| set.len() == 3 && set.contains(&7));
        let dpp = process(&rows, power, Some(3)).given(&[7], &[]).unwrap();
        let found = Inclusion::new().steps(8000).seed(1).run(&dpp).unwrap();
        assert!((found.iter().sum::<f64>() - 3.0).abs() < 1e-9);
        for (item, found) in found.iter().enumerate() {
            let holding = law.weights.iter().filter(|(set, _)| set.contains(&item));
            let truth = holding.map(|(_, weight)| weight).sum::<f64>() / law.total;
            assert!(
                (found - truth).abs() <= 0.05 * truth.sqrt(),
                "{power}, {item}: {found} {truth}"
            );
        }
    }
}

#[test]
fn inclusion_among_many_items_matches_the_ordinary_dpp() {
    let points =
        DMatrix::from_fn(1300, 2, |item, axis| ((item * (7 + 4 * axis)) as f64).sin().powi(3));
    let kernel = Kernel::rbf(&points, 0.7).unwrap();
    let ordinary = dpp_core::Dpp::new(kernel.clone()).unwrap().with_size(12).unwrap();
    let dpp = PowerDpp::new(kernel, 1.0).unwrap().with_size(12).unwrap();
    let found = Inclusion::new().steps(6000).seed(1).run(&dpp).unwrap();
    let truth = ordinary.inclusion_probabilities().unwrap();
    assert!(found.iter().zip(truth).all(|(found, truth)| (found / truth - 1.0).abs() < 0.15));
}
