use linalg_core::checks::check_values;
use linalg_core::simd;

use crate::Error;

/// The mean and standard deviation of some scores, which make them relevance.
///
/// The moments of parts [merge](Self::merged) into those of the whole. No scale overflows.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Moments {
    /// The number of scores.
    pub count: u64,
    /// Their mean.
    pub mean: f64,
    /// The root of their mean squared distance from it.
    pub deviation: f64,
}

impl Moments {
    /// The moments of `scores`.
    ///
    /// # Errors
    /// If one is not finite.
    pub fn of(scores: &[f64]) -> Result<Self, Error> {
        let Some(first) = scores.first() else {
            return Ok(Self::default());
        };
        // Magnitudes sort as their bits do, and integer maxima vectorise.
        let largest = simd::vectorized(
            #[inline(always)]
            || scores.iter().fold(0, |largest, score| score.abs().to_bits().max(largest)),
        );
        if largest >= f64::INFINITY.to_bits() {
            check_values("score", scores, "finite", f64::is_finite)?;
        }
        let unit = unit_for(f64::from_bits(largest));
        // Measuring from a score keeps the deviation of equal scores exactly zero.
        let origin = first * unit;
        let mut values: Vec<f64> = scores.iter().map(|score| score * unit - origin).collect();
        let shift = values.iter().sum::<f64>() / scores.len() as f64;
        values.iter_mut().for_each(|value| *value -= shift);
        let variance = simd::dot(&values, &values) / scores.len() as f64;
        Ok(Self {
            count: scores.len() as u64,
            mean: (origin + shift) / unit,
            deviation: variance.sqrt() / unit,
        })
    }

    /// The moments of both sets of scores together.
    #[must_use]
    pub fn merged(self, other: Self) -> Self {
        if self.count == 0 || other.count == 0 {
            return if self.count == 0 { other } else { self };
        }
        let (count, unit) = (self.count + other.count, self.unit().min(other.unit()));
        let [ours, theirs] = [self, other].map(|part| part.count as f64 / count as f64);
        let gap = other.mean * unit - self.mean * unit;
        let variance = ours * (self.deviation * unit).powi(2)
            + theirs * (other.deviation * unit).powi(2)
            + ours * theirs * gap * gap;
        Self {
            count,
            mean: (self.mean * unit + theirs * gap) / unit,
            deviation: variance.sqrt() / unit,
        }
    }

    /// The z-scores of some of the scores. They are zeros if all the scores are equal.
    pub fn standardize(self, scores: &[f64]) -> Vec<f64> {
        let unit = self.unit();
        let scale = if self.deviation > 0.0 { (self.deviation * unit).recip() } else { 0.0 };
        scores.iter().map(|score| (score * unit - self.mean * unit) * scale).collect()
    }

    fn unit(self) -> f64 {
        unit_for(self.mean.abs().max(self.deviation))
    }
}

/// A power of two that brings `magnitude` near 1, so that scaling by it rounds nothing.
fn unit_for(magnitude: f64) -> f64 {
    const EXPONENT: u64 = 0x7FF << 52;
    f64::from_bits(magnitude.clamp(f64::MIN_POSITIVE, 1e300).to_bits() & EXPONENT).recip()
}
