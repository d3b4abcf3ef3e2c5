//! The published online rule, against the same rule in NumPy from the same weights.

use anyhow::{Result, ensure};
use nnsae::{Nnsae, Published, Rule};
use serde_json::json;

use super::{Digits, UNITS, bytes, describe};
use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};

pub(super) const JOB: Job = Job {
    name: "parts-online",
    size: Size::Large,
    goals: Goals { library: Some(10.0), ..Goals::NONE },
    run,
};

const NUMPY: Peer =
    Peer { name: "NumPy/BLAS f32", script: "numpy_nnsae.py", settings: &["serial", "parallel"] };

fn run(bench: &Bench) -> Result<Row> {
    let Digits { train, test, train_path, test_path } = Digits::load(bench)?;
    let rule = Published::default();
    let start =
        Nnsae::new(UNITS).rule(Rule::Published(rule)).batch(1).start::<f32>(train.ncols())?;
    let request = json!({
        "train": train_path,
        "test": test_path,
        "basis": bench.write("basis.npy", &start.basis().to_matrix())?,
        "rate": rule.rate,
        "regularizer": rule.regularizer,
        "plasticity": rule.plasticity,
        "mean": rule.mean_activity,
    });
    let peer = bench.peer::<f64>(&NUMPY, request)?;
    let library = time(|| {
        let mut model = start.clone();
        model.partial_fit(&train)?;
        Ok(model)
    })?;

    let (ours, theirs) = (library.answer.error(&test)?, peer.answer);
    ensure!(ours < 1.02 * theirs, "a test error of {ours}, against the peer's {theirs}");
    let [our_rate, their_rate] =
        [library.seconds, peer.seconds].map(|seconds| train.nrows() as f64 / seconds / 1e3);
    Ok(Row {
        job: format!("The published rule, a step for each of {}, {UNITS} units", describe(&train)),
        input_bytes: bytes(&train),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: None,
        check: format!(
            "test error {ours:.4}, peer {theirs:.4}; {our_rate:.0},000 samples a second, peer {their_rate:.0},000"
        ),
    })
}
