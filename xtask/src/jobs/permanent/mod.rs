//! Exact permanents.

mod dense;

use crate::bench::Job;

pub(super) const JOBS: &[Job] = &[dense::REAL, dense::COMPLEX, dense::INTEGER, dense::TINY];
