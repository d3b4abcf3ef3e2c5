use serde_json::json;

use crate::Desk;

#[test]
fn pairs_come_at_their_exact_rates() {
    let desk = Desk::with(&[("line.txt", "0\n0.1\n1\n")]);
    let samples =
        desk.json("sample line.txt -k 2 --similarity rbf --bandwidth 1 --draws 20000 --seed 3");
    for (pair, probability) in [([0, 1], 0.0083), ([0, 2], 0.5280), ([1, 2], 0.4637f64)] {
        let count = samples["samples"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|&sample| *sample == json!(pair))
            .count();
        assert!(
            (count as f64 - 2e4 * probability).abs()
                < 5.0 * (2e4 * probability * (1.0 - probability)).sqrt()
        );
    }
}

#[test]
fn the_reported_seed_repeats_the_draws_on_any_threads() {
    let desk = Desk::with(&[("line.txt", "0\n1\n2\n3\n5\n8\n")]);
    let line = "sample line.txt --similarity rbf --draws 50";
    let first = desk.json(line);
    assert_eq!(desk.json(&format!("{line} --seed {} --threads 1", first["seed"])), first);
    assert_ne!(desk.json(line)["samples"], first["samples"]);
}

#[test]
fn conditions_and_the_rank_are_kept() {
    let desk = Desk::with(&[("rows.csv", "name,x,y\na,1,0\nb,2,0\nc,0,1\nd,1,1\n")]);
    assert_eq!(desk.text("sample rows.csv -k 2 --include 1 --exclude 2"), "1 3\tb, d\n");
    desk.assert_fails("sample rows.csv -k 3", 1, "rank allows only 2");
    desk.assert_fails("sample rows.csv -k 2 --include 0,1", 1, "no set can hold row 1");
}
