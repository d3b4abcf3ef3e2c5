//! Read speech through responses that were measured in an office.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use nalgebra::DMatrix;

use super::{Scene, read_sound, sinc};

/// About eight seconds.
const SAMPLES: usize = 126_561;
/// Which of [`crate::data::OFFICE`] are each talker's sentences. The responses follow them.
const SENTENCES: [std::ops::Range<usize>; 3] = [0..3, 3..6, 6..8];
/// The responses were measured at three times the speech's rate.
const OVERSAMPLING: usize = 3;
const TAPS: usize = 4_800;

/// Three talkers, four seats, and a line of 32 microphones 3 cm apart.
pub(crate) struct Office {
    voices: Vec<Vec<f64>>,
    /// For each seat, taps x microphones.
    responses: Vec<DMatrix<f64>>,
}

/// Who sits where, and which microphones listen. All count from 0.
#[derive(Clone, Copy)]
pub(crate) struct Geometry {
    pub(crate) talkers: &'static [usize],
    pub(crate) seats: &'static [usize],
    pub(crate) microphones: &'static [usize],
}

impl Office {
    /// From the files of [`crate::data::OFFICE`].
    pub(crate) fn read(files: &[PathBuf]) -> Result<Self> {
        let sounds: Vec<_> = files.iter().map(read_sound).try_collect()?;
        let voices = SENTENCES.map(|sentences| {
            let joined = sounds[sentences].iter().flatten().map(|&sample| f64::from(sample));
            joined.pad_using(SAMPLES, |_| 0.0).take(SAMPLES).collect()
        });
        let responses = sounds[SENTENCES[2].end..].iter().map(decimate).collect();
        Ok(Self { voices: voices.into(), responses })
    }

    pub(crate) fn scene(&self, geometry: Geometry) -> Result<Scene> {
        let Geometry { talkers, seats, microphones } = geometry;
        let voices = talkers.iter().map(|&talker| self.voices[talker].as_slice());
        let paths = seats.iter().map(|&seat| self.responses[seat].select_columns(microphones));
        Scene::new(&voices.collect_vec(), &paths.collect_vec())
    }
}

/// The start of each response, at the speech's rate.
fn decimate(responses: &DMatrix<f32>) -> DMatrix<f64> {
    const REACH: usize = 10 * OVERSAMPLING;
    let weight = |lag: f64| sinc(lag / OVERSAMPLING as f64) * sinc(lag / REACH as f64);
    let lowpass = (0..=REACH).map(|lag| weight(lag as f64)).collect_vec();
    DMatrix::from_fn(TAPS, responses.ncols(), |tap, microphone| {
        let centre = tap * OVERSAMPLING;
        (centre.saturating_sub(REACH)..=centre + REACH)
            .map(|near| lowpass[near.abs_diff(centre)] * f64::from(responses[(near, microphone)]))
            .sum()
    })
}
