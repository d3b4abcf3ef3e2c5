//! Glynn's sum for a small square, whose blocks, scales and plan would cost more than the sum.
//!
//! It declines whatever it cannot vouch for.

use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::Complex;

use super::ring::{Float, Lanes, Number, Paired, Ring, splat};
use super::walk::sign;
use crate::permanent::matrix::Values;
use crate::permanent::wide::{Wide, modulus};
use crate::permanent::{Matrix, Permanent};

/// Past this order the general sum is as quick.
const MOST_ROWS: usize = 12;
/// The sums of a column's sizes for which no product leaves the range of `f64`.
const REACH: std::ops::Range<f64> = 1e-20..1e20;
/// Whole floats below this are exact.
const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

type Entries = [[[f64; 2]; MOST_ROWS]; MOST_ROWS];

/// Sums over the sign patterns.
struct Sums {
    /// Of the terms.
    value: Complex<f64>,
    /// Of their sizes.
    size: f64,
    /// Of how fast they grow as each column sum moves by the size of its entries.
    slope: f64,
}

/// The permanent, if it is exact for a matrix that `is_whole`, or else within `tolerance`.
pub(in crate::permanent) fn permanent(
    matrix: &Matrix,
    is_whole: bool,
    tolerance: f64,
) -> Option<Permanent> {
    let (order, columns) = matrix.shape();
    if order != columns || !(2..=MOST_ROWS).contains(&order) {
        return None;
    }
    let mut entries: Entries = [[[0.0; 2]; MOST_ROWS]; MOST_ROWS];
    let (mut reach, mut is_complex) = ([0.0; MOST_ROWS], false);
    let narrowed: Vec<Complex<f64>>;
    let values = match &matrix.values {
        Values::Floats(values) => values,
        Values::Integers(values) => {
            let narrow = |value| i32::try_from(value).ok().map(|value| f64::from(value).into());
            narrowed = values.iter().map(narrow).collect::<Option<_>>()?;
            &narrowed
        }
    };
    for (row, span) in entries.iter_mut().zip(matrix.pattern.spans()) {
        for (entry, &j) in values[span.clone()].iter().zip(&matrix.pattern.columns[span]) {
            row[j] = [entry.re, entry.im];
            reach[j] += entry.re.abs() + entry.im.abs();
            is_complex |= entry.im != 0.0;
        }
    }
    let reach = &reach[..order];
    if !reach.iter().all(|sum| REACH.contains(sum) && !(is_whole && *sum >= EXACT)) {
        return None;
    }
    let Sums { value, size, slope } = match is_complex {
        false => dispatch!(Level::new(), simd => sum::<_, 1>(simd, Float, &entries, reach)),
        true => dispatch!(Level::new(), simd => sum::<_, 2>(simd, Paired(Float), &entries, reach)),
    };
    let patterns = f64::from(1_u32 << (order - 1));
    if is_whole {
        // No partial product passes its term, unless that is zero anyway.
        return (size < EXACT).then(|| Permanent::whole(((value.re / patterns) as i64).into()));
    }
    // The last part is for terms in which two column sums have cancelled.
    let second_order = patterns * (order * order) as f64 * reach.iter().product::<f64>();
    let error = f64::EPSILON * (2.0 * order as f64 * size + slope + f64::EPSILON * second_order);
    let relative_error = error / (modulus(value) - error).max(0.0) + f64::EPSILON;
    (relative_error <= tolerance)
        .then(|| Permanent::rounded(Wide::new(value / patterns, 0), relative_error))
}

#[inline(always)]
fn entry<S: Simd, const K: usize>(simd: S, parts: [f64; 2]) -> Number<S, K> {
    splat(simd, std::array::from_fn(|k| parts[k]))
}

#[inline(always)]
fn size_of_number<S: Simd, const K: usize>(number: Number<S, K>) -> Lanes<S> {
    if K == 1 { number[0].abs() } else { number[0].abs() + number[K - 1].abs() }
}

/// `sum` plus `number` times `signs`, which rounds the same whether or not it is fused.
#[inline(always)]
fn add_signed<S: Simd, const K: usize>(
    mut sum: Number<S, K>,
    number: Number<S, K>,
    signs: Lanes<S>,
) -> Number<S, K> {
    for k in 0..K {
        sum[k] = number[k].mul_add(signs, sum[k]);
    }
    sum
}

/// Row 0 keeps its sign, the next rows' signs pick a lane, and the others' a step, in which the
/// last row takes both.
#[inline(always)]
fn sum<S: Simd, const K: usize>(
    simd: S,
    ring: impl Ring<K>,
    entries: &Entries,
    reach: &[f64],
) -> Sums {
    let (order, zero) = (reach.len(), Lanes::<S>::splat(simd, 0.0));
    let lane_rows = (Lanes::<S>::LEN.ilog2() as usize).min(order - 2);
    let levels = order - 2 - lane_rows;
    // Level `l` holds the column sums over all rows but the last and those of the first `l` bits of a step.
    let mut stack = [[[zero; K]; MOST_ROWS]; MOST_ROWS - 2];
    let mut lane_signs = Lanes::<S>::from_fn(simd, |lane| f64::from(lane >> lane_rows == 0));
    for j in 0..order {
        stack[levels][j] = entry(simd, entries[0][j]);
    }
    for bit in 0..lane_rows {
        let signs = Lanes::<S>::from_fn(simd, |lane| sign(lane, bit));
        lane_signs *= signs;
        for (sum, &parts) in stack[levels].iter_mut().zip(&entries[1 + bit][..order]) {
            *sum = add_signed::<S, K>(*sum, entry(simd, parts), signs);
        }
    }

    let (mut total, mut sizes, mut slopes) = ([zero; K], zero, zero);
    for step in 0..1_usize << levels {
        let changed = if step == 0 { levels } else { step.trailing_zeros() as usize + 1 };
        for level in (0..changed).rev() {
            let signs = Lanes::<S>::splat(simd, sign(step, level));
            let (below, above) = stack.split_at_mut(level + 1);
            let row = &entries[1 + lane_rows + level][..order];
            for ((sum, &above), &parts) in below[level].iter_mut().zip(&above[0]).zip(row) {
                *sum = add_signed::<S, K>(above, entry(simd, parts), signs);
            }
        }
        let last = &entries[order - 1];
        let first = entry(simd, last[0]);
        let mut terms = [ring.add::<S>(stack[0][0], first), ring.sub::<S>(stack[0][0], first)];
        let mut slope = [Lanes::<S>::splat(simd, reach[0]); 2];
        for ((&sum, &parts), &reach) in stack[0][1..].iter().zip(&last[1..]).zip(&reach[1..]) {
            let own = entry(simd, parts);
            let sums = [ring.add::<S>(sum, own), ring.sub::<S>(sum, own)];
            for side in 0..2 {
                let moved = size_of_number::<S, K>(terms[side]) * reach;
                slope[side] = slope[side].mul_add(size_of_number::<S, K>(sums[side]), moved);
                terms[side] = ring.mul::<S>(terms[side], sums[side]);
            }
        }
        let signs = lane_signs * sign(step.count_ones() as usize, 0);
        total = add_signed::<S, K>(total, ring.sub::<S>(terms[0], terms[1]), signs);
        sizes += size_of_number::<S, K>(terms[0]) + size_of_number::<S, K>(terms[1]);
        slopes += slope[0] + slope[1];
    }
    let imaginary = if K == 1 { 0.0 } else { total[K - 1].reduce_sum() };
    Sums {
        value: Complex::new(total[0].reduce_sum(), imaginary),
        size: (sizes * lane_signs.abs()).reduce_sum(),
        slope: (slopes * lane_signs.abs()).reduce_sum(),
    }
}
