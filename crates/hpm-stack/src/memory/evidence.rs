//! What the counts and episodes say about the children of one node.

use fearless_simd::{f32x16, i32x16, prelude::*};

use super::cues::{CONTEXTS, Cues, ORDER, TRACKS};
use super::episodes::Episode;
use super::table::Table;
use crate::lanes::{LANES, Row, load, one_hot, rough_log2, splat, sums};
use crate::tree::Node;

/// A context says of each child whether it was seen, how often on a log scale, whether it came last,
/// and in what share of the visits. The four tracks give a sign each. A sign's scale sets how fast
/// its weight is learned.
pub(super) const SIGNS: usize = 4;
pub(super) const SOURCES: usize = CONTEXTS + 1;
/// Each context and each track is in a state, which says how far it may be trusted.
pub(super) const WITNESSES: usize = CONTEXTS + TRACKS;
pub(super) const STATES: usize = 512;
/// The situations that each selector tells apart. The first has one, which all moments share.
pub(super) const SITUATIONS: [usize; 6] = [1, 16, 256, 2 * (Episode::GRADES / 4 + 1), 256, 513];

/// Adding this for each child that was seen makes one sum count both visits and children.
const SEEN: f32 = 4096.0;
/// In the interpolation, the visits that the lower orders count as for each child seen.
const ESCAPE: f32 = 2.5;

#[repr(align(64))]
pub(crate) struct Evidence {
    /// Each has a number for each child.
    pub(super) signs: [Row; SOURCES * SIGNS],
    pub(super) states: [usize; WITNESSES],
    pub(super) situations: [usize; SITUATIONS.len()],
    pub(super) tags: [u32; CONTEXTS],
    /// A bit for each context that has been seen at this node.
    pub(super) known: usize,
}

impl Default for Evidence {
    fn default() -> Self {
        let (states, situations, tags) = Default::default();
        Self { signs: [[0.0; LANES]; SOURCES * SIGNS], states, situations, tags, known: 0 }
    }
}

impl Evidence {
    #[inline(always)]
    pub(super) fn gather<S: Simd>(&mut self, simd: S, table: &Table, cues: &Cues, node: Node) {
        self.tags = cues.tags(node.index);
        let level = node.height as usize % 2;
        let known = self.read_counts(simd, table, level);
        let mut best = 0;
        for (track, &(symbol, grade)) in cues.expected.iter().enumerate() {
            let digit = if grade > 0 { node.digit(symbol.into()) } else { LANES };
            let grade = usize::from(grade) * usize::from(digit < LANES);
            (one_hot(simd, digit) * 1.5).store_slice(&mut self.signs[CONTEXTS * SIGNS + track]);
            self.states[CONTEXTS + track] = 2 * grade + level;
            best = best.max(grade.div_ceil(4));
        }
        let (previous, unit) = (cues.previous % SITUATIONS[4], cues.unit);
        self.situations =
            [0, 2 * known + level, node.index % SITUATIONS[2], 2 * best + level, previous, unit];
    }

    /// Returns how many of the orders are known.
    #[inline(always)]
    fn read_counts<S: Simd>(&mut self, simd: S, table: &Table, level: usize) -> usize {
        let (mut marked, mut repeats) = ([splat(simd, 0.0); LANES], 0);
        let sources = self.signs.as_chunks_mut::<SIGNS>().0;
        for (context, bucket) in table.buckets(&self.tags).enumerate() {
            let counts = load(simd, &bucket.counts.map(f32::from));
            let (seen, last) = (counts.min(1.0), bucket.latest % 16);
            let [is_seen, log, is_last, share] = &mut sources[context];
            seen.store_slice(is_seen);
            (rough_log2(counts + 1.0) * 0.4).store_slice(log);
            (one_hot(simd, last.into()) * seen).store_slice(is_last);
            counts.store_slice(share);
            marked[context] = counts + seen * SEEN;
            repeats |= usize::from(bucket.latest / 16 == last) << context;
        }
        let marks = sums(&marked);
        let children = (marks * SEEN.recip()).to_int::<i32x16<S>>();
        let visits = marks - children.to_float::<f32x16<S>>() * SEEN;
        self.known = visits.simd_gt(0.0).to_bitmask() as usize;
        let known = self.known & ((2 << ORDER) - 1);
        // Two classes to an octave of visits, and up to four children.
        let octaves = ((visits + 1.0).bitcast::<i32x16<S>>() >> 22) - 2 * 127;
        let classes = (octaves.min(15) * 4 + (children - 1).max(0).min(3)).to_array();
        let scales = (splat(simd, 1.5) / (visits + 0.5)).to_array();
        let escapes = (children.to_float::<f32x16<S>>() * ESCAPE).max(1e-3);
        let norms = (splat(simd, 1.0) / (visits + escapes)).to_array();
        let mut blend = splat(simd, 1.0 / LANES as f32);
        for context in 0..CONTEXTS {
            let share = &mut sources[context][3];
            let counts = load(simd, share);
            (counts * scales[context]).store_slice(share);
            if context <= ORDER {
                blend = (counts + blend * escapes[context]) * norms[context];
            }
            let (repeats, has_longer) = ((repeats >> context) & 1, (known >> (context + 1)) & 1);
            self.states[context] =
                8 * classes[context] as usize + 4 * repeats + 2 * has_longer + level;
        }
        // Order 0 has little to tell, and lends two of its signs to the interpolation of all orders.
        (rough_log2(blend.max(1e-5)) * 0.5).store_slice(&mut sources[0][2]);
        (blend * 2.0).store_slice(&mut sources[0][3]);
        known.count_ones() as usize
    }
}
