//! What the memory is asked: hashes of the recent past, and the episodes being followed.

use fearless_simd::Simd;

use super::episodes::{Episode, Episodes, Recent, SPAN};
use crate::Code;
use crate::math::hash;
use crate::scene::CUEING_LAYERS;

/// The longest run of symbols whose successors are counted.
pub(super) const ORDER: usize = 6;
/// Orders 0 to 6, a word, two words, and two contexts with gaps.
pub(super) const CONTEXTS: usize = ORDER + 5;
/// A bit for each long context that extends the one before it: orders 4 to 6, and two words.
pub(super) const EXTENSIONS: usize = 0b1_0111_0000;
/// The episodes that are found by symbols must agree on so many.
const EXACT_LENGTHS: [u32; 2] = [7, 20];
/// The other episodes are found by the upper layers' codes.
pub(super) const TRACKS: usize = EXACT_LENGTHS.len() + CUEING_LAYERS;

/// Where the memory is in a stream.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Thread {
    recent: Recent,
    /// Hashes of the word in progress and of the one before.
    words: [u64; 2],
    /// Where each track points in the past.
    places: [u32; TRACKS],
}

/// The memory's view of one moment.
#[derive(Default)]
pub(crate) struct Cues {
    contexts: [u64; CONTEXTS],
    pub(super) keys: [u64; TRACKS],
    pub(super) tracks: usize,
    /// What each track expects, and its grade counted from 1; or a grade of 0.
    pub(super) expected: [(u16, u8); TRACKS],
    places: [u32; TRACKS],
    pub(super) previous: usize,
    /// A unit of the second layer's input, counted from 1, or 0 if there is none.
    pub(super) unit: usize,
}

impl Cues {
    /// The tag of each context's bucket at `node`. None is zero.
    #[inline(always)]
    pub(super) fn tags(&self, node: usize) -> [u32; CONTEXTS] {
        let salt = (node as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut tags = [0; CONTEXTS];
        for (tag, context) in tags.iter_mut().zip(&self.contexts) {
            *tag = ((context.wrapping_add(salt) >> 32) as u32).max(1);
        }
        tags
    }
}

impl Thread {
    /// Sets the hashes of `cues`, given the upper layers' `codes`.
    #[inline(always)]
    pub(super) fn hash(&self, codes: &[Code], cues: &mut Cues) {
        // Four symbols fill a word, the latest highest.
        let quartet = |index: usize| {
            let symbols = &self.recent[SPAN - 4 * (index + 1)..][..4];
            symbols.iter().rev().fold(0, |word, &symbol| (word << 16) | u64::from(symbol))
        };
        let (last, before) = (quartet(0), quartet(1));
        let four = hash(4 << 56, last);
        cues.contexts = [
            hash(0, 0),
            hash(1 << 56, last >> 48),
            hash(2 << 56, last >> 32),
            hash(3 << 56, last >> 16),
            four,
            hash(four ^ (5 << 56), before >> 48),
            hash(four ^ (6 << 56), before >> 32),
            hash(7 << 56, self.words[0]),
            hash(self.words[0].rotate_left(8), self.words[1] ^ (8 << 56)),
            hash(9 << 56, (last << 16) >> 32),
            hash(10 << 56, (last << 32) >> 32),
        ];
        cues.keys[0] = hash(four, before >> 16);
        cues.keys[1] = hash(hash(four, before), hash(hash(quartet(2), 0), quartet(3)) ^ quartet(4));
        cues.tracks = EXACT_LENGTHS.len() + codes.len();
        for (track, code) in (EXACT_LENGTHS.len()..).zip(codes) {
            // Codes that overlap tend to share their lowest bits, so a like past is found too.
            let lowest = code.rows(0).take(2).fold(0, |key, bit| (key << 16) | bit as u64);
            cues.keys[track] = hash((track as u64) << 40, lowest);
        }
        cues.unit = codes.first().and_then(|code| code.rows(0).next()).map_or(0, |unit| unit + 1);
        cues.previous = (last >> 48) as usize;
    }

    /// Keeps each track on its episode, unless its key leads to a better one.
    #[inline(always)]
    pub(super) fn recollect<S: Simd>(&self, simd: S, episodes: &Episodes, cues: &mut Cues) {
        for track in 0..cues.tracks {
            let exact = EXACT_LENGTHS.get(track);
            let merit = |episode: Episode| {
                episode.run() + if exact.is_some() { 0 } else { episode.agreement.count_ones() }
            };
            let (own, other) = (self.places[track], episodes.place_of(cues.keys[track]));
            let (found, offer) =
                (episodes.at(simd, own, &self.recent), episodes.at(simd, other, &self.recent));
            let is_better =
                offer.map_or(0, merit) >= found.map_or(0, merit).max(*exact.unwrap_or(&1));
            let (place, episode) =
                std::hint::select_unpredictable(is_better, (other, offer), (own, found));
            cues.places[track] = episode.map_or(0, |_| place + 1);
            cues.expected[track] =
                episode.map_or((0, 0), |episode| (episode.next, episode.grade() as u8 + 1));
        }
    }

    /// Takes up the episodes of `cues`, a symbol further on.
    pub(crate) fn follow(&mut self, cues: &Cues) {
        self.places = cues.places;
    }

    /// Moves past `symbol`.
    #[inline]
    pub(crate) fn advance(&mut self, symbol: u16, ends_word: bool) {
        self.recent.copy_within(1.., 0);
        self.recent[SPAN - 1] = symbol;
        let [word, earlier] = self.words;
        self.words = match (ends_word, word) {
            (true, 0) => [0, earlier],
            (true, _) => [0, word],
            (false, _) => [hash(word, symbol.into()), earlier],
        };
    }
}
