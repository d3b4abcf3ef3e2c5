//! Every row of one list against every row of another.
//!
//! Unlike a matrix product, this takes scattered rows without packing them, and sums each pair in
//! an order that depends only on the rows' length. Equal rows so give equal bits however they are
//! batched, which lets ties be broken by index.

use super::prefetch;
use fearless_simd::{Level, dispatch, prelude::*};

use super::Lanes;
use super::vector::load;
use crate::Real;

/// Rows shorter than this fill too few vectors, so the lanes run across rows instead.
const SHORT_ROW: usize = 24;
/// Left rows in a register tile.
const TILE: usize = 4;

/// Sets `out[j * left.len() + i]` to the inner product of `left[i]` and `right[j]`.
pub fn dots<T: Real>(left: &[&[T]], right: &[&[T]], out: &mut [T]) {
    dispatch!(Level::new(), simd => pairwise::<_, T, false>(simd, left, right, out));
}

/// As [`dots`], for squared Euclidean distances. They come from differences, so an offset in the
/// data costs no digits.
pub(crate) fn squared_distances(left: &[&[f64]], right: &[&[f64]], out: &mut [f64]) {
    dispatch!(Level::new(), simd => pairwise::<_, f64, true>(simd, left, right, out));
}

#[inline(always)]
fn accumulate<S: Simd, V: SimdFloat<S>, const DISTANCE: bool>(sum: V, left: V, right: V) -> V {
    if DISTANCE { (left - right).mul_add(left - right, sum) } else { left.mul_add(right, sum) }
}

#[inline(always)]
fn pairwise<S: Simd, T: Real, const DISTANCE: bool>(
    simd: S,
    left: &[&[T]],
    right: &[&[T]],
    out: &mut [T],
) {
    let Some(len) = right.first().map(|row| row.len()) else {
        return;
    };
    let stride = left.len();
    if len < SHORT_ROW {
        return across_rows::<S, T, DISTANCE>(simd, len, left, right, out);
    }
    let (tiles, rest) = left.as_chunks::<TILE>();
    for (index, rows) in tiles.iter().enumerate() {
        let upcoming = left[(index + 1) * TILE..].first_chunk().unwrap_or(rows);
        strip::<S, T, DISTANCE, TILE>(
            simd,
            rows,
            upcoming,
            right,
            &mut out[index * TILE..],
            stride,
        );
    }
    for (index, &row) in rest.iter().enumerate() {
        let out = &mut out[tiles.len() * TILE + index..];
        let upcoming = rest.get(index + 1).unwrap_or(&row);
        strip::<S, T, DISTANCE, 1>(simd, &[row], &[upcoming], right, out, stride);
    }
}

/// A few left rows against all the right rows, while the `upcoming` ones are fetched.
#[inline(always)]
fn strip<S: Simd, T: Real, const DISTANCE: bool, const ROWS: usize>(
    simd: S,
    left: &[&[T]; ROWS],
    upcoming: &[&[T]; ROWS],
    right: &[&[T]],
    out: &mut [T],
    stride: usize,
) {
    // Only AVX-512 has the registers for a tile of 4 x 4.
    let widest = if ROWS == 1 || Lanes::<T, S>::LEN * size_of::<T>() == 64 { 4 } else { 2 };
    let mut done = 0;
    while done < right.len() {
        let (rest, out) = (&right[done..], &mut out[done * stride..]);
        // Asking for all the upcoming rows at once would stall the first tile, so each takes one.
        let upcoming = if right.len() >= widest * ROWS {
            &[upcoming[done / widest % ROWS]; ROWS]
        } else {
            upcoming
        };
        done += match rest.len().min(widest) {
            1 => tile::<S, T, DISTANCE, ROWS, 1>(simd, left, upcoming, rest, out, stride),
            2 => tile::<S, T, DISTANCE, ROWS, 2>(simd, left, upcoming, rest, out, stride),
            3 => tile::<S, T, DISTANCE, ROWS, 3>(simd, left, upcoming, rest, out, stride),
            _ => tile::<S, T, DISTANCE, ROWS, 4>(simd, left, upcoming, rest, out, stride),
        };
    }
}

/// Returns the number of right rows that it has used.
#[inline(always)]
fn tile<S: Simd, T: Real, const DISTANCE: bool, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    left: &[&[T]; ROWS],
    upcoming: &[&[T]; ROWS],
    right: &[&[T]],
    out: &mut [T],
    stride: usize,
) -> usize {
    let (lanes, len) = (Lanes::<T, S>::LEN, right[0].len());
    // One length for all slices lets the compiler drop the bounds checks.
    let left: [&[T]; ROWS] = std::array::from_fn(|row| &left[row][..len]);
    let right: [&[T]; COLUMNS] = std::array::from_fn(|row| &right[row][..len]);
    let zero = Lanes::<T, S>::splat(simd, T::default());
    let mut sums = [[zero; ROWS]; COLUMNS];
    let mut loaded = [zero; ROWS];
    let mut at = 0;
    while at + lanes <= len {
        for row in 0..ROWS {
            loaded[row] = load(simd, left[row], at);
            prefetch(upcoming[row].as_ptr().wrapping_add(at));
        }
        for column in 0..COLUMNS {
            let other = load(simd, right[column], at);
            for row in 0..ROWS {
                sums[column][row] =
                    accumulate::<S, _, DISTANCE>(sums[column][row], loaded[row], other);
            }
        }
        at += lanes;
    }
    if at < len {
        // The last vector overlaps the one before it; the lanes already counted are zeroed.
        let fresh = <Lanes<T, S> as SimdBase<S>>::Mask::from_bitmask(
            simd,
            u64::MAX << (lanes - (len - at)),
        );
        for row in 0..ROWS {
            loaded[row] = fresh.select(load(simd, left[row], len - lanes), zero);
        }
        for column in 0..COLUMNS {
            let other = fresh.select(load(simd, right[column], len - lanes), zero);
            for row in 0..ROWS {
                sums[column][row] =
                    accumulate::<S, _, DISTANCE>(sums[column][row], loaded[row], other);
            }
        }
    }
    for column in 0..COLUMNS {
        let out = &mut out[column * stride..][..ROWS];
        for row in 0..ROWS {
            out[row] = sums[column][row].reduce_sum();
        }
    }
    COLUMNS
}

/// The path for short rows: one left row a lane.
#[inline(always)]
fn across_rows<S: Simd, T: Real, const DISTANCE: bool>(
    simd: S,
    len: usize,
    left: &[&[T]],
    right: &[&[T]],
    out: &mut [T],
) {
    const GROUP: usize = 32;
    let lanes = Lanes::<T, S>::LEN;
    let mut columns = [[T::default(); GROUP]; SHORT_ROW];
    let columns = &mut columns[..len];
    for (group, rows) in left.chunks(GROUP).enumerate() {
        for (lane, row) in rows.iter().enumerate() {
            for (column, &value) in columns.iter_mut().zip(&row[..len]) {
                column[lane % GROUP] = value;
            }
        }
        for (index, other) in right.iter().enumerate() {
            let out = &mut out[index * left.len() + group * GROUP..][..rows.len()];
            for (part, out) in out.chunks_mut(lanes).enumerate() {
                let mut sum = Lanes::<T, S>::splat(simd, T::default());
                for (column, &value) in columns.iter().zip(*other) {
                    let value = Lanes::<T, S>::splat(simd, value);
                    sum =
                        accumulate::<S, _, DISTANCE>(sum, load(simd, column, part * lanes), value);
                }
                if out.len() == lanes {
                    sum.store_slice(out);
                } else {
                    out.copy_from_slice(&sum.as_slice()[..out.len()]);
                }
            }
        }
    }
}
