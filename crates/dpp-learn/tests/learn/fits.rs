//! The default learners, and their evaluation.

use std::ops::ControlFlow;

use dpp_learn::nalgebra::DMatrix;
use dpp_learn::{Baskets, CoreError, Error, Evaluate, Kind, Learn, Model, Step};

use crate::oracle::{exact_baskets, random_model, themed_baskets};

const KINDS: [Kind; 3] = [Kind::Full, Kind::LowRank, Kind::Nonsymmetric];

#[test]
fn each_kind_reaches_the_likelihood_of_a_planted_kernel() {
    for (kind, (rank, skew)) in KINDS.into_iter().zip([(6, 0), (2, 0), (1, 1)]) {
        let (planted, kernel) = random_model(6, rank, skew, 7);
        let baskets = exact_baskets(&kernel, 1e5);
        let truth = planted.log_likelihood(&baskets).unwrap();
        let independent = Model::independent(&baskets).log_likelihood(&baskets).unwrap();
        let found = Learn::new().kind(kind).fit(&baskets).unwrap().log_likelihood;
        assert!(truth - found < 0.1 * (truth - independent), "{kind:?}: {found}, not {truth}");
    }
}

#[test]
fn only_the_nonsymmetric_kind_learns_what_goes_together() {
    let (train, test) = (themed_baskets(12, 3000, 0), themed_baskets(12, 1000, 1));
    let score = |kind| {
        let model = Learn::new().kind(kind).fit(&train).unwrap().model;
        Evaluate::new().run(&model, &train, &test).unwrap()
    };
    let (symmetric, skewed) = (score(Kind::Full), score(Kind::Nonsymmetric));
    assert!(
        skewed.log_likelihood > symmetric.log_likelihood + 0.5,
        "{skewed:?} {}",
        symmetric.log_likelihood
    );
    assert!(skewed.model.mean_percentile_rank > Some(90.0), "{skewed:?}");
    assert!(skewed.co_occurrence.mean_percentile_rank > Some(95.0));
    assert!(skewed.co_occurrence.auc > Some(0.75));
    assert!(symmetric.model.mean_percentile_rank < Some(85.0), "{symmetric:?}");
}

#[test]
fn an_unseen_item_is_independent_and_as_if_seen_in_half_a_basket() {
    let baskets = Baskets::new(4, [[0, 1], [1, 3], [0, 1], [0, 3]].repeat(25)).unwrap();
    for kind in KINDS {
        let model = Learn::new().kind(kind).fit(&baskets).unwrap().model;
        assert_eq!([0, 1, 2, 3].map(|item| model.entry(2, item)), [0.0, 0.0, 0.005, 0.0]);
        assert!(model.log_probability(&[0, 1, 2, 3]).unwrap().is_finite());
    }
}

#[test]
fn degenerate_baskets_give_usable_models() {
    let cases =
        [vec![vec![0]], vec![vec![0, 1, 2]; 50], vec![vec![], vec![1]], vec![vec![0], vec![2]]];
    for (sets, kind) in cases.iter().flat_map(|sets| KINDS.map(|kind| (sets, kind))) {
        let baskets = Baskets::new(3, sets).unwrap();
        for learn in [Learn::new(), Learn::new().penalty(0.0).rank(usize::MAX)] {
            let fit = learn.kind(kind).fit(&baskets).unwrap();
            assert!(
                (-2.0..1e-9).contains(&fit.log_likelihood),
                "{learn:?}: {}",
                fit.log_likelihood
            );
            Evaluate::new().run(&fit.model, &baskets, &baskets).unwrap();
        }
    }
}

#[test]
fn bad_settings_are_refused_and_a_fit_can_be_cancelled() {
    let baskets = themed_baskets(2, 50, 0);
    for learn in
        [Learn::new().rank(0), Learn::new().penalty(-1.0), Learn::new().tolerance(f64::NAN)]
    {
        assert!(matches!(learn.fit(&baskets), Err(Error::Core(CoreError::Setting { .. }))));
    }
    let (wide, empty) = (Baskets::new(5000, [[0]]).unwrap(), Baskets::new(5, [[]]).unwrap());
    assert!(matches!(
        Learn::new().kind(Kind::Full).fit(&wide),
        Err(Error::Core(CoreError::Setting { .. }))
    ));
    assert_eq!(Learn::new().fit(&empty), Err(Error::OnlyEmptyBaskets));
    let cancel = |_: Step| ControlFlow::Break(());
    assert_eq!(Learn::new().progress(&cancel).fit(&baskets), Err(CoreError::Cancelled.into()));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let baskets = themed_baskets(300, 30_000, 0);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Learn::new().rank(4).max_iterations(3).fit(&baskets).unwrap())
    });
    assert_eq!(one, three);
}

#[test]
fn an_evaluation_matches_a_count_by_hand() {
    // Popularity ranks 0 above 1 above 2 and 3, which tie. The model ranks the other way round.
    let train = Baskets::new(4, [&[0, 1][..], &[0, 1], &[0, 2], &[3]]).unwrap();
    let test = Baskets::new(4, [[0, 2]]).unwrap();
    let model = Model::new(&[1.0, 2.0, 3.0, 4.0], &DMatrix::zeros(4, 0)).unwrap();
    let found = Evaluate::new().run(&model, &train, &test).unwrap();
    assert_eq!(found.queries, 2);
    assert_eq!(found.popularity.mean_percentile_rank, Some((100.0 + 25.0) / 2.0));
    assert_eq!(found.model.mean_percentile_rank, Some((0.0 + 50.0) / 2.0));
    let (chance, empty) = (0.75 * 0.5 * 0.25 * 0.75, 0.25 * 0.5 * 0.75 * 0.75);
    assert!((found.log_likelihood.exp() - 3.0 / 120.0).abs() < 1e-14);
    assert!((found.independent.exp() - chance).abs() < 1e-14);
    assert!((found.independent_non_empty.exp() - chance / (1.0 - empty)).abs() < 1e-14);

    // Item 2 beats half of the random single items and ties with a quarter.
    let singles = Baskets::new(4, [[2]; 4000]).unwrap();
    let found = Evaluate::new().run(&model, &train, &singles).unwrap().model;
    assert_eq!(found.mean_percentile_rank, None);
    assert!((found.auc.unwrap() - 0.625).abs() < 0.03);
}

#[test]
fn sampled_queries_estimate_the_exact_rank() {
    let (baskets, model) = (themed_baskets(40, 4000, 0), random_model(200, 2, 2, 0).0);
    let [all, some] = [Evaluate::new(), Evaluate::new().queries(2000)]
        .map(|evaluate| evaluate.run(&model, &baskets, &baskets).unwrap());
    assert!(all.queries > 2000 && some.queries == 2000);
    let rank = |found: dpp_learn::Evaluation| found.model.mean_percentile_rank.unwrap();
    assert!((rank(all) - rank(some)).abs() < 2.5);
}

#[test]
fn plain_pairs_are_learned_from_few_baskets() {
    let baskets = Baskets::new(16, (0..400).map(|basket| vec![basket % 8 * 2, basket % 8 * 2 + 1]));
    let model = Learn::new().fit(&baskets.unwrap()).unwrap().model;
    let best = model.recommend(&[4], 2).unwrap();
    assert!(best[0].0 == 5 && best[0].1 > 2.0 * best[1].1, "{best:?}");
}
