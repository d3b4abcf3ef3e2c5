//! Probabilities and next items, against enumeration.

use dpp_learn::CoreError;
use dpp_learn::nalgebra::DMatrix;
use dpp_learn::{Baskets, Error, Model};

use crate::oracle::{determinant, random_model, subsets};

const SHAPES: [(usize, usize); 5] = [(0, 0), (3, 0), (0, 2), (2, 3), (9, 5)];

#[test]
fn probabilities_match_enumeration() {
    for (rank, skew) in SHAPES {
        let (model, kernel) = random_model(7, rank, skew, 1);
        assert!((model.to_matrix().unwrap() - &kernel).amax() < 1e-13);
        let total: f64 = subsets(7).iter().map(|set| determinant(&kernel, set)).sum();
        for set in subsets(7) {
            let truth = (determinant(&kernel, &set) / total).ln();
            assert!((model.log_probability(&set).unwrap() - truth).abs() < 1e-10, "{set:?}");
        }
    }
}

#[test]
fn next_items_are_ratios_of_determinants() {
    for ((rank, skew), size) in SHAPES.into_iter().zip([2, 0, 5, 12, 19]) {
        let (model, kernel) = random_model(300, rank, skew, 2);
        let basket: Vec<usize> = (0..size).map(|at| at * 47 % 300).collect();
        let with = |item| determinant(&kernel, &[&basket[..], &[item]].concat());
        let truth: Vec<f64> =
            (0..300).map(|item| if basket.contains(&item) { 0.0 } else { with(item) }).collect();
        let (found, total) =
            (model.next_item_probabilities(&basket).unwrap(), truth.iter().sum::<f64>());
        assert!(
            found.iter().zip(&truth).all(|(found, truth)| (found - truth / total).abs() < 1e-10)
        );
    }
}

#[test]
fn recommendations_carry_the_conditional_probability_of_inclusion() {
    for ((rank, skew), basket) in SHAPES.into_iter().zip([&[1][..], &[], &[4], &[0, 5], &[1, 2, 6]])
    {
        let (model, kernel) = random_model(7, rank, skew, 6);
        let mass = |held: &[usize]| -> f64 {
            let holders =
                subsets(7).into_iter().filter(|set| held.iter().all(|item| set.contains(item)));
            holders.map(|set| determinant(&kernel, &set)).sum()
        };
        let picks = model.recommend(basket, 7).unwrap();
        assert_eq!(picks.len(), 7 - basket.len());
        for (item, chance) in picks {
            assert!((chance - mass(&[basket, &[item]].concat()) / mass(basket)).abs() < 1e-10);
        }
    }
}

#[test]
fn recommendations_come_best_first_and_skip_the_basket() {
    let model = Model::new(&[1.0, 3.0, 0.0, 3.0, 2.0], &DMatrix::zeros(5, 0)).unwrap();
    let items = |count| -> Vec<usize> {
        model.recommend(&[4, 4], count).unwrap().iter().map(|pick| pick.0).collect()
    };
    assert_eq!((items(0), items(2), items(usize::MAX)), (vec![], vec![1, 3], vec![1, 3, 0]));
    assert_eq!(model.recommend(&[2], 1), Err(Error::ImpossibleBasket));
    assert_eq!(
        model.recommend(&[5], 1),
        Err(Error::Core(CoreError::NoSuch { what: "item", index: 5, count: 5 }))
    );
}

#[test]
fn without_a_diagonal_a_basket_past_the_rank_is_impossible() {
    let model =
        Model::new(&[0.0; 3], &DMatrix::from_row_slice(3, 2, &[1.0, 0.3, 0.7, -0.2, 0.1, 0.9]))
            .unwrap();
    assert_eq!(model.log_probability(&[0, 1, 2]), Ok(f64::NEG_INFINITY));
    assert_eq!(model.recommend(&[0, 1], 1), Ok(vec![]));
}

#[test]
fn extreme_scales_stay_finite() {
    for scale in [1e-200, 1e200] {
        let model = Model::new(&[scale; 12], &DMatrix::zeros(12, 0)).unwrap();
        let truth = 10.0 * scale.ln() - 12.0 * scale.ln_1p();
        let found = model.log_probability(&Vec::from_iter(0..10)).unwrap();
        assert!((found - truth).abs() < 1e-9);
    }
}

#[test]
fn a_symmetric_model_is_the_same_process_as_its_kernel() {
    let (model, kernel) = random_model(6, 2, 0, 3);
    let (dense, dpp) = (Model::from_kernel(&kernel).unwrap(), model.to_dpp().unwrap());
    for set in subsets(6) {
        let own = model.log_probability(&set).unwrap();
        assert!((dense.log_probability(&set).unwrap() - own).abs() < 1e-10);
        assert!((dpp.log_probability(&set).unwrap() - own).abs() < 1e-10);
    }
    assert!(matches!(random_model(6, 2, 1, 3).0.to_dpp(), Err(Error::Nonsymmetric)));
}

#[test]
fn sizes_get_their_shares() {
    let model = random_model(6, 2, 0, 4).0.with_sizes(&[0.0, 1.0, 0.0, 3.0]).unwrap();
    let mut shares = [0.0; 7];
    subsets(6)
        .iter()
        .for_each(|set| shares[set.len()] += model.log_probability(set).unwrap().exp());
    let truth = [0.0, 0.25, 0.0, 0.75, 0.0, 0.0, 0.0];
    assert!(shares.iter().zip(truth).all(|(share, truth)| (share - truth).abs() < 1e-12));
    assert!(matches!(model.to_dpp(), Err(Error::MixedSizes)));
}

#[test]
fn bad_weights_are_refused() {
    let v = DMatrix::from_element(2, 1, 1.0);
    assert!(matches!(Model::new(&[1.0], &v), Err(Error::Core(CoreError::Length { .. }))));
    assert!(matches!(
        Model::new(&[1.0, -1.0], &v),
        Err(Error::Core(CoreError::Value { index: 1, .. }))
    ));
    assert!(Model::new(&[1.0, 1.0], &DMatrix::from_element(2, 1, f64::NAN)).is_err());
    assert!(Model::new(&[1.0, 1.0], &v).unwrap().with_skew(&v, &DMatrix::zeros(2, 2)).is_err());
    assert!(Model::from_kernel(&DMatrix::from_row_slice(2, 2, &[1.0, 2.0, 2.0, 1.0])).is_err());
}

#[test]
fn baskets_are_merged_checked_and_split() {
    let baskets = Baskets::new(4, [vec![2, 0, 2], vec![], vec![0, 2], vec![3]]).unwrap();
    let expected: [(&[usize], f64); 3] = [(&[], 1.0), (&[3], 1.0), (&[0, 2], 2.0)];
    assert!(baskets.iter().eq(expected));
    assert_eq!(baskets.item_counts(), [2.0, 0.0, 2.0, 1.0]);
    let (train, test) = baskets.split(0.01, 0).unwrap();
    assert_eq!((train.len(), test.len()), (3, 1));
    assert!(baskets.split(f64::NAN, 0).is_err());
    assert_eq!(
        Baskets::new(2, [[2]]),
        Err(Error::Core(CoreError::NoSuch { what: "item", index: 2, count: 2 }))
    );
    assert_eq!(Baskets::new(2, [[0]; 0]), Err(Error::Core(dpp_learn::CoreError::Empty("baskets"))));
    let huge = Baskets::new(2000, [vec![0], Vec::from_iter(0..1001)]);
    assert_eq!(huge, Err(Error::BasketTooLarge { basket: 1, size: 1001 }));
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_model_comes_back_and_is_checked() {
    for (rank, skew) in SHAPES {
        let model = random_model(4, rank, skew, 5).0;
        let mut saved = serde_json::to_value(&model).unwrap();
        assert_eq!(serde_json::from_value::<Model>(saved.clone()).unwrap(), model);
        saved["diagonal"][0] = (-1.0).into();
        assert!(serde_json::from_value::<Model>(saved).is_err());
    }
}
