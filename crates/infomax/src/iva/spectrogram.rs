use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use linalg_core::checks::{check_memory, check_some};

use super::Complex;
use super::lanes::{Complexes, LANES};
use crate::error::Error;

/// A finite complex number for each frame, frequency bin and channel.
#[derive(Debug, Clone, PartialEq)]
pub struct Spectrogram {
    bins: usize,
    channels: usize,
    /// By frame, then channel, then tile of bins. Zeros pad the last tile.
    pub(crate) values: Vec<Complexes>,
}

impl Spectrogram {
    /// Takes each value from `value(frame, bin, channel)`.
    ///
    /// # Errors
    /// If a size is zero, the whole is too large, or a value is not finite.
    pub fn from_fn(
        frames: usize,
        bins: usize,
        channels: usize,
        mut value: impl FnMut(usize, usize, usize) -> Complex,
    ) -> Result<Self, Error> {
        let mut spectrogram = Self::zeros(frames, bins, channels)?;
        for frame in 0..frames {
            for bin in 0..bins {
                for channel in 0..channels {
                    let value = value(frame, bin, channel);
                    if !value.is_finite() {
                        return Err(Error::NotFiniteBin { frame, bin, channel });
                    }
                    let at = spectrogram.position(frame, bin / LANES, channel);
                    spectrogram.values[at].set(bin % LANES, value);
                }
            }
        }
        Ok(spectrogram)
    }

    pub(crate) fn zeros(frames: usize, bins: usize, channels: usize) -> Result<Self, Error> {
        check_some("frames", frames)?;
        check_some("bins", bins)?;
        check_some("channels", channels)?;
        let row = bins.div_ceil(LANES).saturating_mul(channels);
        check_memory(frames, row.saturating_mul(LANES), "use fewer frames")?;
        Ok(Self { bins, channels, values: vec![Complexes::default(); frames * row] })
    }

    /// The number of frames.
    pub fn frames(&self) -> usize {
        self.values.len() / self.frame_len()
    }

    /// The number of frequency bins.
    pub fn bins(&self) -> usize {
        self.bins
    }

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// One value.
    ///
    /// # Panics
    /// If an index is out of range.
    pub fn get(&self, frame: usize, bin: usize, channel: usize) -> Complex {
        assert!(bin < self.bins && channel < self.channels, "no such bin or channel");
        self.values[self.position(frame, bin / LANES, channel)].get(bin % LANES)
    }

    pub(crate) fn tiles(&self) -> usize {
        self.bins.div_ceil(LANES)
    }

    pub(crate) fn frame_len(&self) -> usize {
        self.channels * self.tiles()
    }

    pub(crate) fn frame(&self, frame: usize) -> &[Complexes] {
        &self.values[frame * self.frame_len()..][..self.frame_len()]
    }

    #[inline(always)]
    pub(super) fn position(&self, frame: usize, tile: usize, channel: usize) -> usize {
        (frame * self.channels + channel) * self.tiles() + tile
    }

    /// The largest part of any value in each frame and channel, or infinity if one is not finite.
    pub(super) fn peaks(&self) -> Vec<f32> {
        let mut peaks = Vec::with_capacity(self.frames() * self.channels);
        dispatch!(Level::new(), simd => {
            for spectrum in self.values.chunks_exact(self.tiles()) {
                let mut peak = f32x16::splat(simd, 0.0);
                let mut poison = peak;
                for value in spectrum {
                    let value = value.load(simd);
                    peak = peak.max(value.peak());
                    poison += value.re * 0.0 + value.im * 0.0;
                }
                peaks.push(if poison.reduce_sum() == 0.0 { peak.reduce_max() } else { f32::INFINITY });
            }
        });
        peaks
    }
}
