#![expect(
    unsafe_code,
    reason = "a strided view has no slice to borrow, and copying 100,000 embeddings would take \
              ten times as long as selecting from them"
)]

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::{Index, Range};

use nalgebra::{DMatrixView, Dim, Dyn, Matrix, MatrixView, RawStorage};

use crate::{Error, Real, simd};

/// Borrows a buffer that holds one row after another as an nalgebra view, without a copy.
///
/// Pass the view to Latentia, but do no nalgebra arithmetic on it: version 0.35 reads out of
/// bounds on this layout.
///
/// # Errors
/// [`Error::BufferLength`] unless `values` has exactly `rows * columns` entries.
pub fn row_major<T: Real>(
    values: &[T],
    rows: usize,
    columns: usize,
) -> Result<DMatrixView<'_, T, Dyn, Dyn>, Error> {
    if rows.checked_mul(columns) != Some(values.len()) {
        return Err(Error::BufferLength { len: values.len(), rows, columns });
    }
    let (row_stride, column_stride) = if values.is_empty() { (0, 0) } else { (columns, 1) };
    // SAFETY: the last entry, if there is one, lies at `rows * columns - 1`, inside `values`.
    Ok(unsafe {
        DMatrixView::from_slice_with_strides_unchecked(
            values,
            0,
            rows,
            columns,
            row_stride,
            column_stride,
        )
    })
}

/// A borrowed matrix in any layout: by row, by column or strided.
///
/// Entry points take `impl Into<View>`, which accepts a reference to any nalgebra matrix and any
/// nalgebra view.
#[derive(Debug, Clone, Copy)]
pub struct View<'a, T> {
    // Invariant: for `i < rows` and `j < columns`, the entry at `i * row_stride +
    // j * column_stride` from `start` can be read for `'a`. The gaps may belong to someone else.
    start: *const T,
    rows: usize,
    columns: usize,
    row_stride: usize,
    column_stride: usize,
    borrow: PhantomData<&'a T>,
}

// SAFETY: a view only reads, as a `&[T]` does.
unsafe impl<T: Sync> Send for View<'_, T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for View<'_, T> {}

impl<'a, T: Real> View<'a, T> {
    /// Views the first `columns` entries of each of `rows` rows that start `stride` apart.
    ///
    /// # Panics
    /// If `values` is too short.
    pub fn of_rows(values: &'a [T], rows: usize, columns: usize, stride: usize) -> Self {
        let end = rows.saturating_sub(1).saturating_mul(stride).saturating_add(columns);
        assert!(rows == 0 || columns == 0 || end <= values.len(), "the buffer is too short");
        Self {
            start: values.as_ptr(),
            rows,
            columns,
            row_stride: stride,
            column_stride: 1,
            borrow: PhantomData,
        }
    }

    /// The callers bind `'a` to the borrow that keeps the matrix's entries alive.
    fn of_matrix<R: Dim, C: Dim, S: RawStorage<T, R, C>>(matrix: &Matrix<T, R, C, S>) -> Self {
        let ((rows, columns), (row_stride, column_stride)) = (matrix.shape(), matrix.strides());
        Self {
            start: matrix.as_ptr(),
            rows,
            columns,
            row_stride,
            column_stride,
            borrow: PhantomData,
        }
    }

    /// The number of rows.
    pub fn nrows(self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn ncols(self) -> usize {
        self.columns
    }

    /// The same entries with rows and columns exchanged.
    pub fn transpose(self) -> Self {
        Self {
            rows: self.columns,
            columns: self.rows,
            row_stride: self.column_stride,
            column_stride: self.row_stride,
            ..self
        }
    }

    /// For a symmetric matrix: itself or its transpose, whichever has its rows in one piece.
    pub fn symmetric_by_rows(self) -> Self {
        if self.has_contiguous_rows() { self } else { self.transpose() }
    }

    /// A range of the rows.
    ///
    /// # Panics
    /// If the range reaches outside the matrix.
    pub fn rows(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.rows, "rows out of range");
        Self {
            start: self.start.wrapping_add(range.start * self.row_stride),
            rows: range.len(),
            ..self
        }
    }

    /// A range of the columns.
    ///
    /// # Panics
    /// If the range reaches outside the matrix.
    pub fn columns(self, range: Range<usize>) -> Self {
        self.transpose().rows(range).transpose()
    }

    /// Copies a row into `out`, converting its type.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline(always)]
    pub fn copy_row<U: Real>(self, row: usize, out: &mut [U]) {
        if self.has_contiguous_rows() {
            for (out, &value) in out.iter_mut().zip(self.contiguous_row(row)) {
                *out = U::nearest(value.into());
            }
        } else {
            for (column, out) in out.iter_mut().enumerate() {
                *out = U::nearest(self[(row, column)].into());
            }
        }
    }

    /// The largest absolute value.
    ///
    /// # Errors
    /// [`Error::NotFinite`] for the first entry that is NaN or infinite.
    pub fn largest_magnitude(self) -> Result<f64, Error> {
        let mut largest = 0.0;
        for row in 0..self.rows {
            for column in 0..self.columns {
                let value: f64 = self[(row, column)].into();
                if !value.is_finite() {
                    return Err(Error::NotFinite { row, column, value });
                }
                if value.abs() > largest {
                    largest = value.abs();
                }
            }
        }
        Ok(largest)
    }

    /// The number of rows, which must be that of the columns.
    ///
    /// # Errors
    /// [`Error::NotSquare`].
    pub fn order(self) -> Result<usize, Error> {
        if self.rows != self.columns {
            return Err(Error::NotSquare { rows: self.rows, columns: self.columns });
        }
        Ok(self.rows)
    }

    #[inline]
    pub(crate) fn has_contiguous_rows(self) -> bool {
        self.column_stride == 1 || self.columns <= 1
    }

    #[inline]
    pub(crate) fn contiguous_row(self, row: usize) -> &'a [T] {
        assert!(row < self.rows && self.has_contiguous_rows());
        if self.columns == 0 {
            return &[];
        }
        // SAFETY: the row exists and has no gaps, so the invariant covers the whole slice.
        unsafe { std::slice::from_raw_parts(self.start.add(row * self.row_stride), self.columns) }
    }

    /// The chosen rows as slices: borrowed if layout and type allow, else copied into `scratch`.
    pub(crate) fn gather<'s, U: Real>(self, rows: &[usize], scratch: &'s mut Vec<U>) -> Vec<&'s [U]>
    where
        'a: 's,
    {
        if let Some(view) = self.downcast::<U>().filter(|view| view.has_contiguous_rows()) {
            return rows.iter().map(|&row| view.contiguous_row(row)).collect();
        }
        let span = |position: usize| position * self.columns..(position + 1) * self.columns;
        scratch.resize(rows.len() * self.columns, U::default());
        if self.has_contiguous_rows() {
            simd::vectorized(
                #[inline(always)]
                || {
                    for (position, &row) in rows.iter().enumerate() {
                        self.copy_row(row, &mut scratch[span(position)]);
                    }
                },
            );
        } else {
            for column in 0..self.columns {
                for (out, &row) in scratch[column..].iter_mut().step_by(self.columns).zip(rows) {
                    *out = U::nearest(self[(row, column)].into());
                }
            }
        }
        (0..rows.len()).map(|position| &scratch[span(position)]).collect()
    }

    /// This view, if `U` is `T`.
    pub fn downcast<U: Real>(self) -> Option<View<'a, U>> {
        let Self { start, rows, columns, row_stride, column_stride, .. } = self;
        (TypeId::of::<T>() == TypeId::of::<U>()).then_some(View {
            start: start.cast(),
            rows,
            columns,
            row_stride,
            column_stride,
            borrow: PhantomData,
        })
    }

    #[cfg(feature = "faer")]
    pub(crate) fn to_faer(self) -> faer::MatRef<'a, T> {
        let (down, across) = (self.row_stride as isize, self.column_stride as isize);
        // SAFETY: faer asks for exactly this type's invariant.
        unsafe { faer::MatRef::from_raw_parts(self.start, self.rows, self.columns, down, across) }
    }
}

impl<T> Index<(usize, usize)> for View<'_, T> {
    type Output = T;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &T {
        assert!(row < self.rows && column < self.columns, "entry out of range");
        // SAFETY: the entry exists, so the invariant covers it.
        unsafe { &*self.start.add(row * self.row_stride + column * self.column_stride) }
    }
}

impl<'a, T: Real, R: Dim, C: Dim, S: RawStorage<T, R, C>> From<&'a Matrix<T, R, C, S>>
    for View<'a, T>
{
    fn from(matrix: &'a Matrix<T, R, C, S>) -> Self {
        Self::of_matrix(matrix)
    }
}

impl<'a, T: Real, R: Dim, C: Dim, RStride: Dim, CStride: Dim>
    From<MatrixView<'a, T, R, C, RStride, CStride>> for View<'a, T>
{
    fn from(view: MatrixView<'a, T, R, C, RStride, CStride>) -> Self {
        Self::of_matrix(&view)
    }
}
