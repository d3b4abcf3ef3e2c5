//! Simulating binary networks. No library does this, so the peer is NumPy with SciPy.

mod pairs;

use crate::bench::Job;

pub(super) const JOBS: &[Job] = &[pairs::SMALL, pairs::LARGE, pairs::FULL];
