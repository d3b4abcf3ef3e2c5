//! Models of a source, each known by the weight ω = -∂ log q / ∂|y|² that it gives every value.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::lanes::{LANES, LogSum};

/// Added to every variance. Outputs start with unit power in each bin.
pub(super) const FLOOR: f32 = 1e-6;
/// The share of a band's variance that comes from the whole frame.
const BROADBAND: f32 = 0.1;

/// The built-in models of a source. In each, the score is φ = ω y.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Model {
    /// The radial score y / r, where r is the source's loudness over all bins of the frame.
    Laplace,
    /// A Gaussian whose variance changes from frame to frame, and is shared by all bins.
    #[default]
    Gauss,
    /// The score y / |y|. Nothing ties the bins, so each orders its sources in its own way.
    Factorial,
    /// ILRMA: the variances are a sum of spectra, each with its own loudness in each frame.
    LowRank {
        /// The spectra for each source, from 1 to 32.
        bases: usize,
    },
    /// A bin's variance follows the power of its neighbours, and a little that of the whole frame.
    CrossFrequency {
        /// The neighbours on each side.
        reach: usize,
    },
}

/// A density of one source in one frame that ignores phase. Implement it to fit your own model.
///
/// If -log q is concave in the powers and rises with each, the auxiliary updates never raise the
/// loss. A model with negative weights needs [`Update::NaturalGradient`](super::Update).
pub trait SourceModel: Sync {
    /// Returns -log q, given |y|² in each bin, and writes its derivative in each of those powers.
    /// The powers start with a mean of 1, and are zero in a bin that takes no part.
    fn weigh(&self, powers: &[f32], weights: &mut [f32]) -> f64;
}

/// -log q for each bin, and the weight that all bins share, from a frame's mean power.
pub(super) fn weigh_radially(model: Model, power: f32) -> (f64, f32) {
    let variance = power + FLOOR;
    match model {
        Model::Laplace => (2.0 * f64::from(variance).sqrt(), variance.sqrt().recip()),
        _ => (f64::from(variance).ln(), variance.recip()),
    }
}

pub(super) struct Factorial;

impl SourceModel for Factorial {
    fn weigh(&self, powers: &[f32], weights: &mut [f32]) -> f64 {
        let mut sum = 0.0;
        for (power, weight) in powers.iter().zip(weights) {
            let size = (power + FLOOR).sqrt();
            *weight = size.recip();
            sum += f64::from(size);
        }
        2.0 * sum
    }
}

/// -log q = Σ log σ², where σ² is the mean power in a band about each bin. The bands overlap, so a
/// bin's weight is the mean of 1/σ² over all that hold it.
pub(super) struct CrossFrequency {
    pub(super) reach: usize,
}

impl SourceModel for CrossFrequency {
    fn weigh(&self, powers: &[f32], weights: &mut [f32]) -> f64 {
        let bins = powers.len();
        let reach = self.reach.min(bins - 1);
        let mut variances = vec![1.0; bins.next_multiple_of(LANES)];
        dispatch!(Level::new(), simd => {
            band_means(powers, reach, &mut variances[..bins]);
            let shared = FLOOR + BROADBAND * mean(simd, powers);
            for variance in &mut variances[..bins] {
                *variance = (1.0 - BROADBAND) * *variance + shared;
            }
            let mut loss = LogSum::new(simd);
            for values in variances.chunks_exact_mut(LANES) {
                let variance = f32x16::from_slice(simd, values);
                loss.add(variance);
                variance.recip().store_slice(values);
            }
            let precisions = &variances[..bins];
            band_means(precisions, reach, weights);
            let shared = BROADBAND * mean(simd, precisions);
            for weight in weights {
                *weight = (1.0 - BROADBAND) * *weight + shared;
            }
            loss.total()
        })
    }
}

#[inline(always)]
fn mean<S: Simd>(simd: S, values: &[f32]) -> f32 {
    let (tiles, rest) = values.as_chunks::<LANES>();
    let mut sum = f32x16::splat(simd, 0.0);
    for tile in tiles {
        sum += f32x16::load_array_ref(simd, tile);
    }
    (sum.reduce_sum() + rest.iter().sum::<f32>()) / values.len() as f32
}

/// Moving means, mirrored at the ends so that the map is its own transpose. They are built from
/// runs of doubling length, because a running sum would lose the quiet bins after a loud one.
#[inline(always)]
fn band_means(values: &[f32], reach: usize, means: &mut [f32]) {
    let (before, after) = (&values[..reach], &values[values.len() - reach..]);
    let mut runs: Vec<f32> = Vec::with_capacity(values.len() + 2 * reach);
    runs.extend(before.iter().rev());
    runs.extend_from_slice(values);
    runs.extend(after.iter().rev());
    let mut doubled = vec![0.0; runs.len()];
    let (width, mut covered) = (2 * reach + 1, 0);
    let share = (width as f32).recip();
    means.fill(0.0);
    for level in 0..=width.ilog2() {
        let length = 1 << level;
        if width & length != 0 {
            for (mean, run) in means.iter_mut().zip(&runs[covered..]) {
                *mean += share * run;
            }
            covered += length;
        }
        for ((sum, first), second) in doubled.iter_mut().zip(&runs).zip(&runs[length..]) {
            *sum = first + second;
        }
        std::mem::swap(&mut runs, &mut doubled);
    }
}
