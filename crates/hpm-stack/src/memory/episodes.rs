//! Long-range prediction: find where a cue last occurred, and expect what followed it there.

use fearless_simd::{prelude::*, u16x32};

use linalg_core::simd::prefetch;

/// The symbols over which two places in the stream are compared.
pub(super) const SPAN: usize = 32;
const FIRST_SLOTS: usize = 1024;

/// The latest symbols, oldest first.
pub(super) type Recent = [u16; SPAN];

/// An earlier place in the stream, and how like the present it is.
#[derive(Clone, Copy, Default)]
pub(super) struct Episode {
    /// What came next there.
    pub(super) next: u16,
    /// A bit for each of the last [`SPAN`] symbols that agrees, the latest highest.
    pub(super) agreement: u32,
}

impl Episode {
    pub(super) const GRADES: usize = 64;

    /// How many of the latest symbols agree without a break.
    #[inline(always)]
    pub(super) fn run(self) -> u32 {
        self.agreement.leading_ones()
    }

    /// Sorts episodes into classes of about equal reliability.
    #[inline(always)]
    pub(super) fn grade(self) -> usize {
        let run = self.run() as usize;
        let run = if run < 10 { run } else { 10 + (run - 8) * 5 / 24 };
        4 * run + self.agreement.count_ones() as usize * 4 / (SPAN + 1)
    }
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Episodes {
    /// The stream, overwritten from the start when full. Its first `SPAN` places lead up to it.
    past: Vec<u16>,
    head: usize,
    /// The last place of each hashed cue. Collisions do no harm, since places are compared.
    places: Vec<u32>,
}

impl Episodes {
    pub(super) fn new() -> Self {
        Self { past: vec![0; SPAN], head: SPAN, places: vec![0; FIRST_SLOTS] }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, cues: &[u64]) {
        cues.iter().for_each(|&cue| prefetch(&self.places[cue as usize & (self.places.len() - 1)]));
    }

    #[inline(always)]
    pub(super) fn place_of(&self, cue: u64) -> u32 {
        self.places[cue as usize & (self.places.len() - 1)]
    }

    #[inline(always)]
    pub(super) fn at<S: Simd>(&self, simd: S, place: u32, recent: &Recent) -> Option<Episode> {
        let next = *self.past.get(place as usize)?;
        let before: &Recent = self.past[..place as usize].last_chunk()?;
        let agrees = u16x32::from_slice(simd, before).simd_eq(u16x32::from_slice(simd, recent));
        Some(Episode { next, agreement: agrees.to_bitmask() as u32 })
    }

    /// Records that `symbol` followed `cues`. The past and the places each stay in `limit` bytes.
    pub(super) fn record(&mut self, cues: &[u64], symbol: u16, limit: usize) {
        if self.head >= limit / 2 {
            self.past.copy_within(self.head - SPAN..self.head, 0);
            self.head = SPAN;
        }
        match self.past.get_mut(self.head) {
            Some(old) => *old = symbol,
            None => self.past.push(symbol),
        }
        if self.places.len() < 4 * self.past.len() && 8 * self.places.len() <= limit {
            // With the slots repeated, a cue finds its place under the longer mask too.
            self.places.extend_from_within(..);
        }
        let mask = self.places.len() - 1;
        for &cue in cues {
            self.places[cue as usize & mask] = self.head as u32;
        }
        self.head += 1;
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_valid(&self, alphabet: usize) -> bool {
        (SPAN..=self.past.len()).contains(&self.head)
            && self.places.len().is_power_of_two()
            && self.past.iter().all(|&symbol| usize::from(symbol) < alphabet)
    }
}
