use fearless_simd::{Level, dispatch, prelude::*};

use super::{Lanes, vectorized};
use crate::{Real, View, parallel};

/// Independent sums, enough to hide the latency of a multiply-add.
const UNROLL: usize = 4;

/// The inner product.
pub fn dot<T: Real>(left: &[T], right: &[T]) -> T {
    dispatch!(Level::new(), simd => dot_with(simd, left, right))
}

#[inline(always)]
fn dot_with<S: Simd, T: Real>(simd: S, left: &[T], right: &[T]) -> T {
    let lanes = Lanes::<T, S>::LEN;
    let right = &right[..left.len()];
    let mut total = T::default();
    let mut at = 0;
    if left.len() >= lanes {
        let mut sums = [Lanes::<T, S>::splat(simd, total); UNROLL];
        for (left, right) in
            left.chunks_exact(UNROLL * lanes).zip(right.chunks_exact(UNROLL * lanes))
        {
            for (part, sum) in sums.iter_mut().enumerate() {
                *sum =
                    load(simd, left, part * lanes).mul_add(load(simd, right, part * lanes), *sum);
            }
            at += UNROLL * lanes;
        }
        while at + lanes <= left.len() {
            sums[0] = load(simd, left, at).mul_add(load(simd, right, at), sums[0]);
            at += lanes;
        }
        total = ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum();
    }
    for (&left, &right) in left[at..].iter().zip(&right[at..]) {
        total += left * right;
    }
    total
}

#[inline(always)]
pub(super) fn load<S: Simd, T: Real>(simd: S, values: &[T], at: usize) -> Lanes<T, S> {
    Lanes::<T, S>::from_slice(simd, &values[at..at + Lanes::<T, S>::LEN])
}

/// Adds `scale * source` to `target`.
pub fn add_scaled<T: Real>(target: &mut [T], scale: T, source: &[T]) {
    let source = &source[..target.len()];
    vectorized(
        #[inline(always)]
        || {
            for (target, &source) in target.iter_mut().zip(source) {
                *target += scale * source;
            }
        },
    );
}

/// Adds the sum of `weights[j] * rows[j]` to `target`, which is read and written only once.
pub fn add_combination<T: Real>(target: &mut [T], weights: &[T], rows: &[&[T]]) {
    dispatch!(Level::new(), simd => {
        let at = combine::<_, T, 8>(simd, target, 0, weights, rows);
        let at = combine::<_, T, 2>(simd, target, at, weights, rows);
        let at = combine::<_, T, 1>(simd, target, at, weights, rows);
        combine_rest(simd, target, at, weights, rows);
    });
}

/// Works from `at` in steps of `WIDTH` vectors, and returns where it had to stop.
#[inline(always)]
fn combine<S: Simd, T: Real, const WIDTH: usize>(
    simd: S,
    target: &mut [T],
    mut at: usize,
    weights: &[T],
    rows: &[&[T]],
) -> usize {
    let lanes = Lanes::<T, S>::LEN;
    for target in target[at..].chunks_exact_mut(WIDTH * lanes) {
        let mut sums = [load(simd, target, 0); WIDTH];
        for (part, sum) in sums.iter_mut().enumerate() {
            *sum = load(simd, target, part * lanes);
        }
        for (&weight, row) in weights.iter().zip(rows) {
            let row = &row[at..at + WIDTH * lanes];
            for (part, sum) in sums.iter_mut().enumerate() {
                *sum = load(simd, row, part * lanes).mul_add(weight, *sum);
            }
        }
        for (sum, target) in sums.iter().zip(target.chunks_exact_mut(lanes)) {
            sum.store_slice(target);
        }
        at += WIDTH * lanes;
    }
    at
}

/// The columns from `at`, which are fewer than a vector.
#[inline(always)]
fn combine_rest<S: Simd, T: Real>(
    simd: S,
    target: &mut [T],
    at: usize,
    weights: &[T],
    rows: &[&[T]],
) {
    // The last whole vector covers them, and its other lanes are dropped.
    if let Some(start) = target.len().checked_sub(Lanes::<T, S>::LEN).filter(|_| at < target.len())
    {
        let mut sum = load(simd, target, start);
        for (&weight, row) in weights.iter().zip(rows) {
            sum += load(simd, row, start) * weight;
        }
        return target[at..].copy_from_slice(&sum.as_slice()[at - start..]);
    }
    for (column, target) in target.iter_mut().enumerate().skip(at) {
        for (&weight, row) in weights.iter().zip(rows) {
            *target += weight * row[column];
        }
    }
}

/// Multiplies `target` by `factor`.
pub fn scale<T: Real>(target: &mut [T], factor: T) {
    vectorized(
        #[inline(always)]
        || target.iter_mut().for_each(|value| *value *= factor),
    );
}

/// Takes from `vector` its part in the span of an orthonormal `basis`, by Gram-Schmidt. Returns
/// that part's coordinates, and the squared length of what is left.
pub fn remove_span(vector: &mut [f64], basis: &[&[f64]]) -> (Vec<f64>, f64) {
    let (mut coordinates, mut overlaps) = (vec![0.0; basis.len()], vec![0.0; basis.len()]);
    let mut square = dot(vector, vector);
    for _ in 0..3 {
        // Both orders give the same bits. Left rows are prefetched, which pays only out of cache.
        if basis.len() * vector.len() > 1 << 14 {
            super::dots(basis, &[vector], &mut overlaps);
        } else {
            super::dots(&[vector], basis, &mut overlaps);
        }
        add_scaled(&mut coordinates, 1.0, &overlaps);
        scale(&mut overlaps, -1.0);
        add_combination(vector, &overlaps, basis);
        // Cancellation leaves some of the basis behind, which another pass removes.
        let before = std::mem::replace(&mut square, dot(vector, vector));
        if square >= before / 2.0 {
            break;
        }
    }
    (coordinates, square)
}

/// Replaces each pair (x, y) with (cos x + sin y, cos y - sin x).
pub fn rotate(first: &mut [f64], second: &mut [f64], cos: f64, sin: f64) {
    let second = &mut second[..first.len()];
    vectorized(
        #[inline(always)]
        || {
            for (x, y) in first.iter_mut().zip(second) {
                (*x, *y) = (cos * *x + sin * *y, cos * *y - sin * *x);
            }
        },
    );
}

/// Each row's squared length, summed in `T`, from one pass in the order of memory.
pub(crate) fn squared_row_norms<T: Real>(matrix: View<'_, T>) -> Vec<f64> {
    let mut norms = vec![0.0; matrix.nrows()];
    parallel::for_each_chunk(&mut norms, 2048, matrix.nrows() * matrix.ncols(), |start, norms| {
        let block = matrix.rows(start..start + norms.len());
        dispatch!(Level::new(), simd => {
            if block.has_contiguous_rows() {
                for (row, norm) in norms.iter_mut().enumerate() {
                    let row = block.contiguous_row(row);
                    *norm = dot_with(simd, row, row).into();
                }
            } else {
                let mut scratch = Vec::<T>::new();
                for column in 0..block.ncols() {
                    let values = block.transpose().gather(&[column], &mut scratch)[0];
                    for (norm, &value) in norms.iter_mut().zip(values) {
                        *norm += (value * value).into();
                    }
                }
            }
        });
    });
    norms
}
