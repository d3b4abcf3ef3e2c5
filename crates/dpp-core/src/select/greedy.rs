//! Lazy, blocked greedy selection, one window after another.

use std::mem;

use linalg_core::{PivotedCholesky, Precision, Residual};

use super::picks::Picks;
use super::queue::{Candidate, Queue};
use super::{Window, novelty};
use crate::Error;

/// The fewest items that a later window looks at.
const LEAST_SHORTLIST: usize = 16_384;
/// How often the later windows together could look at each item.
const LOOKS: f64 = 3.0;

/// Picks until the selection is complete, or only copies and items without weight remain.
pub(super) fn run(picks: &mut Picks<'_>) -> Result<(), Error> {
    let mut candidates = Vec::with_capacity(picks.priors.len());
    candidates.extend(picks.candidates().map(Candidate::new));
    let mut benched = Vec::new();
    loop {
        let start = picks.indices().len();
        let mut search = Search {
            cholesky: PivotedCholesky::new(&picks.kernel.gram, Precision::Native),
            queue: Queue::new(candidates),
            spent: Vec::new(),
            start,
        };
        search.fill_window(picks)?;
        if picks.is_complete() || (picks.indices().len() == start && benched.is_empty()) {
            return Ok(());
        }
        benched.append(&mut search.reopen());
        candidates = shortlist(&mut benched, picks);
    }
}

/// Takes out the candidates that the next window looks at.
///
/// Searching all n items in each of many windows would cost O(ndk) in full. The highest bounds
/// belong to the relevant, the novel and those not looked at for longest, so a shortlist of them
/// that gives every item a few looks over the whole selection loses little.
fn shortlist(candidates: &mut Vec<Candidate>, picks: &Picks<'_>) -> Vec<Candidate> {
    let share = picks.selection.rank_reached.unwrap_or(0) as f64 / picks.settings.count as f64;
    let len = LEAST_SHORTLIST.max((LOOKS * share * picks.priors.len() as f64) as usize);
    if candidates.len() <= len || picks.settings.window != Window::All {
        return mem::take(candidates);
    }
    // Equal bounds are spread over the table, which may be sorted by topic.
    let scattered = |candidate: &Candidate| (candidate.item() as u32).wrapping_mul(0x9E37_79B9);
    let cut = candidates.len() - len;
    candidates.select_nth_unstable_by(cut, |a, b| {
        a.key.total_cmp(&b.key).then(scattered(a).cmp(&scattered(b)))
    });
    let mut chosen = candidates.split_off(cut);
    chosen.sort_unstable_by_key(Candidate::item);
    chosen
}

/// The state of one window.
struct Search<'a> {
    cholesky: PivotedCholesky<'a>,
    queue: Queue,
    /// Candidates that led the queue, but proved spent in double precision.
    spent: Vec<Candidate>,
    /// The number of picks before this window.
    start: usize,
}

impl Search<'_> {
    fn fill_window(&mut self, picks: &mut Picks<'_>) -> Result<(), Error> {
        let page = match picks.settings.window {
            Window::Disjoint(width) => width,
            _ => usize::MAX,
        };
        while !picks.is_complete() && picks.indices().len() - self.start < page {
            if let Some(item) = picks.next_pinned() {
                let residual = self.cholesky.push(item).unwrap_or(0.0);
                picks.push(item, residual.ln())?;
            } else if let Some(best) = self.take_best(picks)? {
                match self.cholesky.push(best.item()) {
                    Some(residual) => {
                        picks.push(best.item(), (residual * f64::from(best.novelty)).ln())?
                    }
                    None => self.spent.push(best),
                }
            } else {
                picks.reach_rank();
                break;
            }
        }
        Ok(())
    }

    /// Refreshes the top bucket until some candidate stays in it. That one beats every stale
    /// bound below, and so every true key.
    fn take_best(&mut self, picks: &mut Picks<'_>) -> Result<Option<Candidate>, Error> {
        let (gram, tolerance) = (&picks.kernel.gram, self.cholesky.tolerance());
        while !self.cholesky.is_full()
            && let Some(mut bucket) = self.queue.take_top()
        {
            self.cholesky.refresh(&mut bucket);
            picks.kernel.audit(self.cholesky.pivots(), &bucket)?;
            bucket.iter_mut().for_each(|candidate| candidate.rekey(tolerance));
            let forgets = picks.settings.window != Window::All;
            if !forgets && self.start > 0 {
                novelty::catch_up(gram, &picks.indices()[..self.start], &self.queue, &mut bucket);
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

    /// The candidates for the next window, with their residuals restored.
    fn reopen(self) -> Vec<Candidate> {
        let tolerance = self.cholesky.tolerance();
        let mut candidates = self.queue.into_candidates();
        candidates.extend(self.spent);
        candidates.retain_mut(|candidate| {
            candidate.residual = Residual::new(candidate.item());
            candidate.rekey(tolerance);
            candidate.key > f64::NEG_INFINITY
        });
        candidates
    }
}
