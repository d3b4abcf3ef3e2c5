use dpp_learn::{Kind, Learn, Model};

use crate::laws::{Law, kernel};

#[test]
fn a_planted_k_dpp_is_recovered() {
    for seed in 0..4 {
        let law = Law::power(&kernel(8, seed), 1.0, Some(3));
        let baskets = law.draw(50_000, seed);
        let model = Learn::new().kind(Kind::FixedSize).fit(&baskets).unwrap().model;
        let independent = Model::independent(&baskets).with_sizes(&[0.0, 0.0, 0.0, 1.0]).unwrap();
        assert!(
            law.misfit(&model) < 0.1 * law.misfit(&independent),
            "{seed}: {}",
            law.misfit(&model)
        );
        assert!((model.to_matrix().unwrap().trace() - 3.0).abs() < 1e-9);
    }
}

#[test]
fn mixed_sizes_keep_their_shares() {
    let law = Law::of(&kernel(6, 1));
    let baskets = law.draw(5_000, 0);
    let model = Learn::new().kind(Kind::FixedSize).fit(&baskets).unwrap().model;
    let pairs = law.sets.iter().filter(|(set, _)| set.len() == 2);
    let found: f64 = pairs.map(|(set, _)| model.log_probability(set).unwrap().exp()).sum();
    let counted: f64 =
        baskets.iter().filter(|(set, _)| set.len() == 2).map(|(_, count)| count).sum();
    assert!((found - counted / 5_000.0).abs() < 1e-9);
}

#[test]
fn the_likelihood_ignores_the_scale() {
    let (kernel, baskets) = (kernel(6, 2), Law::power(&kernel(6, 3), 1.0, Some(2)).draw(100, 0));
    let [small, large] = [1e-30, 1e30].map(|scale| {
        let model = Model::from_kernel(&(&kernel * scale)).unwrap().with_sizes(&[0.0, 0.0, 1.0]);
        model.unwrap().log_likelihood(&baskets).unwrap()
    });
    assert!((small - large).abs() < 1e-9);
}
