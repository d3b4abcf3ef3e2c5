use itertools::Itertools;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::Desk;

const PAIRS: [[&str; 2]; 3] = [["whole milk", "cereal"], ["gin", "tonic, dry"], ["inf", "=jam"]];

/// Each pair is bought together or not at all, and bread is the most popular item.
fn baskets(seed: u64) -> Vec<Vec<&'static str>> {
    let mut rng = StdRng::seed_from_u64(seed);
    let basket = |_| {
        let mut items = PAIRS.into_iter().filter(|_| rng.random_bool(0.25)).flatten().collect_vec();
        items.extend(rng.random_bool(0.4).then_some("bread"));
        items
    };
    (0..400).map(basket).filter(|items| !items.is_empty()).collect()
}

fn lists(seed: u64) -> String {
    baskets(seed).iter().map(|basket| basket.join(";") + "\n").collect()
}

fn shop() -> Desk {
    Desk::with(&[("train.txt", &lists(0)), ("test.txt", &lists(1))])
}

fn notes(desk: &Desk, line: &str) -> String {
    String::from_utf8(desk.run(line).stderr).unwrap()
}

#[test]
fn what_is_bought_together_is_recommended_by_name() {
    let desk = shop();
    assert!(notes(&desk, "learn train.txt -o shop").contains("7 items, one a line, split at semi"));
    let next = |basket: &str| desk.json(&format!("recommend shop --basket {basket} -k 1"));
    assert_eq!(next("cereal")["items"], json!(["whole milk"]));
    assert_eq!(next("bread,GIN,gin")["items"], json!(["tonic, dry"]));
    assert_eq!(next("inf")["items"], json!(["=jam"]));
    assert!(desk.text("recommend shop --basket gin -k 1").ends_with("\ttonic, dry\n"));

    let mixed = next("milk,gin");
    assert_eq!((&mixed["basket"], &mixed["unknown"]), (&json!(["gin"]), &json!(["milk"])));
    assert!(notes(&desk, "recommend shop --basket milk").contains("it has \"whole milk\"\n"));
    let all = desk.json("recommend shop --basket gin -k 99");
    assert_eq!(all["items"].as_array().unwrap().len(), 6);
}

#[test]
fn a_name_may_hold_a_comma() {
    let desk = Desk::with(&[("train.txt", &lists(0).replace(", ", ","))]);
    desk.text("learn train.txt -o shop");
    let next = desk.json("recommend shop --basket tonic,dry,bread -k 1");
    assert_eq!(
        (&next["basket"], &next["items"]),
        (&json!(["tonic,dry", "bread"]), &json!(["gin"]))
    );
}

#[test]
fn a_test_set_is_scored_beside_the_baselines() {
    let desk = shop();
    let result = desk.json("learn train.txt --test test.txt --plot curve.svg");
    let number = |pointer: &str| result.pointer(pointer).unwrap().as_f64().unwrap();
    let independent = number("/baselines/independent_non_empty/log_likelihood");
    assert!(number("/test_log_likelihood") > independent + 0.5);
    let popularity = number("/baselines/popularity/mean_percentile_rank");
    assert!(number("/mean_percentile_rank") > popularity + 10.0);
    assert!(desk.read("curve.svg").contains("independent items, test"));
    assert!(desk.text("learn train.txt --test test.txt").contains("co-occurrence"));
}

#[test]
fn unseen_test_items_are_left_out_and_named() {
    let novel = format!("caviar\ncaviar;{}", lists(1));
    let desk = Desk::with(&[("a", &lists(0)), ("b", &lists(1)), ("c", &novel), ("d", "x1;y1\n")]);
    let [plain, novel] = ["b", "c"].map(|test| desk.json(&format!("learn a --test {test}")));
    assert_eq!(plain["test_log_likelihood"], novel["test_log_likelihood"]);
    assert_eq!(novel["unseen_items"], json!(["caviar"]));
    assert!(notes(&desk, "learn a --test c").contains("never saw (\"caviar\")"));
    desk.assert_fails("learn a --test d -o model", 1, "none of its items");
    assert!(!desk.path("model").exists());
}

#[test]
fn an_export_gives_the_fit_of_its_baskets_and_needs_its_flags() {
    let rows = baskets(0).into_iter().enumerate().flat_map(|(order, basket)| {
        basket.into_iter().map(move |item| format!("{order},\"{item}\",1\n"))
    });
    let export = format!("order_id,product,quantity\n{}", rows.format(""));
    let desk = Desk::with(&[("lists", &lists(0)), ("export", &export)]);
    assert_eq!(desk.json("learn export --order order_id --item product"), desk.json("learn lists"));
    desk.assert_fails("learn export -o model", 1, "--order and --item");
    desk.assert_fails("learn export --order order_id", 2, "--item");
}

#[test]
fn every_kind_is_saved_and_recommends() {
    let desk = shop();
    for kind in ["nonsymmetric", "low-rank", "full", "fixed-size", "picard", "em", "moments"] {
        let result = desk.json(&format!("learn train.txt --kind {kind} -o shop --plot curve.svg"));
        assert_eq!(result["kind"], kind);
        assert!((-7.0..-1.0).contains(&result["train_log_likelihood"].as_f64().unwrap()), "{kind}");
        let next = desk.json("recommend shop --basket gin -k 2");
        assert_eq!(next["items"].as_array().unwrap().len(), 2, "{kind}");
    }
}

#[test]
fn faults_name_their_way_out() {
    let desk = shop();
    desk.assert_fails("learn train.txt --kind full --rank 3", 2, "--rank is for");
    desk.assert_fails("learn train.txt --test test.txt -o test.txt", 1, "overwrite");
    desk.assert_fails("recommend train.txt", 1, "not a Latentia model");
    assert!(notes(&desk, "learn train.txt --max-iterations 1").contains("--max-iterations"));
}
