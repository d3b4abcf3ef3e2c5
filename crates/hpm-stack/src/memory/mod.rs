//! The memory, which corrects the network with what it has seen in like contexts.
//!
//! Counts and episodes are not trusted as they stand. Each state of a count and each grade of an
//! episode has a running average of what came next, and that is the opinion which is mixed.

mod cues;
mod episodes;
mod mixer;
mod table;

use crate::hierarchy::Trail;
use crate::math::hash;
use cues::{CONTEXTS, ORDER, TRACKS};
pub(crate) use cues::{Cues, Thread};
use episodes::{Episode, Episodes};
use mixer::{Blend, Mixer, OPINIONS};
use table::{Bucket, LEVELS, Table, Turns};

const SOURCES: usize = CONTEXTS + TRACKS;
const FIRST_GRADE: usize = CONTEXTS * Turns::STATES;
const AVERAGES: usize = FIRST_GRADE + TRACKS * 2 * Episode::GRADES;
const FIRST_STEP: f32 = 0.05;
const LAST_STEP: f32 = 0.002;
/// A fork predicted this closely is a foregone conclusion, with nothing to teach.
const FOREGONE: f32 = 5e-4;
/// The average of a context never seen, which stays at one half.
const SILENT: u16 = 0;

/// The counts of every context for a few levels of the symbol tree.
#[derive(Clone, Copy)]
pub(crate) struct Counts<'a>([&'a Bucket; CONTEXTS]);

/// The memory's answer at one fork, and what it needs to learn from the outcome.
#[derive(Clone, Copy, Default)]
pub(crate) struct Verdict {
    averages: [u16; SOURCES],
    blend: Blend,
}

impl Verdict {
    /// The probability of turning right.
    pub(crate) fn probability(&self) -> f32 {
        self.blend.probability
    }
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Memory {
    table: Table,
    episodes: Episodes,
    /// Pairs of an average and the step with which it next moves.
    averages: Vec<f32>,
    mixer: Mixer,
}

impl Memory {
    pub(crate) fn new() -> Self {
        let counted = (0..FIRST_GRADE).map(|index| {
            let [left, right] = Turns(index as u16).counts().map(f32::from);
            (right + 0.3) / (left + right + 0.6)
        });
        let followed = [0.25, 0.75].into_iter().cycle().take(AVERAGES - FIRST_GRADE);
        let averages = counted.chain(followed).flat_map(|prior| [prior, FIRST_STEP]).collect();
        Self { table: Table::new(), episodes: Episodes::new(), averages, mixer: Mixer::new() }
    }

    #[inline(always)]
    pub(crate) fn cues(&self, thread: &Thread, trails: &[Trail]) -> Cues {
        thread.cues(&self.episodes, trails)
    }

    /// The counts that hold `fork`: those `above` it, unless it starts a new bucket.
    #[inline(always)]
    pub(crate) fn counts<'a>(
        &'a self,
        cues: &Cues,
        fork: usize,
        above: Option<Counts<'a>>,
    ) -> Counts<'a> {
        match above {
            Some(counts) if cell(fork) != 0 => counts,
            _ => {
                let mut counts = Counts([&table::BLANK; CONTEXTS]);
                for (bucket, tag) in counts.0.iter_mut().zip(tags(cues, fork)) {
                    *bucket = self.table.get(tag);
                }
                counts
            }
        }
    }

    /// Fetches all the counts on the way to `leaf` at once, which is faster than one by one.
    #[inline(always)]
    pub(crate) fn warm(&self, cues: &Cues, leaf: usize) {
        for below in (1..=leaf.ilog2()).rev().step_by(LEVELS as usize) {
            self.table.warm(&tags(cues, leaf >> below));
        }
    }

    /// Weighs the `network`'s probability at `fork` with the memory's, in a tree of `depth` levels.
    #[inline(always)]
    pub(crate) fn judge(
        &self,
        cues: &Cues,
        counts: &Counts<'_>,
        fork: usize,
        depth: u32,
        network: f32,
    ) -> Verdict {
        let (cell, level) = (cell(fork), fork.ilog2());
        let mut averages = [SILENT; SOURCES];
        let mut known = 0;
        for (context, bucket) in counts.0.iter().enumerate() {
            let state = bucket[cell] % Turns::STATES as u16;
            averages[context] = u16::from(state != 0) * (context * Turns::STATES) as u16 + state;
            known += usize::from(state != 0 && context <= ORDER);
        }
        let (mut run, mut votes) = (0, 0);
        for (track, episode) in cues.episodes.iter().enumerate() {
            let Some(episode) = episode else { continue };
            let child = ((1 << depth) | usize::from(episode.next)) >> (depth - level - 1);
            if child / 2 == fork {
                let grade = track * Episode::GRADES + episode.grade();
                averages[CONTEXTS + track] = (FIRST_GRADE + 2 * grade + child % 2) as u16;
                run = run.max(episode.grade() / 4);
                votes |= 1 << (child % 2);
            }
        }
        let mut opinions = [network; OPINIONS];
        for (opinion, &average) in opinions.iter_mut().zip(&averages) {
            *opinion = self.averages[2 * usize::from(average)];
        }
        let knowledge = 8 * known + level as usize % 8;
        let choices = [0, knowledge, fork, 4 * run + votes, cues.previous, cues.unit];
        Verdict { averages, blend: self.mixer.blend(&opinions, choices) }
    }

    /// Learns the turn taken at each fork on the path of `symbol`, within `limit` bytes.
    #[inline(always)]
    pub(crate) fn learn<'a>(
        &mut self,
        cues: &Cues,
        path: impl Iterator<Item = (usize, bool, &'a Verdict)>,
        symbol: u16,
        limit: usize,
    ) {
        let (mut buckets, mut top) = ([0; CONTEXTS], 0);
        for (fork, is_right, verdict) in path {
            // The path leaves out forks with one child, so it may enter a bucket below the top.
            if top != bucket_top(fork) {
                top = bucket_top(fork);
                for (bucket, tag) in buckets.iter_mut().zip(tags(cues, top)) {
                    *bucket = self.table.claim(tag);
                }
            }
            for bucket in buckets {
                self.table.count(bucket, cell(fork), is_right);
            }
            if (f32::from(is_right) - verdict.probability()).abs() < FOREGONE {
                continue;
            }
            // Stopping short of 0 and 1 keeps slow subnormal numbers out.
            let target = if is_right { 1.0 - 1e-6 } else { 1e-6 };
            let pairs = self.averages.as_chunks_mut().0;
            let silent = pairs[usize::from(SILENT)];
            for &index in &verdict.averages {
                let [average, step] = &mut pairs[usize::from(index)];
                *average += *step * (target - *average);
                *step = (*step - *step * *step).max(LAST_STEP);
            }
            pairs[usize::from(SILENT)] = silent;
            self.mixer.learn(&verdict.blend, is_right);
        }
        self.episodes.record(&cues.keys[..cues.tracks], symbol, limit / 8);
        self.table.make_room(limit / 4 * 3);
    }

    #[cfg(feature = "serde")]
    pub(crate) fn is_valid(&self, settings: &crate::Hpm) -> bool {
        self.table.is_valid(settings.memory_limit)
            && self.episodes.is_valid(settings.alphabet)
            && crate::error::fits(&self.averages, 2 * AVERAGES, 0.0..=1.0)
            && self.mixer.is_valid()
    }
}

/// The highest fork that shares a bucket with `fork`.
#[inline(always)]
fn bucket_top(fork: usize) -> usize {
    fork >> (fork.ilog2() % LEVELS)
}

/// The place of `fork` in its bucket.
#[inline(always)]
fn cell(fork: usize) -> usize {
    let first = 1 << (fork.ilog2() % LEVELS);
    first - 1 + (fork & (first - 1))
}

/// The tag of each context's bucket for `fork`. Zero marks an empty bucket, so no tag is zero.
#[inline(always)]
fn tags(cues: &Cues, fork: usize) -> [u32; CONTEXTS] {
    let salt = (bucket_top(fork) as u64) << 48;
    let mut tags = [0; CONTEXTS];
    for (tag, &context) in tags.iter_mut().zip(&cues.contexts) {
        *tag = (hash(context, salt) as u32).max(1);
    }
    tags
}
