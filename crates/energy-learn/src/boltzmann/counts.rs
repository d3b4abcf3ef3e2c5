//! How often each pair of units is on together, by counting bits.

use linalg_core::{Real, View, simd};

use super::row_start;

/// The states whose bits are held at once: two words for each unit.
const BLOCK: usize = 128;

/// Adds `weight` times Σ sᵢsⱼ over the rows of `states` to a triangle.
pub(super) fn add_coincidences<T: Real>(states: View<'_, T>, weight: f64, triangle: &mut [f64]) {
    let (count, units) = (states.nrows(), states.ncols());
    let (mut lows, mut highs) = (vec![0u64; units], vec![0u64; units]);
    simd::vectorized(
        #[inline(always)]
        || {
            for first in (0..count).step_by(BLOCK) {
                let block = states.rows(first..count.min(first + BLOCK)).transpose();
                let mut values = [0f32; BLOCK];
                for unit in 0..units {
                    block.copy_row(unit, &mut values[..block.ncols()]);
                    let (low, high) = values.split_at(BLOCK / 2);
                    (lows[unit], highs[unit]) = (bits(low), bits(high));
                }
                for (unit, (own_low, own_high)) in lows.iter().zip(&highs).enumerate() {
                    let row = &mut triangle[row_start(unit)..][..=unit];
                    for ((entry, low), high) in row.iter_mut().zip(&lows).zip(&highs) {
                        let both = (own_low & low).count_ones() + (own_high & high).count_ones();
                        *entry += weight * f64::from(both);
                    }
                }
            }
        },
    );
}

#[inline(always)]
fn bits(values: &[f32]) -> u64 {
    values
        .iter()
        .enumerate()
        .fold(0, |word, (place, &value)| word | u64::from(value > 0.5) << place)
}
