//! The inner loop of exchange: one pass that updates a run's row of the table and scores it.

use fearless_simd::{SimdFloatElement, prelude::*};
use linalg_core::Real;

/// Rows are padded to a multiple of this, the most lanes that a vector has.
pub(super) const PADDING: usize = 16;
/// The least determinant ratio that a score is divided by.
const FLOOR: f64 = 1e-6;

type Lanes<T, S> = <T as SimdFloatElement>::Native<S>;

/// The effect on every candidate z of adding or removing a run, in the terms of `Inverse::add`.
#[derive(Clone)]
pub(super) struct Change<T> {
    pub(super) alpha: f64,
    /// uᵀz.
    pub(super) plain: Vec<T>,
    /// eᵀz.
    pub(super) mixed: Vec<T>,
}

/// What all rows of the table share: an entry for each candidate z.
pub(super) struct Columns<T> {
    /// zᵀM⁻¹z.
    pub(super) plain: Vec<T>,
    /// zᵀHz.
    pub(super) weighted: Vec<T>,
    /// Added to the scores: 0, or -∞ for a candidate that may not enter.
    pub(super) bars: Vec<T>,
    /// The last swap, which the rows have yet to see.
    pub(super) pending: [Change<T>; 2],
    /// The weight of ESP's second-order term.
    pub(super) coupling: f64,
}

#[inline(always)]
fn load<S: Simd, T: Real>(simd: S, values: &[T], at: usize) -> Lanes<T, S> {
    Lanes::<T, S>::from_slice(simd, &values[at..at + Lanes::<T, S>::LEN])
}

#[inline(always)]
fn splat<S: Simd, T: Real>(simd: S, value: f64) -> Lanes<T, S> {
    Lanes::<T, S>::splat(simd, T::nearest(value))
}

/// Scores the swaps of the run `own`, whose products with the candidates are `plain` and
/// `weighted`: by the determinant's ratio or, with `TRACE`, by the fall in the trace.
///
/// With `UPDATE` it first applies the pending swap, and returns only the best score. Without, it
/// also returns the best candidate, which costs more and is wanted for few rows.
#[inline(always)]
pub(super) fn scan<S: Simd, T: Real, const TRACE: bool, const UPDATE: bool>(
    simd: S,
    columns: &Columns<T>,
    own: usize,
    plain: &mut [T],
    weighted: &mut [T],
) -> (f64, usize) {
    let (lanes, len) = (Lanes::<T, S>::LEN, plain.len());
    let [added, removed] = &columns.pending;
    let (p, q) = (&added.plain[..len], &removed.plain[..len]);
    let (e, f) = (&added.mixed[..len], &removed.mixed[..len]);
    let (variances, slopes) = (&columns.plain[..len], &columns.weighted[..len]);
    let (bars, weighted) = (&columns.bars[..len], &mut weighted[..if TRACE { len } else { 0 }]);
    let of_own = |values: &[T]| -> f64 { values[own].into() };
    let by_p = splat::<S, T>(simd, -added.alpha * of_own(p));
    let by_q = splat::<S, T>(simd, -removed.alpha * of_own(q));
    let (own_p, own_q) = (splat::<S, T>(simd, of_own(p)), splat::<S, T>(simd, of_own(q)));
    let (own_e, own_f) = (splat::<S, T>(simd, of_own(e)), splat::<S, T>(simd, of_own(f)));
    let slack = splat::<S, T>(simd, 1.0 - of_own(variances));
    let cost = splat::<S, T>(simd, -of_own(slopes));
    let reward = splat::<S, T>(simd, 1.0 - of_own(variances) + columns.coupling * of_own(slopes));
    let (two, coupling) = (splat::<S, T>(simd, 2.0), splat::<S, T>(simd, -columns.coupling));
    let floor = splat::<S, T>(simd, FLOOR);

    let mut highest = splat::<S, T>(simd, f64::NEG_INFINITY);
    let (mut best, mut place) = (f64::NEG_INFINITY, 0);
    let mut at = 0;
    while at + lanes <= len {
        let mut cross = load(simd, plain, at);
        if UPDATE {
            cross = load(simd, p, at).mul_add(by_p, load(simd, q, at).mul_add(by_q, cross));
            cross.store_slice(&mut plain[at..at + lanes]);
        }
        let variance = load(simd, variances, at);
        let mut score = cross.mul_add(cross, variance.mul_add(slack, slack));
        if TRACE {
            let mut mixed = load(simd, weighted, at);
            if UPDATE {
                mixed = load(simd, p, at).mul_add(own_e, load(simd, e, at).mul_add(own_p, mixed));
                mixed = load(simd, q, at).mul_add(own_f, load(simd, f, at).mul_add(own_q, mixed));
                mixed.store_slice(&mut weighted[at..at + lanes]);
            }
            let apart = load(simd, slopes, at).mul_add(reward, variance.mul_add(cost, cost));
            score = mixed.mul_add(cross.mul_add(two, mixed * coupling), apart) / score.max(floor);
        }
        score += load(simd, bars, at);
        if UPDATE {
            highest = highest.max(score);
        } else if Into::<f64>::into(score.reduce_max()) > best {
            (best, place, highest) = (score.reduce_max().into(), at, score);
        }
        at += lanes;
    }
    let top = highest.reduce_max();
    let lane = if UPDATE { None } else { highest.as_slice().iter().position(|&lane| lane == top) };
    (top.into(), place + lane.unwrap_or(0))
}
