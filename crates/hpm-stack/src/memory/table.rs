//! Counts of left and right turns by context, in a hash table that grows up to a limit.

use crate::math::{row, row_mut};

/// The levels of the symbol tree that share a bucket, and so one trip to main memory.
pub(super) const LEVELS: u32 = 4;
/// A bucket is a count for each of 15 forks, and then a 32-bit tag.
const WIDTH: usize = 17;
const PROBES: usize = 4;
const FIRST_BUCKETS: usize = 1024;
const MAX_COUNT: u16 = 31;

pub(super) type Bucket = [u16; WIDTH];
pub(super) const BLANK: Bucket = [0; WIDTH];

/// The turns taken at one fork in one context: five bits for each count, and the last two turns.
#[derive(Clone, Copy)]
pub(super) struct Turns(pub(super) u16);

impl Turns {
    pub(super) const STATES: usize = 1 << 12;

    #[inline(always)]
    pub(super) fn counts(self) -> [u16; 2] {
        [self.0 & MAX_COUNT, (self.0 >> 5) & MAX_COUNT]
    }

    #[inline(always)]
    fn after(self, is_right: bool) -> Self {
        let [left, right] = self.counts();
        let (mut taken, mut other) = if is_right { (right, left) } else { (left, right) };
        if taken == MAX_COUNT {
            // A full count stays, and its rival shrinks instead.
            (taken, other) = if other > 3 { (23, other * 3 / 4) } else { (30, other) };
        }
        let (left, right) = if is_right { (other, taken + 1) } else { (taken + 1, other) };
        Self(left | (right << 5) | (u16::from(is_right) << 10) | ((self.0 & 1 << 10) << 1))
    }
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Table {
    cells: Vec<u16>,
    used: usize,
}

impl Table {
    pub(super) fn new() -> Self {
        Self { cells: vec![0; FIRST_BUCKETS * WIDTH], used: 0 }
    }

    /// The counts under `tag`, which are zero if it is unknown.
    #[inline(always)]
    pub(super) fn get(&self, tag: u32) -> &Bucket {
        let mut buckets = self.neighbours(tag).map(|bucket| row(&self.cells, bucket));
        buckets.find(|bucket| tag_of(bucket) == tag).unwrap_or(&BLANK)
    }

    /// Starts loading the buckets of `tags` together, so that their cache misses overlap.
    #[inline(always)]
    pub(super) fn warm(&self, tags: &[u32]) {
        let mut sum = 0;
        for &tag in tags {
            let first = self.neighbours(tag).start * WIDTH;
            sum ^= self.cells[first] ^ self.cells[first + 32];
        }
        std::hint::black_box(sum);
    }

    /// The bucket of `tag`. A new tag takes the place of its least visited neighbour.
    #[inline(always)]
    pub(super) fn claim(&mut self, tag: u32) -> usize {
        let bucket = |index| row::<_, WIDTH>(&self.cells, index);
        if let Some(index) = self.neighbours(tag).find(|&index| tag_of(bucket(index)) == tag) {
            return index;
        }
        let visits = |&index: &usize| Turns(bucket(index)[0]).counts().iter().sum::<u16>();
        let index = self.neighbours(tag).min_by_key(visits).unwrap_or(0);
        self.used += usize::from(tag_of(bucket(index)) == 0);
        let bucket = row_mut(&mut self.cells, index);
        *bucket = BLANK;
        [bucket[WIDTH - 2], bucket[WIDTH - 1]] = [tag as u16, (tag >> 16) as u16];
        index
    }

    #[inline(always)]
    pub(super) fn count(&mut self, bucket: usize, cell: usize, is_right: bool) {
        let turns = &mut self.cells[bucket * WIDTH + cell];
        *turns = Turns(*turns).after(is_right).0;
    }

    /// Doubles the table if it is half full, as far as `limit` bytes.
    pub(super) fn make_room(&mut self, limit: usize) {
        let (buckets, most) = (self.buckets(), limit / (2 * WIDTH));
        if 2 * self.used < buckets || buckets >= most {
            return;
        }
        // Going straight to the limit from a quarter of it keeps the old copy small.
        let buckets = if 4 * buckets >= most { most } else { 2 * buckets };
        let old = std::mem::replace(self, Self { cells: vec![0; buckets * WIDTH], used: 0 });
        for bucket in old.cells.as_chunks().0.iter().filter(|bucket| tag_of(bucket) != 0) {
            let index = self.claim(tag_of(bucket));
            *row_mut(&mut self.cells, index) = *bucket;
        }
    }

    #[inline(always)]
    fn buckets(&self) -> usize {
        self.cells.len() / WIDTH
    }

    #[inline(always)]
    fn neighbours(&self, tag: u32) -> std::ops::Range<usize> {
        let first = ((u64::from(tag) * (self.buckets() - PROBES) as u64) >> 32) as usize;
        first..first + PROBES
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_valid(&self, limit: usize) -> bool {
        (FIRST_BUCKETS * WIDTH..=limit / 2).contains(&self.cells.len())
            && self.cells.len().is_multiple_of(WIDTH)
            && self.used <= self.buckets()
    }
}

#[inline(always)]
fn tag_of(bucket: &Bucket) -> u32 {
    u32::from(bucket[WIDTH - 2]) | (u32::from(bucket[WIDTH - 1]) << 16)
}
