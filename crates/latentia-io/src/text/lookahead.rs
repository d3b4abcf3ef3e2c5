//! Short numbers, read ahead of the scanner a window at a time.
//!
//! A byte at a time, signs and lengths defeat the branch predictor. Here every field of a window
//! takes the same steps, in vector lanes. What is not a short, plain number is left to the scanner.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use itertools::izip;

use super::chunk::Room;
use super::float::{EACH, above_nine, combine};
use super::number::Decimal;
use super::scanner::Delimiter;

const WINDOW: usize = 2048;
/// A field and the byte that ends it must fit in two words.
const SPAN: usize = 16;
/// After a window with few short numbers, this many bytes are left to the scanner.
const PAUSE: usize = 1 << 16;

pub(super) struct Lookahead<'a> {
    text: &'a [u8],
    delimiter: u8,
    mark: u8,
    /// Where the window starts, and the least position at which the next one may.
    base: usize,
    resume: usize,
    /// Where in the window each field starts, and then where the last one is over.
    starts: Vec<u16>,
    /// The two words that each field ends with. The last byte is the one that ends it.
    words: [Vec<u64>; 2],
    /// The number in each field, or NaN.
    values: Vec<f64>,
    /// The first field that has not been passed.
    next: usize,
}

impl<'a> Lookahead<'a> {
    /// It finds nothing unless all columns have one decimal mark, which is not the delimiter.
    pub(super) fn new(text: &'a str, delimiter: Delimiter, marks: &[Decimal]) -> Self {
        let (delimiter, mark) = (delimiter.byte(), marks[0].byte());
        let is_usable = mark != delimiter && marks.iter().all(|other| other.byte() == mark);
        Self {
            text: text.as_bytes(),
            delimiter,
            mark,
            base: 0,
            resume: if is_usable { 0 } else { usize::MAX },
            // Starts are written eight at a time.
            starts: vec![0; 1 + WINDOW + 8],
            words: Default::default(),
            values: Vec::new(),
            next: 0,
        }
    }

    fn start(&self, field: usize) -> usize {
        self.base + usize::from(self.starts[field])
    }

    /// The field that starts at `at`, which never goes back, if it has been read.
    #[inline]
    fn field_at(&mut self, at: usize) -> Option<usize> {
        if at >= self.start(self.values.len()) {
            if at < self.resume {
                return None;
            }
            self.refill(at);
        }
        self.next = (self.next..self.values.len()).find(|&field| self.start(field) >= at)?;
        (self.start(self.next) == at).then_some(self.next)
    }

    fn is_delimited(&self, tail: u64) -> bool {
        (tail >> 56) as u8 == self.delimiter
    }

    /// Takes whole lines of `width` short numbers that start from `at` and before `end`, and counts them.
    pub(super) fn rows(
        &mut self,
        at: &mut usize,
        end: usize,
        width: usize,
        room: Room<'_>,
    ) -> usize {
        let mut count = 0;
        for (slots, start) in room.values.chunks_exact_mut(width).zip(room.starts) {
            let Some(first) = self.field_at(*at).filter(|_| *at < end) else { break };
            let fields = first..first + width;
            let Some(values) = self.values.get(fields.clone()) else { break };
            let mut is_whole = true;
            for (j, slot, &value, &tail) in izip!(1.., slots, values, &self.words[1][fields]) {
                *slot = value;
                is_whole &= !value.is_nan() & (self.is_delimited(tail) == (j < width));
            }
            if !is_whole {
                break;
            }
            (*start, count, self.next) = (*at, count + 1, first + width);
            *at = self.start(self.next);
            *at += usize::from(self.text[*at - 1..].starts_with(b"\r\n"));
        }
        count
    }

    /// Does the work of `Scanner::numbers` from `at`, or else nothing.
    #[inline]
    pub(super) fn numbers(&mut self, at: &mut usize, slots: &mut [f64]) -> Option<(usize, bool)> {
        let first = self.field_at(*at)?;
        let (last, mut filled, mut ends_line) = (slots.len() - 1, 0, false);
        for (slot, &value, &tail) in izip!(slots, &self.values[first..], &self.words[1][first..]) {
            let is_delimited = self.is_delimited(tail);
            *slot = value;
            if value.is_nan() || !is_delimited || filled == last {
                ends_line = !value.is_nan() && !is_delimited;
                break;
            }
            filled += 1;
        }
        // The space after the last number may be padding, which the scanner tells.
        if self.delimiter == b' ' && !ends_line {
            filled = filled.saturating_sub(1);
        }
        let next = first + filled + usize::from(ends_line);
        (*at, self.next) = (self.start(next) - usize::from(ends_line), next);
        Some((filled, ends_line))
    }

    fn refill(&mut self, base: usize) {
        let mut window = [0; SPAN + WINDOW];
        let text = &self.text[base..self.text.len().min(base + WINDOW)];
        window[SPAN..][..text.len()].copy_from_slice(text);
        let found = dispatch!(Level::new(), simd => self.read(simd, &window));
        (self.base, self.next) = (base, 0);
        if 5 * found <= 2 * self.values.len() {
            self.values.clear();
            self.resume = base + PAUSE;
        }
    }

    /// Finds and reads the fields, and returns how many are numbers.
    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, window: &[u8; SPAN + WINDOW]) -> usize {
        let mut count = 0;
        for (offset, block) in (1_u16..).step_by(64).zip(window[SPAN..].chunks_exact(64)) {
            let block = u8x64::from_slice(simd, block);
            let ends = block.simd_eq(self.delimiter) | block.simd_eq(b'\n') | block.simd_eq(b'\r');
            let mut ends = ends.to_bitmask();
            let groups = self.starts[1 + count..].as_chunks_mut::<8>().0;
            count += ends.count_ones() as usize;
            for group in &mut groups[..ends.count_ones().div_ceil(8) as usize] {
                for start in group {
                    *start = offset + ends.trailing_zeros() as u16;
                    ends &= ends.wrapping_sub(1);
                }
            }
        }
        // Whole vectors spare the loops below a scalar tail. What lies past `count` is dropped.
        let ([heads, tails], padded) = (&mut self.words, count.next_multiple_of(16));
        heads.resize(padded, 0);
        tails.resize(padded, 0);
        self.values.resize(padded, 0.0);
        for (head, tail, &next) in izip!(&mut *heads, &mut *tails, &self.starts[1..]) {
            let (pair, _) = window[usize::from(next).min(WINDOW)..][..SPAN].as_chunks();
            (*head, *tail) = (u64::from_le_bytes(pair[0]), u64::from_le_bytes(pair[1]));
        }
        let marks = u64::from(self.mark ^ b'0') * EACH;
        for (value, &head, &tail, &start, &next) in
            izip!(&mut self.values, &*heads, &*tails, &self.starts, &self.starts[1..])
        {
            *value = number((head, tail), u64::from(next.wrapping_sub(start)), marks);
        }
        self.values.truncate(count);
        self.values.iter().filter(|value| !value.is_nan()).count()
    }
}

/// The number in the `span` last bytes of `words`, the very last aside, or else NaN. It has a
/// choice of values wherever it could branch, so that the compiler vectorises the loop around it.
#[inline(always)]
fn number(words: (u64, u64), span: u64, marks: u64) -> f64 {
    let without_last = |(head, tail): (u64, u64)| (head << 8, tail << 8 | head >> 56);
    let words = without_last(words);
    let is_quoted = words.1 >> 56 == u64::from(b'"');
    let (head, tail) = if is_quoted { without_last(words) } else { words };
    let shift = |length: u64| length.wrapping_neg() % 8 * 8;
    let starts_with = |length: u64, byte: u8| {
        (if length > 8 { head } else { tail }) >> shift(length) & 0xff == u64::from(byte)
    };
    let length = span.wrapping_sub(1 + 2 * u64::from(is_quoted));
    let is_enclosed = !is_quoted | starts_with(length.wrapping_add(1), b'"');
    let is_negative = starts_with(length, b'-');
    let length = length.wrapping_sub(u64::from(is_negative));

    let kept = u64::MAX << shift(length);
    let head = (head ^ (0x30 * EACH)) & if length > 8 { kept } else { 0 };
    let tail = (tail ^ (0x30 * EACH)) & if length > 8 { u64::MAX } else { kept };
    // A 1 in each byte that is no digit. There may be one such, if it is the decimal mark.
    let (in_head, in_tail) = (above_nine(head) >> 7, above_nine(tail) >> 7);
    let (unit, is_in_head) = (in_head | in_tail, in_head != 0);
    let (marked, mark) = (if is_in_head { head } else { tail }, (unit << 8).wrapping_sub(unit));
    let is_plain = (unit & unit.wrapping_sub(1) == 0)
        & (!is_in_head | (in_tail == 0))
        & ((marked ^ marks) & mark == 0);
    let fits = (span <= SPAN as u64) & (length <= span) & (length > u64::from(unit != 0));

    let before = unit.saturating_sub(1);
    let closed = (marked & before) << 8 | marked & !(before | mark);
    let (head, tail) = if is_in_head { (closed, tail) } else { (head, tail) };
    let (head, tail) = if in_tail != 0 { (head << 8, closed | head >> 56) } else { (head, tail) };
    // Read as digits, the mark's own 1 is the power of ten to divide by. Both sides are exact.
    let float = |word: u64| f64::from(combine(word) as i32);
    let scale = if unit == 0 { 1.0 } else { float(unit) } * if is_in_head { 1e8 } else { 1.0 };
    let size = (float(head) * 1e8 + float(tail)) / scale;
    let value = f64::from_bits(size.to_bits() | u64::from(is_negative) << 63);
    if is_enclosed & is_plain & fits { value } else { f64::NAN }
}
