use std::f64::consts::PI;
use std::fmt;
use std::sync::Arc;

use linalg_core::checks::{check_length, check_memory, check_setting, check_some};
use linalg_core::parallel::{for_each_chunk, map_ranges};
use linalg_core::simd::vectorized;
use linalg_core::{AnyView, Progress, Real, View, with_view};
use nalgebra::DMatrix;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::levels::Level;
use crate::error::Error;
use crate::iva::lanes::{Complexes, LANES};
use crate::iva::{Complex, Spectrogram};

pub(super) const LONGEST_WINDOW: usize = 1 << 20;
/// The frames in one piece of work for a thread.
const BLOCK: usize = 16;
/// The pieces whose sound is held at once.
const BLOCKS_AT_ONCE: usize = 16;

/// The short-time Fourier transform under a Hann window, and its exact inverse.
///
/// Frame `t` ends just before sample `(t + 1) * hop`. Zeros pad both ends, so that the first and
/// last samples lie in as many frames as the others.
#[derive(Clone)]
pub struct Stft {
    hop: usize,
    window: Vec<f32>,
    /// The window of the least-squares inverse, which also undoes the transforms' gain.
    dual: Vec<f32>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
}

/// Room for the transform of one frame.
pub(super) struct Buffers {
    samples: Vec<f32>,
    spectrum: Vec<Complex>,
    scratch: Vec<Complex>,
}

impl Stft {
    /// Frames of `window` samples that start `hop` apart.
    ///
    /// # Errors
    /// Unless the window is even and at most 2²⁰, and the hop is from 1 to half of it.
    pub fn new(window: usize, hop: usize) -> Result<Self, Error> {
        let is_allowed = window.is_multiple_of(2) && (2..=LONGEST_WINDOW).contains(&window);
        check_setting("window", window as f64, "even, and from 2 to 1048576 samples", is_allowed)?;
        let is_allowed = (1..=window / 2).contains(&hop);
        check_setting("hop", hop as f64, "from 1 to half the window", is_allowed)?;
        let hann: Vec<f64> =
            (0..window).map(|at| (PI * at as f64 / window as f64).sin().powi(2)).collect();
        let overlap = |at| hann.iter().skip(at).step_by(hop).map(|value| value * value).sum();
        let overlaps: Vec<f64> = (0..hop).map(overlap).collect();
        let dual = hann.iter().zip(overlaps.iter().cycle());
        let mut planner = RealFftPlanner::new();
        Ok(Self {
            hop,
            window: hann.iter().map(|&value| value as f32).collect(),
            dual: dual.map(|(value, overlap)| (value / overlap / window as f64) as f32).collect(),
            forward: planner.plan_fft_forward(window),
            inverse: planner.plan_fft_inverse(window),
        })
    }

    /// The number of frequency bins, from zero to half the sampling rate.
    pub fn bins(&self) -> usize {
        self.window.len() / 2 + 1
    }

    /// The number of frames for this many samples.
    pub fn frames(&self, samples: usize) -> usize {
        samples.saturating_add(self.lead()).div_ceil(self.hop)
    }

    pub(super) fn hop(&self) -> usize {
        self.hop
    }

    /// The zeros before the first sample.
    pub(super) fn lead(&self) -> usize {
        self.window.len() - self.hop
    }

    /// The spectrogram of a waveform with a column for each channel.
    ///
    /// # Errors
    /// If the waveform is empty, not finite, or too long or loud for single precision.
    pub fn analyse<'a, T: Real>(
        &self,
        waveform: impl Into<View<'a, T>>,
    ) -> Result<Spectrogram, Error> {
        self.analyse_input(AnyView::of(waveform))
    }

    fn analyse_input(&self, waveform: AnyView<'_>) -> Result<Spectrogram, Error> {
        check_some("samples", waveform.nrows())?;
        if waveform.largest_magnitude()? * 4.0 * self.window.len() as f64 > f64::from(f32::MAX) {
            return Err(Error::Overflow("spectrogram"));
        }
        let frames: Vec<usize> = (0..self.frames(waveform.nrows())).collect();
        self.analyse_frames(waveform, &vec![Level::UNCHANGED; waveform.ncols()], &frames)
    }

    /// The waveform of this many `samples` whose spectrogram is nearest, with a column for each
    /// channel. It undoes [`analyse`](Self::analyse) to rounding error.
    ///
    /// # Errors
    /// If the bins or frames are not those of such a waveform.
    pub fn synthesise(
        &self,
        spectrogram: &Spectrogram,
        samples: usize,
    ) -> Result<DMatrix<f32>, Error> {
        check_length("bins", spectrogram.bins(), self.bins())?;
        check_length("frames", spectrogram.frames(), self.frames(samples))?;
        let shape = (samples, spectrogram.channels());
        self.overlap_add(shape, Progress::default(), |frame, _, spectra| {
            spectra.copy_from_slice(spectrogram.frame(frame));
        })
    }

    fn buffers(&self) -> Buffers {
        let scratch = self.forward.get_scratch_len().max(self.inverse.get_scratch_len());
        Buffers {
            samples: vec![0.0; self.window.len()],
            spectrum: vec![Complex::default(); self.bins().next_multiple_of(LANES)],
            scratch: vec![Complex::default(); scratch],
        }
    }

    fn work(&self, spectra: usize) -> usize {
        spectra.saturating_mul(16 * self.window.len())
    }

    /// Some frames of the spectrogram, with each channel at its level.
    pub(super) fn analyse_frames(
        &self,
        waveform: AnyView<'_>,
        levels: &[Level],
        frames: &[usize],
    ) -> Result<Spectrogram, Error> {
        let mut spectrogram = Spectrogram::zeros(frames.len(), self.bins(), levels.len())?;
        let (len, work) = (spectrogram.frame_len(), self.work(frames.len() * levels.len()));
        for_each_chunk(&mut spectrogram.values, BLOCK * len, work, |start, block| {
            let mut buffers = self.buffers();
            for (spectra, &frame) in block.chunks_exact_mut(len).zip(&frames[start / len..]) {
                self.analyse_frame(waveform, levels, frame, &mut buffers, spectra);
            }
        });
        Ok(spectrogram)
    }

    pub(super) fn analyse_frame(
        &self,
        waveform: AnyView<'_>,
        levels: &[Level],
        frame: usize,
        Buffers { samples, spectrum, scratch }: &mut Buffers,
        spectra: &mut [Complexes],
    ) {
        let (start, end) = (frame * self.hop, waveform.nrows().min((frame + 1) * self.hop));
        let rows = waveform.rows(start.saturating_sub(self.lead())..end).transpose();
        let (padding, bins) = (self.lead().saturating_sub(start), self.bins());
        let spectra = spectra.chunks_exact_mut(bins.div_ceil(LANES));
        for (channel, (tiles, level)) in spectra.zip(levels).enumerate() {
            samples.fill(0.0);
            let inside = samples[padding..].iter_mut().zip(&self.window[padding..]);
            with_view!(rows, rows => for (at, (sample, window)) in (0..rows.ncols()).zip(inside) {
                *sample = ((Into::<f64>::into(rows[(channel, at)]) - level.offset) * level.gain) as f32 * window;
            });
            self.forward
                .process_with_scratch(samples, &mut spectrum[..bins], scratch)
                .expect("the buffers were made for this transform");
            spectrum[bins..].fill(Complex::default());
            for (tile, values) in tiles.iter_mut().zip(spectrum.as_chunks::<LANES>().0) {
                (0..LANES).for_each(|lane| tile.set(lane, values[lane]));
            }
        }
    }

    /// Builds a waveform from the spectra that `fill` writes for each frame, a few at a time.
    pub(super) fn overlap_add(
        &self,
        (samples, channels): (usize, usize),
        progress: Progress,
        fill: impl Fn(usize, &mut Buffers, &mut [Complexes]) + Sync,
    ) -> Result<DMatrix<f32>, Error> {
        check_memory(samples.div_ceil(2), channels, "split the recording")?;
        let mut waveform = vec![0.0; samples * channels];
        let (frames, tiles) = (self.frames(samples), self.bins().div_ceil(LANES));
        let span = BLOCK * self.hop + self.lead();
        for first in (0..frames).step_by(BLOCK * BLOCKS_AT_ONCE) {
            progress.report("filtering", first, frames)?;
            let count = (frames - first).min(BLOCK * BLOCKS_AT_ONCE);
            let blocks = map_ranges(count, BLOCK, self.work(count * channels), |block| {
                let (mut buffers, mut sound) = (self.buffers(), vec![0.0; span * channels]);
                let mut spectra = vec![Complexes::default(); channels * tiles];
                for (place, frame) in block.enumerate() {
                    fill(first + frame, &mut buffers, &mut spectra);
                    for (tiles, sound) in spectra.chunks(tiles).zip(sound.chunks_mut(span)) {
                        self.add_frame(tiles, &mut buffers, &mut sound[place * self.hop..]);
                    }
                }
                sound
            });
            for (index, block) in blocks.iter().enumerate() {
                let start = (first + index * BLOCK) * self.hop;
                let (at, padding) =
                    (start.saturating_sub(self.lead()), self.lead().saturating_sub(start));
                for (channel, sound) in block.chunks(span).enumerate() {
                    let sums = &mut waveform[channel * samples..][at..samples];
                    sums.iter_mut().zip(&sound[padding..]).for_each(|(sum, part)| *sum += part);
                }
            }
        }
        if !waveform.iter().fold(true, |all, sample: &f32| all & sample.is_finite()) {
            return Err(Error::Overflow("waveform"));
        }
        Ok(DMatrix::from_vec(samples, channels, waveform))
    }

    fn add_frame(&self, tiles: &[Complexes], buffers: &mut Buffers, sound: &mut [f32]) {
        let (Buffers { samples, spectrum, scratch }, bins) = (buffers, self.bins());
        for (values, tile) in spectrum.as_chunks_mut::<LANES>().0.iter_mut().zip(tiles) {
            (0..LANES).for_each(|lane| values[lane] = tile.get(lane));
        }
        // A real signal has no phase in its first and last bins.
        (spectrum[0].im, spectrum[bins - 1].im) = (0.0, 0.0);
        self.inverse
            .process_with_scratch(&mut spectrum[..bins], samples, scratch)
            .expect("the buffers were made for this transform");
        vectorized(
            #[inline(always)]
            || {
                for ((sum, sample), dual) in sound.iter_mut().zip(&*samples).zip(&self.dual) {
                    *sum += sample * dual;
                }
            },
        );
    }
}

impl fmt::Debug for Stft {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Stft");
        fields.field("window", &self.window.len()).field("hop", &self.hop).finish()
    }
}
