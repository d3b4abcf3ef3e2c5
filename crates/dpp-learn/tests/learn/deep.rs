use dpp_learn::CoreError;
use dpp_learn::dpp_core::Sampling;
use dpp_learn::nalgebra::DMatrix;
use dpp_learn::{Baskets, Error, Learn, Model};

use crate::laws::uniform;

/// Quality and direction are both curved functions of an item's two features.
fn planted(features: &DMatrix<f64>) -> Model {
    let factor = DMatrix::from_fn(features.nrows(), 4, |item, column| {
        let (angle, quality) =
            (2.0 * features[(item, 0)], (-2.0 * features[(item, 1)].powi(2)).exp());
        quality
            * (angle * (1 + column / 2) as f64 + std::f64::consts::FRAC_PI_2 * column as f64).cos()
    });
    Model::new(&vec![0.003; features.nrows()], &factor).unwrap()
}

fn draw(model: &Model, count: usize) -> Baskets {
    let sets = Sampling::new().draws(count).seed(0).run(&model.to_dpp().unwrap()).unwrap();
    Baskets::new(model.items(), sets).unwrap()
}

#[test]
fn a_planted_map_carries_over_to_new_items() {
    let (old, new) = (uniform(80, 2, 0), uniform(80, 2, 1));
    let (train, test) = (draw(&planted(&old), 2000), draw(&planted(&new), 2000));
    let score = |model: Model| model.log_likelihood(&test).unwrap();
    let learned = |hidden: &[usize]| {
        let fit = Learn::new().rank(4).max_iterations(400).fit_deep(&train, &old, hidden).unwrap();
        assert_eq!(fit.network.model(&old).unwrap(), fit.model);
        score(fit.network.model(&new).unwrap())
    };
    // The independent model is given the new items' counts, which the network never sees.
    let (truth, independent) = (score(planted(&new)), score(Model::independent(&test)));
    let (deep, linear) = (learned(&[16]), learned(&[]));
    assert!(
        truth - deep < 0.2 * (truth - independent) && deep > linear,
        "{truth} {deep} {linear} {independent}"
    );
}

#[test]
fn units_and_constant_columns_change_nothing() {
    let features = uniform(12, 2, 0).insert_column(2, 0.1);
    let baskets = draw(&planted(&features), 200);
    let [plain, scaled] =
        [features.clone(), features.map(|value| 1e200 * (value + 3.0))].map(|features| {
            Learn::new()
                .max_iterations(10)
                .fit_deep(&baskets, &features, &[4])
                .unwrap()
                .log_likelihood
        });
    assert!((plain - scaled).abs() < 1e-6);
}

#[test]
fn bad_features_and_layers_are_errors() {
    let (baskets, features) = (Baskets::new(3, [[0, 1]]).unwrap(), uniform(3, 2, 0));
    let run = |features: &DMatrix<f64>, hidden: &[usize]| {
        Learn::new().fit_deep(&baskets, features, hidden)
    };
    assert!(matches!(
        run(&uniform(4, 2, 0), &[2]),
        Err(Error::Core(CoreError::Length { found: 4, .. }))
    ));
    assert!(matches!(run(&features, &[0]), Err(Error::Core(CoreError::Setting { .. }))));
    assert!(matches!(run(&features, &[usize::MAX]), Err(Error::Core(_))));
    assert!(matches!(run(&(&features * f64::NAN), &[2]), Err(Error::Core(_))));
    let network = run(&features, &[2]).unwrap().network;
    assert!(matches!(
        network.model(&uniform(3, 5, 0)),
        Err(Error::Core(CoreError::Length { found: 5, .. }))
    ));
    assert!(network.model(&(&features * 1e30)).unwrap().log_probability(&[0]).unwrap().is_finite());
}
