//! All of the rows, parsed in parallel into one buffer. The text alone decides the chunks.

use std::ops::Range;
use std::sync::Arc;

use memmap2::MmapMut;
use rayon::prelude::*;

use super::census::Census;
use super::chunk::{Parser, Room};
use super::layout::Layout;
use super::lines::{line_number, next_line};
use super::number::Decimal;
use super::scanner::Scanner;
use crate::error::{ErrorKind, MAX_BYTES, Result};
use crate::source::Bytes;
use crate::table::{Buffer, Matrix, Shape};

const CHUNK_BYTES: usize = 1 << 20;

/// A value for every cell of every row: NaN where there is no number.
pub(super) struct Body {
    memory: MmapMut,
    /// The rows of `memory` that each chunk filled. Blank lines and comments leave space between.
    filled: Vec<Range<usize>>,
    width: usize,
}

impl Body {
    pub(super) fn parse(text: &str, layout: &Layout, marks: &[Decimal]) -> Result<(Self, Census)> {
        let (parser, width) = (Parser { text, layout, marks }, layout.width);
        let Range { start, end } = layout.body;
        let next_chunk =
            |at: usize| (at < end).then(|| at..next_line(text, at + CHUNK_BYTES).min(end));
        let chunks: Vec<_> =
            std::iter::successors(next_chunk(start), |chunk| next_chunk(chunk.end)).collect();
        let capacities = map_chunks(chunks.clone(), |chunk| parser.capacity(chunk));

        let most_rows: usize = capacities.iter().sum();
        let mut memory = allocate(most_rows.saturating_mul(width))?;
        let values: &mut [f64] = bytemuck::cast_slice_mut(&mut memory);
        let mut starts = vec![0; most_rows];
        let mut rest = Room { values: &mut *values, starts: &mut starts };
        let rooms = capacities.iter().map(|&rows| Room {
            values: rest.values.split_off_mut(..rows * width).unwrap_or_default(),
            starts: rest.starts.split_off_mut(..rows).unwrap_or_default(),
        });
        let tasks = chunks.iter().cloned().zip(rooms).collect();
        let parsed = map_chunks(tasks, |(chunk, room)| parser.parse(chunk, room));

        let (mut census, mut filled) = (Census::new(width, start), Vec::new());
        let (mut first, mut nrows) = (0, 0);
        for (chunk, mut part, capacity) in itertools::izip!(chunks, parsed, capacities) {
            // A chunk that started inside a quoted field shows by the one before running into it.
            if census.end != chunk.start {
                let room =
                    Room { values: &mut values[first * width..], starts: &mut starts[first..] };
                part = parser.parse(census.end..chunk.end, room);
            }
            let (part, rows) = part.map_err(|at| ragged(text, layout, at))?;
            if first != nrows {
                starts.copy_within(first..first + rows, nrows);
            }
            filled.push(first..first + rows);
            census.append(part);
            (first, nrows) = (first + capacity, nrows + rows);
        }
        starts.truncate(nrows);
        census.starts = starts;
        Ok((Self { memory, filled, width }, census))
    }

    /// Packs `columns` of the first `nrows` rows to the front of the buffer.
    pub(super) fn into_matrix(mut self, nrows: usize, columns: &[usize]) -> Result<Matrix> {
        let values: &mut [f64] = bytemuck::cast_slice_mut(&mut self.memory);
        let (width, ncols) = (self.width, columns.len());
        let first = columns.first().copied().unwrap_or(0);
        let is_run = columns.iter().copied().eq(first..first + ncols);
        let mut picked = vec![0.0; ncols];
        let is_packed = is_run
            && ncols == width
            && self.filled.windows(2).all(|pair| pair[0].end == pair[1].start);
        let moved = if is_packed { 0 } else { nrows };
        for (row, from) in self.filled.into_iter().flatten().take(moved).enumerate() {
            let (from, to) = (from * width, row * ncols);
            if !is_run {
                picked.iter_mut().zip(columns).for_each(|(slot, j)| *slot = values[from + j]);
                values[to..][..ncols].copy_from_slice(&picked);
            } else if from + first != to {
                values.copy_within(from + first..from + first + ncols, to);
            }
        }
        let bytes = Arc::new(Bytes::Mapped(self.memory.make_read_only()?));
        Ok(Matrix::new(
            Buffer::RawF64(bytes, 0..nrows * ncols * size_of::<f64>()),
            Shape::by_row(nrows, ncols),
        ))
    }
}

/// Starts threads only when there is more than one chunk.
fn map_chunks<T: Send, U: Send>(chunks: Vec<T>, map: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    if chunks.len() > 1 {
        chunks.into_par_iter().map(map).collect()
    } else {
        chunks.into_iter().map(map).collect()
    }
}

/// Room for `count` values, in huge pages where possible: small ones cost as much as the parsing.
fn allocate(count: usize) -> Result<MmapMut> {
    let bytes = count.max(1).saturating_mul(size_of::<f64>());
    if bytes as u64 > MAX_BYTES {
        return Err(ErrorKind::TooLarge);
    }
    let memory = MmapMut::map_anon(bytes)?;
    // Advice that is turned down costs only speed.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Ok(memory)
}

/// The error for the record at `at`, which has too many cells or too few.
pub(super) fn ragged(text: &str, layout: &Layout, at: usize) -> ErrorKind {
    let found = Scanner::new(text, layout.delimiter, at).fields().count();
    ErrorKind::Ragged { line: line_number(text, at), found, expected: layout.width }
}
