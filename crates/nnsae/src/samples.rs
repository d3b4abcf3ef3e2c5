//! Checks and arithmetic on blocks of samples, which all the rules share.

use linalg_core::checks::check_length;
use linalg_core::{Real, RowMatrix, View, dense, parallel, simd};
use rand::rngs::ChaCha8Rng;

use crate::error::Error;

/// Checks that `data` has `columns` columns of values from 0 to `limit`. Errors count its rows from
/// `first_row`.
pub(crate) fn check<T: Real>(
    data: View<'_, T>,
    columns: usize,
    limit: f64,
    first_row: usize,
) -> Result<(), Error> {
    check_length("columns", data.ncols(), columns)?;
    let range = T::default()..=T::nearest(limit);
    let outcomes = parallel::map_ranges(data.nrows(), 1024, data.nrows() * columns, |rows| {
        let mut values = vec![T::default(); columns];
        for row in rows {
            data.copy_row(row, &mut values);
            let is_sound = simd::vectorized(
                #[inline(always)]
                || {
                    let (low, high) = (*range.start(), *range.end());
                    values.iter().fold(true, |all, &value| all & (value >= low) & (value <= high))
                },
            );
            if is_sound {
                continue;
            }
            let column = values.iter().take_while(|value| range.contains(value)).count();
            let (row, value): (_, f64) = (first_row + row, values[column].into());
            return Err(match value {
                _ if !value.is_finite() => {
                    linalg_core::Error::NotFinite { row, column, value }.into()
                }
                ..0.0 => Error::Negative { row, column, value },
                _ => Error::TooLarge { row, column, value, limit },
            });
        }
        Ok(())
    });
    outcomes.into_iter().collect()
}

/// The largest value, or 0 if none is positive.
pub(crate) fn peak<T: Real>(values: &[T]) -> f64 {
    const LANES: usize = 32;
    let larger = |first: T, second: T| if second > first { second } else { first };
    let (groups, rest) = values.as_chunks::<LANES>();
    let mut peaks = [T::default(); LANES];
    simd::vectorized(
        #[inline(always)]
        || {
            for group in groups {
                peaks.iter_mut().zip(group).for_each(|(peak, &value)| *peak = larger(*peak, value));
            }
        },
    );
    peaks.iter().chain(rest).fold(T::default(), |peak, &value| larger(peak, value)).into()
}

/// Divides by a positive number whose reciprocal may be too large for `T`.
pub(crate) fn divide<T: Real>(values: &mut [T], divisor: f64) {
    if (1e-30..1e30).contains(&divisor) {
        simd::scale(values, T::nearest(divisor.recip()));
    } else {
        values.iter_mut().for_each(|value| *value = T::nearest((*value).into() / divisor));
    }
}

/// Cuts to zero whatever is negative, or so small that products of it would be subnormal and slow.
pub(crate) fn rectify<T: Real>(values: &mut [T], floor: f64) {
    let floor = T::nearest(floor);
    simd::vectorized(
        #[inline(always)]
        || {
            for value in values {
                *value = if *value > floor { *value } else { T::default() };
            }
        },
    );
}

/// `left * right`, in blocks small enough that one batch can use several threads.
pub(crate) fn product<T: Real>(left: View<'_, T>, right: View<'_, T>) -> RowMatrix<T> {
    let mut target = RowMatrix::zeros(left.nrows(), right.ncols());
    add_product(&mut target, 1.0, left, right);
    target
}

/// Adds `scale * left * right` to the top left corner of `target`.
pub(crate) fn add_product<T: Real>(
    target: &mut RowMatrix<T>,
    scale: f64,
    left: View<'_, T>,
    right: View<'_, T>,
) {
    let (rows, stride) = (left.nrows(), target.ncols());
    let work = rows * left.ncols() * right.ncols();
    let block_rows = rows.div_ceil(2).clamp(32, 128);
    let target = &mut target.as_mut_slice()[..rows * stride];
    parallel::for_each_chunk(target, block_rows * stride, work / 4, |start, block| {
        let rows = start / stride..(start + block.len()) / stride;
        dense::multiply_add(block, stride, scale, left.rows(rows), right);
    });
}

/// What random numbers are for.
#[derive(Clone, Copy)]
pub(crate) enum Draw {
    Weights,
    Order,
    Reservoir,
}

impl Draw {
    pub(crate) fn rng(self, seed: u64) -> ChaCha8Rng {
        linalg_core::parallel::stream(seed, self as u64)
    }
}
