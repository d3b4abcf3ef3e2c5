//! EDF, EDF+ and BDF: records that each hold a stretch of every channel, at its own rate.

mod header;
mod write;

use itertools::Itertools;
use rayon::prelude::*;

use self::header::Header;
use crate::Note;
use crate::error::{Column, ErrorKind, Result};
use crate::selection::Selection;
use crate::source::{Bytes, reserve};
use crate::table::{Buffer, Frame, Matrix, Shape};

/// About how many values are decoded as one task.
const BLOCK_VALUES: usize = 1 << 16;

/// A file, and the rate of the channels that were read from it.
#[derive(Debug)]
pub(crate) struct Edf {
    bytes: Bytes,
    header: Header,
    /// The whole records that the file holds.
    records: usize,
    /// The samples in a record of each channel that was read.
    samples: usize,
}

pub(super) fn is_edf(bytes: &[u8]) -> bool {
    header::sample_width(bytes).is_some()
}

impl Edf {
    /// Decodes only the chosen channels.
    pub(super) fn read(
        bytes: Bytes,
        selection: &Selection,
        notes: &mut Vec<Note>,
    ) -> Result<(Frame, Self)> {
        let header = Header::parse(&bytes)?;
        let held = (bytes.len() - header.length).checked_div(header.record_bytes).unwrap_or(0);
        let records = held.min(header.records.unwrap_or(held));
        if records == 0 {
            return Err(ErrorKind::NoRows);
        }
        let is_cut_off = header.records.is_some_and(|claimed| claimed > held);
        let mut edf = Self { bytes, header, records, samples: 0 };
        let chosen = edf.choose(selection, notes)?;
        edf.samples = edf.header.channels[chosen[0]].samples;
        notes.extend(is_cut_off.then_some(Note::CutOff(records * edf.samples)));
        notes.extend(edf.header.is_discontinuous.then_some(Note::Discontinuous));
        Ok((edf.frame(chosen)?, edf))
    }

    /// The selected channels that are measurements at the commonest rate.
    fn choose(&self, selection: &Selection, notes: &mut Vec<Note>) -> Result<Vec<usize>> {
        if selection.label.is_some() || selection.aside.is_some() {
            return Err(ErrorKind::unsupported("labels or scores from EDF", "use --drop"));
        }
        let channels = &self.header.channels;
        let names = channels.iter().map(|channel| channel.label.clone()).collect_vec();
        let chosen = selection.resolve(names.len(), Some(&names), notes)?;
        notes.extend(chosen.unused_note(&[], Some(&names)));
        let is_demanded = |j: &usize| chosen.demanded.contains(j);
        let (events, measured): (Vec<usize>, Vec<usize>) =
            chosen.candidates.iter().partition(|&j| {
                let channel = &channels[*j];
                channel.is_annotation()
                    || channel.samples == 0
                    || channel.is_status() && !is_demanded(j)
            });
        let counts = measured.iter().map(|&j| channels[j].samples).counts();
        let (_, samples) = counts
            .into_iter()
            .map(|(samples, count)| (count, samples))
            .max()
            .ok_or(ErrorKind::NoColumns)?;
        let (kept, others): (Vec<usize>, Vec<usize>) =
            measured.iter().partition(|&&j| channels[j].samples == samples);
        let columns = |list: &[usize]| list.iter().map(|&j| Column::new(j, Some(&names))).collect();
        if let Some(&other) = others.iter().find(|j| is_demanded(j)) {
            let what = format!("{:?} with {:?}, whose rate differs", names[other], names[kept[0]]);
            return Err(ErrorKind::unsupported(what, "choose channels of one rate with --columns"));
        }
        notes.extend((!events.is_empty()).then(|| Note::EventChannels(columns(&events))));
        notes.extend((!others.is_empty()).then(|| Note::OtherRates(columns(&others))));
        Ok(kept)
    }

    pub(crate) fn rate(&self) -> Option<f64> {
        Some(self.samples as f64 / self.header.duration)
            .filter(|rate| rate.is_normal() && *rate > 0.0)
    }

    pub(super) fn unit(&self, channel: usize) -> Option<&'static str> {
        self.header.channels[channel].unit
    }

    pub(crate) fn is_bdf(&self) -> bool {
        self.header.width == 3
    }

    /// The channels that could stand in one table with those that were read.
    pub(crate) fn alike(&self) -> impl Iterator<Item = usize> {
        let channels = self.header.channels.iter();
        channels.positions(|channel| channel.samples == self.samples && !channel.is_annotation())
    }

    /// Some of those channels, in their physical units.
    pub(crate) fn frame(&self, chosen: Vec<usize>) -> Result<Frame> {
        let shape = Shape::by_row(self.records * self.samples, chosen.len());
        let mut values = reserve(shape.nrows * shape.ncols)?;
        values.resize(shape.nrows * shape.ncols, 0.0);
        let record_values = (self.samples * chosen.len()).max(1);
        let records =
            values.par_chunks_mut(record_values).with_min_len(BLOCK_VALUES.div_ceil(record_values));
        records.enumerate().for_each(|(record, rows)| match self.header.width {
            2 => self.decode::<2>(record, &chosen, rows),
            _ => self.decode::<3>(record, &chosen, rows),
        });
        Ok(Frame {
            names: Some(chosen.iter().map(|&j| self.header.channels[j].label.clone()).collect()),
            positions: Some(chosen),
            file_width: self.header.channels.len(),
            ..Frame::unnamed(Matrix::new(Buffer::F32(values), shape))
        })
    }

    fn decode<const WIDTH: usize>(&self, record: usize, chosen: &[usize], rows: &mut [f32]) {
        for (column, &j) in chosen.iter().enumerate() {
            let channel = &self.header.channels[j];
            let (gain, offset) = channel.scale();
            let samples = self.record(record)[channel.span.clone()].as_chunks::<WIDTH>().0;
            for (row, raw) in rows.chunks_exact_mut(chosen.len()).zip(samples) {
                let mut high = [0; 4];
                high[4 - WIDTH..].copy_from_slice(raw);
                let digital = i32::from_le_bytes(high) >> (32 - 8 * WIDTH);
                row[column] = (gain * f64::from(digital) + offset) as f32;
            }
        }
    }

    fn record(&self, index: usize) -> &[u8] {
        let size = self.header.record_bytes;
        &self.bytes[self.header.length + index * size..][..size]
    }
}
