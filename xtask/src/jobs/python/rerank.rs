//! Reranking from Python, against pyversity.

use std::fs;

use anyhow::{Result, ensure};
use latentia_io::Reader;
use serde_json::json;

use crate::bench::{Bench, Goals, Job, Peer, Row, Size};
use crate::data::Cache;
use crate::inputs::generate;
use crate::text::number::grouped;

pub(super) const JOB: Job = Job {
    name: "python-rerank",
    size: Size::Small,
    goals: Goals { library: Some(8.0), ..Goals::NONE },
    run,
};

const PYVERSITY: Peer =
    Peer { name: "pyversity", script: "latentia_rerank.py", settings: &["dpp"] };
const PACKAGE: Peer = Peer { name: "Latentia", settings: &["latentia"], ..PYVERSITY };
const QUERIES: usize = 100;

fn run(bench: &Bench) -> Result<Row> {
    bench.install_package()?;
    let count = bench.scale(1_000, 10_000);
    // Sentence embeddings, which have no public address and so are optional.
    let real = Cache::from_env().folder.join("banking77_minilm.npy");
    let (source, path) = if real.exists() && Reader::new().read(&real)?.nrows() >= count + QUERIES {
        ("Banking77", real.display().to_string())
    } else {
        let rows = generate::clustered(count + QUERIES, 384, 200, &mut generate::rng(0));
        ("generated", bench.write("rows.npy", &rows)?)
    };
    let request = json!({ "table": path, "count": count, "queries": QUERIES });
    let theirs = bench.peer::<Vec<Vec<usize>>>(&PYVERSITY, request.clone())?;
    let ours = bench.peer::<Vec<Vec<usize>>>(&PACKAGE, request)?;
    let same =
        ours.answer.iter().zip(&theirs.answer).filter(|(ours, theirs)| ours == theirs).count();
    ensure!(10 * same >= 9 * QUERIES, "only {same} of {QUERIES} lists are the same");
    Ok(Row {
        job: format!("From Python, rerank 20 of {} x 384 f32 {source} embeddings", grouped(count)),
        input_bytes: fs::metadata(&path)?.len(),
        peer: Some(theirs.cost()),
        library: ours.cost(),
        command: None,
        check: format!("same list for {same} of {QUERIES} queries"),
    })
}
