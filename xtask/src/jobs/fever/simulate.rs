//! Rate units, against the fastest NumPy or SciPy method that is as accurate.

use std::fs;

use anyhow::{Result, ensure};
use fever_net::{Simulate, Units};
use serde_json::json;

use super::network;
use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::inputs::generate::{self, gaussian};

pub(super) const LINEAR_ONE: Job = job("fever-simulate-linear-1", |bench| run(bench, &LINEAR, 1));
pub(super) const LINEAR_MANY: Job =
    job("fever-simulate-linear-64", |bench| run(bench, &LINEAR, 64));
pub(super) const TANH_ONE: Job = job("fever-simulate-tanh-1", |bench| run(bench, &TANH, 1));
pub(super) const TANH_MANY: Job = job("fever-simulate-tanh-64", |bench| run(bench, &TANH, 64));

const DURATION: f64 = 10.0;

/// A kind of unit, and the peer's ways of running it.
struct Model {
    name: &'static str,
    units: Units<'static>,
    /// The largest relative error that is accepted of the library's default step.
    tolerance: f64,
    settings: &'static [&'static str],
}

const LINEAR: Model = Model {
    name: "linear",
    units: Units::Linear,
    tolerance: 1e-9,
    settings: &["dense expm", "sparse expm_multiply", "dense DOP853", "sparse DOP853"],
};

const TANH: Model = Model {
    name: "tanh",
    units: Units::Tanh,
    tolerance: 1e-4,
    settings: &[
        "dense RK4",
        "sparse RK4",
        "dense RK45",
        "sparse RK45",
        "dense DOP853",
        "sparse DOP853",
    ],
};

const fn job(name: &'static str, run: fn(&Bench) -> Result<Row>) -> Job {
    Job { name, size: Size::Large, goals: Goals { library: Some(5.0), ..Goals::NONE }, run }
}

fn run(bench: &Bench, model: &Model, trials: usize) -> Result<Row> {
    let (network, weights) = network(bench)?;
    let neurons = network.dictionary().neurons();
    // Another seed than the dictionary's, or the starts would mirror the features.
    let starts = gaussian(trials, neurons, &mut generate::rng(1));
    let library =
        time(|| Ok(Simulate::new(DURATION).units(model.units).run(&network, &starts)?))?;

    let request = json!({
        "weights": weights,
        "starts": bench.write("starts.npy", &starts)?,
        "rival": bench.write("first-trial.npy", &library.answer.activity(0))?,
        "units": model.name,
        "duration": DURATION,
    });
    let peer = Peer { name: "NumPy/SciPy", script: "scipy_rates.py", settings: model.settings };
    let peer = bench.peer::<[f64; 2]>(&peer, request)?;
    let ([ours, theirs], drift) = (peer.answer, library.answer.drift(&network)?);
    ensure!(ours <= model.tolerance, "the error is {ours:e}");
    ensure!(drift < 1e-9, "the stimulus drifts by {drift:e}");
    let plural = if trials == 1 { "" } else { "s" };
    Ok(Row {
        job: format!("Run {neurons} {} units, {trials} trial{plural}", model.name),
        input_bytes: fs::metadata(&weights)?.len(),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: None,
        check: format!("error {ours:.0e}, peer's {theirs:.0e}"),
    })
}
