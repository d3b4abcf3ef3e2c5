//! A full kernel for the apparel registries, against 300 Picard steps in NumPy.

use anyhow::{Context, Result, ensure};
use dpp_learn::{Baskets, Kind, Learn};
use serde_json::json;

use super::{read, write};
use crate::bench::{Bench, Goals, Job, Measured, Peer, Row, Size, time};
use crate::data::{Cache, REGISTRIES};
use crate::text::number::grouped;

pub(super) const FULL: Job = Job {
    name: "learning-full",
    size: Size::Small,
    goals: Goals { command: Some(4.0), ..Goals::NONE },
    run: to_the_end,
};
pub(super) const SOONER: Job = Job {
    name: "learning-picard-level",
    size: Size::Small,
    goals: Goals { library: Some(20.0), ..Goals::NONE },
    run: to_picards_level,
};

const PICARD: Peer =
    Peer { name: "NumPy Picard", script: "numpy_picard.py", settings: &["batched"] };
const STEPS: usize = 300;

struct Contest {
    train: Baskets,
    test: Baskets,
    path: String,
    /// Picard's log-likelihood of the training baskets, and of the test's.
    peer: Measured<[f64; 2]>,
}

impl Contest {
    fn new(bench: &Bench) -> Result<Self> {
        let cache = Cache::from_env();
        let train = read(&cache.fetch(&REGISTRIES[0])?)?;
        let test = read(&cache.fetch(&REGISTRIES[1])?)?;
        let (path, held_out) =
            (write(bench, "train.txt", &train)?, write(bench, "test.txt", &test)?);
        let request =
            json!({ "train": path, "test": held_out, "items": train.items(), "steps": STEPS });
        Ok(Self { train, test, path, peer: bench.peer(&PICARD, request)? })
    }

    fn row(&self, aim: &str, library: Measured, check: String) -> Result<Row> {
        let (baskets, items) = (grouped(self.train.len()), self.train.items());
        Ok(Row {
            job: format!("Fit a full kernel to {baskets} baskets of {items} items{aim}"),
            input_bytes: std::fs::metadata(&self.path)?.len(),
            peer: Some(self.peer.cost()),
            library,
            command: None,
            check,
        })
    }
}

fn to_the_end(bench: &Bench) -> Result<Row> {
    let contest = Contest::new(bench)?;
    let library = time(|| Ok(Learn::new().kind(Kind::Full).fit(&contest.train)?))?;
    let output = bench.input("model.safetensors");
    let arguments = ["learn", &contest.path, "--kind", "full", "-o", &output];
    let command = bench.command::<f64>(&arguments, "train_log_likelihood")?;
    let [trained, theirs] = contest.peer.answer;
    let ours = library.answer.model.log_likelihood(&contest.test)?;
    ensure!(ours > theirs, "the test log-likelihood is {ours}, but the peer's is {theirs}");
    ensure!(command.answer > trained, "the command reaches {}, the peer {trained}", command.answer);
    let check = format!("test log-likelihood {ours:.3} against {theirs:.3}");
    Ok(Row { command: Some(command.cost()), ..contest.row("", library.cost(), check)? })
}

fn to_picards_level(bench: &Bench) -> Result<Row> {
    let contest = Contest::new(bench)?;
    let level = contest.peer.answer[0];
    let fit = |steps| Learn::new().kind(Kind::Full).max_iterations(steps).fit(&contest.train);
    let steps = (1..=STEPS)
        .find(|&steps| fit(steps).is_ok_and(|fit| fit.log_likelihood >= level))
        .context("the fit never reaches Picard's likelihood")?;
    let library = time(|| Ok(fit(steps)?))?;
    let check = format!("{:.3} against {level:.3}, at step {steps}", library.answer.log_likelihood);
    contest.row(", as well as 300 Picard steps do", library.cost(), check)
}
