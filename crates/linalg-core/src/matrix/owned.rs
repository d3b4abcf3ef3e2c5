use std::ops::{Index, IndexMut};

use nalgebra::DMatrix;

use crate::{Real, View, parallel};

const CACHE_LINE: usize = 64;

/// An owned matrix that holds one row after another, starting on a cache line.
#[derive(Debug)]
pub struct RowMatrix<T = f64> {
    storage: Vec<T>,
    offset: usize,
    rows: usize,
    columns: usize,
}

impl<T: Real> RowMatrix<T> {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let slack = CACHE_LINE / size_of::<T>();
        let mut storage = vec![T::default(); rows * columns + slack];
        ask_for_huge_pages(bytemuck::cast_slice_mut(&mut storage));
        let offset = storage.as_ptr().align_offset(CACHE_LINE).min(slack);
        Self { storage, offset, rows, columns }
    }

    /// The matrix whose entries are `entry(row, column)`.
    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> T) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        for row in 0..rows {
            for (column, value) in matrix.row_mut(row).iter_mut().enumerate() {
                *value = entry(row, column);
            }
        }
        matrix
    }

    /// A copy of a view, converting its type.
    pub fn from_view<U: Real>(view: View<'_, U>) -> Self {
        let mut matrix = Self::zeros(view.nrows(), view.ncols());
        if view.has_contiguous_rows() || !view.transpose().has_contiguous_rows() {
            (0..view.nrows()).for_each(|row| view.copy_row(row, matrix.row_mut(row)));
        } else {
            matrix.fill_from_columns(view.transpose());
        }
        matrix
    }

    /// Several columns at a time, so that each cache line is read and written once.
    fn fill_from_columns<U: Real>(&mut self, columns: View<'_, U>) {
        const GROUP: usize = 8;
        const BLOCK_ROWS: usize = 64;
        let (width, whole) = (self.columns, self.columns / GROUP * GROUP);
        for (index, block) in self.as_mut_slice().chunks_mut(BLOCK_ROWS * width).enumerate() {
            let part = |column| &columns.contiguous_row(column)[index * BLOCK_ROWS..];
            let rows = block.len() / width;
            for first in (0..whole).step_by(GROUP) {
                let group: [&[U]; GROUP] = std::array::from_fn(|at| &part(first + at)[..rows]);
                for row in 0..rows {
                    let values = group.map(|column| T::nearest(column[row].into()));
                    block[row * width + first..][..GROUP].copy_from_slice(&values);
                }
            }
            for column in whole..width {
                for (out, &value) in block[column..].iter_mut().step_by(width).zip(part(column)) {
                    *out = T::nearest(value.into());
                }
            }
        }
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn ncols(&self) -> usize {
        self.columns
    }

    /// All entries, row after row.
    #[inline]
    pub fn as_slice(&self) -> &[T] {
        &self.storage[self.offset..][..self.rows * self.columns]
    }

    /// All entries, row after row.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.storage[self.offset..][..self.rows * self.columns]
    }

    /// One row.
    #[inline]
    pub fn row(&self, row: usize) -> &[T] {
        &self.as_slice()[row * self.columns..][..self.columns]
    }

    /// One row.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        let columns = self.columns;
        &mut self.as_mut_slice()[row * columns..][..columns]
    }

    /// The first `count` rows.
    pub fn first_rows(&self, count: usize) -> Vec<&[T]> {
        (0..count).map(|row| self.row(row)).collect()
    }

    /// Borrows the matrix.
    pub fn view(&self) -> View<'_, T> {
        View::of_rows(self.as_slice(), self.rows, self.columns, self.columns)
    }

    /// A copy as an nalgebra matrix.
    pub fn to_matrix(&self) -> DMatrix<T> {
        DMatrix::from_row_slice(self.rows, self.columns, self.as_slice())
    }

    /// Calls `task` with the first row's number and the entries of each block of `block_rows`
    /// rows, on threads if `work` multiply-adds deserve them.
    pub fn for_each_block(
        &mut self,
        block_rows: usize,
        work: usize,
        task: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let columns = self.columns;
        parallel::for_each_chunk(
            self.as_mut_slice(),
            block_rows * columns,
            work,
            |start, block| {
                task(start / columns, block);
            },
        );
    }
}

/// Only a hint: the kernel may ignore it.
fn ask_for_huge_pages(_bytes: &mut [u8]) {
    #[cfg(target_os = "linux")]
    if _bytes.len() >= 4 << 20 {
        const LARGEST_PAGE: usize = 1 << 16;
        let skipped = _bytes.as_ptr().align_offset(LARGEST_PAGE).min(_bytes.len());
        let pages = &mut _bytes[skipped..];
        #[expect(
            unsafe_code,
            reason = "faults on small pages took a third of the time of a dense draw"
        )]
        // SAFETY: the range is ours, and this advice changes neither its contents nor its mapping.
        unsafe {
            libc::madvise(
                pages.as_mut_ptr().cast(),
                pages.len() / LARGEST_PAGE * LARGEST_PAGE,
                libc::MADV_HUGEPAGE,
            );
        }
    }
}

impl<T: Real> Clone for RowMatrix<T> {
    fn clone(&self) -> Self {
        Self::from_view(self.view())
    }
}

impl<T: Real> Index<(usize, usize)> for RowMatrix<T> {
    type Output = T;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &T {
        &self.row(row)[column]
    }
}

impl<T: Real> IndexMut<(usize, usize)> for RowMatrix<T> {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut T {
        &mut self.row_mut(row)[column]
    }
}

impl<'a, T: Real> From<&'a RowMatrix<T>> for View<'a, T> {
    fn from(matrix: &'a RowMatrix<T>) -> Self {
        matrix.view()
    }
}
