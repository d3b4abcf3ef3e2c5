//! Conditioning and draws, against enumeration.

use dpp_learn::{Error, Model, Progress};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::oracle::{determinant, random_model, subsets};

const DRAWS: usize = 20_000;

type Law = Vec<(Vec<usize>, f64)>;

fn law(weight: impl Fn(&[usize]) -> f64, keep: impl Fn(&[usize]) -> bool) -> Law {
    let sets: Vec<_> = subsets(6).into_iter().filter(|set| keep(set)).collect();
    let total: f64 = sets.iter().map(|set| weight(set)).sum();
    sets.iter().map(|set| (set.clone(), weight(set) / total)).collect()
}

fn fits(baskets: &[Vec<usize>], law: &Law) -> bool {
    let count = |set| baskets.iter().filter(|&basket| basket == set).count();
    assert_eq!(law.iter().map(|(set, _)| count(set)).sum::<usize>(), DRAWS);
    let terms = law.iter().map(|(set, chance)| (count(set) as f64, chance * DRAWS as f64));
    let statistic: f64 = terms.map(|(found, mean)| (found - mean).powi(2) / mean).sum();
    ChiSquared::new(law.len() as f64 - 1.0).unwrap().sf(statistic) > 1e-4
}

#[test]
fn a_condition_gives_the_enumerated_law() {
    for (rank, skew) in [(0, 0), (3, 0), (1, 2)] {
        let (model, kernel) = random_model(6, rank, skew, 1);
        let given = model.given(&[4, 1], &[2]).unwrap();
        let keep = |set: &[usize]| set.contains(&1) && set.contains(&4) && !set.contains(&2);
        let law = law(|set| determinant(&kernel, set), keep);
        for set in subsets(6) {
            let chance = law.iter().find(|entry| entry.0 == set).map_or(0.0, |entry| entry.1);
            assert!((given.log_probability(&set).unwrap().exp() - chance).abs() < 1e-12);
        }
        for (item, found) in given.inclusion_probabilities().unwrap().into_iter().enumerate() {
            let holding = law.iter().filter(|entry| entry.0.contains(&item));
            assert!((found - holding.map(|entry| entry.1).sum::<f64>()).abs() < 1e-12);
        }
        assert!(fits(&given.sample(DRAWS, None, 0, Progress::default()).unwrap(), &law));
    }
}

#[test]
fn draws_feel_the_skew_part_at_any_size() {
    let (model, kernel) = random_model(6, 2, 2, 2);
    let (free, symmetric) = (model.given(&[], &[]).unwrap(), (&kernel + kernel.transpose()) / 2.0);
    for size in [None, Some(2), Some(5)] {
        let baskets = free.sample(DRAWS, size, 0, Progress::default()).unwrap();
        let keep = |set: &[usize]| size.is_none_or(|size| size == set.len());
        assert!(fits(&baskets, &law(|set| determinant(&kernel, set), keep)));
        assert!(!fits(&baskets, &law(|set| determinant(&symmetric, set), keep)));
    }
}

#[test]
fn a_mixture_of_sizes_draws_each_in_its_share() {
    let model = random_model(6, 3, 0, 4).0.with_sizes(&[0.0, 3.0, 0.0, 1.0]).unwrap();
    let baskets = model.given(&[], &[]).unwrap().sample(DRAWS, None, 0, Progress::default());
    let (baskets, keep) = (baskets.unwrap(), |set: &[usize]| [1, 3].contains(&set.len()));
    assert!(fits(&baskets, &law(|set| model.log_probability(set).unwrap().exp(), keep)));
    assert!(!fits(&baskets, &law(|set| determinant(&model.to_matrix().unwrap(), set), keep)));
}

#[test]
fn what_is_impossible_is_refused() {
    let (model, _) = random_model(6, 2, 0, 3);
    assert_eq!(model.given(&[1], &[1]).unwrap_err(), Error::ImpossibleBasket);
    assert!(model.given(&[], &[6]).is_err());
    let [v, ..] = model.factors();
    let narrow = Model::new(&[0.0; 6], &v).unwrap();
    for size in [0, 3, 7] {
        assert!(
            narrow.given(&[0], &[]).unwrap().sample(1, Some(size), 0, Progress::default()).is_err()
        );
    }
    let mixture = model.with_sizes(&[0.0, 1.0, 1.0]).unwrap();
    assert_eq!(mixture.given(&[1], &[]).unwrap_err(), Error::MixedSizes);
}
