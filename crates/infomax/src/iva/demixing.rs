use fearless_simd::{Level, dispatch};
use linalg_core::parallel::for_each_chunk;
use nalgebra::DMatrix;

use super::lanes::{Complexes, LANES, Pack};
use super::{Complex, Spectrogram};
use crate::error::{Error, check_length};

/// A matrix for each frequency bin that turns channels into sources, each as the reference channel
/// hears it.
#[derive(Debug, Clone, PartialEq)]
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
        filters: Vec<Complexes>,
    ) -> Self {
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
