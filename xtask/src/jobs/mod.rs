//! The registry of benchmarks: a folder for each source, and in it a module for each kind of job.

mod applications;
mod binary;
mod completion;
mod design;
mod dpp;
mod energy;
mod fever;
mod infomax;
mod io;
mod learning;
mod parts;
mod permanent;
mod prediction;
mod python;

use std::io::Write;

use anyhow::Result;

use crate::bench::Job;

/// Every job, in the order of the table.
pub fn all() -> Vec<Job> {
    [
        dpp::JOBS,
        applications::JOBS,
        io::JOBS,
        completion::JOBS,
        fever::JOBS,
        binary::JOBS,
        parts::JOBS,
        prediction::JOBS,
        permanent::JOBS,
        design::JOBS,
        infomax::JOBS,
        energy::JOBS,
        learning::JOBS,
        python::JOBS,
    ]
    .concat()
}

/// Does the work that a job gave a process to itself, and prints the reply. Both are JSON.
///
/// # Errors
///
/// If the request is malformed, or the work fails.
pub fn apart(request: &str, out: &mut impl Write) -> Result<()> {
    let work: completion::scaling::Work = serde_json::from_str(request)?;
    Ok(serde_json::to_writer(out, &work.run()?)?)
}
