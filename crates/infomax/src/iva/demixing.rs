use fearless_simd::{Level, dispatch};
use linalg_core::checks::{check_length, check_some};
use linalg_core::parallel::for_each_chunk;
use nalgebra::DMatrix;

use super::lanes::{Complexes, LANES, Pack};
use super::{Complex, Spectrogram};
use crate::error::Error;

/// A matrix for each frequency bin that turns channels into sources, each as the reference channel
/// hears it.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Saved", into = "Saved")
)]
pub struct Demixing {
    bins: usize,
    sources: usize,
    channels: usize,
    /// By tile of bins, then source, then channel.
    filters: Vec<Complexes>,
}

impl Demixing {
    pub(super) fn new(
        bins: usize,
        sources: usize,
        channels: usize,
        mut filters: Vec<Complexes>,
    ) -> Self {
        // The lanes past the last bin are cleared, so that equal matrices make equal models.
        let (tile, used) = ((bins - 1) / LANES, (bins - 1) % LANES + 1);
        for entry in &mut filters[tile * sources * channels..] {
            (used..LANES).for_each(|lane| entry.set(lane, Complex::default()));
        }
        Self { bins, sources, channels, filters }
    }

    /// The number of frequency bins.
    pub fn bins(&self) -> usize {
        self.bins
    }

    /// The number of sources.
    pub fn sources(&self) -> usize {
        self.sources
    }

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// One bin's matrix, of sources x channels.
    ///
    /// # Panics
    /// If there is no such bin.
    pub fn matrix(&self, bin: usize) -> DMatrix<Complex> {
        assert!(bin < self.bins, "no such bin");
        let tile = &self.filters[bin / LANES * self.sources * self.channels..];
        DMatrix::from_fn(self.sources, self.channels, |source, channel| {
            tile[source * self.channels + channel].get(bin % LANES)
        })
    }

    /// The sources in `mixture`, which need not be the data of the fit.
    ///
    /// # Errors
    /// If its bins or channels are not those of the fit, or a source overflows.
    pub fn apply(&self, mixture: &Spectrogram) -> Result<Spectrogram, Error> {
        check_length("bins", mixture.bins(), self.bins)?;
        check_length("channels", mixture.channels(), self.channels)?;
        let mut sources = Spectrogram::zeros(mixture.frames(), self.bins, self.sources)?;
        let (len, work) = (sources.frame_len(), 4 * LANES * self.filters.len() * mixture.frames());
        for_each_chunk(&mut sources.values, 8 * len, work, |start, frames| {
            for (frame, out) in (start / len..).zip(frames.chunks_exact_mut(len)) {
                self.apply_to_frame(mixture.frame(frame), out);
            }
        });
        let is_finite = sources.peaks().iter().all(|peak| peak.is_finite());
        if is_finite { Ok(sources) } else { Err(Error::Overflow("separated spectrogram")) }
    }

    pub(crate) fn apply_to_frame(&self, mixture: &[Complexes], sources: &mut [Complexes]) {
        let tiles = self.bins.div_ceil(LANES);
        dispatch!(Level::new(), simd => {
            for (tile, matrix) in self.filters.chunks_exact(self.sources * self.channels).enumerate() {
                for (source, filter) in matrix.chunks_exact(self.channels).enumerate() {
                    let mut sum = Pack::splat(simd, 0.0);
                    for (channel, entry) in filter.iter().enumerate() {
                        sum = sum.add_product(entry.load(simd), mixture[channel * tiles + tile].load(simd));
                    }
                    sources[source * tiles + tile] = sum.store();
                }
            }
        });
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Saved {
    bins: usize,
    sources: usize,
    channels: usize,
    /// By bin, then source, then channel, with each real part before its imaginary one.
    filters: Vec<f32>,
}

#[cfg(feature = "serde")]
impl From<Demixing> for Saved {
    fn from(model: Demixing) -> Self {
        let Demixing { bins, sources, channels, filters } = model;
        let size = sources * channels;
        let entry =
            |at: usize| filters[at / size / LANES * size + at % size].get(at / size % LANES);
        let filters = (0..bins * size).map(entry).flat_map(|entry| [entry.re, entry.im]).collect();
        Self { bins, sources, channels, filters }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Saved> for Demixing {
    type Error = Error;

    fn try_from(Saved { bins, sources, channels, filters: parts }: Saved) -> Result<Self, Error> {
        let size = sources.saturating_mul(channels);
        check_some("filters", bins.min(size))?;
        check_length("filter values", parts.len(), bins.saturating_mul(size).saturating_mul(2))?;
        linalg_core::View::of_rows(&parts, bins, 2 * size, 2 * size).largest_magnitude()?;
        let mut filters = vec![Complexes::default(); bins.div_ceil(LANES) * size];
        for (at, &[re, im]) in parts.as_chunks::<2>().0.iter().enumerate() {
            let bin = at / size;
            filters[bin / LANES * size + at % size].set(bin % LANES, Complex::new(re, im));
        }
        Ok(Self { bins, sources, channels, filters })
    }
}
