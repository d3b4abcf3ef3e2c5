//! The commands on diverse subsets.

mod items;
mod kernel_args;
pub(super) mod nystrom;
mod outliers;
mod power;
mod relevance;
mod sample;
mod select;

pub(crate) use nystrom::NystromArgs;
pub(crate) use outliers::OutliersArgs;
pub(crate) use sample::SampleArgs;
pub(crate) use select::SelectArgs;
