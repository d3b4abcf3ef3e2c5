//! Weights against enumeration, dynamics against dense formulas, and motifs against brute force.

mod census;
mod dictionaries;
mod dynamics;
mod weights;

use fever_net::nalgebra::DMatrix;
use fever_net::{Connect, Dictionary, Network, Rule};

fn connect(dictionary: &Dictionary, rule: Rule) -> Network {
    Connect::new().rule(rule).run(dictionary).unwrap()
}

/// ‖DL - αD‖ / ‖D‖.
fn misfit(network: &Network, alpha: f64) -> f64 {
    let features = network.dictionary().to_matrix();
    let features = &features / features.amax();
    (network.to_matrix().unwrap().transpose() * &features - &features * alpha).norm()
        / features.norm()
}

fn random(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    Dictionary::random(rows, columns, seed).unwrap().to_matrix()
}
