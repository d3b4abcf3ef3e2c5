//! The commands on diverse subsets.

mod items;
mod relevance;
mod sample;
mod select;

pub(crate) use sample::SampleArgs;
pub(crate) use select::SelectArgs;
