use dpp_learn::CoreError;
use dpp_learn::{Baskets, Error, Learn, Model, Negatives};

use crate::laws::{Law, kernel};

const ALL: [Negatives; 3] = [Negatives::Dynamic, Negatives::Explicit, Negatives::Popular];

#[test]
fn a_planted_kernel_survives_light_negatives() {
    let law = Law::of(&kernel(7, 0));
    let baskets = law.draw(20_000, 0);
    let independent = law.misfit(&Model::independent(&baskets));
    for negatives in ALL {
        let misfit =
            law.misfit(&Learn::new().fit_contrastive(&baskets, negatives, 0.1).unwrap().model);
        assert!(misfit < 0.1 * independent, "{negatives:?}: {misfit} against {independent}");
    }
}

#[test]
fn explicit_negatives_sink_the_pair_that_is_least_seen() {
    let mut kernel = dpp_learn::nalgebra::DMatrix::identity(6, 6) * 0.5;
    (kernel[(0, 1)], kernel[(1, 0)]) = (0.4, 0.4);
    let baskets = Law::of(&kernel).draw(5_000, 0);
    let [plain, pushed, heavy] = [0.0, 1.0, 100.0].map(|weight| {
        let model =
            Learn::new().fit_contrastive(&baskets, Negatives::Explicit, weight).unwrap().model;
        model.log_probability(&[0, 1]).unwrap() - model.log_probability(&[2, 3]).unwrap()
    });
    assert!(
        pushed < plain - 0.1 && heavy < pushed && heavy.is_finite(),
        "{plain} {pushed} {heavy}"
    );
}

#[test]
fn baskets_with_no_negative_and_bad_weights_are_handled() {
    let whole = Baskets::new(2, [[0, 1]]).unwrap();
    for negatives in ALL {
        assert!(
            Learn::new().fit_contrastive(&whole, negatives, 1.0).unwrap().log_likelihood > -0.1
        );
    }
    for weight in [-1.0, f64::NAN, f64::INFINITY] {
        let fit = Learn::new().fit_contrastive(&whole, Negatives::Dynamic, weight);
        assert!(matches!(fit, Err(Error::Core(CoreError::Setting { .. }))));
    }
}
