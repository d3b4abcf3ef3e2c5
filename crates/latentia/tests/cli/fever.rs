use serde_json::json;

use crate::Desk;

/// Each feature is minus the sum of the other two.
const TOY: &str = "cell,x,y\na,2,0\nb,-1,1\nc,-1,-1\n";

#[test]
fn the_toy_gets_its_weights_and_its_report() {
    let desk = Desk::with(&[("toy.csv", TOY)]);
    for (flags, weight) in [("--plot run.svg", -1.0), ("--fade 0.5", -0.5)] {
        let report = desk.json(&format!("fever toy.csv -o weights.csv {flags}"));
        assert!(report["drift"].as_f64().unwrap() < 1e-9);
        assert_eq!((&report["stable"], &report["triads"][15]["count"]), (&json!(true), &json!(1)));
        let weights: Vec<f64> = desk
            .read("weights.csv")
            .split([',', '\n'])
            .filter_map(|cell| cell.parse().ok())
            .collect();
        assert_eq!(weights.len(), 9);
        assert!(
            weights
                .iter()
                .enumerate()
                .all(|(at, found)| (found - if at % 4 == 0 { 0.0 } else { weight }).abs() < 1e-12)
        );
    }
    assert!(desk.read("run.svg").contains("decoded stimulus"));
}

#[test]
fn the_neurons_at_fault_are_named() {
    let desk = Desk::with(&[("toy.csv", TOY), ("lone.csv", "cell,x,y\na,1,0\nb,2,0\nc,1,1\n")]);
    desk.assert_fails("fever lone.csv -o weights.csv", 1, "neuron 2 (c)");
    desk.assert_fails("fever toy.csv -o weights.csv --dale", 1, "Dale's law");
    desk.assert_fails("fever toy.csv -o weights.csv --fade 2", 2, "from 0 to 1");
}
