use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use stable_poly::CoreError;
use stable_poly::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::oracle::*;

fn p_value(state: impl Exchange, law: &Explicit) -> f64 {
    const DRAWS: usize = 4000;
    let (mut walk, rng) = (Walk::new(state), &mut rng(0));
    let counts =
        (0..DRAWS).map(|_| walk.advance(15, rng).iter().copied().sorted().collect_vec()).counts();
    assert!(counts.keys().all(|set| law.log_weight(set).is_finite()));
    let scale = DRAWS as f64 / law.log_total().unwrap().exp();
    let misfit = |(set, weight): (&[usize], f64)| {
        (*counts.get(set).unwrap_or(&0) as f64 - scale * weight).powi(2) / (scale * weight)
    };
    ChiSquared::new(law.terms().len() as f64 - 1.0).unwrap().sf(law.terms().map(misfit).sum())
}

#[test]
fn draws_follow_the_measure_and_not_another() {
    let law = Explicit::expand(&dpp(6, 8, Some(3), 0.3, 0).0).unwrap();
    let start = || WeightedSet::new(&law, &[0, 1, 2]).unwrap();
    assert!(p_value(start(), &law) > 1e-3);
    assert!(p_value(start(), &law.powered(0.7).unwrap()) < 1e-6);
    assert!(p_value(Base::new(&Oracle(7, fano_independent)), &fano()) > 1e-3);
    let many = Explicit::new(70, (0..70).map(|item| ([item], (1 + item % 3) as f64))).unwrap();
    assert!(p_value(WeightedSet::new(&many, &[0]).unwrap(), &many) > 1e-3);
}

#[test]
fn the_gap_and_the_mixing_time_meet_their_bounds() {
    for (seed, power) in (0..4).cartesian_product([0.0, 0.5, 1.0]) {
        let law =
            Explicit::expand(&dpp(7, 3, Some(3), 1.0, seed).0).unwrap().powered(power).unwrap();
        let (sets, weights): (Vec<_>, Vec<_>) = law.terms().unzip();
        let target = DVector::from_vec(weights) / law.log_total().unwrap().exp();
        let mut moves = DMatrix::<f64>::zeros(sets.len(), sets.len());
        for (from, position) in (0..sets.len()).cartesian_product(0..3) {
            let (mut state, mut ups) = (WeightedSet::new(&law, sets[from]).unwrap(), [0.0; 7]);
            state.remove(position);
            state.up_weights(&mut ups);
            for item in (0..7).filter(|&item| ups[item] > 0.0) {
                let set = state.members().iter().copied().chain([item]).sorted().collect_vec();
                moves[(sets.binary_search(&set.as_slice()).unwrap(), from)] +=
                    ups[item] / ups.iter().sum::<f64>() / 3.0;
            }
        }
        let symmetric = DMatrix::from_fn(sets.len(), sets.len(), |i, j| {
            moves[(i, j)] * (target[j] / target[i]).sqrt()
        });
        let values = symmetric.symmetric_eigenvalues();
        assert_eq!(values.iter().filter(|&&value| value > 2.0 / 3.0 + 1e-9).count(), 1);
        let (worst, least) = target.argmin();
        let after = moves.pow(mixing_steps(3, least.ln(), 0.01).unwrap() as u32);
        assert!((after.column(worst) - &target).abs().sum() / 2.0 <= 0.01);
    }
}

#[test]
fn bases_are_counted_within_their_bounds() {
    fn check(matroid: &impl Matroid, count: f64) {
        for steps in [0, 1, 5] {
            assert!(
                Solver::new()
                    .max_iterations(steps)
                    .bases(matroid)
                    .unwrap()
                    .range
                    .contains(count.ln())
            );
        }
        let found = Counting::new().run(matroid).unwrap();
        let (bounds, rank) = (&found.bounds, Base::new(matroid).members().len() as f64);
        assert!(
            bounds.range.contains(count.ln()) && bounds.convergence.stop == Stop::Converged,
            "{found:?}"
        );
        assert!(
            bounds.range.lower >= (bounds.range.upper / 2.0).max(bounds.range.upper - rank) - 0.05
        );
        assert!(found.standard_error < 0.02, "{found:?}");
        assert_close(found.log_value, count.ln(), 4.0 * found.standard_error + 1e-8);
    }
    check(&Oracle(7, fano_independent), 28.0);
    check(&complete_graph(4), 16.0);
    check(&complete_graph(10), 1e8);
    check(&PartitionMatroid::new(&[0, 1, 1, 2, 2, 2, 2, 3], &[1, 1, 2, 0]).unwrap(), 12.0);
    check(&Elementary::new(40, 3).unwrap(), 9880.0);
    check(&Elementary::new(0, 0).unwrap(), 1.0);
    check(&dpp(6, 3, None, 1.0, 0).0, 20.0);
}

#[test]
fn a_walk_needs_a_possible_start() {
    assert_eq!(WeightedSet::new(fano(), &[0, 1, 2]).err(), Some(Error::ImpossibleStart));
    assert_eq!(
        WeightedSet::new(fano(), &[0, 0, 2]).err(),
        Some(Error::Core(CoreError::RepeatedItem(0)))
    );
}
