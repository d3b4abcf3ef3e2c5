//! Writing WAV files that never clip.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::{Sample, WavFormat};
use crate::error::{Error, ErrorKind, Result};
use crate::table::Values;
use crate::write::create;

/// The highest peak that is written, a little under full scale.
const CEILING: f64 = 0.99;
const BLOCK_FRAMES: usize = 1 << 12;
const TOO_LARGE: ErrorKind =
    ErrorKind::CannotWrite("a WAV file holds at most 4 GiB, in 1 to 8,191 channels");

impl WavFormat {
    /// Writes a file atomically, with a channel for each column. Returns the gain that kept it from
    /// clipping, which is 1 unless a sample passes 0.99.
    ///
    /// # Errors
    ///
    /// If a value is not finite, or the file is too large or cannot be written.
    pub fn write<'a>(
        self,
        path: impl AsRef<Path>,
        values: impl Into<Values<'a>>,
    ) -> Result<f64, Error> {
        let (path, values) = (path.as_ref(), values.into());
        let gain = gain_for(peak(values)).map_err(|kind| kind.at(path))?;
        self.write_columns(path, values, 0..values.shape().1, gain).map(|()| gain)
    }

    /// As [`write`](Self::write), but each column goes to a file of its own. All share one gain, so
    /// that they keep their relative levels.
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write), or unless there is a path for each column.
    pub fn write_each<'a>(
        self,
        paths: &[impl AsRef<Path> + Sync],
        values: impl Into<Values<'a>>,
    ) -> Result<f64, Error> {
        let values = values.into();
        let first = paths.first().map_or(Path::new(""), AsRef::as_ref);
        let (found, expected) = (paths.len(), values.shape().1);
        if found != expected {
            return Err(ErrorKind::WrongCount { what: "paths", found, expected }.at(first));
        }
        let gain = gain_for(peak(values)).map_err(|kind| kind.at(first))?;
        let files = paths.par_iter().enumerate();
        files
            .try_for_each(|(j, path)| self.write_columns(path.as_ref(), values, j..j + 1, gain))?;
        Ok(gain)
    }

    fn write_columns(
        self,
        path: &Path,
        values: Values<'_>,
        columns: Range<usize>,
        gain: f64,
    ) -> Result<(), Error> {
        let shape = (values.shape().0, columns.len());
        let sample = |i, j| gain * values.get(i, columns.start + j);
        self.write_with(path, shape, sample).map_err(|kind| kind.at(path))
    }

    /// Writes the `sample` of each frame and channel, which must be within full scale.
    pub(crate) fn write_with(
        self,
        path: &Path,
        (frames, channels): (usize, usize),
        sample: impl Fn(usize, usize) -> f64,
    ) -> Result<()> {
        let length = frames * channels * self.sample.code().1;
        let header = self.header(channels, length).ok_or(TOO_LARGE)?;
        create(path, |out| {
            out.write_all(&header)?;
            let mut block = Vec::new();
            for first in (0..frames).step_by(BLOCK_FRAMES) {
                block.clear();
                for i in first..frames.min(first + BLOCK_FRAMES) {
                    block.extend((0..channels).map(|j| sample(i, j)));
                }
                self.sample.encode(&block, out)?;
            }
            // Chunks have even lengths.
            Ok(out.write_all(&[0][..length % 2])?)
        })
    }

    /// What comes before `length` bytes of sound, if its fields can hold them.
    fn header(self, channels: usize, length: usize) -> Option<Vec<u8>> {
        let (tag, size) = self.sample.code();
        let frame_bytes = u16::try_from(channels * size).ok().filter(|&bytes| bytes > 0)?;
        let total = u32::try_from(36 + length.next_multiple_of(2)).ok()?;
        let fields: [&[u8]; 12] = [
            b"RIFF",
            &total.to_le_bytes(),
            b"WAVEfmt ",
            &16_u32.to_le_bytes(),
            &tag.to_le_bytes(),
            &(channels as u16).to_le_bytes(),
            &self.rate.to_le_bytes(),
            &self.rate.saturating_mul(frame_bytes.into()).to_le_bytes(),
            &frame_bytes.to_le_bytes(),
            &(8 * size as u16).to_le_bytes(),
            b"data",
            &(length as u32).to_le_bytes(),
        ];
        Some(fields.concat())
    }
}

impl Sample {
    fn encode(self, samples: &[f64], out: &mut dyn Write) -> io::Result<()> {
        fn each<const N: usize>(samples: &[f64], raw: impl Fn(f64) -> [u8; N]) -> Vec<u8> {
            samples.iter().map(|&sample| raw(sample)).collect::<Vec<_>>().into_flattened()
        }
        fn whole<const N: usize>(sample: f64) -> [u8; N] {
            let scaled = sample * f64::from(1_u32 << (8 * N - 1));
            let bytes = ((scaled + 0.5_f64.copysign(scaled)) as i32).to_le_bytes();
            std::array::from_fn(|k| bytes[k])
        }
        out.write_all(&match self {
            Self::U8 => each(samples, |sample| whole::<1>(sample).map(|byte| byte ^ 0x80)),
            Self::I16 => each(samples, whole::<2>),
            Self::I24 => each(samples, whole::<3>),
            Self::I32 => each(samples, whole::<4>),
            Self::F32 => each(samples, |sample| (sample as f32).to_le_bytes()),
            Self::F64 => each(samples, f64::to_le_bytes),
        })
    }
}

/// The largest magnitude, which is not finite if any value is not.
pub(crate) fn peak(values: Values<'_>) -> f64 {
    // The bits of magnitudes sort as they do, with NaN on top.
    let mut bits = 0;
    values.for_each_row(|_, row| bits = row.iter().fold(bits, |top, x| top.max(x.abs().to_bits())));
    f64::from_bits(bits)
}

pub(crate) fn gain_for(peak: f64) -> Result<f64> {
    if !peak.is_finite() {
        return Err(ErrorKind::CannotWrite("a sample is not finite"));
    }
    Ok((CEILING / peak).min(1.0))
}
