//! What the memory is asked: hashes of the recent past, and the episodes being followed.

use super::episodes::{Episode, Episodes, Recent, SPAN};
use crate::hierarchy::Trail;
use crate::math::hash;

/// The longest run of symbols whose turns are counted.
pub(super) const ORDER: usize = 6;
/// Orders 0 to 6, a word, two words, and two contexts with gaps.
pub(super) const CONTEXTS: usize = ORDER + 5;
/// Two episodes found by symbols, and two by the upper layers' codes.
pub(super) const TRACKS: usize = 4;
const EXACT_LENGTHS: [usize; 2] = [7, 20];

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
pub(crate) struct Cues {
    pub(super) contexts: [u64; CONTEXTS],
    pub(super) keys: [u64; TRACKS],
    pub(super) tracks: usize,
    pub(super) episodes: [Option<Episode>; TRACKS],
    places: [u32; TRACKS],
    pub(super) previous: usize,
    /// A unit of the second layer's input, counted from 1, or 0 if there is none.
    pub(super) unit: usize,
}

impl Thread {
    #[inline(always)]
    pub(super) fn cues(&self, episodes: &Episodes, trails: &[Trail]) -> Cues {
        let back = |lag: usize| u64::from(self.recent[SPAN - lag]);
        let mut suffixes = [0; EXACT_LENGTHS[1] + 1];
        for lag in 1..suffixes.len() {
            suffixes[lag] = hash(suffixes[lag - 1], back(lag));
        }
        let mut contexts = [0; CONTEXTS];
        contexts[..=ORDER].copy_from_slice(&suffixes[..=ORDER]);
        contexts[ORDER + 1..].copy_from_slice(&[
            hash(1 << 32, self.words[0]),
            hash(hash(2 << 32, self.words[0]), self.words[1]),
            hash(3 << 32, back(2) | (back(3) << 16)),
            hash(4 << 32, back(4) | (back(3) << 16)),
        ]);

        let mut keys = [suffixes[EXACT_LENGTHS[0]], suffixes[EXACT_LENGTHS[1]], 0, 0];
        let tracks = TRACKS.min(1 + trails.len());
        for (track, trail) in (2..tracks).zip(&trails[1..]) {
            // Codes that overlap tend to share their lowest bits, so a like past is found too.
            let code = trail.back(0);
            let lowest = code.rows(0).take(2);
            keys[track] = lowest.fold((track as u64) << 40, |key, bit| hash(key, bit as u64));
        }

        let (mut places, mut found) = (self.places, [None; TRACKS]);
        let offers = keys.map(|key| episodes.place_of(key));
        for track in 0..tracks {
            let merit = |episode: Episode| match EXACT_LENGTHS.get(track) {
                Some(_) => episode.run(),
                None => episode.agreement.count_ones() + episode.run(),
            };
            let least = EXACT_LENGTHS.get(track).map_or(1, |&length| length as u32);
            found[track] = episodes.at(places[track], &self.recent);
            let offer = episodes.at(offers[track], &self.recent);
            if offer.map_or(0, merit) >= found[track].map_or(0, merit).max(least) {
                (places[track], found[track]) = (offers[track], offer);
            }
        }
        let unit = trails.get(1).and_then(|trail| trail.back(0).rows(0).next());
        let (unit, previous) = (unit.map_or(0, |unit| unit + 1), back(1) as usize);
        Cues { contexts, keys, tracks, episodes: found, places, previous, unit }
    }

    /// Moves past `symbol`, which was predicted from `cues`.
    pub(crate) fn advance(&mut self, cues: &Cues, symbol: u16, ends_word: bool) {
        self.recent.copy_within(1.., 0);
        self.recent[SPAN - 1] = symbol;
        let [word, earlier] = self.words;
        self.words = match (ends_word, word) {
            (true, 0) => [0, earlier],
            (true, _) => [0, word],
            (false, _) => [hash(word, symbol.into()), earlier],
        };
        for track in 0..TRACKS {
            self.places[track] = cues.episodes[track].map_or(0, |_| cues.places[track] + 1);
        }
    }
}
