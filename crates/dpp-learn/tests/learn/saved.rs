//! The other families survive a round trip, and damaged ones are refused.

use dpp_learn::nalgebra::DMatrix;
use dpp_learn::{KroneckerDpp, Learn, Network};
use serde_json::{Value, from_value, json, to_value};

use crate::laws::{kernel, uniform};
use crate::oracle::themed_baskets;

fn damaged(saved: &Value, place: &str, value: Value) -> Value {
    let mut copy = saved.clone();
    *copy.pointer_mut(place).unwrap() = value;
    copy
}

#[test]
fn a_kronecker_dpp_is_saved_and_checked() {
    let model = Learn::new().fit_kronecker(&themed_baskets(2, 100, 0), 2, 5).unwrap().model;
    let loaded: KroneckerDpp = from_value(to_value(&model).unwrap()).unwrap();
    assert_eq!(loaded.log_probability(&[1, 3]), model.log_probability(&[1, 3]));
    let saved = to_value(KroneckerDpp::new(&kernel(3, 0), &kernel(4, 1)).unwrap()).unwrap();
    for (place, value) in [("/first/values/0", json!(-1.0)), ("/second/shape", json!([2, 8]))] {
        assert!(from_value::<KroneckerDpp>(damaged(&saved, place, value)).is_err(), "{place}");
    }
}

#[test]
fn a_network_is_saved_and_checked() {
    let (baskets, features) = (themed_baskets(2, 100, 0), uniform(10, 3, 0));
    let fit = Learn::new().rank(2).max_iterations(5).fit_deep(&baskets, &features, &[4]).unwrap();
    let saved = to_value(&fit.network).unwrap();
    assert_eq!(from_value::<Network>(saved.clone()).unwrap().model(&features).unwrap(), fit.model);
    for (place, value) in [
        ("/unit", json!(0.0)),
        ("/layers", json!([])),
        ("/layers/1/shape", json!([3, 5])),
        ("/deviations/0", json!(-1.0)),
        ("/means", json!([0.0])),
    ] {
        assert!(from_value::<Network>(damaged(&saved, place, value)).is_err(), "{place}");
    }
}

#[test]
fn a_network_of_known_weights_follows_its_formula() {
    let layer = DMatrix::from_row_slice(2, 2, &[0.5, 0.0, 1.0, 3.0]);
    let network = Network::new(&[layer], &[1.0], &[2.0], 0.1).unwrap();
    let model = network.model(&DMatrix::from_element(1, 1, 5.0)).unwrap();
    let diagonal = 0.1 * (30.0 * (2.5_f64 / 30.0).tanh()).exp();
    assert!((model.entry(0, 0) / (37.0 * diagonal) - 1.0).abs() < 1e-12);
}
