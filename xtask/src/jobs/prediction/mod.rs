//! Predicting text in one pass.

mod text;

use crate::bench::Job;

pub(super) const JOBS: &[Job] = &[text::ON_ALICE, text::ON_SHAKESPEARE];
