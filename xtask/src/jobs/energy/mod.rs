//! Learning energy models. No library does this, so the peer is NumPy.

mod boltzmann;

use crate::bench::Job;

pub(super) const JOBS: &[Job] = &[boltzmann::SMALL, boltzmann::LARGE];
