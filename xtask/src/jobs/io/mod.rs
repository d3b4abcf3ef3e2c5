//! Reading and writing files.

mod csv;

use crate::bench::Job;

pub(super) const JOBS: &[Job] = &[csv::READ, csv::READ_LONG, csv::WRITE];
