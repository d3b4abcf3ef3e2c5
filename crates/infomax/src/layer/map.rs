//! Affine maps of samples, in blocks that stay in the cache.

use std::sync::atomic::{AtomicBool, Ordering};

use linalg_core::checks::check_length;
use linalg_core::{AnyView, Real, RowMatrix, View, dense, parallel, simd};
use nalgebra::DMatrix;

use crate::Error;

pub(super) const BLOCK_ROWS: usize = 256;

struct Map<'a> {
    center: &'a [f64],
    matrix: &'a DMatrix<f64>,
    offset: &'a [f64],
}

/// `matrix` (x - `center`) + `offset` for each row x, worked out in `f64`. An empty centre or offset
/// stands for zeros.
pub(crate) fn map_rows<T: Real>(
    data: AnyView<'_>,
    center: &[f64],
    matrix: &DMatrix<f64>,
    offset: &[f64],
) -> RowMatrix<T> {
    Map { center, matrix, offset }.of(data).0
}

/// [`map_rows`], for data that has not been checked.
pub(crate) fn apply<T: Real>(
    data: AnyView<'_>,
    center: &[f64],
    matrix: &DMatrix<f64>,
    offset: &[f64],
) -> Result<RowMatrix<T>, Error> {
    check_length("columns", data.ncols(), matrix.ncols())?;
    // Any value that is not finite spreads to its whole row, so the input need not be read twice.
    if let (mapped, true) = (Map { center, matrix, offset }).of(data) {
        return Ok(mapped);
    }
    data.largest_magnitude()?;
    Err(Error::Overflow("result"))
}

impl Map<'_> {
    /// The mapped rows, and whether all are finite.
    fn of<T: Real>(&self, data: AnyView<'_>) -> (RowMatrix<T>, bool) {
        let mut mapped = RowMatrix::zeros(data.nrows(), self.matrix.nrows());
        let is_finite =
            self.write(data, bytemuck::cast_slice_mut(mapped.as_mut_slice()), size_of::<T>());
        (mapped, is_finite)
    }

    /// Writes numbers of `size` bytes. It is not generic, so that it is compiled once.
    fn write(&self, data: AnyView<'_>, target: &mut [u8], size: usize) -> bool {
        let (width, all_finite) = (self.matrix.nrows(), AtomicBool::new(true));
        let (row_len, work) = (width * size, data.nrows() * (self.matrix.len() + 64));
        parallel::for_each_chunk(target, BLOCK_ROWS * row_len, work, |start, block| {
            let rows = centered(
                data.rows(start / row_len..(start + block.len()) / row_len),
                self.center,
                &[],
            );
            let mut exact = self.offset.repeat(rows.nrows());
            exact.resize(rows.nrows() * width, 0.0);
            dense::multiply_add(
                &mut exact,
                width,
                1.0,
                rows.view(),
                View::from(self.matrix).transpose(),
            );
            if !if size == size_of::<f32>() {
                round::<f32>(&exact, block)
            } else {
                round::<f64>(&exact, block)
            } {
                all_finite.store(false, Ordering::Relaxed);
            }
        });
        all_finite.into_inner()
    }
}

/// Returns whether all the rounded values are finite.
fn round<T: Real>(exact: &[f64], target: &mut [u8]) -> bool {
    let pairs = bytemuck::cast_slice_mut::<_, T>(target).iter_mut().zip(exact);
    simd::vectorized(
        #[inline(always)]
        || {
            let mut is_finite = true;
            for (value, &exact) in pairs {
                *value = T::nearest(exact);
                is_finite &= *value * T::default() == T::default();
            }
            is_finite
        },
    )
}

pub(super) fn centered(data: AnyView<'_>, center: &[f64], factors: &[f64]) -> RowMatrix {
    let mut block = RowMatrix::zeros(data.nrows(), data.ncols());
    simd::vectorized(
        #[inline(always)]
        || {
            for row in 0..data.nrows() {
                let values = block.row_mut(row);
                data.copy_row(row, values);
                values.iter_mut().zip(center).for_each(|(value, center)| *value -= center);
                values.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
            }
        },
    );
    block
}
