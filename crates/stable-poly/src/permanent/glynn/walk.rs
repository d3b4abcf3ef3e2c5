//! The walk over sign patterns.
//!
//! Row 0 keeps its sign. The next rows' signs pick a lane, then a chain, then a step, then a task.
//! Each column sum is built from its entries and never updated, so it does not drift; and terms
//! are subtracted in pairs, up a binary tree, which keeps the rounding of the sum small.

use fearless_simd::{Level, dispatch, prelude::*};
use linalg_core::{Progress, parallel};

use super::ring::{Lanes, Number, Ring, splat};
use super::terms::{CHAINS, Chains, Terms};
use crate::Error;

/// Row 0, and the rows that fill the widest lanes and the chains.
pub(in crate::permanent) const LEAST_ROWS: usize = 7;
/// The rows whose signs vary within a task, and within the tasks between two reports.
const TASK_ROWS: usize = 18;
const BATCH_ROWS: usize = 8;

/// The signed sum of the terms of a matrix given row after row, and the sum of their sizes.
pub(super) fn sum<const K: usize, const P: usize>(
    terms: &impl Terms<K, P>,
    entries: &[[f64; K]],
    columns: usize,
    progress: Progress<'_>,
) -> Result<([f64; P], f64), Error> {
    let rows = entries.len() / columns;
    let outer = rows.saturating_sub(TASK_ROWS);
    let (tasks, batches) = (1 << outer.min(BATCH_ROWS), 1 << outer.saturating_sub(BATCH_ROWS));
    let work = (tasks * columns) << (rows - outer - 2);
    let (mut totals, mut size) = (Vec::new(), 0.0);
    for batch in 0..batches {
        progress.report("summing", batch, batches)?;
        let parts = parallel::map_ranges(tasks, 1, work, |range| {
            let signs = batch * tasks + range.start;
            dispatch!(Level::new(), simd => task(simd, terms, entries, columns, signs))
        });
        size += parts.iter().map(|part| part.1).sum::<f64>();
        totals.push(alternate(terms.of_terms(), parts.into_iter().map(|part| part.0).collect()));
    }
    Ok((alternate(terms.of_terms(), totals), size))
}

/// The sum of a power of two of values, each negated once for every set bit of its index.
fn alternate<const P: usize>(ring: impl Ring<P>, mut values: Vec<[f64; P]>) -> [f64; P] {
    dispatch!(Level::new(), simd => alternate_with(simd, ring, &mut values))
}

#[inline(always)]
fn alternate_with<S: Simd, const P: usize>(
    simd: S,
    ring: impl Ring<P>,
    values: &mut [[f64; P]],
) -> [f64; P] {
    for level in (0..values.len().ilog2()).rev() {
        for at in 0..1 << level {
            let (plus, minus) = (splat(simd, values[2 * at]), splat(simd, values[2 * at + 1]));
            values[at] = lane::<S, P>(ring.sub::<S>(plus, minus), 0);
        }
    }
    values[0]
}

#[inline(always)]
fn lane<S: Simd, const K: usize>(number: Number<S, K>, lane: usize) -> [f64; K] {
    std::array::from_fn(|k| number[k].as_slice()[lane])
}

/// `sum` plus `entry` times `signs`.
#[inline(always)]
fn add_signed<S: Simd, const K: usize>(
    ring: impl Ring<K>,
    sum: Number<S, K>,
    mut entry: Number<S, K>,
    signs: Lanes<S>,
) -> Number<S, K> {
    for part in &mut entry {
        *part *= signs;
    }
    ring.add::<S>(sum, entry)
}

#[inline]
pub(super) fn sign(pattern: usize, bit: usize) -> f64 {
    if pattern >> bit & 1 == 0 { 1.0 } else { -1.0 }
}

/// Each column's sum over the rows that pick the lane and the chain.
#[inline(always)]
fn own_sums<S: Simd, const K: usize>(
    simd: S,
    ring: impl Ring<K>,
    entries: &[[f64; K]],
    columns: usize,
) -> Vec<Chains<S, K>> {
    let lane_rows = Lanes::<S>::LEN.ilog2() as usize;
    let mut own = Vec::with_capacity(columns);
    for j in 0..columns {
        let mut sums = [splat(simd, entries[j]); CHAINS];
        for bit in 0..lane_rows {
            let signs = Lanes::<S>::from_fn(simd, |lane| sign(lane, bit));
            let entry = splat(simd, entries[(1 + bit) * columns + j]);
            sums[0] = add_signed::<S, K>(ring, sums[0], entry, signs);
        }
        for bit in 0..CHAINS.ilog2() as usize {
            let entry = splat(simd, entries[(1 + lane_rows + bit) * columns + j]);
            for c in 0..1 << bit {
                sums[c + (1 << bit)] = ring.sub::<S>(sums[c], entry);
                sums[c] = ring.add::<S>(sums[c], entry);
            }
        }
        own.push(sums);
    }
    own
}

/// The rows with a column a lane, each padded to whole vectors.
#[inline(always)]
fn packed<S: Simd, const K: usize>(
    simd: S,
    entries: &[[f64; K]],
    columns: usize,
) -> Vec<Number<S, K>> {
    let mut vectors = Vec::with_capacity(entries.len());
    for run in entries.chunks(columns).flat_map(|row| row.chunks(Lanes::<S>::LEN)) {
        let mut number = splat(simd, [0.0; K]);
        for (at, entry) in run.iter().enumerate() {
            for k in 0..K {
                number[k].as_mut_slice()[at] = entry[k];
            }
        }
        vectors.push(number);
    }
    vectors
}

/// The part of the sum in which the rows past [`TASK_ROWS`] have the signs `outer`.
#[inline(always)]
fn task<S: Simd, const K: usize, const P: usize>(
    simd: S,
    terms: &impl Terms<K, P>,
    entries: &[[f64; K]],
    columns: usize,
    outer: usize,
) -> ([f64; P], f64) {
    let (column_ring, ring) = (terms.of_columns(), terms.of_terms());
    let own = own_sums(simd, column_ring, entries, columns);
    let first = 1 + (Lanes::<S>::LEN * CHAINS).ilog2() as usize;
    let levels = entries.len() / columns - first;
    let depth = levels.min(TASK_ROWS - first);
    let (width, rows) = (Lanes::<S>::LEN, packed(simd, &entries[first * columns..], columns));
    let stride = columns.div_ceil(width);
    // Level `l` holds the column sums over the rows from `first + l` on, a column a lane.
    let mut stack = vec![splat(simd, [0.0; K]); (levels + 1) * stride];
    let mut shared = vec![[0.0; K]; stride * width];
    let (mut waiting, mut scratch) = ([splat(simd, [0.0; P]); TASK_ROWS], Vec::new());
    let mut size = Lanes::<S>::splat(simd, 0.0);
    for step in 0..1_usize << depth {
        let changed = if step == 0 { levels } else { step.trailing_zeros() as usize + 1 };
        for level in (0..changed).rev() {
            let signs = Lanes::<S>::splat(simd, sign(outer << depth | step, level));
            let (sums, above) = stack[level * stride..].split_at_mut(stride);
            for ((sum, &above), &entry) in sums.iter_mut().zip(&*above).zip(&rows[level * stride..])
            {
                *sum = add_signed::<S, K>(column_ring, above, entry, signs);
            }
        }
        for (slots, sums) in shared.chunks_exact_mut(width).zip(&stack) {
            for (at, slot) in slots.iter_mut().enumerate() {
                for k in 0..K {
                    slot[k] = sums[k].as_slice()[at];
                }
            }
        }
        let mut chains = terms.terms(simd, &shared[..columns], &own, &mut scratch);
        let mut step_size = Lanes::<S>::splat(simd, 0.0);
        for &part in chains.as_flattened() {
            step_size += part.abs();
        }
        size += step_size;
        for half in [CHAINS / 2, CHAINS / 4, CHAINS / 8] {
            for c in 0..half {
                chains[c] = ring.sub::<S>(chains[c], chains[c + half]);
            }
        }
        let (mut total, carries) = (chains[0], step.trailing_ones() as usize);
        for &earlier in &waiting[..carries] {
            total = ring.sub::<S>(earlier, total);
        }
        waiting[carries] = total;
    }
    let mut lanes: Vec<_> =
        (0..Lanes::<S>::LEN).map(|at| lane::<S, P>(waiting[depth], at)).collect();
    (alternate_with(simd, ring, &mut lanes), size.reduce_sum())
}
