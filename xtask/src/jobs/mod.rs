//! The registry of benchmarks: a folder for each source, and in it a module for each kind of job.

mod dpp;
mod io;

use crate::bench::Job;

/// Every job, in the order of the table.
pub fn all() -> Vec<Job> {
    [dpp::JOBS, io::JOBS].concat()
}
