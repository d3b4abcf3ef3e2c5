//! Talkers in rooms, simulated or measured, and how well a separation recovers them.

pub(crate) mod office;
pub(crate) mod room;
pub(crate) mod voice;

use std::path::Path;

use anyhow::Result;
use infomax::audio::Stft;
use infomax::iva::Iva;
use infomax::metrics::BssEval;
use itertools::Itertools;
use latentia_io::{Reader, Sample, WavFormat};
use nalgebra::DMatrix;
use rustfft::algorithm::Radix4;
use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftDirection};
use statrs::statistics::Statistics;

/// Samples a second, of all the audio here.
pub(crate) const RATE: f64 = 16_000.0;

/// A recording, with the truth behind it.
pub(crate) struct Scene {
    /// Samples x microphones.
    pub(crate) mixture: DMatrix<f32>,
    /// Samples x talkers: each alone, as the first microphone hears them.
    pub(crate) images: DMatrix<f32>,
}

impl Scene {
    /// Sends each voice through its responses, taps x microphones. All are equally loud at the
    /// first microphone.
    fn new(voices: &[&[f64]], responses: &[DMatrix<f64>]) -> Result<Self> {
        // Leaves room for the peaks in a WAV file.
        const LEVEL: f64 = 0.02;
        let samples = voices[0].len();
        let mut mixture = DMatrix::zeros(samples, responses[0].ncols());
        let mut images = DMatrix::zeros(samples, voices.len());
        for (talker, (voice, responses)) in voices.iter().zip(responses).enumerate() {
            let heard = convolve(voice, responses);
            let heard = (&heard * (LEVEL / heard.column(0).variance().sqrt())).cast::<f32>();
            images.set_column(talker, &heard.column(0));
            mixture += heard;
        }
        Ok(Self { mixture, images })
    }

    /// Separates by IVA, with windows of this many samples that overlap by three quarters.
    pub(crate) fn separate(&self, settings: Iva, window: usize) -> Result<DMatrix<f32>> {
        let stft = Stft::new(window, window / 4)?;
        let spectra = stft.analyse(&self.mixture)?;
        let sources = settings.fit(&spectra)?.model.apply(&spectra)?;
        Ok(stft.synthesise(&sources, self.mixture.nrows())?)
    }

    pub(crate) fn judge(&self) -> Result<Judge> {
        let mut judge = Judge { scorer: BssEval::new(&self.images)?, baseline: Gain::default() };
        judge.baseline = judge.gain(&self.mixture.select_columns(&vec![0; self.images.ncols()]))?;
        Ok(judge)
    }
}

/// Scores estimates of a scene's talkers.
pub(crate) struct Judge {
    scorer: BssEval,
    baseline: Gain,
}

/// Decibels over the first microphone, by BSS Eval, as a mean over the talkers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gain {
    pub(crate) sdr: f64,
    pub(crate) sir: f64,
}

impl Judge {
    pub(crate) fn gain(&self, estimates: &DMatrix<f32>) -> Result<Gain> {
        let scores = self.scorer.score(estimates)?;
        Ok(Gain {
            sdr: scores.iter().map(|score| score.sdr).mean() - self.baseline.sdr,
            sir: scores.iter().map(|score| score.sir).mean() - self.baseline.sir,
        })
    }
}

/// Samples x channels.
pub(crate) fn read_sound(path: impl AsRef<Path>) -> Result<DMatrix<f32>> {
    Ok(Reader::new().read(path)?.to_matrix().cast())
}

pub(crate) fn write_wav(path: &str, samples: &DMatrix<f32>) -> Result<()> {
    WavFormat { rate: RATE as u32, sample: Sample::F32 }.write(path, samples)?;
    Ok(())
}

/// A signal through each column of `filters`, cut to its own length.
fn convolve(signal: &[f64], filters: &DMatrix<f64>) -> DMatrix<f64> {
    let length = (signal.len() + filters.nrows()).next_power_of_two();
    // A planner would compile every algorithm, for every instruction set.
    let [forward, inverse] = [FftDirection::Forward, FftDirection::Inverse]
        .map(|direction| Radix4::new(length, direction));
    let spectrum = |values: &[f64]| {
        let mut padded = values.iter().map(Complex64::from).collect_vec();
        padded.resize(length, Complex64::ZERO);
        forward.process(&mut padded);
        padded
    };
    let (input, mut filtered) = (spectrum(signal), Vec::new());
    for filter in filters.as_slice().chunks(filters.nrows()) {
        let mut product = spectrum(filter);
        product.iter_mut().zip(&input).for_each(|(gain, input)| *gain *= input / length as f64);
        inverse.process(&mut product);
        filtered.extend(product[..signal.len()].iter().map(|value| value.re));
    }
    DMatrix::from_vec(signal.len(), filters.ncols(), filtered)
}

fn sinc(x: f64) -> f64 {
    let angle = std::f64::consts::PI * x;
    if angle == 0.0 { 1.0 } else { angle.sin() / angle }
}

#[cfg(test)]
mod tests {
    use super::{DMatrix, convolve};

    #[test]
    fn convolution_does_not_wrap_around() {
        let filters = DMatrix::from_vec(2, 2, vec![1.0, 1.0, 0.0, 2.0]);
        let expected = DMatrix::from_vec(4, 2, vec![1.0, 3.0, 5.0, 7.0, 0.0, 2.0, 4.0, 6.0]);
        assert!((convolve(&[1.0, 2.0, 3.0, 4.0], &filters) - expected).amax() < 1e-12);
    }
}
