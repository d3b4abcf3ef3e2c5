use linalg_core::checks::{check_positive, check_setting, check_some};
use linalg_core::{AnyView, Convergence, Progress, Real, Stop, View};
use nalgebra::DMatrix;

use super::levels::{self, Level};
use super::stft::{LONGEST_WINDOW, Stft};
use super::wiener;
use crate::error::Error;
use crate::iva::lanes::{Complexes, LANES};
use crate::iva::outputs::{Outputs, check_shape};
use crate::iva::{Demixing, Iva, Model, Update};

/// The window in seconds, which must hold most of a room's echo.
const WINDOW: f64 = 0.384;
const SHORTEST_WINDOW: usize = 16;
/// The frames that each sample lies in.
const OVERLAP: usize = 4;
/// The window shrinks until a short clip has this many frames for each channel.
const LEAST_FRAMES: usize = 12;
/// More frames than this hardly improve the filters.
const MOST_FRAMES: usize = 1024;
/// A frame is a pause if its power is below this share of that of the loud frames.
const PAUSE: f64 = 1e-4;
/// Speech has little power above this frequency in hertz.
const SPEECH_BAND: f64 = 8000.0;
/// Each model with its most sweeps. The first ties all bins firmly, so that the finer ones start
/// with the sources in the same order everywhere.
const STAGES: [(&str, Model, Update, usize); 3] = [
    ("separating", Model::Gauss, Update::Ip2, 12),
    ("refining", Model::LowRank { bases: 4 }, Update::Ip, 15),
    ("polishing", Model::CrossFrequency { reach: 32 }, Update::Ip2, 5),
];
/// A smaller change in the loss ends a stage.
const TOLERANCE: f64 = 1e-4;

/// Separates the voices in a recording from several microphones. There is nothing to tune.
#[derive(Debug, Clone, Copy)]
pub struct Separator<'a> {
    sources: Option<usize>,
    reference: Option<usize>,
    window: Option<f64>,
    post_filter: bool,
    progress: Progress<'a>,
}

/// The sources in a recording.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Separation {
    /// A column for each source as the reference channel hears it, loudest first. They sum to that
    /// channel, so one of them may peak above it.
    pub sources: DMatrix<f32>,
    /// The reference channel.
    pub reference: usize,
    /// The channels that never change, or are 40 dB below the loudest and not needed. They take no
    /// part.
    pub silent_channels: Vec<usize>,
    /// The sweeps of all stages, and why the last stopped. Reaching the limit is usual, and no fault.
    pub convergence: Convergence,
}

impl Default for Separator<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Separator<'a> {
    /// Settings for speech in a room.
    pub fn new() -> Self {
        let (sources, reference, window, progress) = Default::default();
        Self { sources, reference, window, post_filter: true, progress }
    }

    /// Finds this many sources. The default is one for each channel that is neither silent nor a
    /// copy of others.
    #[must_use]
    pub fn sources(self, count: usize) -> Self {
        Self { sources: Some(count), ..self }
    }

    /// Gives the sources as this channel hears them. The default is the first that is within 40 dB
    /// of the loudest.
    #[must_use]
    pub fn reference(self, channel: usize) -> Self {
        Self { reference: Some(channel), ..self }
    }

    /// Sets the window in seconds. It is rounded to a length with a fast transform.
    #[must_use]
    pub fn window(self, seconds: f64) -> Self {
        Self { window: Some(seconds), ..self }
    }

    /// Without the post-filter, each source is a fixed linear filter of the channels. With fewer
    /// sources than channels, their sum then lacks the background.
    #[must_use]
    pub fn post_filter(self, post_filter: bool) -> Self {
        Self { post_filter, ..self }
    }

    /// Reports each stage, and can cancel the work.
    #[must_use]
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Separates a waveform with a column for each microphone and `rate` rows a second.
    ///
    /// # Errors
    /// If the waveform is not finite, silent or too short, a setting is out of range, there are
    /// fewer independent channels than sources, or it is cancelled.
    pub fn run<'b, T: Real>(
        &self,
        waveform: impl Into<View<'b, T>>,
        rate: f64,
    ) -> Result<Separation, Error> {
        self.separate(AnyView::of(waveform), rate)
    }

    fn separate(&self, waveform: AnyView<'_>, rate: f64) -> Result<Separation, Error> {
        let (samples, channels) = (waveform.nrows(), waveform.ncols());
        let stft = self.transform(samples, channels, rate)?;
        let peak = waveform.largest_magnitude()?;
        if peak > 0.0 && !(peak as f32).is_normal() {
            return Err(Error::Overflow("waveform"));
        }
        let (levels, reference) =
            levels::measure(waveform, peak, self.sources.unwrap_or(2), self.reference);

        let mixture = stft.analyse_frames(waveform, &levels, &frames_to_fit(waveform, &stft))?;
        let mut outputs = Outputs::new(&mixture, self.sources, reference)?;
        let speech_bins = (2.0 * SPEECH_BAND / rate * stft.bins() as f64).ceil() as usize;
        let convergence = self.learn(&mut outputs, speech_bins)?;
        let (filters, reference) = (outputs.project_back(), outputs.reference);
        let silent_channels = std::mem::take(&mut outputs.silent_channels);
        drop(outputs);
        drop(mixture);

        let mut sources = self.filter(waveform, &levels, &stft, &filters, reference)?;
        sort_by_loudness(&mut sources);
        let offset = (levels[reference].offset / sources.ncols() as f64) as f32;
        sources
            .as_mut_slice()
            .iter_mut()
            .for_each(|sample| *sample = *sample * peak as f32 + offset);
        if sources.as_slice().iter().any(|sample| sample.is_infinite()) {
            return Err(Error::Overflow("waveform"));
        }
        Ok(Separation { sources, reference, silent_channels, convergence })
    }

    fn transform(&self, samples: usize, channels: usize, rate: f64) -> Result<Stft, Error> {
        check_some("samples", samples)?;
        check_some("channels", channels)?;
        check_positive("sampling rate", rate)?;
        check_positive("window", self.window.unwrap_or(WINDOW))?;
        if samples < channels {
            return Err(Error::TooFewSamples { samples, channels });
        }
        let needed = SHORTEST_WINDOW / OVERLAP * LEAST_FRAMES * channels;
        if samples < needed {
            return Err(Error::TooShort { frames: samples, needed });
        }
        if let Some(seconds) = self.window {
            let fits = seconds * rate <= samples.min(LONGEST_WINDOW) as f64;
            let allowed = "no longer than the recording, or than 1048576 samples";
            check_setting("window in seconds", seconds, allowed, fits)?;
        }
        let longest = (samples * OVERLAP / (LEAST_FRAMES * channels)).min(LONGEST_WINDOW);
        let wanted =
            self.window.map_or((WINDOW * rate).min(longest as f64), |seconds| seconds * rate);
        let window = fast_length(wanted.max(SHORTEST_WINDOW as f64));
        let stft = Stft::new(window, window / OVERLAP)?;
        check_shape(stft.frames(samples), channels)?;
        Ok(stft)
    }

    fn learn(&self, outputs: &mut Outputs, speech_bins: usize) -> Result<Convergence, Error> {
        let iva = Iva::new().tolerance(TOLERANCE).leading_bins(speech_bins).progress(self.progress);
        let mut total = Convergence { stop: Stop::IterationLimit, iterations: 0, residual: 0.0 };
        for (task, model, update, sweeps) in STAGES {
            let stage = iva.model(model).update(update).max_iterations(sweeps);
            let (last, _) = stage.descend(outputs, task)?;
            total = Convergence { iterations: total.iterations + last.iterations, ..last };
        }
        Ok(total)
    }

    /// Filters frame by frame, so that a long recording's spectrogram is never held.
    fn filter(
        &self,
        waveform: AnyView<'_>,
        levels: &[Level],
        stft: &Stft,
        filters: &Demixing,
        reference: usize,
    ) -> Result<DMatrix<f32>, Error> {
        let (shape, tiles) = ((waveform.nrows(), filters.sources()), stft.bins().div_ceil(LANES));
        stft.overlap_add(shape, self.progress, |frame, buffers, sources| {
            let mut mixture = vec![Complexes::default(); levels.len() * tiles];
            stft.analyse_frame(waveform, levels, frame, buffers, &mut mixture);
            filters.apply_to_frame(&mixture, sources);
            if self.post_filter {
                wiener::sharpen(&mixture[reference * tiles..][..tiles], sources);
            }
        })
    }
}

/// The nearest length that is 4, 5, 6 or 7 times a power of two.
fn fast_length(wanted: f64) -> usize {
    let unit = (wanted.log2().floor() - 2.0).exp2();
    ((wanted / unit).round() * unit) as usize
}

/// Every frame of a short recording, and an even spread of those with sound in a long one.
fn frames_to_fit(waveform: AnyView<'_>, stft: &Stft) -> Vec<usize> {
    let mut frames: Vec<usize> = (0..stft.frames(waveform.nrows())).collect();
    if frames.len() > MOST_FRAMES {
        // The swing in the middle of each frame, which a constant offset does not affect.
        let swing = |&frame: &usize| {
            let start = (frame * stft.hop()).saturating_sub(stft.lead() / 2).max(1);
            let step = |row, at| waveform.get(row, at) - waveform.get(row - 1, at);
            let rows = (start..waveform.nrows().min(start + stft.hop())).step_by(7);
            rows.flat_map(|row| (0..waveform.ncols()).map(move |at| step(row, at).powi(2))).sum()
        };
        let powers: Vec<f64> = frames.iter().map(swing).collect();
        let mut sorted = powers.clone();
        sorted.sort_by(|a, b| b.total_cmp(a));
        let least = PAUSE * sorted[LEAST_FRAMES * waveform.ncols()];
        frames.retain(|&frame| powers[frame] >= least);
    }
    let count = frames.len().min(MOST_FRAMES);
    (0..count).map(|index| frames[index * frames.len() / count]).collect()
}

fn sort_by_loudness(sources: &mut DMatrix<f32>) {
    let columns = sources.as_slice().chunks(sources.nrows());
    let mut powers: Vec<f32> =
        columns.map(|source| linalg_core::simd::dot(source, source)).collect();
    for place in 0..powers.len() {
        let loudest = (place..powers.len())
            .fold(place, |best, at| if powers[at] > powers[best] { at } else { best });
        powers.swap(place, loudest);
        sources.swap_columns(place, loudest);
    }
}
