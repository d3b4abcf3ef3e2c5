use std::ops::Range;

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, Par};

use crate::{Real, RowMatrix, View, parallel, simd};

/// Rows in the block that one thread multiplies.
const BLOCK_ROWS: usize = 256;

/// The product `left * right`, on threads where it is large.
///
/// # Panics
/// If the shapes do not fit.
pub fn multiply<T: Real>(left: View<'_, T>, right: View<'_, T>) -> RowMatrix<T> {
    let columns = right.ncols();
    let mut product = RowMatrix::zeros(left.nrows(), columns);
    product.for_each_block(BLOCK_ROWS, left.nrows() * left.ncols() * columns, |first, block| {
        multiply_add(block, columns, 1.0, left.rows(first..first + block.len() / columns), right);
    });
    product
}

/// Adds `scale * left * right` to the matrix in `target`, whose rows start `stride` apart. It
/// runs on the calling thread.
///
/// # Panics
/// If the shapes do not fit.
pub fn multiply_add<T: Real>(
    target: &mut [T],
    stride: usize,
    scale: f64,
    left: View<'_, T>,
    right: View<'_, T>,
) {
    if let (Some(left), Some(right)) = (left.downcast(), right.downcast()) {
        multiply_add_f32(bytemuck::cast_slice_mut(target), stride, scale as f32, left, right);
    } else if let (Some(left), Some(right)) = (left.downcast(), right.downcast()) {
        multiply_add_f64(bytemuck::cast_slice_mut(target), stride, scale, left, right);
    }
}

/// Not generic, so that faer's kernels are compiled here and not again in every caller.
macro_rules! multiply_add_for {
    ($name:ident, $real:ty) => {
        fn $name(
            target: &mut [$real],
            stride: usize,
            scale: $real,
            left: View<'_, $real>,
            right: View<'_, $real>,
        ) {
            let target = by_rows(target, left.nrows(), right.ncols(), stride);
            faer::linalg::matmul::matmul(
                target,
                Accum::Add,
                left.to_faer(),
                right.to_faer(),
                scale,
                Par::Seq,
            );
        }
    };
}
multiply_add_for!(multiply_add_f32, f32);
multiply_add_for!(multiply_add_f64, f64);

/// faer's own constructor for strided rows sets the strides of columns.
pub(super) fn by_rows<T>(
    values: &mut [T],
    rows: usize,
    columns: usize,
    stride: usize,
) -> MatMut<'_, T> {
    MatMut::from_column_major_slice_with_stride_mut(values, columns, rows, stride).transpose_mut()
}

/// BᵀB for a tall matrix B that is never held whole: `block` makes a range of its rows.
pub fn cross_product(
    rows: usize,
    columns: usize,
    block: &(dyn Fn(Range<usize>) -> RowMatrix + Sync),
) -> RowMatrix {
    // Each part holds a whole product, so wide matrices get fewer parts.
    let parts = ((1 << 24) / (columns * columns).max(1)).clamp(2, 16);
    let part_rows = rows.div_ceil(parts).max(BLOCK_ROWS);
    let partial_sums = parallel::map_ranges(rows, part_rows, rows * columns * columns, |part| {
        let mut sum = RowMatrix::zeros(columns, columns);
        for first in part.clone().step_by(BLOCK_ROWS) {
            let block = block(first..part.end.min(first + BLOCK_ROWS));
            let block = block.view().to_faer();
            triangular::matmul(
                MatMut::from_column_major_slice_mut(sum.as_mut_slice(), columns, columns),
                BlockStructure::TriangularLower,
                Accum::Add,
                block.transpose(),
                BlockStructure::Rectangular,
                block,
                BlockStructure::Rectangular,
                1.0,
                Par::Seq,
            );
        }
        sum
    });
    let mut upper = RowMatrix::zeros(columns, columns);
    for sum in &partial_sums {
        simd::add_scaled(upper.as_mut_slice(), 1.0, sum.as_slice());
    }
    RowMatrix::from_fn(columns, columns, |row, column| upper[(row.min(column), row.max(column))])
}
