//! Exact permanents.

mod block;
mod frontier;
mod schedule;

use linalg_core::Progress;
use linalg_core::checks::check_setting;

use self::block::Block;
use super::glynn::direct;
use super::matrix::Values;
use super::wide::Wide;
use super::{MAX_SECONDS, Matrix, Permanent, blocks};
use crate::Error;

/// How a block's permanent is summed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Whichever is estimated to be quicker.
    #[default]
    Auto,
    /// Glynn's formula, exponential in the shorter side. Blocks under seven rows use the frontier.
    Glynn,
    /// Dynamic programming, exponential in the width of the band.
    Frontier,
}

/// Settings for an exact permanent.
///
/// Integers give an integer of any size. A float result that cancellation has spoiled is found
/// again in doubled precision, and then if need be in exact arithmetic.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Exact<'a> {
    algorithm: Algorithm,
    tolerance: Option<f64>,
    max_seconds: f64,
    progress: Progress<'a>,
}

impl Default for Exact<'_> {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::Auto,
            tolerance: None,
            max_seconds: MAX_SECONDS,
            progress: Progress::default(),
        }
    }
}

impl<'a> Exact<'a> {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the algorithm.
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm, ..self }
    }

    /// Sets the estimated relative error of a block above which more precision is used.
    ///
    /// The default follows what floats give on ordinary input: 1e-10 at order 10, 4e-9 at order 20,
    /// and at most 1e-7. Zero asks for exact arithmetic, rounded once a block.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Refuses work that is estimated to take one core longer than this: 10,000 by default.
    /// The estimate counts operations, and reads no clock.
    pub fn max_seconds(self, max_seconds: f64) -> Self {
        Self { max_seconds, ..self }
    }

    /// Sets a callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// The permanent of `matrix`.
    ///
    /// # Errors
    /// If the work would pass the limit, a setting is out of range, or it is cancelled.
    pub fn run(&self, matrix: &Matrix) -> Result<Permanent, Error> {
        let (limit, tolerance) = (self.max_seconds, self.tolerance.unwrap_or(0.0));
        check_setting("limit on time", limit, "positive", limit > 0.0)?;
        check_setting("tolerance", tolerance, "in [0, 1)", (0.0..1.0).contains(&tolerance))?;
        let is_whole = matrix.is_whole();
        self.progress.report("summing", 0, 1)?;
        if self.algorithm == Algorithm::Auto
            && let Some(found) =
                direct::permanent(matrix, is_whole, self.tolerance_at(matrix.shape().0))
        {
            return Ok(found);
        }
        let Some(matrices) = blocks::split(matrix) else {
            return Ok(match is_whole {
                true => Permanent::whole(0.into()),
                false => Permanent::rounded(Wide::new(0.0.into(), 0), 0.0),
            });
        };
        let blocks: Vec<_> = matrices.iter().map(|matrix| Block::new(matrix, self)).collect();
        let mut seconds = 0.0;
        for (block, matrix) in blocks.iter().zip(&matrices) {
            seconds += block.seconds(is_whole);
            if seconds.is_infinite() || seconds > limit {
                let (rows, columns) = matrix.shape();
                return Err(Error::OutOfReach { rows, columns, limit });
            }
        }
        let factors = blocks.iter().zip(&matrices).map(|(block, matrix)| match &matrix.values {
            Values::Floats(values) if !is_whole => block.rounded(values),
            _ => block.whole(),
        });
        Ok(product(&factors.collect::<Result<Vec<_>, _>>()?))
    }

    /// The tolerance for a block of so many rows.
    fn tolerance_at(&self, rows: usize) -> f64 {
        self.tolerance.unwrap_or_else(|| (4e-12 * (rows as f64 / 2.0).exp2()).min(1e-7))
    }
}

/// By halves, so that many long integers do not take quadratic time.
fn product(factors: &[Permanent]) -> Permanent {
    match factors {
        [] => Permanent::whole(1.into()),
        [only] => only.clone(),
        _ => {
            let (left, right) = factors.split_at(factors.len() / 2);
            product(left).times(product(right))
        }
    }
}
