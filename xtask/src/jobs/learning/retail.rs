//! The default kind on a supermarket's whole catalogue.

use anyhow::{Result, ensure};
use dpp_learn::{Learn, Model};

use super::{read, write};
use crate::bench::{Bench, Goals, Job, Row, Size, time};
use crate::data::{Cache, RETAIL};
use crate::text::number::grouped;

pub(super) const JOB: Job = Job {
    name: "learning-retail",
    size: Size::Large,
    goals: Goals { seconds: Some(60.0), ..Goals::NONE },
    run,
};

fn run(bench: &Bench) -> Result<Row> {
    let (train, test) = read(&Cache::from_env().fetch(&RETAIL)?)?.split(0.2, 0)?;
    let (path, output) = (write(bench, "train.txt", &train)?, bench.input("model.safetensors"));
    let library = time(|| Ok(Learn::new().fit(&train)?))?;
    let command = bench.command::<f64>(&["learn", &path, "-o", &output], "train_log_likelihood")?;
    let ours = library.answer.model.log_likelihood(&test)?;
    let independent = Model::independent(&train).log_likelihood(&test)?;
    ensure!(ours > independent, "the fit scores {ours}, but independent items {independent}");
    let (baskets, items) = (grouped(train.len()), grouped(train.items()));
    Ok(Row {
        job: format!("Fit a nonsymmetric kernel to {baskets} baskets of {items} items"),
        input_bytes: std::fs::metadata(&path)?.len(),
        peer: None,
        library: library.cost(),
        command: Some(command.cost()),
        check: format!("held-out log-likelihood {ours:.2}; independent items {independent:.2}"),
    })
}
