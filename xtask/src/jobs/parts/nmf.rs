//! Fitting and encoding at equal test error, against a tuned `MiniBatchNMF`.

use anyhow::{Result, bail, ensure};
use nnsae::Nnsae;
use serde::Deserialize;
use serde_json::json;

use super::{Digits, UNITS, bytes, describe};
use crate::bench::{Bench, Goals, Job, Measured, Peer, Row, Size, time};

pub(super) const FIT: Job = Job {
    name: "parts-fit-rough",
    size: Size::Large,
    goals: Goals { library: Some(5.0), ..Goals::NONE },
    run: |bench| fit(bench, 0.016),
};

pub(super) const FIT_CLOSELY: Job =
    Job { name: "parts-fit-close", run: |bench| fit(bench, 0.012), ..FIT };

pub(super) const ENCODE: Job = Job {
    name: "parts-encode",
    size: Size::Large,
    goals: Goals { library: Some(20.0), ..Goals::NONE },
    run: encode,
};

const ONLINE: Peer = Peer {
    name: "scikit-learn MiniBatchNMF",
    script: "sklearn_nmf.py",
    settings: &["serial batch 128", "serial batch 256", "parallel batch 256"],
};
const OFFLINE: Peer =
    Peer { name: "scikit-learn NMF", settings: &["parallel batch all"], ..ONLINE };

const MOST_PASSES: usize = 10;

#[derive(Deserialize)]
struct Reached {
    error: f64,
    steps: usize,
}

fn nmf(
    bench: &Bench,
    peer: &Peer,
    task: &str,
    digits: &Digits,
    goal: f64,
) -> Result<Measured<Reached>> {
    let (train, test) = (&digits.train_path, &digits.test_path);
    bench.peer(
        peer,
        json!({ "task": task, "train": train, "test": test, "components": UNITS, "goal": goal }),
    )
}

/// Each side gets the fewest passes that reach `goal` on the test images.
fn fit(bench: &Bench, goal: f64) -> Result<Row> {
    let digits = Digits::load(bench)?;
    let peer = nmf(bench, &ONLINE, "fit", &digits, goal)?;
    let library = soonest(&digits, goal)?;

    let (ours, theirs) = (&library.answer, &peer.answer);
    Ok(Row {
        job: format!("Fit {UNITS} parts of {} to a test error of {goal}", describe(&digits.train)),
        input_bytes: bytes(&digits.train),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: None,
        check: format!(
            "error {:.4} at pass {}, peer {:.4} at pass {}",
            ours.error, ours.steps, theirs.error, theirs.steps
        ),
    })
}

fn soonest(digits: &Digits, goal: f64) -> Result<Measured<Reached>> {
    for steps in 1..=MOST_PASSES {
        let fit = || Nnsae::new(UNITS).epochs(steps).fit(&digits.train);
        let error = fit()?.model.error(&digits.test)?;
        if error <= goal {
            return time(|| Ok(fit().map(|_| Reached { error, steps })?));
        }
    }
    bail!("the error stays above {goal} for {MOST_PASSES} passes")
}

/// The peer gets the fewest iterations that match the error of our default model.
fn encode(bench: &Bench) -> Result<Row> {
    let digits = Digits::load(bench)?;
    let model = Nnsae::new(UNITS).fit(&digits.train)?.model;
    let ours = model.error(&digits.test)?;
    let transform = Peer { settings: &ONLINE.settings[1..], ..ONLINE };
    let peer = nmf(bench, &transform, "encode", &digits, ours)?;
    let library = time(|| Ok(model.encode(&digits.test)?))?;

    let decoded = model.decode(&library.answer)?.to_matrix();
    let lost = (decoded - digits.test.to_matrix()).cast::<f64>().map(|gap| gap * gap).mean();
    ensure!((lost / ours - 1.0).abs() < 1e-3, "the codes have an error of {lost}, not {ours}");
    let offline = nmf(bench, &OFFLINE, "offline", &digits, 0.0)?.answer.error;
    Ok(Row {
        job: format!("Encode {} with {UNITS} parts", describe(&digits.test)),
        input_bytes: bytes(&digits.test),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: None,
        check: format!(
            "error {ours:.4}; peer {:.4}, cut to {} iterations; batch NMF {offline:.4}",
            peer.answer.error, peer.answer.steps
        ),
    })
}
