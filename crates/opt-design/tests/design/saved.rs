//! What is saved comes back the same, and damage is refused.

use opt_design::nalgebra::DMatrix;
use opt_design::{Design, Ellipsoid, Enclose, Exact, Factor, Model, Plan, Terms};
use serde_json::{Value, from_value, json, to_value};

use crate::random;

fn damaged(saved: &Value, place: &str, value: Value) -> Value {
    let mut copy = saved.clone();
    *copy.pointer_mut(place).unwrap() = value;
    copy
}

#[test]
fn models_plans_and_designs_are_saved_and_checked() {
    let factors = vec![Factor::range("x", 0.0, 1.0, 3), Factor::categorical("kind", ["A", "B"])];
    let model = Model::new(factors, Terms::Quadratic).unwrap().main_effect_only("kind").unwrap();
    let model = model.exclude("x>0.7,kind=B").unwrap();
    let saved = to_value(&model).unwrap();
    assert_eq!(from_value::<Model>(saved.clone()).unwrap(), model);
    for (place, value) in
        [("/factors/0/settings", json!([1.0])), ("/recipe/exclude/0", json!("y>1"))]
    {
        assert!(from_value::<Model>(damaged(&saved, place, value)).is_err(), "{place}");
    }

    let saved = to_value(Exact::new(5).plan(&model).unwrap()).unwrap();
    assert_eq!(to_value(from_value::<Plan>(saved.clone()).unwrap()).unwrap(), saved);
    for (place, value) in [("/indices", json!([0])), ("/quality/efficiency", json!(2.0))] {
        assert!(from_value::<Plan>(damaged(&saved, place, value)).is_err(), "{place}");
    }

    let design = Exact::new(4).run(&random(9, 3, 0)).unwrap();
    let saved = to_value(&design).unwrap();
    assert_eq!(from_value::<Design>(saved.clone()).unwrap(), design);
    assert!(from_value::<Design>(damaged(&saved, "/indices", json!([]))).is_err());
}

#[test]
fn solid_thin_and_flat_ellipsoids_are_saved_and_checked() {
    let units = DMatrix::from_fn(3, 3, |i, j| f64::from(i <= j) * 1e40_f64.powi(j as i32 - 1));
    for points in [random(30, 3, 0), random(30, 3, 1) * &units, random(2, 3, 2), random(1, 3, 3)] {
        let ellipsoid = Enclose::new().run(&points).unwrap().ellipsoid;
        let saved = to_value(&ellipsoid).unwrap();
        assert_eq!(from_value::<Ellipsoid>(saved.clone()).unwrap(), ellipsoid);
        for (place, value) in [
            ("/center", json!([0.0])),
            ("/shape/values/4", json!(-1e300)),
            ("/radii", json!([1.0, 1.0])),
        ] {
            assert!(from_value::<Ellipsoid>(damaged(&saved, place, value)).is_err(), "{place}");
        }
    }
}
