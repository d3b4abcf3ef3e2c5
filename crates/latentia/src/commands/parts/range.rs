//! Single precision is twice as fast, so it serves wherever the values allow.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use latentia_io::{Block, Values};
use linalg_core::{Real, View};

/// Where the largest value may lie in `f32`, for sums of squares to stay far from both its ends.
const SINGLE: RangeInclusive<f64> = 1e-12..=1e12;

#[derive(Debug, thiserror::Error)]
#[error("later rows hold values too large or small for single precision; pass --double")]
pub(super) struct NeedsDouble;

/// The largest magnitude so far.
#[derive(Default)]
pub(super) struct Range(f64);

impl Range {
    pub(super) fn largest(&self) -> f64 {
        self.0
    }

    /// A note if the values are far from what the published rule was made for.
    pub(super) fn unfit_for_published(&self) -> Option<String> {
        (self.0 > 0.0 && !(0.01..=1.0).contains(&self.0)).then(|| format!("the published rule is for values from 0 to 1, and these reach {:?}; divide them by \
                 that, or use the default rule, lateral, which works at any scale", self.0))
    }

    /// Takes in a block, and checks that `T` still serves.
    pub(super) fn admit<T: Real>(&mut self, block: &Block) -> Result<()> {
        let largest = match block.values() {
            Values::F32(view) => View::from(view).largest_magnitude(),
            Values::F64(view) => View::from(view).largest_magnitude(),
        };
        let largest = largest.map_err(|error| {
            block.missing_error().map_or_else(|| anyhow::Error::from(error), Into::into)
        })?;
        self.0 = self.0.max(largest);
        let is_double = size_of::<T>() == size_of::<f64>();
        ensure!(is_double || self.0 == 0.0 || SINGLE.contains(&self.0), NeedsDouble);
        Ok(())
    }
}
