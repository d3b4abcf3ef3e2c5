//! Nyström approximation.

mod nystrom;

use crate::bench::Job;

pub(super) const JOBS: &[Job] = &[nystrom::SHELLS, nystrom::DISTRICTS, nystrom::MILLION];
