//! Connecting, running and analysing a FEVER network with random features.

mod census;
mod connect;
mod simulate;

use anyhow::Result;
use fever_net::{Connect, Dictionary, Network};

use crate::bench::{Bench, Job};

pub(super) const JOBS: &[Job] = &[
    connect::AGAINST_LARS,
    connect::AT_SCALE,
    simulate::LINEAR_ONE,
    simulate::LINEAR_MANY,
    simulate::TANH_ONE,
    simulate::TANH_MANY,
    census::AGAINST_NETWORKX,
    census::AGAINST_IGRAPH,
];

/// At the large size, its network is about as dense as cortex.
fn dictionary(bench: &Bench) -> Result<Dictionary> {
    Ok(Dictionary::random(bench.scale(128, 512), 64, 0)?)
}

/// A connected network, and the path of its weights.
fn network(bench: &Bench) -> Result<(Network, String)> {
    let network = Connect::new().run(&dictionary(bench)?)?;
    let path = bench.write("weights.npy", &network.to_matrix()?)?;
    Ok((network, path))
}
