use nnsae::{Autoencoder, Nnsae};
use serde_json::{Value, json};

use crate::{bars, rules};

#[test]
fn learning_resumes_exactly() {
    let data = bars(6, 9000, 0).cast::<f32>();
    for (rule, cut) in rules().into_iter().flat_map(|rule| [(rule, 50), (rule, 3333)]) {
        let mut model = Nnsae::new(20).rule(rule).start(36).unwrap();
        model.partial_fit(data.rows_range(..cut)).unwrap();
        let mut loaded: Autoencoder<f32> =
            serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
        for model in [&mut model, &mut loaded] {
            model.partial_fit(data.rows_range(cut..)).unwrap();
        }
        assert_eq!(json!(model), json!(loaded));
    }
}

#[test]
fn a_double_model_loads_as_a_single_one() {
    let data = bars(6, 500, 0);
    for rule in rules() {
        let double = Nnsae::new(12).rule(rule).epochs(3).fit(&data).unwrap().model;
        let single: Autoencoder<f32> = serde_json::from_value(json!(double)).unwrap();
        let codes = single.encode(&data.clone().cast::<f32>()).unwrap().to_matrix().cast::<f64>();
        assert!((codes - double.encode(&data).unwrap().to_matrix()).amax() < 1e-4);
    }
}

#[test]
fn damaged_models_are_refused() {
    let model = Nnsae::new(3).epochs(1).fit(&bars(4, 300, 0)).unwrap().model;
    for (place, damage) in [
        ("/lateral/batch", json!(0)),
        ("/lateral/waiting", json!([1.0])),
        ("/lateral/encoder/parts/values/0", json!(-1.0)),
        ("/lateral/encoder/parts/shape", json!([16, 3])),
        ("/lateral/moments/units/shape", json!([1, 9])),
    ] {
        let mut saved: Value = json!(model);
        *saved.pointer_mut(place).unwrap() = damage;
        assert!(serde_json::from_value::<Autoencoder>(saved).is_err(), "{place}");
    }
}
