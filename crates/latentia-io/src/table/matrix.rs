//! The storage behind a table's values.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::{DMatrixView, Dyn, Scalar};

use super::Values;
use crate::error::Result;
use crate::source::{Bytes, reserve};

/// Floats that are either in a vector or in raw bytes, such as those of their file.
#[derive(Debug)]
pub(crate) enum Buffer {
    F32(Vec<f32>),
    F64(Vec<f64>),
    /// The range is aligned for its type, and in this machine's byte order.
    RawF32(Arc<Bytes>, Range<usize>),
    RawF64(Arc<Bytes>, Range<usize>),
}

/// The shape of a dense matrix, and its order in memory.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) nrows: usize,
    pub(crate) ncols: usize,
    pub(crate) row_major: bool,
}

impl Shape {
    pub(crate) fn by_row(nrows: usize, ncols: usize) -> Self {
        Self { nrows, ncols, row_major: true }
    }

    pub(crate) fn transposed(self) -> Self {
        Self { nrows: self.ncols, ncols: self.nrows, row_major: !self.row_major }
    }

    /// The steps to the next row and to the next column.
    pub(crate) fn strides(self) -> (usize, usize) {
        if self.row_major { (self.ncols, 1) } else { (1, self.nrows) }
    }

    pub(crate) fn view<T: Scalar>(self, values: &[T]) -> DMatrixView<'_, T, Dyn, Dyn> {
        let (down, across) = self.strides();
        DMatrixView::from_slice_with_strides(values, self.nrows, self.ncols, down, across)
    }
}

/// An immutable matrix whose clones share their values.
#[derive(Debug, Clone)]
pub(crate) struct Matrix {
    buffer: Arc<Buffer>,
    pub(crate) shape: Shape,
}

impl Matrix {
    pub(crate) fn new(buffer: Buffer, shape: Shape) -> Self {
        Self { buffer: Arc::new(buffer), shape }
    }

    pub(crate) fn values(&self) -> Values<'_> {
        use bytemuck::cast_slice;
        let shape = self.shape;
        match &*self.buffer {
            Buffer::F32(values) => Values::F32(shape.view(values)),
            Buffer::F64(values) => Values::F64(shape.view(values)),
            Buffer::RawF32(bytes, range) => {
                Values::F32(shape.view(cast_slice(&bytes[range.clone()])))
            }
            Buffer::RawF64(bytes, range) => {
                Values::F64(shape.view(cast_slice(&bytes[range.clone()])))
            }
        }
    }

    /// A row-major matrix of the same precision, with `map` applied to each of `rows`.
    pub(crate) fn map_rows(
        &self,
        rows: impl ExactSizeIterator<Item = usize>,
        ncols: usize,
        map: impl Fn(&[f64], &mut [f64]),
    ) -> Result<Self> {
        let (values, shape) = (self.values(), Shape::by_row(rows.len(), ncols));
        let (mut old, mut new) = (vec![0.0; self.shape.ncols], vec![0.0; ncols]);
        let single = matches!(values, Values::F32(_));
        let (mut singles, mut doubles) = (Vec::new(), Vec::new());
        if single {
            singles = reserve(shape.nrows * ncols)?;
        } else {
            doubles = reserve(shape.nrows * ncols)?;
        }
        for row in rows {
            values.copy_row(row, &mut old);
            map(&old, &mut new);
            if single {
                singles.extend(new.iter().map(|&x| x as f32));
            } else {
                doubles.extend_from_slice(&new);
            }
        }
        let buffer = if single { Buffer::F32(singles) } else { Buffer::F64(doubles) };
        Ok(Self::new(buffer, shape))
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Result<Self> {
        self.map_rows(rows.iter().copied(), self.shape.ncols, |old, new| new.copy_from_slice(old))
    }

    pub(crate) fn select_columns(&self, columns: &[usize]) -> Result<Self> {
        if columns.iter().copied().eq(0..self.shape.ncols) {
            return Ok(self.clone());
        }
        self.map_rows(0..self.shape.nrows, columns.len(), |old, new| {
            new.iter_mut().zip(columns).for_each(|(slot, &j)| *slot = old[j]);
        })
    }

    /// Replaces each value by a function of its column and itself.
    pub(crate) fn map(&self, map: impl Fn(usize, f64) -> f64) -> Result<Self> {
        self.map_rows(0..self.shape.nrows, self.shape.ncols, |old, new| {
            new.iter_mut().enumerate().for_each(|(j, slot)| *slot = map(j, old[j]));
        })
    }
}
