//! Pairs of trials under shared noise, against one matrix product a step.

use std::fs;

use anyhow::{Result, ensure};
use binary_net::{Pairs, RandomNetwork};
use itertools::{Itertools, izip};
use nalgebra::DMatrix;
use serde_json::json;

use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};

pub(super) const SMALL: Job = Job { name: "binary-pairs-small", size: Size::Small, ..LARGE };

pub(super) const LARGE: Job = Job {
    name: "binary-pairs",
    size: Size::Large,
    goals: Goals { library: Some(5.0), ..Goals::NONE },
    run: |bench| run(bench, bench.scale(256, 10_000), 100),
};

pub(super) const FULL: Job = Job {
    name: "binary-pairs-full",
    run: |bench| {
        // The size counts synapses.
        let units = bench.scale(1 << 16, 1 << 22).isqrt();
        run(bench, units, units)
    },
    ..LARGE
};

const NUMPY: Peer =
    Peer { name: "NumPy/SciPy", script: "numpy_binary.py", settings: &["dense", "sparse"] };

const PAIRS: usize = 256;
const STEPS: usize = 20;

fn run(bench: &Bench, units: usize, in_degree: usize) -> Result<Row> {
    let network = RandomNetwork::new(units).in_degree(in_degree as f64).run()?;
    let list = network.synapses().flat_map(|one| [one.to as f64, one.from as f64, one.weight]);
    let list = list.collect_vec();
    let path = bench.write("synapses.npy", &DMatrix::from_row_slice(list.len() / 3, 3, &list))?;

    let request = json!({ "synapses": path, "units": units, "count": PAIRS, "steps": STEPS });
    let peer = bench.peer::<Vec<f64>>(&NUMPY, request)?;
    let library = time(|| Ok(Pairs::new().count(PAIRS).steps(STEPS).run(&network)?))?;

    // The two draw different noise, so their means agree only within sampling error.
    let (means, spreads) = (library.answer.means(), library.answer.spreads());
    ensure!(peer.answer.len() == means.len(), "the peer took a different number of steps");
    let gaps = izip!(means, spreads, &peer.answer)
        .map(|(ours, spread, theirs)| (ours - theirs).abs() / spread / (2.0 / PAIRS as f64).sqrt());
    let gap = gaps.fold(0.0, f64::max);
    ensure!(gap < 4.5, "the mean distances differ by {gap} standard errors");
    Ok(Row {
        job: format!("{PAIRS} pairs for {STEPS} steps: {units} units, in-degree {in_degree}"),
        input_bytes: fs::metadata(&path)?.len(),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: None,
        check: format!("mean distances within {gap:.1} standard errors"),
    })
}
