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
