//! The header of an EDF or BDF file: fields of text, padded to fixed widths.

use std::ops::Range;

use crate::error::{ErrorKind, Result};

/// The size of the fixed part, and of each channel's share of the rest.
const PART: usize = 256;
const VARIANT: Range<usize> = 192..236;
pub(super) const RECORD_COUNT: Range<usize> = 236..244;
const DURATION: Range<usize> = 244..252;
const CHANNEL_COUNT: Range<usize> = 252..256;

/// A field that each channel has: the widths of those before it, and its own.
#[derive(Clone, Copy)]
pub(super) struct Field(usize, usize);

const LABEL: Field = Field(0, 16);
const UNIT: Field = Field(96, 8);
pub(super) const PHYSICAL: [Field; 2] = [Field(104, 8), Field(112, 8)];
const DIGITAL: [Field; 2] = [Field(120, 8), Field(128, 8)];
const SAMPLES: Field = Field(216, 8);

impl Field {
    pub(super) fn of(self, channel: usize, channels: usize) -> Range<usize> {
        let start = PART + self.0 * channels + self.1 * channel;
        start..start + self.1
    }
}

#[derive(Debug)]
pub(super) struct Header {
    pub(super) length: usize,
    /// The bytes of a sample: 2 in EDF, and 3 in BDF.
    pub(super) width: usize,
    /// `None` if the recorder did not fill it in.
    pub(super) records: Option<usize>,
    pub(super) record_bytes: usize,
    /// The seconds that a record lasts.
    pub(super) duration: f64,
    pub(super) is_discontinuous: bool,
    pub(super) channels: Vec<Channel>,
}

#[derive(Debug, Clone)]
pub(super) struct Channel {
    pub(super) label: String,
    /// Its unit, if that is one of voltage.
    pub(super) unit: Option<&'static str>,
    /// Its samples in each record.
    pub(super) samples: usize,
    /// Its bytes in each record.
    pub(super) span: Range<usize>,
    /// The values that the ends of the digital range stand for.
    pub(super) physical: [f64; 2],
    pub(super) digital: [f64; 2],
}

impl Channel {
    pub(super) fn is_annotation(&self) -> bool {
        matches!(self.label.as_str(), "EDF Annotations" | "BDF Annotations")
    }

    /// Whether it holds codes of events, and no measurement.
    pub(super) fn is_status(&self) -> bool {
        let names = ["status", "trigger", "triggers", "marker", "event", "events", "sti 014"];
        names.contains(&self.label.to_lowercase().as_str())
    }

    /// The gain and offset that make a digital value physical. With no range, it stays as it is.
    pub(super) fn scale(&self) -> (f64, f64) {
        let gain = (self.physical[1] - self.physical[0]) / (self.digital[1] - self.digital[0]);
        if gain.is_normal() {
            (gain, self.physical[0] - gain * self.digital[0])
        } else {
            (1.0, 0.0)
        }
    }
}

/// The bytes of a sample, if `bytes` begin as EDF or BDF does.
pub(super) fn sample_width(bytes: &[u8]) -> Option<usize> {
    if bytes.starts_with(b"\xffBIOSEMI") {
        return Some(3);
    }
    // A table of text can begin with a zero and spaces too, but has no such date and first line.
    let fixed = bytes.get(..PART)?;
    let has_date = [170, 173].iter().all(|&at| b".:/-".contains(&fixed[at]));
    let has_length =
        || Some(number(fixed, 184..192)? / PART as f64 - number(fixed, CHANNEL_COUNT)?);
    let is_edf = fixed.starts_with(b"0       ")
        && !fixed.contains(&b'\n')
        && (has_length() == Some(1.0) || has_date && !fixed[168..170].contains(&b' '));
    is_edf.then_some(2)
}

impl Header {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        const INCOMPLETE: ErrorKind = ErrorKind::Damaged("its header is incomplete");
        let width = sample_width(bytes).ok_or(INCOMPLETE)?;
        let count = whole(bytes, CHANNEL_COUNT).ok_or(INCOMPLETE)?;
        let length = PART * (count + 1);
        let bytes = bytes.get(..length).ok_or(INCOMPLETE)?;
        let (mut channels, mut record_bytes) = (Vec::new(), 0);
        for index in 0..count {
            let label = text(bytes, LABEL.of(index, count));
            let samples = whole(bytes, SAMPLES.of(index, count))
                .ok_or(ErrorKind::Damaged("a channel's number of samples is not a count"))?;
            let ends = |fields: [Field; 2]| {
                fields.map(|field| number(bytes, field.of(index, count)).unwrap_or(f64::NAN))
            };
            let span = record_bytes..record_bytes + samples * width;
            record_bytes = span.end;
            let unit = voltage_unit(&text(bytes, UNIT.of(index, count)));
            let channel = Channel {
                label,
                unit,
                samples,
                span,
                physical: ends(PHYSICAL),
                digital: ends(DIGITAL),
            };
            let mut ends = channel.physical.iter().chain(&channel.digital);
            if !channel.is_annotation() && ends.any(|end| end.is_nan()) {
                return Err(ErrorKind::Damaged("a channel's range is not a pair of numbers"));
            }
            channels.push(channel);
        }
        Ok(Self {
            length,
            width,
            records: whole(bytes, RECORD_COUNT).filter(|&records| records > 0),
            record_bytes,
            duration: number(bytes, DURATION).unwrap_or(0.0),
            is_discontinuous: text(bytes, VARIANT).get(1..5) == Some("DF+D"),
            channels,
        })
    }
}

/// One spelling for each unit. A micro sign in Latin-1 arrives as the replacement character.
fn voltage_unit(text: &str) -> Option<&'static str> {
    match text.to_lowercase().as_str() {
        "v" => Some("V"),
        "mv" => Some("mV"),
        "uv" | "\u{b5}v" | "\u{3bc}v" | "\u{fffd}v" => Some("uV"),
        "nv" => Some("nV"),
        _ => None,
    }
}

fn text(bytes: &[u8], field: Range<usize>) -> String {
    let text = String::from_utf8_lossy(bytes.get(field).unwrap_or_default());
    text.trim_matches([' ', '\0']).to_owned()
}

fn number(bytes: &[u8], field: Range<usize>) -> Option<f64> {
    // Some recorders write the decimal mark of their locale.
    text(bytes, field).replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite())
}

fn whole(bytes: &[u8], field: Range<usize>) -> Option<usize> {
    text(bytes, field).parse().ok()
}
