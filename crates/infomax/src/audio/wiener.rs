//! A post-filter for the reverberation that no matrix in one bin can cancel.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use crate::iva::lanes::{Complexes, Pack};

/// The share of each value that is dealt out again, when other sources drown it.
const STRENGTH: f32 = 0.5;
/// Keeps the shares of an empty bin defined. The waveform's peak is 1.
const FLOOR: f32 = 1e-20;

/// Weakens each source where others are louder, then deals what the sources lack of the `reference`
/// among them by their power. They then sum to it.
pub(super) fn sharpen(reference: &[Complexes], sources: &mut [Complexes]) {
    let tiles = reference.len();
    dispatch!(Level::new(), simd => {
        for (tile, reference) in reference.iter().enumerate() {
            let mut total = f32x16::splat(simd, 0.0);
            for source in sources[tile..].iter().step_by(tiles) {
                total += source.load(simd).power() + FLOOR;
            }
            let (scale, mut rest) = (total.recip(), reference.load(simd));
            for source in sources[tile..].iter().step_by(tiles) {
                rest = rest - split(source.load(simd), scale).0;
            }
            for source in sources[tile..].iter_mut().step_by(tiles) {
                let (kept, share) = split(source.load(simd), scale);
                *source = (kept + rest.scale(share)).store();
            }
        }
    });
}

/// What a source keeps of its value, and its share of the power.
#[inline(always)]
fn split<S: Simd>(value: Pack<S>, scale: f32x16<S>) -> (Pack<S>, f32x16<S>) {
    let share = (value.power() + FLOOR) * scale;
    (value.scale(share.mul_add(STRENGTH, 1.0 - STRENGTH)), share)
}
