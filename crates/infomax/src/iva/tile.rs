//! The outputs and filters of sixteen bins, and the passes over their frames.

use fearless_simd::{f32x16, prelude::*};

use super::Spectrogram;
use super::lanes::{Complexes, Pack, Reals, unrolled};
use super::square::Square;

/// Values below this count as zero, so that their reciprocals are finite.
pub(super) const LEAST_VALUE: f32 = 1e-36;
/// A channel adds nothing to a bin if the others leave less than this share of its power.
const LEAST_NOVELTY: f32 = 1e-10;
/// The frames that stay in the nearest cache while every pair of outputs visits them.
const BLOCK: usize = 64;
/// The covariances that are summed at once, in registers.
const GROUP: usize = 4;

pub(super) struct Tile {
    pub(super) index: usize,
    pub(super) width: usize,
    /// y = W x, by frame and then output. They are zero in a bin that is not live.
    pub(super) outputs: Vec<Complexes>,
    /// The columns of W, for channels that were divided by their `peaks`.
    pub(super) filters: Vec<Complexes>,
    pub(super) peaks: Vec<Reals>,
    /// The share of each channel's power that the earlier channels do not explain.
    pub(super) novelty: Vec<Reals>,
    /// 1 in each bin of full rank, and 0 in the others.
    pub(super) live: Reals,
    /// Σ log |det W|² over the live bins, counted from the white start.
    pub(super) log_volume: f64,
}

/// One channel of a tile in the given frames, divided by its peak in each bin; and those peaks.
#[inline(always)]
pub(super) fn gather<S: Simd>(
    simd: S,
    data: &Spectrogram,
    frames: &[usize],
    (tile, channel): (usize, usize),
) -> (Vec<Pack<S>>, f32x16<S>) {
    let mut series = Vec::with_capacity(frames.len());
    let mut peak = f32x16::splat(simd, LEAST_VALUE);
    for &frame in frames {
        let value = data.values[data.position(frame, tile, channel)].load(simd);
        peak = peak.max(value.peak());
        series.push(value);
    }
    let gain = peak.simd_gt(LEAST_VALUE).select(peak.recip(), f32x16::splat(simd, 0.0));
    for value in &mut series {
        *value = value.scale(gain);
    }
    (series, peak)
}

impl Tile {
    /// Whitens by Gram-Schmidt on the frames themselves, because the covariance of close
    /// microphones at a low frequency is singular in single precision.
    #[inline(always)]
    pub(super) fn whiten<S: Simd>(
        simd: S,
        data: &Spectrogram,
        frames: &[usize],
        channels: &[usize],
        index: usize,
    ) -> Self {
        let (width, zero) = (channels.len(), f32x16::splat(simd, 0.0));
        let mut tile = Self {
            index,
            width,
            outputs: vec![Complexes::default(); frames.len() * width],
            filters: vec![Complexes::default(); width * width],
            peaks: Vec::new(),
            novelty: Vec::new(),
            live: Reals::default(),
            log_volume: 0.0,
        };
        let mut live = zero + 1.0;
        for (output, &channel) in channels.iter().enumerate() {
            let (mut series, peak) = gather(simd, data, frames, (index, channel));
            let mut filter = vec![Pack::splat(simd, 0.0); width];
            filter[output] = Pack::splat(simd, 1.0);
            let before = mean_power(simd, &series);
            // The second round removes the rounding error of the first.
            for earlier in (0..output).chain(0..output) {
                let share = tile.correlate(simd, &series, earlier);
                for (values, basis) in [(&mut series, &tile.outputs), (&mut filter, &tile.filters)]
                {
                    for (value, basis) in values.iter_mut().zip(basis.chunks_exact(width)) {
                        *value = *value - share * basis[earlier].load(simd);
                    }
                }
            }
            let after = mean_power(simd, &series);
            let novelty = after / before.max(LEAST_VALUE);
            let is_new = novelty.simd_gt(LEAST_NOVELTY);
            let gain = is_new.select(after.sqrt().recip(), zero);
            for (values, basis) in [(&series, &mut tile.outputs), (&filter, &mut tile.filters)] {
                for (value, basis) in values.iter().zip(basis.chunks_exact_mut(width)) {
                    basis[output] = value.scale(gain).store();
                }
            }
            live = is_new.select(live, zero);
            tile.peaks.push(Reals::of(peak));
            tile.novelty.push(Reals::of(novelty));
        }
        for value in &mut tile.outputs {
            *value = value.load(simd).scale(live).store();
        }
        tile.live = Reals::of(live);
        tile
    }

    pub(super) fn frames(&self) -> usize {
        self.outputs.len() / self.width
    }

    /// ⟨series · y*⟩ for one output.
    #[inline(always)]
    pub(super) fn correlate<S: Simd>(&self, simd: S, series: &[Pack<S>], output: usize) -> Pack<S> {
        let mut sum = Pack::splat(simd, 0.0);
        for (&value, frame) in series.iter().zip(self.outputs.chunks_exact(self.width)) {
            sum = sum + value * frame[output].load(simd).conj();
        }
        sum.scale(f32x16::splat(simd, (series.len() as f32).recip()))
    }

    /// ⟨ω y yᴴ⟩ for each of the series of `weights`, which lie one after another.
    #[inline(always)]
    pub(super) fn covariances<S: Simd>(&self, simd: S, weights: &[Reals]) -> Vec<Square<S>> {
        let (width, frames) = (self.width, self.frames());
        let mut covariances = vec![Square::diagonal(simd, width, 0.0); weights.len() / frames];
        for (index, block) in self.outputs.chunks(BLOCK * width).enumerate() {
            for (group, weights) in
                covariances.chunks_mut(GROUP).zip(weights.chunks(GROUP * frames))
            {
                let (count, weights) = (group.len(), &weights[index * BLOCK..]);
                unrolled!(count in [2, 3, 4] => {
                    add_products(block, weights, frames, &mut group[..count]);
                });
            }
        }
        let share = f32x16::splat(simd, (frames as f32).recip());
        for covariance in &mut covariances {
            for row in 0..width {
                for column in 0..=row {
                    let mean = covariance[(row, column)].scale(share);
                    covariance[(row, column)] = mean;
                    covariance[(column, row)] = mean.conj();
                }
            }
        }
        covariances
    }

    /// Applies `step` in each live bin where it is finite, and writes each output's powers.
    #[inline(always)]
    pub(super) fn advance<S: Simd>(&mut self, mut step: Square<S>, powers: &mut [Reals]) {
        let (simd, width) = (step.simd, self.width);
        let growth = step.log_squared_determinant();
        let is_sound = growth.is_finite() & self.live.load(simd).simd_gt(0.0);
        for (index, entry) in step.entries.iter_mut().enumerate() {
            *entry = entry.or(is_sound, Pack::splat(simd, f32::from(index % (width + 1) == 0)));
        }
        self.log_volume +=
            f64::from(is_sound.select(growth, f32x16::splat(simd, 0.0)).reduce_sum());
        let mut spill = vec![Pack::splat(simd, 0.0); width];
        // The filters' powers are of no use, and the outputs' overwrite them.
        for vectors in [&mut self.filters, &mut self.outputs] {
            let mut few = [Pack::splat(simd, 0.0); GROUP];
            unrolled!(width in [2, 3, 4] => {
                let old = if width <= GROUP { &mut few[..width] } else { &mut spill[..] };
                transform(simd, &step.entries, vectors, old, powers);
            });
        }
    }
}

#[inline(always)]
pub(super) fn mean_power<S: Simd>(simd: S, series: &[Pack<S>]) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for value in series {
        sum += value.power();
    }
    sum / series.len() as f32
}

/// Adds ω y yᴴ over a block of frames to the lower triangles. Each product serves every ω.
#[inline(always)]
fn add_products<S: Simd>(
    block: &[Complexes],
    weights: &[Reals],
    stride: usize,
    group: &mut [Square<S>],
) {
    let (simd, width, count) = (group[0].simd, group[0].order, group.len());
    let frames = block.len() / width;
    let series: [&[Reals]; GROUP] =
        std::array::from_fn(|index| &weights[index.min(count - 1) * stride..][..frames]);
    for row in 0..width {
        for column in 0..=row {
            let mut sums = [Pack::splat(simd, 0.0); GROUP];
            for (frame, values) in (0..frames).zip(block.chunks_exact(width)) {
                let product = values[row].load(simd) * values[column].load(simd).conj();
                for (sum, series) in sums.iter_mut().zip(series).take(count) {
                    let weight = series[frame].load(simd);
                    sum.re = weight.mul_add(product.re, sum.re);
                    sum.im = weight.mul_add(product.im, sum.im);
                }
            }
            for (covariance, sum) in group.iter_mut().zip(sums) {
                covariance[(row, column)] = covariance[(row, column)] + sum;
            }
        }
    }
}

/// Multiplies each of the `vectors` by `matrix`. `old` is room for one of them.
#[inline(always)]
fn transform<S: Simd>(
    simd: S,
    matrix: &[Pack<S>],
    vectors: &mut [Complexes],
    old: &mut [Pack<S>],
    powers: &mut [Reals],
) {
    let width = old.len();
    let (matrix, count) = (&matrix[..width * width], vectors.len() / width);
    for (index, vector) in vectors.chunks_exact_mut(width).enumerate() {
        for (old, value) in old.iter_mut().zip(&*vector) {
            *old = value.load(simd);
        }
        for row in 0..width {
            let mut new = matrix[row * width] * old[0];
            for column in 1..width {
                new = new.add_product(matrix[row * width + column], old[column]);
            }
            vector[row] = new.store();
            powers[row * count + index] = Reals::of(new.power());
        }
    }
}
