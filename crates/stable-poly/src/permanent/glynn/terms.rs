//! The terms of Glynn's sum, from column sums that come in two parts.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::ring::{Float, Modular, Number, Ring, splat};

/// Independent products, enough to hide the latency of multiplying.
pub(super) const CHAINS: usize = 8;
pub(super) type Chains<S, const K: usize> = [Number<S, K>; CHAINS];

/// Makes terms of `P` parts from column sums of `K` parts.
pub(super) trait Terms<const K: usize, const P: usize>: Sync {
    fn of_columns(&self) -> impl Ring<K>;

    fn of_terms(&self) -> impl Ring<P>;

    /// The sum of column `j` in chain `c` is `shared[j] + own[j][c]`.
    fn terms<S: Simd>(
        &self,
        simd: S,
        shared: &[[f64; K]],
        own: &[Chains<S, K>],
        scratch: &mut Vec<Chains<S, K>>,
    ) -> Chains<S, P>;
}

#[inline(always)]
fn factors<S: Simd, const K: usize>(
    ring: impl Ring<K>,
    shared: Number<S, K>,
    own: &Chains<S, K>,
) -> Chains<S, K> {
    let mut sums = *own;
    for sum in &mut sums {
        *sum = ring.factor::<S>(shared, *sum);
    }
    sums
}

#[inline(always)]
fn products<S: Simd, const K: usize>(
    simd: S,
    ring: impl Ring<K>,
    shared: &[[f64; K]],
    own: &[Chains<S, K>],
) -> Chains<S, K> {
    let mut products = factors::<S, K>(ring, splat(simd, shared[0]), &own[0]);
    for (&shared, own) in shared[1..].iter().zip(&own[1..]) {
        let shared = splat(simd, shared);
        for c in 0..CHAINS {
            products[c] = ring.mul::<S>(products[c], ring.factor::<S>(shared, own[c]));
        }
    }
    products
}

/// The degrees that column `j` can raise a partial product to, if it is to reach `rows`.
#[inline(always)]
pub(super) fn degrees(j: usize, rows: usize, columns: usize) -> Range<usize> {
    (rows + j + 1).saturating_sub(columns).max(1)..rows.min(j + 1) + 1
}

/// The elementary symmetric polynomial of degree `rows`, which for a square is the product.
pub(super) struct Symmetric<R> {
    pub(super) ring: R,
    pub(super) rows: usize,
}

impl<const K: usize, R: Ring<K>> Terms<K, K> for Symmetric<R> {
    fn of_columns(&self) -> impl Ring<K> {
        self.ring
    }

    fn of_terms(&self) -> impl Ring<K> {
        self.ring
    }

    #[inline(always)]
    fn terms<S: Simd>(
        &self,
        simd: S,
        shared: &[[f64; K]],
        own: &[Chains<S, K>],
        partial: &mut Vec<Chains<S, K>>,
    ) -> Chains<S, K> {
        let Self { ring, rows } = *self;
        if rows == own.len() {
            return products(simd, ring, shared, own);
        }
        partial.resize(rows + 1, own[0]);
        for j in 0..own.len() {
            let sums = factors::<S, K>(ring, splat(simd, shared[j]), &own[j]);
            for degree in degrees(j, rows, own.len()).rev() {
                let mut raised = sums;
                if degree > 1 {
                    for c in 0..CHAINS {
                        raised[c] = ring.mul::<S>(sums[c], partial[degree - 1][c]);
                    }
                }
                if degree <= j {
                    for c in 0..CHAINS {
                        raised[c] = ring.add::<S>(raised[c], partial[degree][c]);
                    }
                }
                partial[degree] = raised;
            }
        }
        partial[rows]
    }
}

/// Products of small integers. Within a group of columns they are exact in floats, so only the
/// groups are multiplied modulo each prime.
pub(super) struct Grouped<'a, const P: usize> {
    pub(super) ring: Modular<P>,
    pub(super) groups: &'a [Range<usize>],
}

impl<const P: usize> Terms<1, P> for Grouped<'_, P> {
    fn of_columns(&self) -> impl Ring<1> {
        Float
    }

    fn of_terms(&self) -> impl Ring<P> {
        self.ring
    }

    #[inline(always)]
    fn terms<S: Simd>(
        &self,
        simd: S,
        shared: &[[f64; 1]],
        own: &[Chains<S, 1>],
        _: &mut Vec<Chains<S, 1>>,
    ) -> Chains<S, P> {
        let mut terms = [splat(simd, [0.0; P]); CHAINS];
        let first = self.groups[0].end;
        let exact = products(simd, Float, &shared[..first], &own[..first]);
        for c in 0..CHAINS {
            terms[c] = [exact[c][0]; P];
        }
        for group in &self.groups[1..] {
            let exact = products(simd, Float, &shared[group.clone()], &own[group.clone()]);
            for c in 0..CHAINS {
                terms[c] = self.ring.mul::<S>(terms[c], [exact[c][0]; P]);
            }
        }
        terms
    }
}
