//! Boltzmann learning, against NumPy that draws each unit in all chains at once.

use std::fs;

use anyhow::{Result, ensure};
use energy_learn::{Annealing, Boltzmann, Sleep, WakeSleep};
use serde_json::json;

use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::inputs::boltzmann::{log_likelihood, planted};
use crate::inputs::generate::rng;

pub(super) const SMALL: Job =
    Job { name: "energy-boltzmann-small", size: Size::Small, goals: Goals::NONE, run };

pub(super) const LARGE: Job = Job {
    name: "energy-boltzmann",
    size: Size::Large,
    goals: Goals { library: Some(10.0), ..Goals::NONE },
    run,
};

const NUMPY: Peer =
    Peer { name: "NumPy", script: "numpy_boltzmann.py", settings: &["serial", "threaded"] };

const WORDS: usize = 10_000;
const CHAINS: usize = 128;
const STEPS: usize = 2000;

fn run(bench: &Bench) -> Result<Row> {
    // The size counts couplings.
    let units = bench.scale(400, 10_000).isqrt();
    let spread = 2.0 / (units as f64).sqrt();
    let truth = planted(units, spread, &mut rng(0))?;
    let draw = |seed| Annealing::new().effort(2, 60).seed(seed).sample(&truth, WORDS);
    let (train, test) = (draw(1)?, draw(2)?);
    let path = bench.write("words.npy", &train.to_matrix())?;
    // That of the prior from which the couplings were drawn.
    let penalty = 1.0 / (spread * spread * WORDS as f64);

    let request = json!({ "words": path, "chains": CHAINS, "steps": STEPS, "penalty": penalty });
    let peer = bench.peer::<Vec<f64>>(&NUMPY, request)?;
    let sleep = Sleep::Gibbs { chains: CHAINS, sweeps: 1 };
    let settings = WakeSleep::new().sleep(sleep).steps(STEPS).penalty(penalty);
    let library = time(|| Ok(Boltzmann::fit(&train, settings)?.model))?;

    let (ours, our_error) = log_likelihood(&library.answer, &test)?;
    let (theirs, their_error) = log_likelihood(&Boltzmann::try_from(peer.answer.clone())?, &test)?;
    let slack = 0.002 + 3.0 * our_error.hypot(their_error);
    ensure!(ours >= theirs - slack, "{ours} nats a held-out word, against the peer's {theirs}");
    Ok(Row {
        job: format!("Boltzmann learning of {units} units: {STEPS} sweeps of {CHAINS} chains"),
        input_bytes: fs::metadata(&path)?.len(),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: None,
        check: format!("{ours:.3} nats a held-out word, peer's {theirs:.3}"),
    })
}
