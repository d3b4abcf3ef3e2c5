use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashMap};

use super::{Moments, Select, Selection, Until};
use crate::{Error, Kernel};

/// A selection in the making, and the objective that it serves.
///
/// The searches rank by *keys*, which are gains divided by the diversity, and so in the units of a
/// log residual: `key = prior + ln(residual share)`.
pub(super) struct Picks<'a> {
    pub(super) settings: &'a Select<'a>,
    pub(super) kernel: &'a Kernel<'a>,
    /// The part of each item's key that other picks do not change.
    pub(super) priors: Vec<f64>,
    pub(super) selection: Selection,
    picked: Vec<bool>,
    /// How many picks have each fingerprint, among the first `fingerprinted`.
    copies: HashMap<u64, usize>,
    fingerprinted: usize,
}

/// An item and its key. The greater has the larger key, or else the lower index.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Ranked {
    pub(super) key: f64,
    pub(super) item: usize,
}

impl<'a> Picks<'a> {
    pub(super) fn new(settings: &'a Select<'a>, kernel: &'a Kernel<'a>) -> Result<Self, Error> {
        let mut priors = match settings.scores {
            None => vec![0.0; kernel.items()],
            Some(scores) if settings.is_standardized => scores.to_vec(),
            Some(scores) => Moments::of(scores)?.standardize(scores),
        };
        for (prior, &log_variance) in priors.iter_mut().zip(kernel.log_diagonal()) {
            *prior = settings.prior(*prior, log_variance);
        }
        Ok(Self {
            settings,
            kernel,
            priors,
            selection: Selection {
                indices: Vec::new(),
                gains: Vec::new(),
                stop: Until::Count,
                rank_reached: None,
            },
            picked: vec![false; kernel.items()],
            copies: HashMap::new(),
            fingerprinted: 0,
        })
    }

    pub(super) fn indices(&self) -> &[usize] {
        &self.selection.indices
    }

    pub(super) fn is_complete(&self) -> bool {
        self.selection.stop != Until::Count || self.indices().len() == self.wanted()
    }

    /// The next pinned item, while there is one.
    pub(super) fn next_pinned(&self) -> Option<usize> {
        self.settings.include.get(self.indices().len()).copied()
    }

    /// Whether the next pinned item was a greedy pick of an earlier run.
    pub(super) fn is_replaying(&self) -> bool {
        self.indices().len() + self.settings.replayed >= self.settings.include.len()
    }

    /// The items that can add volume, and are neither picked nor pinned.
    pub(super) fn candidates(&self) -> impl Iterator<Item = Ranked> {
        let mut taken = self.picked.clone();
        self.settings.include.iter().for_each(|&item| taken[item] = true);
        let ranked = self.priors.iter().enumerate().map(|(item, &key)| Ranked { key, item });
        ranked.filter(move |ranked| !taken[ranked.item] && ranked.key > f64::NEG_INFINITY)
    }

    /// Records a pick that keeps this log share of its variance.
    pub(super) fn push(&mut self, item: usize, log_share: f64) -> Result<(), Error> {
        let key = self.priors[item] + log_share;
        if self.settings.until == Until::NoGain && key < 0.0 && self.next_pinned().is_none() {
            self.selection.stop = Until::NoGain;
            return Ok(());
        }
        self.picked[item] = true;
        self.selection.indices.push(item);
        self.selection.gains.push(self.settings.gain(key));
        self.report()
    }

    pub(super) fn report(&self) -> Result<(), Error> {
        Ok(self.settings.progress.report("selecting", self.indices().len(), self.wanted())?)
    }

    /// Notes that no item adds volume, which ends the selection if the settings say so.
    pub(super) fn reach_rank(&mut self) {
        self.selection.rank_reached.get_or_insert(self.selection.indices.len());
        if self.settings.until != Until::Count {
            self.selection.stop = Until::Rank;
        }
    }

    /// The fingerprints of the picks. Hashing is put off until now, as most selections need none.
    pub(super) fn copies(&mut self) -> &HashMap<u64, usize> {
        for &item in &self.selection.indices[self.fingerprinted..] {
            *self.copies.entry(self.kernel.gram.fingerprint(item)).or_default() += 1;
        }
        self.fingerprinted = self.selection.indices.len();
        &self.copies
    }

    /// Completes the selection where volume has nothing to say: by prior, but with every row once
    /// before any row twice.
    pub(super) fn fill(&mut self) -> Result<(), Error> {
        if self.is_complete() {
            return Ok(());
        }
        let log_share = if self.settings.ignores_volume() { 0.0 } else { f64::NEG_INFINITY };
        let unpicked = (0..self.priors.len()).filter(|&item| !self.picked[item]);
        let mut waiting: BinaryHeap<Ranked> =
            unpicked.map(|item| Ranked { key: self.priors[item], item }).collect();
        let mut seen = self.copies().clone();
        let mut repeats = Vec::new();
        while !self.is_complete()
            && let Some(Ranked { item, .. }) = waiting.pop()
        {
            let count = seen.entry(self.kernel.gram.fingerprint(item)).or_default();
            match *count {
                0 => self.push(item, log_share)?,
                round => repeats.push((round, item)),
            }
            *count += 1;
        }
        repeats.sort_by_key(|&(round, _)| round);
        for (_, item) in repeats {
            if !self.is_complete() {
                self.push(item, log_share)?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Selection {
        self.selection
    }

    fn wanted(&self) -> usize {
        self.settings.count.min(self.priors.len())
    }
}

impl Eq for Ranked {}

impl Ord for Ranked {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        // Keys are never NaN, and `total_cmp` would part 0 from -0.
        self.key.partial_cmp(&other.key).unwrap_or(Ordering::Equal).then(other.item.cmp(&self.item))
    }
}

impl PartialOrd for Ranked {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
