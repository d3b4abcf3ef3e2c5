//! WAV files. Not `hound`, which refuses 64-bit floats and files of unknown length.

mod write;

use std::path::Path;

pub(crate) use self::write::{gain_for, peak};
use crate::Note;
use crate::error::{Error, ErrorKind, Result};
use crate::source::{self, reserve};
use crate::table::{Shape, Values};

const INTEGERS: u16 = 1;
const FLOATS: u16 = 3;
const EXTENSIBLE: u16 = 0xfffe;
/// A recorder that cannot seek gives its data a length of zero, or of at least this.
const UNKNOWN_LENGTH: usize = 0x7fff_0000;

/// How a WAV file stores a sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sample {
    /// Unsigned integers of 8 bits.
    U8,
    /// Integers of 16 bits.
    I16,
    /// Integers of 24 bits.
    I24,
    /// Integers of 32 bits.
    I32,
    /// Floats of 32 bits.
    F32,
    /// Floats of 64 bits.
    F64,
}

impl Sample {
    const ALL: [Self; 6] = [Self::U8, Self::I16, Self::I24, Self::I32, Self::F32, Self::F64];

    /// The format's tag, and the bytes of a sample.
    fn code(self) -> (u16, usize) {
        match self {
            Self::U8 => (INTEGERS, 1),
            Self::I16 => (INTEGERS, 2),
            Self::I24 => (INTEGERS, 3),
            Self::I32 => (INTEGERS, 4),
            Self::F32 => (FLOATS, 4),
            Self::F64 => (FLOATS, 8),
        }
    }

    fn decode(self, bytes: &[u8]) -> Result<Vec<f32>> {
        fn each<const N: usize>(bytes: &[u8], value: impl Fn([u8; N]) -> f32) -> Result<Vec<f32>> {
            let mut samples = reserve(bytes.len() / N)?;
            samples.extend(bytes.as_chunks().0.iter().map(|&raw| value(raw)));
            Ok(samples)
        }
        let share = |raw| i32::from_le_bytes(raw) as f32 / (1_u32 << 31) as f32;
        match self {
            Self::U8 => each(bytes, |[a]| share([0, 0, 0, a ^ 0x80])),
            Self::I16 => each(bytes, |[a, b]| share([0, 0, a, b])),
            Self::I24 => each(bytes, |[a, b, c]| share([0, a, b, c])),
            Self::I32 => each(bytes, share),
            Self::F32 => each(bytes, f32::from_le_bytes),
            Self::F64 => {
                let sizes = bytes.as_chunks().0.iter().map(|&raw| f64::from_le_bytes(raw).abs());
                let peak = sizes.filter(|size| size.is_finite()).fold(0.0, f64::max);
                if peak > 0.0 && !(peak as f32).is_normal() {
                    let what = format!("sound that peaks at {peak:e} in single precision");
                    return Err(ErrorKind::unsupported(what, "scale it so that full scale is 1"));
                }
                each(bytes, |raw| f64::from_le_bytes(raw) as f32)
            }
        }
    }
}

/// The rate and sample type of a WAV file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WavFormat {
    /// Frames a second.
    pub rate: u32,
    /// How a sample is stored.
    pub sample: Sample,
}

impl WavFormat {
    /// The format for sound that was worked out from this: the same, but with at least 16 bits, and
    /// no floats of 64.
    #[must_use]
    pub fn for_results(self) -> Self {
        let sample = match self.sample {
            Sample::U8 => Sample::I16,
            Sample::F64 => Sample::F32,
            other => other,
        };
        Self { sample, ..self }
    }
}

/// The sound in a WAV file: at least one frame, with a sample for each channel.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Audio {
    /// How the file stores it.
    pub format: WavFormat,
    /// The number of channels.
    pub channels: usize,
    /// One frame after another. Full scale is 1.
    pub samples: Vec<f32>,
    /// What the reader decided, for showing to the user.
    pub notes: Vec<Note>,
}

impl Audio {
    /// The number of samples in each channel.
    pub fn frames(&self) -> usize {
        self.samples.len() / self.channels
    }

    /// The samples, with a row for each frame.
    pub fn values(&self) -> Values<'_> {
        Values::F32(Shape::by_row(self.frames(), self.channels).view(&self.samples))
    }
}

/// Reads a WAV file, or `-` for standard input: integers of 8 to 32 bits, or floats of 32 or 64.
///
/// # Errors
///
/// If the file is not such a WAV file, or holds no sound.
pub fn read_wav(path: impl AsRef<Path>) -> Result<Audio, Error> {
    let path = path.as_ref();
    source::load(path).and_then(|bytes| read(&bytes)).map_err(|kind| kind.at(path))
}

pub(super) fn is_wav(bytes: &[u8]) -> bool {
    (bytes.starts_with(b"RIFF") || bytes.starts_with(b"RF64")) && bytes.get(8..12) == Some(b"WAVE")
}

pub(super) fn read(bytes: &[u8]) -> Result<Audio> {
    if !is_wav(bytes) {
        return Err(ErrorKind::unsupported("this as a WAV file", "convert it to one"));
    }
    let (mut rest, mut layout, mut long_length) = (&bytes[12..], None, None);
    while let Some((head, body)) = rest.split_first_chunk::<8>() {
        let length = integer(&head[4..]);
        let chunk = &body[..length.min(body.len())];
        match &head[..4] {
            b"fmt " => layout = Some(read_layout(chunk)?),
            b"ds64" => long_length = chunk.get(8..16).map(integer),
            b"data" => {
                let layout =
                    layout.ok_or(ErrorKind::Damaged("its sound comes before its format"))?;
                return read_sound(body, long_length.unwrap_or(length), layout);
            }
            _ => {}
        }
        rest = body.get(chunk.len().next_multiple_of(2)..).unwrap_or_default();
    }
    Err(ErrorKind::Damaged("it ends before its sound begins"))
}

/// The format and the number of channels.
fn read_layout(chunk: &[u8]) -> Result<(WavFormat, usize)> {
    let field = |start: usize, size: usize| {
        let raw = chunk.get(start..start + size);
        raw.map(integer).ok_or(ErrorKind::Damaged("its format is incomplete"))
    };
    let tag = match field(0, 2)? as u16 {
        EXTENSIBLE => field(24, 2)? as u16,
        tag => tag,
    };
    let (channels, rate, frame_bytes) = (field(2, 2)?, field(4, 4)? as u32, field(12, 2)?);
    if channels == 0 || rate == 0 {
        return Err(ErrorKind::Damaged("it has no channels, or a rate of zero"));
    }
    // Samples narrower than their slots fill the high bits, so the slot's size is what counts.
    let fits =
        |sample: &Sample| sample.code().0 == tag && sample.code().1 * channels == frame_bytes;
    let sample = Sample::ALL.into_iter().find(fits).ok_or_else(|| {
        ErrorKind::unsupported(format!("WAV encoding {tag:#x}"), "convert it to PCM or floats")
    })?;
    Ok((WavFormat { rate, sample }, channels))
}

fn read_sound(body: &[u8], length: usize, (format, channels): (WavFormat, usize)) -> Result<Audio> {
    let frame_bytes = channels * format.sample.code().1;
    let frames = if length == 0 { body.len() } else { length.min(body.len()) } / frame_bytes;
    if frames == 0 {
        return Err(ErrorKind::NoRows);
    }
    let is_cut_off = length > body.len() && length < UNKNOWN_LENGTH;
    let notes = Vec::from_iter(is_cut_off.then_some(Note::CutOff(frames)));
    let samples = format.sample.decode(&body[..frames * frame_bytes])?;
    Ok(Audio { format, channels, samples, notes })
}

/// An unsigned little-endian integer.
fn integer(bytes: &[u8]) -> usize {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte))
}
