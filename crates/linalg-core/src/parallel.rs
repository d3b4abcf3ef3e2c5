//! Threads that do not change results.
//!
//! The caller fixes the chunks from the size of the problem, and results come back in chunk
//! order. `work` is a rough count of multiply-adds in all; small jobs stay on the calling thread.

use std::ops::Range;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

/// Below this, waking the pool costs about as much as it saves.
const WORK_FOR_THREADS: usize = 1 << 21;

/// Calls `task` with each chunk of `data`, and the position at which that chunk starts.
pub fn for_each_chunk<T: Send>(
    data: &mut [T],
    chunk_len: usize,
    work: usize,
    task: impl Fn(usize, &mut [T]) + Sync,
) {
    let chunk_len = chunk_len.max(1);
    let run = |(index, chunk)| task(index * chunk_len, chunk);
    if work < WORK_FOR_THREADS || data.len() <= chunk_len {
        data.chunks_mut(chunk_len).enumerate().for_each(run);
    } else {
        data.par_chunks_mut(chunk_len).with_max_len(1).enumerate().for_each(run);
    }
}

/// Applies `task` to consecutive ranges that cover `0..len`.
pub fn map_ranges<R: Send>(
    len: usize,
    chunk_len: usize,
    work: usize,
    task: impl Fn(Range<usize>) -> R + Sync,
) -> Vec<R> {
    let chunk_len = chunk_len.max(1);
    let mut results: Vec<Option<R>> = (0..len.div_ceil(chunk_len)).map(|_| None).collect();
    for_each_chunk(&mut results, 1, work, |index, slot| {
        slot[0] = Some(task(index * chunk_len..len.min((index + 1) * chunk_len)));
    });
    results.into_iter().flatten().collect()
}

/// The generator of one task. Tasks of one seed draw independently, in whatever order they run.
pub fn stream(seed: u64, task: u64) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(task);
    rng
}
