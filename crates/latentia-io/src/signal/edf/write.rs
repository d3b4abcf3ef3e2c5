//! Writing an EDF or BDF file again, with new values in some channels.

use std::io::Write;

use itertools::izip;

use super::Edf;
use super::header::{Channel, PHYSICAL, RECORD_COUNT};
use crate::error::{ErrorKind, Result};
use crate::table::Values;

const FIELD_WIDTH: usize = 8;
const OUT_OF_RANGE: ErrorKind =
    ErrorKind::CannotWrite("a value is past the range that an EDF header can state");

impl Edf {
    /// Writes the file with each column of `values` in the channel at its position. Every other
    /// byte stays, except the count of records and any range that the new values would pass.
    pub(crate) fn write(
        &self,
        out: &mut dyn Write,
        positions: &[usize],
        values: Values<'_>,
    ) -> Result<()> {
        let mut header = self.bytes[..self.header.length].to_vec();
        header[RECORD_COUNT].copy_from_slice(&field(&self.records.to_string())?);
        let mut channels = Vec::new();
        for (&position, extent) in positions.iter().zip(extents(values)?) {
            let mut channel = self.header.channels[position].clone();
            if !channel.holds(extent) {
                let [first, second] = channel.physical;
                let low = outwards(extent[0].min(first.min(second)), f64::floor)?;
                let high = outwards(extent[1].max(first.max(second)), f64::ceil)?;
                for (place, end, (text, value)) in
                    izip!(PHYSICAL, &mut channel.physical, [low, high])
                {
                    header[place.of(position, self.header.channels.len())].copy_from_slice(&text);
                    *end = value;
                }
                if !channel.holds(extent) {
                    return Err(OUT_OF_RANGE);
                }
            }
            channels.push(channel);
        }
        out.write_all(&header)?;
        let mut bytes = vec![0; self.header.record_bytes];
        for record in 0..self.records {
            bytes.copy_from_slice(self.record(record));
            for (column, channel) in channels.iter().enumerate() {
                let new = (record * self.samples..).map(|row| values.get(row, column));
                match self.header.width {
                    2 => channel.encode::<2>(new, &mut bytes),
                    _ => channel.encode::<3>(new, &mut bytes),
                }
            }
            out.write_all(&bytes)?;
        }
        Ok(())
    }
}

impl Channel {
    fn digital_extent(&self) -> (f64, f64) {
        let width = self.span.len() / self.samples;
        let limit = f64::from(1 << (8 * width - 1));
        let [first, second] = self.digital.map(|end| end.clamp(-limit, limit - 1.0));
        (first.min(second), first.max(second))
    }

    /// Whether these values are within a step of the channel's range.
    fn holds(&self, extent: [f64; 2]) -> bool {
        let ((gain, offset), (low, high)) = (self.scale(), self.digital_extent());
        extent.iter().all(|value| (low - 1.0..=high + 1.0).contains(&((value - offset) / gain)))
    }

    fn encode<const WIDTH: usize>(&self, values: impl Iterator<Item = f64>, record: &mut [u8]) {
        let ((gain, offset), (low, high)) = (self.scale(), self.digital_extent());
        let step = gain.recip();
        for (raw, value) in
            record[self.span.clone()].as_chunks_mut::<WIDTH>().0.iter_mut().zip(values)
        {
            let digital = ((value - offset) * step).clamp(low, high);
            let rounded = (digital + 0.5_f64.copysign(digital)) as i32;
            raw.copy_from_slice(&rounded.to_le_bytes()[..WIDTH]);
        }
    }
}

/// The least and the greatest value of each column.
fn extents(values: Values<'_>) -> Result<Vec<[f64; 2]>> {
    let mut extents = vec![[f64::INFINITY, f64::NEG_INFINITY]; values.shape().1];
    let mut is_finite = true;
    values.for_each_row(|_, row| {
        for (&value, [low, high]) in row.iter().zip(&mut extents) {
            (*low, *high) = (low.min(value), high.max(value));
            is_finite &= value.is_finite();
        }
    });
    if is_finite { Ok(extents) } else { Err(OUT_OF_RANGE) }
}

/// The nearest number that fits a field, on the side that `round` chooses, with its text.
fn outwards(value: f64, round: fn(f64) -> f64) -> Result<([u8; FIELD_WIDTH], f64)> {
    let fitting = (0..FIELD_WIDTH - 1).rev().find_map(|decimals| {
        let scale = 10_f64.powi(decimals as i32);
        let rounded = round(value * scale) / scale;
        Some((field(&format!("{rounded:.decimals$}")).ok()?, rounded))
    });
    fitting.ok_or(OUT_OF_RANGE)
}

fn field(text: &str) -> Result<[u8; FIELD_WIDTH]> {
    format!("{text:FIELD_WIDTH$}").as_bytes().try_into().or(Err(OUT_OF_RANGE))
}
