//! The inner loop of exchange: one pass that updates a run's row of the table and scores it.

use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;
use linalg_core::simd::Lanes;
use linalg_core::{Real, RowMatrix};

/// Rows are padded to a multiple of this, the most lanes that a vector has.
pub(super) const PADDING: usize = 16;
/// The least determinant ratio that a score is divided by.
const FLOOR: f64 = 1e-6;
/// A run's variance is at most 1. Keeping it below lets a bar survive being multiplied by the rest.
const LEAST_SLACK: f64 = 1e-20;

/// An entry for each candidate. It starts on a cache line, as a vector that straddles two takes
/// twice as long to load.
pub(super) struct Line<T>(RowMatrix<T>);

impl<T: Real> Line<T> {
    pub(super) fn zeros(len: usize) -> Self {
        Self(RowMatrix::zeros(1, len))
    }
}

impl<T: Real> Deref for Line<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_slice()
    }
}

impl<T: Real> DerefMut for Line<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.0.as_mut_slice()
    }
}

/// The effect on every candidate z of adding or removing a run, in the terms of `Inverse::add`.
pub(super) struct Change<T> {
    pub(super) alpha: f64,
    /// uᵀz.
    pub(super) plain: Line<T>,
    /// eᵀz.
    pub(super) mixed: Line<T>,
}

/// What all rows of the table share: an entry for each candidate z.
pub(super) struct Columns<T> {
    /// zᵀM⁻¹z.
    pub(super) plain: Line<T>,
    /// zᵀHz.
    pub(super) weighted: Line<T>,
    /// Added to the scores: 0, or -∞ for a candidate that may not enter.
    pub(super) bars: Line<T>,
    /// What a scan reads in their place. For the determinant it is 1 + zᵀM⁻¹z + the bar, as one
    /// line fewer leaves the others room in the first-level cache.
    pub(super) offers: Line<T>,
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
    let (offers, weighted) = (&columns.offers[..len], &mut weighted[..if TRACE { len } else { 0 }]);
    let of_own = |values: &[T]| -> f64 { values[own].into() };
    let by_p = splat::<S, T>(simd, -added.alpha * of_own(p));
    let by_q = splat::<S, T>(simd, -removed.alpha * of_own(q));
    let (own_p, own_q) = (splat::<S, T>(simd, of_own(p)), splat::<S, T>(simd, of_own(q)));
    let (own_e, own_f) = (splat::<S, T>(simd, of_own(e)), splat::<S, T>(simd, of_own(f)));
    let slack = splat::<S, T>(simd, (1.0 - of_own(variances)).max(LEAST_SLACK));
    let cost = splat::<S, T>(simd, -of_own(slopes));
    let reward = splat::<S, T>(simd, 1.0 - of_own(variances) + columns.coupling * of_own(slopes));
    let (two, coupling) = (splat::<S, T>(simd, 2.0), splat::<S, T>(simd, -columns.coupling));
    let floor = splat::<S, T>(simd, FLOOR);

    let mut highest = splat::<S, T>(simd, f64::NEG_INFINITY);
    // Where each lane met its highest score, counted in vectors.
    let (mut places, mut place) = (splat::<S, T>(simd, 0.0), splat::<S, T>(simd, 0.0));
    let mut at = 0;
    while at + lanes <= len {
        let mut cross = load(simd, plain, at);
        if UPDATE {
            cross = load(simd, p, at).mul_add(by_p, load(simd, q, at).mul_add(by_q, cross));
            cross.store_slice(&mut plain[at..at + lanes]);
        }
        let offer = load(simd, offers, at);
        let score = if TRACE {
            let variance = load(simd, variances, at);
            let ratio = cross.mul_add(cross, variance.mul_add(slack, slack));
            let mut mixed = load(simd, weighted, at);
            if UPDATE {
                mixed = load(simd, p, at).mul_add(own_e, load(simd, e, at).mul_add(own_p, mixed));
                mixed = load(simd, q, at).mul_add(own_f, load(simd, f, at).mul_add(own_q, mixed));
                mixed.store_slice(&mut weighted[at..at + lanes]);
            }
            let apart = load(simd, slopes, at).mul_add(reward, variance.mul_add(cost, cost));
            mixed.mul_add(cross.mul_add(two, mixed * coupling), apart) / ratio.max(floor) + offer
        } else {
            cross.mul_add(cross, offer * slack)
        };
        if !UPDATE {
            places = score.simd_gt(highest).select(place, places);
            place += T::nearest(1.0);
        }
        highest = highest.max(score);
        at += lanes;
    }
    let top = highest.reduce_max();
    if UPDATE {
        return (top.into(), 0);
    }
    let (highest, places) = (highest.as_slice(), places.as_slice());
    let candidate = |lane: usize| Into::<f64>::into(places[lane]) as usize * lanes + lane;
    (top.into(), (0..lanes).filter(|&lane| highest[lane] == top).map(candidate).min().unwrap_or(0))
}
