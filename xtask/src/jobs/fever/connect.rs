//! Basis pursuit for every neuron, against scikit-learn's homotopy, and checked by a linear program.

use std::fs;

use anyhow::{Result, ensure};
use fever_net::{Connect, Dictionary};
use itertools::Itertools;
use latentia_io::Reader;
use serde_json::json;
use statrs::statistics::Statistics;

use super::dictionary;
use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::inputs::generate::{self, uniform_subset};
use crate::text::number::grouped;

pub(super) const AGAINST_LARS: Job = Job {
    name: "fever-connect-lars",
    size: Size::Large,
    goals: Goals { library: Some(20.0), command: Some(10.0), ..Goals::NONE },
    run: |bench| run(bench, &dictionary(bench)?, Some(&LARS), 16),
};

pub(super) const AT_SCALE: Job = Job {
    name: "fever-connect-large",
    size: Size::Large,
    goals: Goals { seconds: Some(60.0), ..Goals::NONE },
    run: |bench| run(bench, &Dictionary::random(bench.scale(512, 4096), 256, 0)?, None, 2),
};

const LARS: Peer = Peer {
    name: "scikit-learn LARS",
    script: "sklearn_lars.py",
    settings: &["serial", "parallel"],
};
const LINPROG: Peer = Peer { name: "SciPy", script: "scipy_linprog.py", settings: &["highs"] };

/// The linear program is slow, so it checks only `sampled` neurons.
fn run(bench: &Bench, dictionary: &Dictionary, peer: Option<&Peer>, sampled: usize) -> Result<Row> {
    let (features, neurons) = (dictionary.to_matrix(), dictionary.neurons());
    let (input, output) = (bench.write("features.npy", &features)?, bench.input("weights.npy"));

    let peer = peer.map(|peer| bench.peer::<Vec<f64>>(peer, json!({ "features": input })));
    let peer = peer.transpose()?;
    let library = time(|| Ok(Connect::new().run(&Dictionary::new(&features)?)?))?;
    let command = bench.command::<f64>(&["fever", &input, "-o", &output], "drift")?;

    let weights = library.answer.to_matrix()?;
    let written = Reader::new().read(&output)?.to_matrix();
    ensure!((written - &weights).amax() < 1e-9, "the library and the command differ");
    ensure!(command.answer < 1e-9, "the stimulus drifts by {}", command.answer);
    ensure!(weights.diagonal().amax() == 0.0, "a neuron connects to itself");

    let gap = |neurons: &[usize], norms: &[f64]| {
        let ours = neurons.iter().map(|&neuron| weights.column(neuron).lp_norm(1));
        ours.zip_eq(norms).map(|(ours, theirs)| ours / theirs - 1.0).abs_max()
    };
    let sample = uniform_subset(neurons, sampled, &mut generate::rng(0));
    let optimal =
        bench.peer::<Vec<f64>>(&LINPROG, json!({ "features": input, "neurons": sample }))?;
    let from_optimal = gap(&sample, &optimal.answer);
    ensure!(from_optimal < 1e-7, "an l1 norm is {from_optimal:e} from the linear program's");
    let mut check = format!(
        "drift {:.0e}; l1 norms within {from_optimal:.0e} of `linprog` on {sampled} neurons",
        command.answer
    );
    if let Some(peer) = &peer {
        // The peer ends its path a little before the penalty reaches zero.
        let from_peer = gap(&(0..neurons).collect_vec(), &peer.answer);
        ensure!(from_peer < 1e-3, "an l1 norm is {from_peer:e} from the peer's");
        check += &format!(", and {from_peer:.0e} of the peer on all");
    }
    Ok(Row {
        job: format!("Connect {} neurons in {} dimensions", grouped(neurons), features.ncols()),
        input_bytes: fs::metadata(&input)?.len(),
        peer: peer.map(|peer| peer.cost()),
        library: library.cost(),
        command: Some(command.cost()),
        check,
    })
}
