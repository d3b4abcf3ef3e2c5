//! Small inputs on which other libraries crash, hang or answer wrongly.

use dpp_core::nalgebra::{DMatrix, DVector};
use dpp_core::{CoreError, Dpp, Error, Kernel, Method, Sampling, Select, Until, row_major};

use crate::oracle::{self, LEVEL, Law, assert_close, enumerate, gaussian, minor, p_value};
use crate::samplers::{METHODS, draw};

fn diagonal(entries: &[f64]) -> DMatrix<f64> {
    DMatrix::from_diagonal(&DVector::from_column_slice(entries))
}

fn of_size(kernel: Result<Kernel<'_>, Error>, size: usize) -> Dpp<'_> {
    Dpp::new(kernel.unwrap()).unwrap().with_size(size).unwrap()
}

#[track_caller]
fn assert_law(dpp: &Dpp<'_>, methods: &[Method], law: &Law, tolerance: f64) {
    for (set, &probability) in law {
        assert_close(dpp.log_probability(set).unwrap().exp(), probability, tolerance);
    }
    for &method in methods {
        assert!(p_value(&draw(dpp, method, 3000), law) > LEVEL, "{method:?}");
    }
}

fn first_with_either() -> Law {
    Law::from([(vec![0, 1], 0.5), (vec![0, 2], 0.5)])
}

#[test]
fn two_unrelated_items_give_four_equal_subsets() {
    let identity = diagonal(&[1.0, 1.0]);
    let law = oracle::subsets(2).map(|set| (set, 0.25)).collect();
    assert_law(&Dpp::new(Kernel::dense(&identity).unwrap()).unwrap(), &METHODS, &law, 1e-12);
}

#[test]
fn near_points_are_rarely_drawn_together() {
    let law = Law::from([(vec![0, 1], 0.0083), (vec![0, 2], 0.5280), (vec![1, 2], 0.4637)]);
    assert_law(
        &of_size(Kernel::rbf(row_major(&[0.0, 0.1, 1.0], 3, 1).unwrap(), 1.0), 2),
        &METHODS,
        &law,
        1e-4,
    );
}

#[test]
fn a_pair_of_small_items_has_one_chance_in_nine() {
    let law =
        Law::from([(vec![0, 1], 4.0 / 9.0), (vec![0, 2], 4.0 / 9.0), (vec![1, 2], 1.0 / 9.0)]);
    assert_law(&of_size(Kernel::dense(&diagonal(&[4.0, 1.0, 1.0])), 2), &METHODS, &law, 1e-12);
}

#[test]
fn a_huge_identity_gives_uniform_pairs() {
    let law = enumerate(&diagonal(&[1.0; 4]), |set| set.len() == 2);
    assert_law(&of_size(Kernel::dense(&diagonal(&[1e200; 4])), 2), &METHODS, &law, 1e-12);
}

#[test]
fn half_of_three_hundred_is_uniform_at_any_scale() {
    for scale in [1e-3, 1e3] {
        let matrix = diagonal(&[scale; 300]);
        let dpp = of_size(Kernel::dense(&matrix), 150);
        dpp.inclusion_probabilities()
            .unwrap()
            .into_iter()
            .for_each(|probability| assert_close(probability, 0.5, 1e-12));
        let log_sets: f64 = (1..=150).map(|i| (f64::from(150 + i) / f64::from(i)).ln()).sum();
        assert_close(dpp.log_probability(&Vec::from_iter(0..150)).unwrap(), -log_sets, 1e-9);
        for draws in [1, 400] {
            let samples = draw(&dpp, Method::Auto, draws);
            assert!(samples.iter().all(|sample| sample.len() == 150));
            let has_first =
                samples.iter().map(|sample| vec![usize::from(sample[0] == 0)]).collect::<Vec<_>>();
            assert!(p_value(&has_first, &Law::from([(vec![0], 0.5), (vec![1], 0.5)])) > LEVEL);
        }
    }
}

#[test]
fn a_marginal_kernel_may_have_a_certain_item() {
    let dpp = Dpp::from_marginal(&diagonal(&[1.0, 0.5, 0.5])).unwrap();
    assert_law(
        &dpp.with_size(2).unwrap(),
        &[Method::Auto, Method::AcceptReject],
        &first_with_either(),
        1e-12,
    );
    let free = oracle::subsets(3).filter(|set| set.contains(&0)).map(|set| (set, 0.25)).collect();
    assert_law(&dpp, &[Method::Ldl, Method::Spectral], &free, 1e-12);
    assert_eq!(dpp.given(&[], &[0]).unwrap_err(), Error::ImpossibleCondition(0));
    assert!(matches!(
        Sampling::new().run(&dpp.with_size(0).unwrap()),
        Err(Error::TooManyIncluded { .. })
    ));
}

#[test]
fn a_graded_kernel_keeps_its_rank() {
    for entries in [[1e20, 1.0, 1.0], [1e280, 1e-280, 1e-280]] {
        assert_law(
            &of_size(Kernel::dense(&diagonal(&entries)), 2),
            &METHODS[..4],
            &first_with_either(),
            1e-11,
        );
        assert_law(
            &of_size(Kernel::linear(&diagonal(&entries.map(f64::sqrt))), 2),
            &METHODS[..4],
            &first_with_either(),
            1e-11,
        );
    }
}

#[test]
fn conditioning_keeps_the_original_indices() {
    let identity = diagonal(&[1.0; 3]);
    assert_law(
        &of_size(Kernel::dense(&identity), 2).given(&[0], &[]).unwrap(),
        &METHODS,
        &first_with_either(),
        1e-12,
    );
}

#[test]
fn one_process_serves_several_sizes() {
    let features = gaussian(9, 5, 0);
    let dpp = Dpp::new(Kernel::linear(&features).unwrap()).unwrap();
    for size in [2, 4, 0] {
        let law = enumerate(&oracle::linear(&features), |set| set.len() == size);
        assert_law(&dpp.with_size(size).unwrap(), &METHODS[..1], &law, 1e-10);
    }
}

#[test]
fn duplicates_zero_rows_and_the_full_rank_give_valid_samples() {
    let distinct = gaussian(4, 3, 1);
    let features = DMatrix::from_fn(9, 4, |row, column| {
        if row == 8 || column == 3 { 0.0 } else { distinct[(row % 4, column)] }
    });
    let law = enumerate(&oracle::linear(&features), |set| set.len() == 3);
    assert_law(&of_size(Kernel::linear(&features), 3), &METHODS, &law, 1e-10);
    assert_eq!(of_size(Kernel::cosine(&features), 3).inclusion_probabilities().unwrap()[8], 0.0);
}

#[test]
fn twenty_items_may_have_a_hundred_thousand_features() {
    let features = gaussian(20, 100_000, 2);
    assert_eq!(
        draw(&of_size(Kernel::linear(&features), 20), Method::Auto, 1),
        [Vec::from_iter(0..20)]
    );
    assert_eq!(
        Select::new(20)
            .until(Until::Rank)
            .run(&Kernel::cosine(&features).unwrap())
            .unwrap()
            .indices
            .len(),
        20
    );
}

#[test]
fn a_rounded_gram_matrix_is_accepted_and_keeps_its_rank() {
    for items in [30, 300] {
        let features = gaussian(items, 5, 3);
        let (scaled, single) = (oracle::linear(&features) * 1e9, features.clone().cast::<f32>());
        let rounded = &single * single.transpose();
        let printed =
            oracle::linear(&features).map(|entry| format!("{entry:.6}").parse::<f64>().unwrap());
        let widened = rounded.clone().cast::<f64>();
        for kernel in [
            Kernel::dense(&scaled),
            Kernel::dense(&rounded),
            Kernel::dense(&widened),
            Kernel::dense(&printed),
            Kernel::linear(&single),
        ] {
            let dpp = of_size(kernel, 5);
            assert!(
                draw(&dpp, Method::Auto, 20)
                    .iter()
                    .all(|set| minor(&oracle::linear(&features), set) > 1e-3)
            );
            let past_the_rank = Sampling::new().run(&dpp.with_size(6).unwrap());
            assert_eq!(past_the_rank.unwrap_err(), Error::RankExceeded { size: 6, rank: 5 });
        }
    }
}

#[test]
fn an_indefinite_kernel_names_its_eigenvalue_and_can_be_repaired() {
    let matrix = DMatrix::from_row_slice(3, 3, &[1.0, 0.9, 0.9, 0.9, 1.0, 0.0, 0.9, 0.0, 1.0]);
    let on_demand = Kernel::from_fn(3, |i, j| matrix[(i, j)]).unwrap();
    for error in [
        Kernel::dense(&matrix).unwrap_err(),
        Select::new(3).run(&on_demand).unwrap_err(),
        Dpp::new(on_demand).unwrap_err(),
    ] {
        assert!(error.to_string().contains("-0.273"), "{error}");
    }
    let repaired = Select::new(3).run(&Kernel::repaired(&matrix).unwrap()).unwrap();
    assert_eq!((repaired.indices.len(), repaired.rank_reached), (3, Some(2)));
}

#[test]
fn the_intermediate_sampler_reaches_a_size_above_the_natural_one() {
    let points = gaussian(2000, 2, 4).map(|value| (value * 1e3).rem_euclid(1.0));
    let natural = Dpp::new(Kernel::rbf(&points, 0.3).unwrap()).unwrap();
    assert!(natural.expected_size().unwrap() < 35.0);
    assert_eq!(draw(&natural.with_size(40).unwrap(), Method::Intermediate, 1)[0].len(), 40);
}

#[test]
fn a_tiny_identity_is_picked_whole() {
    assert_eq!(
        Select::new(3)
            .until(Until::Rank)
            .run(&Kernel::dense(&diagonal(&[1e-11; 3])).unwrap())
            .unwrap()
            .indices,
        [0, 1, 2]
    );
}

#[test]
fn rounding_in_a_large_kernel_is_not_picked() {
    for seed in 0..20 {
        let matrix = oracle::linear(&gaussian(40, 2, seed)) * 1e10;
        let picks =
            Select::new(5).until(Until::Rank).run(&Kernel::dense(&matrix).unwrap()).unwrap();
        assert_eq!((picks.indices.len(), picks.stop), (2, Until::Rank));
    }
}

#[test]
fn past_the_rank_it_stops_or_opens_a_window() {
    let features = gaussian(100, 8, 5).cast::<f32>();
    let kernel = Kernel::cosine(&features).unwrap();
    let (stopped, continued) = (
        Select::new(20).until(Until::Rank).run(&kernel).unwrap(),
        Select::new(20).run(&kernel).unwrap(),
    );
    assert_eq!((stopped.indices.len(), stopped.stop), (8, Until::Rank));
    assert_eq!((continued.indices.len(), continued.rank_reached), (20, Some(8)));
    assert!(continued.gains.iter().all(|&gain| gain > -3.0));
}

#[test]
fn three_relevant_items_among_many_are_all_returned() {
    let features = gaussian(100_000, 16, 6).cast::<f32>();
    let mut scores = vec![0.0; 100_000];
    (scores[5], scores[70_000], scores[99_999]) = (0.9, 1.0, 0.95);
    let picks = Select::new(10).scores(&scores).run(&Kernel::cosine(&features).unwrap()).unwrap();
    assert_eq!(picks.indices[..3], [70_000, 99_999, 5]);
    assert!(picks.gains.iter().all(|gain| gain.is_finite()));
}

#[test]
fn tiny_embeddings_still_repel() {
    for scale in [1e-9, 1e-42] {
        let embeddings = [scale, 0.0, scale, 0.0, 0.0f32, scale];
        let kernel = Kernel::cosine(row_major(&embeddings, 3, 2).unwrap()).unwrap();
        assert_eq!(Select::new(2).scores(&[1.0, 0.9, 0.5]).run(&kernel).unwrap().indices, [0, 2]);
    }
}

#[test]
fn nan_in_scores_or_embeddings_is_an_error() {
    let broken = Kernel::cosine(row_major(&[1.0, 0.0, 0.0, f32::NAN], 2, 2).unwrap());
    assert!(matches!(broken, Err(Error::Core(CoreError::NotFinite { row: 1, column: 1, .. }))));
    let identity = diagonal(&[1.0; 2]);
    let picks = Select::new(1).scores(&[0.0, f64::NAN]).run(&Kernel::cosine(&identity).unwrap());
    assert!(matches!(picks, Err(Error::Core(CoreError::Value { index: 1, .. }))));
}

#[test]
fn a_zero_embedding_is_not_novel() {
    let kernel =
        Kernel::cosine(row_major(&[0.0, 0.0, 1.0, 0.0, 1.0, 0.1, 1.0, 0.2], 4, 2).unwrap())
            .unwrap();
    assert_eq!(Select::new(4).scores(&[9.0, 3.0, 2.0, 1.0]).run(&kernel).unwrap().indices[3], 0);
}
