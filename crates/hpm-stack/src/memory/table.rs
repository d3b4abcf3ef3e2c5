//! Counts of the children of a node by context, in a hash table that grows up to a limit.

use crate::lanes::LANES;
use crate::lines::Lines;
use crate::math::{row, row_mut};
use linalg_core::simd::prefetch;

/// A cache line holds three buckets: first their counts, then their tags, then their last digits.
const LINE: usize = 64;
const WAYS: usize = 3;
const TAGS: usize = WAYS * LANES;
const LATEST: usize = TAGS + WAYS * size_of::<u32>();
const FIRST_LINES: usize = 512;

type Line = [u8; LINE];

/// What has followed one context at one node.
#[derive(Clone, Copy)]
pub(super) struct Bucket<'a> {
    pub(super) counts: &'a [u8; LANES],
    /// The last digit in the low four bits, and the one before it in the high four.
    pub(super) latest: u8,
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Table {
    lines: Lines,
    used: usize,
}

impl Table {
    pub(super) fn new() -> Self {
        Self { lines: Lines::zeros(FIRST_LINES * LINE), used: 0 }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, tags: &[u32]) {
        let lines = self.lines();
        tags.iter().for_each(|&tag| prefetch(&lines[home(tag, lines.len())]));
    }

    /// The bucket of each tag. The counts of an unknown one are zero.
    #[inline(always)]
    pub(super) fn buckets(&self, tags: &[u32]) -> impl Iterator<Item = Bucket<'_>> {
        let lines = self.lines();
        tags.iter().map(
            #[inline(always)]
            |&tag| {
                let line = &lines[home(tag, lines.len())];
                let (way, is_known) = find(line, tag);
                let counts = std::hint::select_unpredictable(is_known, row(line, way), &[0; LANES]);
                Bucket { counts, latest: line[LATEST + way] }
            },
        )
    }

    /// Counts `digit` under the `tags` that have a bit in `chosen`.
    #[inline(always)]
    pub(super) fn count(&mut self, tags: &[u32], chosen: usize, digit: usize) {
        let lines = self.lines.bytes_mut().as_chunks_mut().0;
        let mut chosen = chosen & ((1 << tags.len()) - 1);
        while chosen != 0 {
            let tag = tags[chosen.trailing_zeros() as usize];
            chosen &= chosen - 1;
            let line = &mut lines[home(tag, lines.len())];
            let way = match find(line, tag) {
                (way, true) => way,
                _ => claim(line, tag, &mut self.used),
            };
            let counts = row_mut::<_, LANES>(line, way);
            if counts[digit % LANES] == u8::MAX {
                counts.iter_mut().for_each(|count| *count -= *count / 2);
            }
            counts[digit % LANES] += 1;
            line[LATEST + way] = (line[LATEST + way] << 4) | digit as u8;
        }
    }

    /// Grows the table if it is half full, as far as `limit` bytes.
    #[inline]
    pub(super) fn make_room(&mut self, limit: usize) {
        let (lines, most) = (self.lines().len(), limit / LINE);
        if 2 * self.used >= WAYS * lines && lines < most {
            // Going straight to the limit from a third of it keeps the old copy small.
            self.grow(if 3 * lines >= most { most } else { 2 * lines });
        }
    }

    fn grow(&mut self, len: usize) {
        let old = std::mem::replace(self, Self { lines: Lines::zeros(len * LINE), used: 0 });
        let lines = self.lines.bytes_mut().as_chunks_mut().0;
        for source in old.lines() {
            for way in (0..WAYS).take_while(|&way| tag_of(source, way) != 0) {
                let tag = tag_of(source, way);
                let line = &mut lines[home(tag, len)];
                let place = claim(line, tag, &mut self.used);
                *row_mut::<_, LANES>(line, place) = *row(source, way);
                line[LATEST + place] = source[LATEST + way];
            }
        }
    }

    #[inline(always)]
    fn lines(&self) -> &[Line] {
        self.lines.bytes().as_chunks().0
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_valid(&self, limit: usize) -> bool {
        let len = self.lines.bytes().len();
        (FIRST_LINES * LINE..=limit).contains(&len)
            && len.is_multiple_of(LINE)
            && self.used <= len / LINE * WAYS
    }
}

/// It keeps the order of the tags, so the table grows in one pass through memory.
#[inline(always)]
fn home(tag: u32, lines: usize) -> usize {
    ((u64::from(tag) * lines as u64) >> 32) as usize
}

/// 0 marks a free bucket.
#[inline(always)]
fn tag_of(line: &Line, way: usize) -> u32 {
    u32::from_le_bytes(*row(&line[TAGS..], way))
}

/// A bucket, and whether it is that of `tag`.
#[inline(always)]
fn find(line: &Line, tag: u32) -> (usize, bool) {
    let way =
        (usize::from(tag_of(line, 1) == tag) | usize::from(tag_of(line, 2) == tag) << 1).min(2);
    (way, tag_of(line, way) == tag)
}

/// Gives `tag` the first free bucket, or else the least visited.
#[inline(always)]
fn claim(line: &mut Line, tag: u32, used: &mut usize) -> usize {
    let way = if tag_of(line, WAYS - 1) == 0 {
        *used += 1;
        usize::from(tag_of(line, 0) != 0) + usize::from(tag_of(line, 1) != 0)
    } else {
        let visits =
            |&way: &usize| row::<_, LANES>(line, way).iter().map(|&n| u32::from(n)).sum::<u32>();
        (0..WAYS).min_by_key(visits).unwrap_or(0)
    };
    *row_mut(line, way) = [0; LANES];
    *row_mut(&mut line[TAGS..], way) = tag.to_le_bytes();
    line[LATEST + way] = 0;
    way
}
