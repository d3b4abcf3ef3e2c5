//! A caller's matrix of either precision. Public functions are thin shells that make one, so that
//! their bodies are compiled once, here, and not again in every program that calls them.

use std::ops::Range;

use linalg_core::{Error, Real, RowMatrix, View};

#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    Single(View<'a, f32>),
    Double(View<'a, f64>),
}

macro_rules! either {
    ($input:expr, $view:ident => $body:expr) => {
        match $input {
            $crate::input::Input::Single($view) => $body,
            $crate::input::Input::Double($view) => $body,
        }
    };
}
pub(crate) use either;

impl<'a> Input<'a> {
    pub(crate) fn of<T: Real>(matrix: impl Into<View<'a, T>>) -> Self {
        let view = matrix.into();
        let double = || Self::Double(view.downcast().expect("a real is `f32` or `f64`"));
        view.downcast().map_or_else(double, Self::Single)
    }

    #[inline(always)]
    pub(crate) fn nrows(self) -> usize {
        either!(self, view => view.nrows())
    }

    #[inline(always)]
    pub(crate) fn ncols(self) -> usize {
        either!(self, view => view.ncols())
    }

    /// The gap between 1 and the next number of its type.
    pub(crate) fn epsilon(self) -> f64 {
        if matches!(self, Self::Single(_)) { f32::EPSILON.into() } else { f64::EPSILON }
    }

    #[inline(always)]
    pub(crate) fn get(self, row: usize, column: usize) -> f64 {
        either!(self, view => widen(view[(row, column)]))
    }

    pub(crate) fn rows(self, range: Range<usize>) -> Self {
        either!(self, view => Self::of(view.rows(range)))
    }

    pub(crate) fn transpose(self) -> Self {
        either!(self, view => Self::of(view.transpose()))
    }

    #[inline(always)]
    pub(crate) fn copy_row(self, row: usize, out: &mut [f64]) {
        either!(self, view => view.copy_row(row, out));
    }

    pub(crate) fn to_rows(self) -> RowMatrix {
        either!(self, view => RowMatrix::from_view(view))
    }

    pub(crate) fn largest_magnitude(self) -> Result<f64, Error> {
        either!(self, view => view.largest_magnitude())
    }
}

#[inline(always)]
pub(crate) fn widen(value: impl Real) -> f64 {
    value.into()
}
