//! The Python package: reranking against pyversity, and every other job against its library.

mod calls;
mod rerank;

use std::fs;

use anyhow::{Result, ensure};
use latentia_io::{Reader, Table, Values};
use serde_json::json;

use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};

pub(super) const JOBS: &[Job] = &[
    rerank::JOB,
    job("python-select", calls::select),
    job("python-sample", calls::sample),
    job("python-learn", calls::learn),
    job("python-nystrom", calls::nystrom),
    job("python-outliers", calls::outliers),
    job("python-complete", calls::complete),
    job("python-fever", calls::fever),
    job("python-parts", calls::parts),
    job("python-predict", calls::predict),
    job("python-permanent", calls::permanent),
    job("python-design", calls::design),
    job("python-ellipsoid", calls::ellipsoid),
    job("python-ica", calls::ica),
    job("python-separate", calls::separate),
];

const PACKAGE: Peer =
    Peer { name: "Latentia", script: "latentia_calls.py", settings: &["in Python"] };
/// The most that a call may take, over the library's time.
const GOAL: f64 = 1.1;

const fn job(name: &'static str, run: fn(&Bench) -> Result<Row>) -> Job {
    Job { name, size: Size::Large, goals: Goals::NONE, run }
}

/// Times the script's `call` and the `library` on one file. Each sums its answer up in one number.
fn compare(
    bench: &Bench,
    call: &str,
    what: &str,
    input: Values<'_>,
    library: &dyn Fn(&Table) -> Result<f64>,
) -> Result<Row> {
    bench.install_package()?;
    let path = bench.write("input.npy", input)?;
    let python = bench.peer::<f64>(&PACKAGE, json!({ "call": call, "table": path }))?;
    let table = Reader::new().read(&path)?;
    let rust = time(|| library(&table))?;
    let (ours, theirs) = (rust.answer, python.answer);
    ensure!((ours - theirs).abs() <= 1e-9 * ours.abs(), "Rust gives {ours}, and Python {theirs}");
    let verdict = if python.seconds <= GOAL * rust.seconds { "within" } else { "**misses**" };
    Ok(Row {
        job: what.into(),
        input_bytes: fs::metadata(&path)?.len(),
        peer: Some(python.cost()),
        library: rust.cost(),
        command: None,
        check: format!("same answer; {verdict} {GOAL}x"),
    })
}
