//! The state of a fit: which frames and channels take part, and their current outputs.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use linalg_core::checks::{check_length, check_setting, check_some};
use linalg_core::parallel::{for_each_chunk, map_ranges};

use super::lanes::{Complexes, LANES, Pack, Reals};
use super::square::Square;
use super::tile::{LEAST_VALUE, Tile, gather, mean_power};
use super::{Demixing, Spectrogram};
use crate::error::Error;

/// A sweep's cost grows at least as the cube of the channels.
const MOST_CHANNELS: usize = 64;
/// Frames this far below the median peak are silence, which would only unsettle the scale.
const SILENCE: f32 = 1e-6;
/// A channel is a copy if others explain all but this share of the power of its loud bins.
const COPY: f32 = 1e-7;

pub(crate) struct Outputs<'a> {
    data: &'a Spectrogram,
    frames: Vec<usize>,
    channels: Vec<usize>,
    pub(super) tiles: Vec<Tile>,
    pub(crate) sources: usize,
    pub(crate) reference: usize,
    pub(crate) silent_channels: Vec<usize>,
}

/// Refuses more channels than a fit can take, and fewer frames than it needs.
pub(crate) fn check_shape(frames: usize, channels: usize) -> Result<(), Error> {
    check_setting("number of channels", channels as f64, "at most 64", channels <= MOST_CHANNELS)?;
    let needed = 2 * channels;
    if frames < needed { Err(Error::TooShort { frames, needed }) } else { Ok(()) }
}

impl<'a> Outputs<'a> {
    /// Leaves out silence and copies of channels, and whitens the rest.
    pub(crate) fn new(
        data: &'a Spectrogram,
        sources: Option<usize>,
        reference: Option<usize>,
    ) -> Result<Self, Error> {
        let (peaks, count) = (data.peaks(), data.channels());
        let (channels, silent_channels): (Vec<_>, Vec<_>) = (0..count)
            .partition(|&at| peaks.iter().skip(at).step_by(count).any(|&peak| peak > LEAST_VALUE));
        check_some("channels with any sound", channels.len())?;
        let reference = reference.unwrap_or(channels[0]);
        let allowed = "a channel that is not silent, counted from 0";
        check_setting("reference", reference as f64, allowed, channels.contains(&reference))?;

        let peak = |frame: &[f32]| frame.iter().copied().fold(0.0, f32::max);
        let peaks: Vec<f32> = peaks.chunks(count).map(peak).collect();
        let least = SILENCE * median(peaks.iter().copied().filter(|&peak| peak > 0.0).collect());
        let frames: Vec<usize> = (0..data.frames()).filter(|&at| peaks[at] > least).collect();
        check_shape(frames.len(), channels.len())?;

        let tiles = Vec::new();
        let mut outputs =
            Self { data, frames, channels, tiles, sources: 0, reference, silent_channels };
        outputs.whiten();
        while let Some(copy) = (1..outputs.channels.len()).find(|&at| outputs.is_copy(at)) {
            outputs.channels.remove(copy);
            outputs.whiten();
        }
        let rank = outputs.channels.len();
        outputs.sources = sources.unwrap_or(rank);
        check_some("sources", outputs.sources)?;
        if outputs.sources > rank {
            return Err(Error::Rank { asked: outputs.sources, rank });
        }
        Ok(outputs)
    }

    fn work(&self) -> usize {
        8 * self.frames.len() * self.data.bins() * self.channels.len().pow(2)
    }

    fn whiten(&mut self) {
        self.tiles.clear();
        let Self { data, frames, channels, .. } = &*self;
        self.tiles = map_ranges(
            data.tiles(),
            1,
            self.work(),
            |tile| dispatch!(Level::new(), simd => Tile::whiten(simd, data, frames, channels, tile.start)),
        );
    }

    /// Quiet bins are no evidence, because rounding makes even a copy look new in them.
    fn is_copy(&self, place: usize) -> bool {
        let lanes = |tile: &Tile| tile.peaks[place].0.into_iter().zip(tile.novelty[place].0);
        let mut bins: Vec<(f32, f32)> = self.tiles.iter().flat_map(lanes).collect();
        bins.retain(|bin| bin.0 > LEAST_VALUE);
        let loud = (bins.len() / 16).max(LANES);
        if loud < bins.len() {
            bins.select_nth_unstable_by(loud, |a, b| b.0.total_cmp(&a.0));
        }
        median(bins.iter().take(loud).map(|bin| bin.1).collect()) < COPY
    }

    pub(super) fn bins(&self) -> usize {
        self.data.bins()
    }

    pub(super) fn deficient_bins(&self) -> Vec<usize> {
        (0..self.bins()).filter(|bin| self.tiles[bin / LANES].live.0[bin % LANES] == 0.0).collect()
    }

    /// Moves the white outputs to those of `start`, at unit power.
    pub(super) fn start_from(&mut self, start: &Demixing) -> Result<(), Error> {
        check_length("sources in the start", start.sources(), self.sources)?;
        let (wanted, work, frames) = (start.apply(self.data)?, self.work(), &self.frames);
        for_each_chunk(&mut self.tiles, 1, work, |index, tile| {
            dispatch!(Level::new(), simd => {
                let tile = &mut tile[0];
                let mut step = Square::diagonal(simd, tile.width, 1.0);
                for source in 0..start.sources() {
                    let (series, _) = gather(simd, &wanted, frames, (index, source));
                    let gain = mean_power(simd, &series).sqrt().recip();
                    for output in 0..tile.width {
                        step[(source, output)] = tile.correlate(simd, &series, output).scale(gain);
                    }
                }
                tile.advance(step, &mut vec![Reals::default(); tile.outputs.len()]);
            });
        });
        Ok(())
    }

    /// The filters that give each source as the reference channel hears it.
    pub(crate) fn project_back(&self) -> Demixing {
        let tiles = map_ranges(
            self.tiles.len(),
            1,
            self.work(),
            |tile| dispatch!(Level::new(), simd => self.project_tile(simd, &self.tiles[tile.start])),
        );
        Demixing::new(self.bins(), self.sources, self.data.channels(), tiles.concat())
    }

    /// Regresses the reference on all the outputs, which gives its row of W⁻¹ without pivoting.
    #[inline(always)]
    fn project_tile<S: Simd>(&self, simd: S, tile: &Tile) -> Vec<Complexes> {
        let (series, peak) = gather(simd, self.data, &self.frames, (tile.index, self.reference));
        let mut shares = Vec::with_capacity(tile.width);
        for output in 0..tile.width {
            shares.push(tile.correlate(simd, &series, output));
        }
        let mut covariances = tile.covariances(simd, &vec![Reals([1.0; LANES]); series.len()]);
        covariances[0].factorise();
        covariances[0].solve(&mut shares);

        let count = self.data.channels();
        let mut filters = vec![Pack::splat(simd, 0.0); self.sources * count];
        let mut poison = f32x16::splat(simd, 0.0);
        for (place, &channel) in self.channels.iter().enumerate() {
            let gain = peak / tile.peaks[place].load(simd);
            for (source, &share) in shares.iter().enumerate().take(self.sources) {
                let entry =
                    (share * tile.filters[place * tile.width + source].load(simd)).scale(gain);
                poison += entry.re * 0.0 + entry.im * 0.0;
                filters[source * count + channel] = entry;
            }
        }
        // Any other bin hands the reference to the first source.
        let is_sound = poison.is_finite() & tile.live.load(simd).simd_gt(0.0);
        let mut stored = Vec::with_capacity(filters.len());
        for (index, entry) in filters.iter().enumerate() {
            let through = Pack::splat(simd, f32::from(index == self.reference));
            stored.push(entry.or(is_sound, through).store());
        }
        stored
    }
}

fn median(mut values: Vec<f32>) -> f32 {
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f32::total_cmp).1 }
}
