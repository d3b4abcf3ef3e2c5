//! The repulsion from the picks of earlier windows, worked out only as far as it matters.

use linalg_core::{Gram, Precision, parallel};

use super::queue::{Candidate, Queue};

/// Earlier picks to compare with before looking whether a candidate is still in the running.
const PICKS_AT_ONCE: usize = 96;
const CANDIDATES_AT_ONCE: usize = 256;

/// Compares candidates with the `earlier` picks, each until it has seen all or has fallen from
/// the queue's top bucket.
pub(super) fn catch_up(
    gram: &Gram<'_>,
    earlier: &[usize],
    queue: &Queue,
    candidates: &mut [Candidate],
) {
    let is_behind = |candidate: &Candidate| {
        (candidate.compared as usize) < earlier.len() && queue.is_top(candidate.key)
    };
    let mut behind: Vec<&mut Candidate> =
        candidates.iter_mut().filter(|candidate| is_behind(candidate)).collect();
    let pairs: usize =
        behind.iter().map(|candidate| earlier.len() - candidate.compared as usize).sum();
    let tolerance = gram.tolerance(Precision::Native);

    parallel::for_each_chunk(
        &mut behind,
        CANDIDATES_AT_ONCE,
        pairs * gram.entry_cost(),
        |_, chunk| {
            let mut similarities = Vec::new();
            while let Some(from) = chunk
                .iter()
                .filter(|candidate| is_behind(candidate))
                .map(|candidate| candidate.compared)
                .min()
            {
                // Blocks end at fixed places, so that candidates fall into step with each other.
                let end = earlier.len().min((from as usize + 1).next_multiple_of(PICKS_AT_ONCE));
                let is_due = |candidate: &Candidate| {
                    is_behind(candidate) && (candidate.compared as usize) < end
                };
                let items: Vec<usize> = chunk
                    .iter()
                    .filter(|candidate| is_due(candidate))
                    .map(|candidate| candidate.item())
                    .collect();
                let picks = &earlier[from as usize..end];
                similarities.resize(items.len() * picks.len(), 0.0);
                gram.similarities(&items, picks, Precision::Native, &mut similarities);

                let mut nearest = vec![0.0f64; items.len()];
                for line in similarities.chunks_exact(items.len()) {
                    for (nearest, similarity) in nearest.iter_mut().zip(line) {
                        *nearest = nearest.max(similarity * similarity);
                    }
                }
                for (candidate, nearest) in
                    chunk.iter_mut().filter(|candidate| is_due(candidate)).zip(nearest)
                {
                    candidate.novelty = candidate.novelty.min((1.0 - nearest) as f32);
                    candidate.compared = end as u32;
                    candidate.rekey(tolerance);
                }
            }
        },
    );
}
