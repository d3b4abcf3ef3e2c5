//! A priority queue of candidates whose keys only fall.
//!
//! A heap would hand out one candidate at a time. Buckets of nearly equal keys hand out a block,
//! which can be refreshed by matrix kernels on several threads, and take it back at O(1) an item.

use std::borrow::{Borrow, BorrowMut};
use std::mem;

use linalg_core::Residual;

use super::picks::Ranked;

/// An item, and what is known of its gain.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    /// An upper bound on the item's key, and the key itself once everything below is up to date.
    pub(super) key: f64,
    pub(super) prior: f64,
    pub(super) residual: Residual,
    /// 1 - the largest squared similarity to the first `compared` picks.
    pub(super) novelty: f32,
    pub(super) compared: u32,
}

impl Candidate {
    pub(super) fn new(Ranked { key, item }: Ranked) -> Self {
        Self { key, prior: key, residual: Residual::new(item), novelty: 1.0, compared: 0 }
    }

    pub(super) fn item(&self) -> usize {
        self.residual.item()
    }

    pub(super) fn ranked(&self) -> Ranked {
        Ranked { key: self.key, item: self.item() }
    }

    /// Brings the key in line with the residual and the novelty. It is minus infinity if either
    /// is within `tolerance` of zero.
    pub(super) fn rekey(&mut self, tolerance: f64) {
        let (residual, novelty) = (self.residual.value(), f64::from(self.novelty));
        let alive = residual > tolerance && novelty > tolerance;
        self.key = if alive { self.prior + (residual * novelty).ln() } else { f64::NEG_INFINITY };
    }
}

impl Borrow<Residual> for Candidate {
    fn borrow(&self) -> &Residual {
        &self.residual
    }
}

impl BorrowMut<Residual> for Candidate {
    fn borrow_mut(&mut self) -> &mut Residual {
        &mut self.residual
    }
}

pub(super) struct Queue {
    /// Bucket b holds the keys that lie b to b + 1 steps below `ceiling`.
    buckets: Vec<Vec<Candidate>>,
    ceiling: f64,
    steps_per_unit: f64,
    /// All buckets before this one are empty.
    top: usize,
    /// The candidates below the last bucket, in no order.
    far: Vec<Candidate>,
}

impl Queue {
    pub(super) fn new(candidates: Vec<Candidate>) -> Self {
        Self { buckets: Vec::new(), ceiling: 0.0, steps_per_unit: 0.0, top: 0, far: candidates }
    }

    /// Takes out the bucket with the highest keys. Every key left behind is lower.
    pub(super) fn take_top(&mut self) -> Option<Vec<Candidate>> {
        match self.buckets[self.top..].iter().position(|bucket| !bucket.is_empty()) {
            Some(skipped) => self.top += skipped,
            None => self.refill()?,
        }
        Some(mem::take(&mut self.buckets[self.top]))
    }

    /// Whether a key belongs to the bucket that was taken last.
    pub(super) fn is_top(&self, key: f64) -> bool {
        self.bucket_of(key) <= self.top
    }

    /// Takes back a bucket, moving down the candidates whose keys have fallen. Returns those that
    /// stay on top.
    pub(super) fn put_back(&mut self, mut candidates: Vec<Candidate>) -> &mut Vec<Candidate> {
        candidates.retain(|&candidate| {
            let stays = self.is_top(candidate.key);
            if !stays {
                let bucket = self.bucket_of(candidate.key);
                self.buckets.get_mut(bucket).unwrap_or(&mut self.far).push(candidate);
            }
            stays
        });
        self.buckets[self.top] = if candidates.is_empty() { Vec::new() } else { candidates };
        &mut self.buckets[self.top]
    }

    pub(super) fn into_candidates(mut self) -> Vec<Candidate> {
        self.far.extend(self.buckets.into_iter().flatten());
        self.far
    }

    /// Spreads the best of the far candidates over the buckets, unless all are spent.
    fn refill(&mut self) -> Option<()> {
        let (mut lowest, mut highest) = (f64::INFINITY, f64::NEG_INFINITY);
        for &Candidate { key, .. } in &self.far {
            lowest = if key < lowest && key > f64::NEG_INFINITY { key } else { lowest };
            highest = if key > highest { key } else { highest };
        }
        if highest == f64::NEG_INFINITY {
            return None;
        }
        // Sparse keys need wide buckets to fill a block. The picks do not depend on the width.
        let steps = if highest - lowest < 1.0 { 256 } else { (self.far.len() / 256).clamp(4, 256) };
        self.buckets.resize(2 * steps, Vec::new());
        (self.ceiling, self.steps_per_unit, self.top) = (highest, steps as f64, 0);
        let mut far = mem::take(&mut self.far);
        far.retain(|&candidate| {
            let bucket = self.bucket_of(candidate.key);
            self.buckets.get_mut(bucket).map(|bucket| bucket.push(candidate)).is_none()
        });
        self.far = far;
        Some(())
    }

    fn bucket_of(&self, key: f64) -> usize {
        ((self.ceiling - key) * self.steps_per_unit) as u32 as usize
    }
}
