//! Centring, finding the rank, and whitening.

use linalg_core::checks::{check_memory, check_some};
use linalg_core::dense::{self, SymmetricEigen};
use linalg_core::{AnyView, RowMatrix, View, parallel, simd};
use nalgebra::DMatrix;

use super::highpass::highpass;
use super::map::{BLOCK_ROWS, centered, map_rows};
use super::picard::product;
use super::rounding::rounding_shares;
use crate::error::Error;

/// With each channel at variance 1, less than this is arithmetic's noise, or `f32`'s.
const LEAST_VARIANCE: f64 = 1e-10;
/// What a covariance can still resolve, for a caller who insists on a number of components.
const RESOLUTION: f64 = 1e-14;

/// A map from channels to uncorrelated components of variance 1, and back.
#[derive(Debug, Clone)]
pub(crate) struct Whitening {
    pub(crate) mean: Vec<f64>,
    /// Components x channels.
    pub(crate) whitener: DMatrix<f64>,
    /// Channels x components.
    pub(crate) colorer: DMatrix<f64>,
    /// Channels that never change.
    pub(crate) flat: Vec<usize>,
}

impl Whitening {
    /// The map, and the white samples. It keeps the leading `components` of the channels'
    /// correlations, or all that are above the noise, after a high-pass filter if there is a `cutoff`.
    pub(crate) fn of(
        data: AnyView<'_>,
        components: Option<usize>,
        cutoff: Option<f64>,
    ) -> Result<(Self, RowMatrix<f32>), Error> {
        let (samples, channels) = (data.nrows(), data.ncols());
        check_some("channels", channels)?;
        if samples <= channels {
            return Err(Error::TooFewSamples { samples, channels });
        }
        check_memory(channels, channels.saturating_mul(32), "use fewer channels")?;
        let (mean, spreads) = mean_and_spread(data)?;
        let correlation = Correlation::new(covariance(data, &mean, &spreads), &spreads);
        let noise = rounding_shares(data, &correlation.deviations);
        let eigen = SymmetricEigen::new((&correlation.matrix).into())?;
        let is_signal = |index: usize| {
            let weights = eigen.vectors.row(index).iter().zip(&noise);
            let rounding: f64 = weights.map(|(weight, noise)| weight * weight * noise).sum();
            eigen.values[index] > LEAST_VARIANCE + 4.0 * rounding
        };
        let signals = (0..channels).take_while(|&index| is_signal(index)).count();
        check_some("channels that change", signals)?;
        let kept = signals.max(components.unwrap_or(0));
        let first = if cutoff.is_some() { kept } else { components.unwrap_or(kept) };
        let (whitener, colorer) = correlation.leading(&eigen, first)?;
        let flat = (0..channels).filter(|&channel| spreads[channel] == 0.0).collect();
        let mut whitening = Self { mean, whitener, colorer, flat };
        let mut white = map_rows(data, &whitening.mean, &whitening.whitener, &[]);
        if let Some(cutoff) = cutoff {
            // Filtering commutes with mixing, and the rank shows best before it.
            highpass(&mut white, cutoff);
            white = whitening.refit(white, &correlation.deviations, components.unwrap_or(kept))?;
        }
        Ok((whitening, white))
    }

    /// Whitens again samples that were white before they were filtered.
    fn refit(
        &mut self,
        mut signals: RowMatrix<f32>,
        scales: &[f64],
        components: usize,
    ) -> Result<RowMatrix<f32>, Error> {
        let (mean, spreads) =
            (mean_and_spread(AnyView::of(&signals))?.0, vec![1.0; signals.ncols()]);
        let colorer = DMatrix::from_fn(scales.len(), signals.ncols(), |channel, component| {
            self.colorer[(channel, component)] * inverse(scales[channel])
        });
        let filtered = product(
            &product(&colorer, &covariance(AnyView::of(&signals), &mean, &spreads)),
            &colorer.transpose(),
        );
        let correlation = Correlation::new(filtered, scales);
        let eigen = SymmetricEigen::new((&correlation.matrix).into())?;
        let (whitener, colorer) = correlation.leading(&eigen, components)?;
        let change = product(&whitener, &self.colorer);
        (self.whitener, self.colorer) = (whitener, colorer);
        let width = signals.ncols();
        if components < width {
            return Ok(map_rows(AnyView::of(&signals), &mean, &change, &[]));
        }
        // In place, because a long recording has no room for a third copy.
        signals.for_each_block(BLOCK_ROWS, usize::MAX, |_, block| {
            let rows = View::of_rows(block, block.len() / width, width, width);
            let white = map_rows::<f32>(AnyView::of(rows), &mean, &change, &[]);
            block.copy_from_slice(white.as_slice());
        });
        Ok(signals)
    }
}

/// Each channel's mean, and half its range: 0 if that is within rounding.
fn mean_and_spread(data: AnyView<'_>) -> Result<(Vec<f64>, Vec<f64>), Error> {
    let (count, channels) = (data.nrows(), data.ncols());
    let start = || [0.0, f64::INFINITY, f64::NEG_INFINITY].map(|value| vec![value; channels]);
    let parts =
        parallel::map_ranges(count, count.div_ceil(16).max(4096), 8 * count * channels, |rows| {
            let ([mut means, mut lows, mut highs], mut values) = (start(), vec![0.0; channels]);
            let share = 1.0 / count as f64;
            simd::vectorized(
                #[inline(always)]
                || {
                    for row in rows {
                        data.copy_row(row, &mut values);
                        let ranges = lows.iter_mut().zip(&mut highs);
                        for ((&value, mean), (low, high)) in
                            values.iter().zip(&mut means).zip(ranges)
                        {
                            *mean += share * value;
                            *low = if value < *low { value } else { *low };
                            *high = if value > *high { value } else { *high };
                        }
                    }
                },
            );
            [means, lows, highs]
        });
    let [mut means, mut lows, mut highs] = start();
    for ([mean, low, high], channel) in
        parts.iter().flat_map(|part| (0..channels).map(move |channel| (part, channel)))
    {
        means[channel] += mean[channel];
        lows[channel] = lows[channel].min(low[channel]);
        highs[channel] = highs[channel].max(high[channel]);
    }
    if !means.iter().all(|mean| mean.is_finite()) {
        data.largest_magnitude()?;
    }
    let mut spreads = vec![0.0; channels];
    for (channel, spread) in spreads.iter_mut().enumerate() {
        means[channel] = means[channel].clamp(lows[channel], highs[channel]);
        let half = highs[channel] / 2.0 - lows[channel] / 2.0;
        if half > 1e305 || (half > 0.0 && half < 1e-303) {
            return Err(Error::Overflow("scale of a channel"));
        }
        *spread = if half > 2.0 * data.epsilon() * means[channel].abs() { half } else { 0.0 };
    }
    Ok((means, spreads))
}

/// That of the channels divided by their `spreads`.
fn covariance(data: AnyView<'_>, mean: &[f64], spreads: &[f64]) -> DMatrix<f64> {
    let factors: Vec<f64> = spreads.iter().map(|&spread| inverse(spread)).collect();
    let block = |rows| centered(data.rows(rows), mean, &factors);
    dense::cross_product(data.nrows(), data.ncols(), &block).to_matrix() / data.nrows() as f64
}

fn inverse(scale: f64) -> f64 {
    if scale > 0.0 { scale.recip() } else { 0.0 }
}

/// Correlations do not depend on the channels' units, and so neither does the rank.
struct Correlation {
    matrix: DMatrix<f64>,
    deviations: Vec<f64>,
}

impl Correlation {
    /// From the covariance of the channels divided by `scales`.
    fn new(covariance: DMatrix<f64>, scales: &[f64]) -> Self {
        let roots = covariance.diagonal().map(|variance| variance.max(0.0).sqrt());
        let matrix =
            covariance.map_with_location(|i, j, value| value * inverse(roots[i] * roots[j]));
        Self {
            matrix,
            deviations: roots.iter().zip(scales).map(|(root, scale)| root * scale).collect(),
        }
    }

    /// The whitener and colorer of the `count` leading directions.
    fn leading(
        &self,
        eigen: &SymmetricEigen,
        count: usize,
    ) -> Result<(DMatrix<f64>, DMatrix<f64>), Error> {
        let rank = eigen.values.partition_point(|&value| value > RESOLUTION * eigen.values[0]);
        if count > rank {
            return Err(Error::Rank { asked: count, rank });
        }
        let (channels, root) =
            (self.deviations.len(), |component: usize| eigen.values[component].sqrt());
        let whitener = DMatrix::from_fn(count, channels, |component, channel| {
            eigen.vectors[(component, channel)] / root(component)
                * inverse(self.deviations[channel])
        });
        let colorer = DMatrix::from_fn(channels, count, |channel, component| {
            eigen.vectors[(component, channel)] * root(component) * self.deviations[channel]
        });
        let is_finite = whitener.iter().all(|value| value.is_finite());
        if is_finite { Ok((whitener, colorer)) } else { Err(Error::Overflow("scale of a channel")) }
    }
}
