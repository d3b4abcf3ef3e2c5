//! Reading files.

mod csv;

use crate::bench::Job;

pub(super) const JOBS: &[Job] = &[csv::JOB];
