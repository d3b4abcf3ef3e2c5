//! The 16 classes of triples, against two graph libraries.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Result, ensure};
use serde_json::json;

use super::network;
use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::text::number::grouped;

pub(super) const AGAINST_NETWORKX: Job = Job {
    name: "fever-census-networkx",
    size: Size::Large,
    goals: Goals { library: Some(50.0), ..Goals::NONE },
    run: |bench| run(bench, &NETWORKX),
};

pub(super) const AGAINST_IGRAPH: Job = Job {
    name: "fever-census-igraph",
    size: Size::Large,
    goals: Goals { library: Some(2.0), ..Goals::NONE },
    run: |bench| run(bench, &IGRAPH),
};

const NETWORKX: Peer =
    Peer { name: "networkx", script: "graph_census.py", settings: &["triadic_census"] };
const IGRAPH: Peer =
    Peer { name: "igraph", script: "graph_census.py", settings: &["triad_census"] };

fn run(bench: &Bench, peer: &Peer) -> Result<Row> {
    let (network, weights) = network(bench)?;
    let peer = bench.peer::<BTreeMap<String, u64>>(peer, json!({ "weights": weights }))?;
    let library = time(|| Ok(network.census()))?;

    let counts: BTreeMap<_, _> =
        library.answer.triads().map(|triad| (triad.name.to_owned(), triad.count)).collect();
    ensure!(counts == peer.answer, "the counts are {counts:?}, against {:?}", peer.answer);
    let [neurons, synapses] =
        [network.dictionary().neurons(), network.synapses().count()].map(grouped);
    Ok(Row {
        job: format!("Triad census of {neurons} neurons with {synapses} synapses"),
        input_bytes: fs::metadata(&weights)?.len(),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: None,
        check: "same 16 counts".into(),
    })
}
