//! Predicting a stream of bytes with a stack of predictors and poolers. Every byte is predicted
//! before it is learned.

mod layers;
mod looped;
mod new_text;
mod pooler;
mod recall;

use anyhow::Result;
use hpm_stack::{Hpm, Tally};

use crate::repro::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[
    pooler::GENERATED,
    pooler::REAL,
    layers::EXPERIMENT,
    looped::GENERATED,
    looped::REAL,
    recall::EXPERIMENT,
    new_text::GENERATED,
    new_text::REAL,
];

/// The alphabet of raw text.
const BYTES: usize = 256;

/// The score of a new stack on each piece of a stream.
fn scores<'a>(settings: Hpm, pieces: impl IntoIterator<Item = &'a [u8]>) -> Result<Vec<Tally>> {
    let mut stack = settings.start()?;
    pieces.into_iter().map(|piece| Ok(stack.learn(piece)?.total())).collect()
}
