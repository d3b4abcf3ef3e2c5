use std::ops::Range;

use crate::{Error, Real, RowMatrix, View};

/// A [`View`] of either precision.
///
/// A generic function that makes one and hands it on has its body compiled once, in its own crate,
/// and not again in every program that calls it.
#[derive(Debug, Clone, Copy)]
pub enum AnyView<'a> {
    /// Entries of `f32`.
    Single(View<'a, f32>),
    /// Entries of `f64`.
    Double(View<'a, f64>),
}

/// Evaluates `$body` with `$view` bound to the [`View`] inside an [`AnyView`].
#[macro_export]
macro_rules! with_view {
    ($any:expr, $view:ident => $body:expr) => {
        match $any {
            $crate::AnyView::Single($view) => $body,
            $crate::AnyView::Double($view) => $body,
        }
    };
}

impl<'a> AnyView<'a> {
    /// Borrows a matrix.
    pub fn of<T: Real>(matrix: impl Into<View<'a, T>>) -> Self {
        let view = matrix.into();
        let double = || Self::Double(view.downcast().expect("a real is `f32` or `f64`"));
        view.downcast().map_or_else(double, Self::Single)
    }

    /// The number of rows.
    #[inline(always)]
    pub fn nrows(self) -> usize {
        with_view!(self, view => view.nrows())
    }

    /// The number of columns.
    #[inline(always)]
    pub fn ncols(self) -> usize {
        with_view!(self, view => view.ncols())
    }

    /// The numbers of rows and of columns.
    pub fn shape(self) -> (usize, usize) {
        (self.nrows(), self.ncols())
    }

    /// The gap between 1 and the next number of its type.
    pub fn epsilon(self) -> f64 {
        if matches!(self, Self::Single(_)) { f32::EPSILON.into() } else { f64::EPSILON }
    }

    /// One entry. It panics if there is none at that place.
    #[inline(always)]
    pub fn get(self, row: usize, column: usize) -> f64 {
        match self {
            Self::Single(view) => view[(row, column)].into(),
            Self::Double(view) => view[(row, column)],
        }
    }

    /// As [`View::rows`].
    pub fn rows(self, range: Range<usize>) -> Self {
        with_view!(self, view => Self::of(view.rows(range)))
    }

    /// As [`View::transpose`].
    pub fn transpose(self) -> Self {
        with_view!(self, view => Self::of(view.transpose()))
    }

    /// As [`View::copy_row`].
    #[inline(always)]
    pub fn copy_row(self, row: usize, out: &mut [f64]) {
        with_view!(self, view => view.copy_row(row, out));
    }

    /// As [`View::largest_magnitude`].
    pub fn largest_magnitude(self) -> Result<f64, Error> {
        with_view!(self, view => view.largest_magnitude())
    }

    /// A copy in `f64`.
    pub fn to_rows(self) -> RowMatrix {
        with_view!(self, view => RowMatrix::from_view(view))
    }

    /// A copy of the chosen rows. It panics if one does not exist.
    pub fn select_rows(self, rows: &[usize]) -> RowMatrix {
        let mut chosen = RowMatrix::zeros(rows.len(), self.ncols());
        rows.iter().enumerate().for_each(|(index, &row)| self.copy_row(row, chosen.row_mut(index)));
        chosen
    }
}
