//! Single precision is twice as fast, so it serves wherever the values allow.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use latentia_io::{Block, Values};
use linalg_core::{Real, RowMatrix, View, row_major};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(in crate::commands) trait Float:
    Real + Serialize + DeserializeOwned
{
    /// Where the largest value may lie.
    const RANGE: RangeInclusive<f64>;

    fn values(matrix: &RowMatrix<Self>) -> Result<Values<'_>>;
}

impl Float for f32 {
    // Sums of squares stay far from both ends of the type.
    const RANGE: RangeInclusive<f64> = 1e-12..=1e12;

    fn values(matrix: &RowMatrix<Self>) -> Result<Values<'_>> {
        Ok(row_major(matrix.as_slice(), matrix.nrows(), matrix.ncols())?.into())
    }
}

impl Float for f64 {
    const RANGE: RangeInclusive<f64> = 0.0..=Self::MAX;

    fn values(matrix: &RowMatrix<Self>) -> Result<Values<'_>> {
        Ok(row_major(matrix.as_slice(), matrix.nrows(), matrix.ncols())?.into())
    }
}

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

    /// Takes in a block, and checks that `T` still serves.
    pub(super) fn admit<T: Float>(&mut self, block: &Block) -> Result<()> {
        let largest = match block.values() {
            Values::F32(view) => View::from(view).largest_magnitude(),
            Values::F64(view) => View::from(view).largest_magnitude(),
        };
        let largest = largest.map_err(|error| {
            block.missing_error().map_or_else(|| anyhow::Error::from(error), Into::into)
        })?;
        self.0 = self.0.max(largest);
        ensure!(self.0 == 0.0 || T::RANGE.contains(&self.0), NeedsDouble);
        Ok(())
    }
}
