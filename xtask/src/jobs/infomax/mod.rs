//! ICA, and separating speech.

mod ica;
mod speech;

use crate::bench::Job;

pub(super) const JOBS: &[Job] = &[
    ica::REAL,
    ica::DEFAULT,
    ica::ORTHOGONAL,
    ica::HOUR,
    speech::SWEEPS_2,
    speech::SWEEPS_3,
    speech::SWEEPS_4,
    speech::ROOMS,
    speech::LONG,
];
