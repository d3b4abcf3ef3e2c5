//! The memory, which adds to the network's logits what it has seen in like contexts.
//!
//! Counts and episodes are not trusted as they stand: the mixer learns what each is worth.

mod cues;
mod episodes;
mod evidence;
mod mixer;
mod table;

use fearless_simd::{Level, Simd, dispatch, f32x16};

use self::cues::EXTENSIONS;
pub(crate) use self::cues::{Cues, Thread};
use self::episodes::Episodes;
pub(crate) use self::evidence::Evidence;
use self::mixer::Mixer;
use self::table::Table;
use crate::Code;
use crate::tree::Node;

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Memory {
    table: Table,
    episodes: Episodes,
    mixer: Mixer,
}

impl Memory {
    pub(crate) fn new() -> Self {
        Self { table: Table::new(), episodes: Episodes::new(), mixer: Mixer::new() }
    }

    /// Sets `cues` from the upper layers' `codes`.
    pub(crate) fn cue(&self, thread: &Thread, codes: &[Code], cues: &mut Cues) {
        thread.hash(codes, cues);
        dispatch!(Level::new(), simd => thread.recollect(simd, &self.episodes, cues));
    }

    /// Starts to fetch the counts on the way from `root` to `symbol`, and the episodes' places.
    pub(crate) fn prefetch(&self, thread: &Thread, codes: &[Code], root: Node, symbol: usize) {
        let mut cues = Cues::default();
        thread.hash(codes, &mut cues);
        self.episodes.prefetch(&cues.keys[..cues.tracks]);
        for node in root.path(symbol).take(root.height as usize) {
            self.table.prefetch(&cues.tags(node.index));
        }
    }

    /// The logits of the children of `node`, and the `evidence` for them.
    #[inline(always)]
    pub(crate) fn logits<S: Simd>(
        &self,
        simd: S,
        cues: &Cues,
        node: Node,
        evidence: &mut Evidence,
    ) -> f32x16<S> {
        evidence.gather(simd, &self.table, cues, node);
        self.mixer.logits(simd, evidence)
    }

    /// Counts the child `digit` of the node that `evidence` is about.
    #[inline(always)]
    pub(crate) fn count(&mut self, evidence: &Evidence, digit: usize) {
        // Most long contexts never recur, so one gets a bucket only once a shorter one has.
        let counted = evidence.known | (evidence.known << 1) | !EXTENSIONS;
        self.table.count(&evidence.tags, counted, digit);
    }

    /// `errors` are outcome minus probability, and `miss` is that of the child that came.
    #[inline(always)]
    pub(crate) fn learn<S: Simd>(
        &mut self,
        simd: S,
        evidence: &Evidence,
        errors: f32x16<S>,
        miss: f32,
    ) {
        self.mixer.learn(simd, evidence, errors, miss);
    }

    /// Records that `symbol` followed `cues`, within `limit` bytes.
    pub(crate) fn record(&mut self, cues: &Cues, symbol: u16, limit: usize) {
        self.episodes.record(&cues.keys[..cues.tracks], symbol, limit / 8);
        self.table.make_room(limit / 4 * 3);
    }

    #[cfg(feature = "serde")]
    pub(crate) fn is_valid(&self, settings: &crate::Hpm) -> bool {
        self.table.is_valid(settings.memory_limit)
            && self.episodes.is_valid(settings.alphabet)
            && self.mixer.is_valid()
    }
}
