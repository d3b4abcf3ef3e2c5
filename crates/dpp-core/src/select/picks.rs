use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashMap};

use linalg_core::simd;

use super::{Select, Selection, Stop};
use crate::{Error, Kernel};

/// Below this, volume is lost in the rounding of relevance.
const NEGLIGIBLE_DIVERSITY: f64 = 1e-12;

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
    pub(super) fn new(settings: &'a Select<'a>, kernel: &'a Kernel<'a>) -> Self {
        let mut picks = Self {
            settings,
            kernel,
            priors: settings.scores.map_or_else(|| vec![0.0; kernel.len()], z_scores),
            selection: Selection {
                indices: Vec::new(),
                gains: Vec::new(),
                stop: Stop::Count,
                rank_reached: None,
            },
            picked: vec![false; kernel.len()],
            copies: HashMap::new(),
            fingerprinted: 0,
        };
        if !picks.ignores_volume() {
            let weight = (1.0 - settings.diversity) / picks.diversity();
            for (prior, log_variance) in picks.priors.iter_mut().zip(kernel.log_diagonal()) {
                *prior = weight * *prior + log_variance;
            }
        }
        picks
    }

    pub(super) fn ignores_volume(&self) -> bool {
        self.settings.diversity < NEGLIGIBLE_DIVERSITY && self.settings.until == Stop::Count
    }

    fn diversity(&self) -> f64 {
        self.settings.diversity.max(NEGLIGIBLE_DIVERSITY)
    }

    pub(super) fn indices(&self) -> &[usize] {
        &self.selection.indices
    }

    pub(super) fn is_complete(&self) -> bool {
        self.selection.stop != Stop::Count || self.indices().len() == self.wanted()
    }

    /// The next pinned item, while there is one.
    pub(super) fn next_pinned(&self) -> Option<usize> {
        self.settings.include.get(self.indices().len()).copied()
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
        if self.settings.until == Stop::NoGain && key < 0.0 && self.next_pinned().is_none() {
            self.selection.stop = Stop::NoGain;
            return Ok(());
        }
        self.picked[item] = true;
        self.selection.indices.push(item);
        self.selection.gains.push(if self.ignores_volume() { key } else { self.diversity() * key });
        Ok(self.settings.progress.report("selecting", self.indices().len(), self.wanted())?)
    }

    /// Notes that no item adds volume, which ends the selection if the settings say so.
    pub(super) fn reach_rank(&mut self) {
        self.selection.rank_reached.get_or_insert(self.selection.indices.len());
        if self.settings.until != Stop::Count {
            self.selection.stop = Stop::Rank;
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
        let log_share = if self.ignores_volume() { 0.0 } else { f64::NEG_INFINITY };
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

/// Constant scores give zeros, and no scale overflows.
fn z_scores(scores: &[f64]) -> Vec<f64> {
    // Magnitudes sort as their bits do, and integer maxima vectorise.
    let largest = simd::vectorized(
        #[inline(always)]
        || {
            scores.iter().fold(f64::MIN_POSITIVE.to_bits(), |largest, score| {
                largest.max(score.abs().to_bits())
            })
        },
    );
    let unit = f64::from_bits(largest).recip();
    let origin = scores.first().map_or(0.0, |score| score * unit);
    let mut values: Vec<f64> = scores.iter().map(|score| score * unit - origin).collect();
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    let deviation = (simd::dot(&values, &values) / values.len() as f64).sqrt();
    simd::scale(&mut values, if deviation > 0.0 { deviation.recip() } else { 0.0 });
    values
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
