//! Learning couplings between sᵢ - ⟨sᵢ⟩, and not between the units themselves.
//!
//! Otherwise every coupling of a unit also acts as its bias, and they all chase the same error in
//! its mean. The diagonal of `wake` is -⟨sᵢ⟩.

use linalg_core::simd;

use super::{diagonal, row_start};

/// Takes from each coupling's slope what its units' biases account for.
pub(super) fn centre(units: usize, wake: &[f64], gradient: &mut [f64]) {
    let (offsets, slopes) = (diagonal(units, wake), diagonal(units, gradient));
    simd::vectorized(
        #[inline(always)]
        || {
            for (unit, (own_offset, own_slope)) in offsets.iter().zip(&slopes).enumerate() {
                let row = &mut gradient[row_start(unit)..][..unit];
                for ((entry, offset), slope) in row.iter_mut().zip(&offsets).zip(&slopes) {
                    *entry += own_slope * offset + own_offset * slope;
                }
            }
        },
    );
}

/// Moves the biases so that the couplings' step leaves each unit's mean field alone.
pub(super) fn uncentre(units: usize, wake: &[f64], step: &mut [f64]) {
    let (offsets, mut shifts) = (diagonal(units, wake), vec![0.0; units]);
    for unit in 0..units {
        let row = &step[row_start(unit)..][..unit];
        shifts[unit] = simd::dot(row, &offsets);
        simd::add_scaled(&mut shifts[..unit], offsets[unit], row);
    }
    (0..units).for_each(|unit| step[row_start(unit) + unit] += shifts[unit]);
}
