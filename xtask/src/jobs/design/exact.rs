//! Exact D-optimal designs, against the best of 100 restarts of Fedorov exchange in NumPy.

use std::fs;
use std::time::Instant;

use anyhow::{Result, ensure};
use itertools::Itertools;
use opt_design::Exact;
use serde_json::json;
use statrs::statistics::{Data, Median, Statistics};

use super::problems::Problem;
use crate::bench::{Bench, Goals, Job, Measured, Peer, Row, Size, duration};

pub(super) const FORTY: Job = Job {
    name: "design-exact-forty",
    size: Size::Large,
    goals: Goals { seconds: Some(1.5), ..Goals::NONE },
    run: forty_runs,
};
pub(super) const VARIED: Job = Job {
    name: "design-exact-varied",
    size: Size::Large,
    goals: Goals::NONE,
    run: |bench| suite(bench, "varied D-optimal designs", &Problem::varied(), 1),
};
pub(super) const SATURATED: Job = Job {
    name: "design-exact-saturated",
    size: Size::Large,
    goals: Goals::NONE,
    run: |bench| {
        suite(bench, "nearly saturated quadratic designs", &Problem::nearly_saturated(), 0)
    },
};

const FEDOROV: Peer = Peer {
    name: "NumPy Fedorov, 100 restarts,",
    script: "numpy_fedorov.py",
    settings: &["parallel"],
};
const SEEDS: u64 = 11;
/// Log determinants that differ by less are equal.
const TIE: f64 = 1e-6;

fn forty_runs(bench: &Bench) -> Result<Row> {
    let problem = Problem::forty_runs();
    let (peer, paths) = restarted_exchange(bench, std::slice::from_ref(&problem))?;
    let runs: Vec<_> = (0..SEEDS).map(|seed| search(&problem, seed)).try_collect()?;
    let command = bench.command::<Vec<usize>>(&["design", &paths[0], "-k", "40"], "indices")?;

    let (log_dets, times): (Vec<f64>, Vec<f64>) = runs.into_iter().unzip();
    let (worst, theirs) = (Statistics::min(&log_dets), peer.answer[0]);
    let median = Data::new(log_dets).median();
    ensure!(median >= theirs - TIE, "the median log det is {median}, against {theirs}");
    Ok(Row {
        job: "40 runs from 2,187 candidates for 30 parameters".into(),
        input_bytes: fs::metadata(&paths[0])?.len(),
        peer: Some(peer.cost()),
        library: cost(Data::new(times).median()),
        command: Some(command.cost()),
        check: format!(
            "log det over {SEEDS} seeds: median {median:.3} (goal 88.30), worst {worst:.3}; \
             the command's {:.3}, the peer's {theirs:.3}",
            problem.log_det(&command.answer)
        ),
    })
}

/// Solves each problem once, and fails if more than `losses` come out worse than the peer's.
fn suite(bench: &Bench, kind: &str, problems: &[Problem], losses: usize) -> Result<Row> {
    let (peer, _) = restarted_exchange(bench, problems)?;
    let runs: Vec<_> = problems.iter().map(|problem| search(problem, 0)).try_collect()?;
    let (log_dets, times): (Vec<f64>, Vec<f64>) = runs.into_iter().unzip();
    let gains = log_dets.iter().zip(&peer.answer).map(|(ours, theirs)| ours - theirs).collect_vec();
    let (count, worse) = (gains.len(), gains.iter().filter(|&&gain| gain < -TIE).count());
    ensure!(worse <= losses, "{worse} designs are worse; the gains in log det are {gains:.3?}");
    Ok(Row {
        job: format!("{count} {kind}"),
        input_bytes: 0,
        peer: Some(peer.cost()),
        library: cost(times.iter().sum()),
        command: None,
        check: format!(
            "no worse on {} of {count}; gain in log det {:.2} to {:.2}, mean {:.2}; the slowest takes {}",
            count - worse,
            Statistics::min(&gains),
            Statistics::max(&gains),
            Statistics::mean(&gains),
            duration(Statistics::max(&times)),
        ),
    })
}

/// The peer's log determinants, and the files that it read.
fn restarted_exchange(
    bench: &Bench,
    problems: &[Problem],
) -> Result<(Measured<Vec<f64>>, Vec<String>)> {
    let paths: Vec<String> = (problems.iter().enumerate())
        .map(|(index, problem)| bench.write(&format!("{index}.npy"), &problem.candidates))
        .try_collect()?;
    let runs = problems.iter().map(|problem| problem.runs).collect_vec();
    Ok((bench.peer(&FEDOROV, json!({ "tables": paths, "runs": runs, "restarts": 100 }))?, paths))
}

/// The log determinant of the default design, and the seconds that it took.
fn search(problem: &Problem, seed: u64) -> Result<(f64, f64)> {
    let start = Instant::now();
    let design = Exact::new(problem.runs).seed(seed).run(&problem.candidates)?;
    let seconds = start.elapsed().as_secs_f64();
    Ok((problem.log_det(&design.indices), seconds))
}

fn cost(seconds: f64) -> Measured {
    Measured { answer: (), seconds, peak_bytes: None, label: String::new() }
}
