//! One pass over a public text, against Kneser-Ney in Python.

use std::fs;

use anyhow::{Result, ensure};
use hpm_stack::Hpm;
use serde_json::json;

use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::data::{ALICE, Cache, Dataset, SHAKESPEARE};
use crate::inputs::generate;
use crate::inputs::prose::prose;
use crate::text::number::grouped;

/// The goals in seconds are 100,000 bytes a second.
pub(super) const ON_ALICE: Job = Job {
    name: "prediction-alice",
    size: Size::Large,
    goals: Goals { library: Some(2.0), seconds: Some(1.52), ..Goals::NONE },
    run: |bench| run(bench, "Alice", &ALICE),
};

pub(super) const ON_SHAKESPEARE: Job = Job {
    name: "prediction-shakespeare",
    size: Size::Large,
    goals: Goals { library: Some(2.0), seconds: Some(11.2), ..Goals::NONE },
    run: |bench| run(bench, "Shakespeare", &SHAKESPEARE),
};

const PYTHON: Peer =
    Peer { name: "Python Kneser-Ney", script: "python_kneser_ney.py", settings: &["order 5"] };

fn run(bench: &Bench, name: &str, dataset: &Dataset) -> Result<Row> {
    let mut text = fs::read(Cache::from_env().fetch(dataset)?)?;
    let length = bench.scale(text.len() / 4, text.len());
    // Repeating the text would make it too easy, so generated text makes up a huge size.
    let name = if length > text.len() { format!("{name} and generated text") } else { name.into() };
    text.extend(prose(length.saturating_sub(text.len()), &mut generate::rng(0)));
    text.truncate(length);
    let path = bench.input("text.txt");
    fs::write(&path, &text)?;

    let peer = bench.peer::<f64>(&PYTHON, json!({ "path": path }))?;
    let library = time(|| Ok(Hpm::new(256).start()?.learn(&text)?.total().bits_per_symbol()))?;
    let command = bench.command::<f64>(&["predict", &path], "bits_per_symbol")?;

    let (ours, theirs) = (library.answer, peer.answer);
    ensure!((ours - command.answer).abs() < 1e-9, "the library and the command differ");
    ensure!(ours <= theirs, "{ours} bits a byte, against the peer's {theirs}");
    Ok(Row {
        job: format!("Predict {} bytes of {name}", grouped(length)),
        input_bytes: length as u64,
        peer: Some(peer.cost()),
        library: library.cost(),
        command: Some(command.cost()),
        check: format!(
            "{ours:.3} bits a byte, peer {theirs:.3}; {:.0},000 bytes a second",
            length as f64 / library.seconds / 1e3
        ),
    })
}
