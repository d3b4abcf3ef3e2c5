//! ILRMA's variances σ² = Σ spectrum · gain, fitted by Itakura-Saito multiplicative updates.
//! Each function serves one source in one tile. Gains lie by frame and then basis.

use fearless_simd::{f32x16, prelude::*};

use super::lanes::{LogSum, Reals, unrolled};
use super::model::FLOOR;

pub(super) const MOST_BASES: usize = 32;
/// A factor at zero could never return, and one near it makes slow subnormal products.
const LEAST_FACTOR: f32 = 1e-9;

#[inline(always)]
fn variance<S: Simd>(simd: S, spectra: &[Reals], gains: &[f32]) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, FLOOR);
    for (spectrum, &gain) in spectra.iter().zip(gains) {
        sum = spectrum.load(simd).mul_add(gain, sum);
    }
    sum
}

#[inline(always)]
pub(super) fn weigh<S: Simd>(simd: S, spectra: &[Reals], gains: &[f32], weights: &mut [Reals]) {
    let bases = spectra.len();
    unrolled!(bases in [2, 4] => {
        for (weight, gains) in weights.iter_mut().zip(gains.chunks_exact(bases)) {
            *weight = Reals::of(variance(simd, &spectra[..bases], gains).recip());
        }
    });
}

/// Improves the spectra, then adds this tile's part of each gain's numerator and denominator to
/// `sums`. Returns -log q from before the change, summed over the frames and the `live` bins.
#[inline(always)]
pub(super) fn learn<S: Simd>(
    live: f32x16<S>,
    spectra: &mut [Reals],
    gains: &[f32],
    powers: &[Reals],
    sums: &mut [Reals],
) -> f64 {
    let (simd, bases) = (live.simd, spectra.len());
    unrolled!(bases in [2, 4] => {
        let spectra = &mut spectra[..bases];
        let loss = improve_spectra(live, spectra, gains, powers);
        let frames = powers.iter().zip(gains.chunks_exact(bases));
        for ((power, gains), sums) in frames.zip(sums.chunks_exact_mut(2 * bases)) {
            let precision = live / variance(simd, spectra, gains);
            let excess = power.load(simd) * precision * precision;
            for (spectrum, sums) in spectra.iter().zip(sums.chunks_exact_mut(2)) {
                let spectrum = spectrum.load(simd);
                sums[0] = Reals::of(spectrum.mul_add(excess, sums[0].load(simd)));
                sums[1] = Reals::of(spectrum.mul_add(precision, sums[1].load(simd)));
            }
        }
        loss
    })
}

#[inline(always)]
fn improve_spectra<S: Simd>(
    live: f32x16<S>,
    spectra: &mut [Reals],
    gains: &[f32],
    powers: &[Reals],
) -> f64 {
    let (simd, zero) = (live.simd, f32x16::splat(live.simd, 0.0));
    let (mut logs, mut misfit) = (LogSum::new(simd), zero);
    let mut sums = [[zero; 2]; MOST_BASES];
    for (power, gains) in powers.iter().zip(gains.chunks_exact(spectra.len())) {
        let variance = live.simd_gt(0.0).select(variance(simd, spectra, gains), zero + 1.0);
        let precision = variance.recip();
        let ratio = power.load(simd) * precision;
        logs.add(variance);
        misfit += ratio;
        for (sums, &gain) in sums.iter_mut().zip(gains) {
            *sums = [(ratio * precision).mul_add(gain, sums[0]), precision.mul_add(gain, sums[1])];
        }
    }
    for (spectrum, sums) in spectra.iter_mut().zip(&sums) {
        *spectrum = Reals::of((spectrum.load(simd) * (sums[0] / sums[1]).sqrt()).max(LEAST_FACTOR));
    }
    logs.total() + f64::from(misfit.reduce_sum())
}

/// Improves the gains, given the `sums` of [`learn`] over all bins.
pub(super) fn improve_gains(gains: &mut [f32], sums: &[f32]) {
    for (gain, sums) in gains.iter_mut().zip(sums.chunks_exact(2)) {
        *gain = (*gain * (sums[0] / sums[1]).sqrt()).max(LEAST_FACTOR);
    }
}
