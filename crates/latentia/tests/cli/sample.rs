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

#[test]
fn a_power_raises_the_weights() {
    let desk = Desk::with(&[("kernel.txt", "1 0 0\n0 2 0\n0 0 3\n")]);
    for power in [0, 2] {
        let report = desk.json(&format!(
            "sample kernel.txt --similarity precomputed -k 2 --power {power} --draws 3000 --seed 1"
        ));
        assert_eq!(report["diagnostic"]["converged"], true);
        let weights = [2f64, 3.0, 6.0].map(|determinant| determinant.powi(power));
        for (pair, weight) in [[0, 1], [0, 2], [1, 2]].iter().zip(weights) {
            let samples = report["samples"].as_array().unwrap();
            let count = samples.iter().filter(|&sample| *sample == json!(pair)).count();
            let mean = 3000.0 * weight / weights.iter().sum::<f64>();
            assert!((count as f64 - mean).abs() < 4.0 * mean.sqrt());
        }
    }
    let line = "sample kernel.txt --similarity precomputed --draws 20 --seed 1";
    assert_eq!(desk.json(&format!("{line} --power 1")), desk.json(line));
    desk.assert_fails(&format!("{line} --power -1"), 2, "from 0 up");
    desk.assert_fails(&format!("{line} --power 2 --expected-size 1"), 2, "cannot be used with");
    desk.assert_fails(&format!("{line} --burn-in 10"), 2, "--power");
    let hasty = desk.run(&format!("{line} --power 2 --burn-in 8"));
    assert!(String::from_utf8_lossy(&hasty.stderr).contains("had not mixed after 8 sweeps"));
}

#[test]
fn quotas_count_labels() {
    let rows = "kind,x\nred,0\nred,1\nred,2\nblue,3\nblue,4\ngrey,5\npink,6\n";
    let desk = Desk::with(&[("rows.csv", rows), ("bare.txt", "0\n1\n")]);
    let line = "sample rows.csv --similarity rbf --quota red=2 --quota blue=1";
    for (flags, rest) in [("", 0), ("-k 4 --power 0.5", 1)] {
        for labels in desk.json(&format!("{line} --draws 20 {flags}"))["labels"].as_array().unwrap()
        {
            let (named, others) = labels.as_array().unwrap().split_at(3);
            assert_eq!(named, ["red", "red", "blue"]);
            assert!(others.len() == rest && others.iter().all(|label| label != "blue"));
        }
    }
    desk.assert_fails(&format!("{line} -k 2"), 1, "add up to 3");
    desk.assert_fails(&format!("{line} -k 6"), 1, "2 rows with other labels, for a quota of 3");
    desk.assert_fails(&format!("{line} --quota gray=0"), 1, "0 rows labelled \"gray\"");
    desk.assert_fails(&format!("{line} --quota red=1"), 1, "two quotas");
    desk.assert_fails(
        &format!("{line} --include 3,4"),
        1,
        "2 rows labelled \"blue\", but a set takes 1",
    );
    desk.assert_fails(&format!("{line} --quota grey"), 2, "as in red=2");
    desk.assert_fails("sample bare.txt --quota red=1", 1, "needs labels");
}
