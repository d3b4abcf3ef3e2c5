//! Determinantal point processes: exact samples and best subsets.

mod agreement;
mod curate;
mod sample;
mod select;
mod swap;

use anyhow::Result;
use dpp_core::Kernel;
use latentia_io::{Table, Values};

use crate::bench::Job;

pub(super) const JOBS: &[Job] = &[
    select::RERANK,
    select::SCORED,
    select::UNSCORED,
    select::NARROW,
    curate::JOB,
    sample::DENSE,
    sample::DENSE_K,
    sample::FEATURES,
    sample::FUNCTION,
    swap::JOB,
];

fn cosine_kernel(table: &Table) -> Result<Kernel<'_>> {
    Ok(match table.values() {
        Values::F32(rows) => Kernel::cosine(rows)?,
        Values::F64(rows) => Kernel::cosine(rows)?,
    })
}
