//! Fitting DPPs to baskets.

mod registry;
mod retail;

use std::path::Path;

use anyhow::Result;
use dpp_learn::Baskets;
use itertools::Itertools;
use latentia_io::BasketReader;

use crate::bench::{Bench, Job};

pub(super) const JOBS: &[Job] = &[registry::FULL, registry::SOONER, retail::JOB];

fn read(path: &Path) -> Result<Baskets> {
    let file = BasketReader::new().read(path)?;
    Ok(Baskets::new(file.names().len(), file.iter())?)
}

/// Writes an input file with a basket a line, and returns its path.
fn write(bench: &Bench, file: &str, baskets: &Baskets) -> Result<String> {
    let lines =
        |(basket, count): (&[usize], f64)| (basket.iter().join(" ") + "\n").repeat(count as usize);
    let path = bench.input(file);
    std::fs::write(&path, baskets.iter().map(lines).collect::<String>())?;
    Ok(path)
}
