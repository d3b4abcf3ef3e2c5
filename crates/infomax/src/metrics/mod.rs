//! Scores of a separation, against the true mixing or the true sources.

mod amari;
mod assignment;
mod bss;
mod correlation;

pub use amari::{amari_distance, block_amari_distance};
pub use bss::{BssEval, Quality, bss_eval};
