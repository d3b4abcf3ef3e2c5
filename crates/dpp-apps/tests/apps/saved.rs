//! Models survive a round trip, and damaged ones are refused.

use dpp_apps::{Nystrom, NystromModel, Similarity};
use serde_json::{from_value, json, to_value};

use crate::{rbf, uniform};

#[test]
fn a_saved_model_gives_the_same_features_and_damage_is_refused() {
    let points = uniform(40, 3, 0);
    let kernel = rbf(&points, &points, 1.0);
    for (similarity, table) in [(Similarity::Rbf, &points), (Similarity::Precomputed, &kernel)] {
        let model = Nystrom::new(9).similarity(similarity).fit(table).unwrap();
        let saved = to_value(&model).unwrap();
        let loaded: NystromModel = from_value(saved.clone()).unwrap();
        let features = |model: &NystromModel| model.transform(table).unwrap().to_matrix();
        assert_eq!(features(&loaded), features(&model));
        for (place, value) in [
            ("/lower/values/0", json!(0.0)),
            ("/indices", json!([1])),
            ("/columns", json!(2)),
            ("/bandwidth", json!(-1.0)),
        ] {
            let mut damaged = saved.clone();
            *damaged.pointer_mut(place).unwrap() = value;
            assert!(from_value::<NystromModel>(damaged).is_err(), "{place}");
        }
    }
}

#[test]
fn a_saved_regression_predicts_the_same_and_damage_is_refused() {
    let points = uniform(40, 3, 0);
    let model = Nystrom::new(9).fit(&points).unwrap();
    let ridge = model.ridge(&points, points.column(0).as_slice(), 0.1).unwrap();
    let mut saved = to_value(&ridge).unwrap();
    let loaded: dpp_apps::Ridge = from_value(saved.clone()).unwrap();
    assert_eq!(loaded.predict(&points), ridge.predict(&points));
    saved["weights"] = json!([1.0]);
    assert!(from_value::<dpp_apps::Ridge>(saved).is_err());
}
