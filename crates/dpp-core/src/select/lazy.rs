//! The search that looks again only at the items whose stale gains could still win.

use std::mem;

use linalg_core::Residual;

use super::greedy::{OpenWindow, Search};
use super::picks::Picks;
use super::queue::{Candidate, Queue};
use super::{Window, novelty};
use crate::Error;

/// The fewest items that a later window looks at.
const LEAST_SHORTLIST: usize = 16_384;
/// How often the later windows together could look at each item.
const LOOKS: f64 = 3.0;
/// A bucket of more candidates takes long enough to look for a cancellation first.
const LONG_BUCKET: usize = 1024;

pub(super) struct Lazy {
    queue: Queue,
    /// Candidates that led the queue, but proved spent in double precision.
    spent: Vec<Candidate>,
    /// Candidates that are not on this window's shortlist.
    benched: Vec<Candidate>,
}

impl Lazy {
    pub(super) fn new(picks: &Picks<'_>) -> Self {
        let mut candidates = Vec::with_capacity(picks.priors.len());
        candidates.extend(picks.candidates().map(Candidate::new));
        Self { queue: Queue::new(candidates), spent: Vec::new(), benched: Vec::new() }
    }

    /// Refreshes the top bucket until some candidate stays in it. That one beats every stale
    /// bound below, and so every true key.
    fn take_best(
        &mut self,
        OpenWindow { cholesky, start }: &OpenWindow<'_>,
        picks: &mut Picks<'_>,
    ) -> Result<Option<Candidate>, Error> {
        let (gram, tolerance) = (&picks.kernel.gram, cholesky.tolerance());
        while !cholesky.is_full()
            && let Some(mut bucket) = self.queue.take_top()
        {
            if bucket.len() > LONG_BUCKET {
                picks.report()?;
            }
            cholesky.refresh(&mut bucket);
            picks.kernel.audit(cholesky.pivots(), &bucket)?;
            bucket.iter_mut().for_each(|candidate| candidate.rekey(tolerance));
            let forgets = picks.settings.window != Window::All;
            if !forgets && *start > 0 {
                novelty::catch_up(gram, &picks.indices()[..*start], &self.queue, &mut bucket);
            }
            let leaders = self.queue.put_back(bucket);
            let Some(best) = (0..leaders.len()).max_by_key(|&index| leaders[index].ranked()) else {
                continue;
            };
            if forgets && picks.copies().contains_key(&gram.fingerprint(leaders[best].item())) {
                // Copies share a bucket, so one sweep spares a search for each of them.
                let copies = picks.copies();
                leaders.retain(|leader| !copies.contains_key(&gram.fingerprint(leader.item())));
                continue;
            }
            return Ok(Some(leaders.swap_remove(best)));
        }
        Ok(None)
    }

    /// Takes from the bench the candidates that the next window looks at.
    ///
    /// Searching all n items in each of many windows would cost O(ndk) in full. The highest bounds
    /// belong to the relevant, the novel and those not looked at for longest, so a shortlist of
    /// them that gives every item a few looks over the whole selection loses little.
    fn shortlist(&mut self, picks: &Picks<'_>) -> Vec<Candidate> {
        let share = picks.selection.rank_reached.unwrap_or(0) as f64 / picks.settings.count as f64;
        let len = LEAST_SHORTLIST.max((LOOKS * share * picks.priors.len() as f64) as usize);
        if self.benched.len() <= len || picks.settings.window != Window::All {
            return mem::take(&mut self.benched);
        }
        // Equal bounds are spread over the table, which may be sorted by topic.
        let scattered = |candidate: &Candidate| (candidate.item() as u32).wrapping_mul(0x9E37_79B9);
        let cut = self.benched.len() - len;
        self.benched.select_nth_unstable_by(cut, |a, b| {
            a.key.total_cmp(&b.key).then(scattered(a).cmp(&scattered(b)))
        });
        let mut chosen = self.benched.split_off(cut);
        chosen.sort_unstable_by_key(Candidate::item);
        chosen
    }
}

impl Search for Lazy {
    fn pick(
        &mut self,
        window: &mut OpenWindow<'_>,
        picks: &mut Picks<'_>,
    ) -> Result<Option<(usize, f64)>, Error> {
        while let Some(best) = self.take_best(window, picks)? {
            match window.cholesky.push(best.item()) {
                Some(residual) => {
                    return Ok(Some((best.item(), residual * f64::from(best.novelty))));
                }
                None => self.spent.push(best),
            }
        }
        Ok(None)
    }

    fn reopen(&mut self, window: &OpenWindow<'_>, picks: &Picks<'_>) {
        let tolerance = window.cholesky.tolerance();
        let mut candidates =
            mem::replace(&mut self.queue, Queue::new(Vec::new())).into_candidates();
        candidates.append(&mut self.spent);
        candidates.retain_mut(|candidate| {
            candidate.residual = Residual::new(candidate.item());
            candidate.rekey(tolerance);
            candidate.key > f64::NEG_INFINITY
        });
        self.benched.append(&mut candidates);
        self.queue = Queue::new(self.shortlist(picks));
    }

    fn sees_all(&self) -> bool {
        self.benched.is_empty()
    }
}
