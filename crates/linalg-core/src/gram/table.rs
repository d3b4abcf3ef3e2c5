use crate::{Real, RowMatrix, View};

/// A caller's matrix of either type, or a rescaled copy of it. Code that takes one is compiled once.
pub(super) enum Table<'a> {
    Single(View<'a, f32>),
    Double(View<'a, f64>),
    Owned(RowMatrix),
}

/// Evaluates `$body` with `$view` bound to the table's view, whatever its type.
macro_rules! with_view {
    ($table:expr, $view:ident => $body:expr) => {
        match $table {
            &Table::Single($view) => $body,
            &Table::Double($view) => $body,
            Table::Owned(matrix) => {
                let $view = matrix.view();
                $body
            }
        }
    };
}
pub(super) use with_view;

impl<'a> Table<'a> {
    pub(super) fn new<T: Real>(view: View<'a, T>) -> Self {
        let (single, double) =
            (view.downcast().map(Self::Single), view.downcast().map(Self::Double));
        single.or(double).expect("only f32 and f64 are Real")
    }

    pub(super) fn nrows(&self) -> usize {
        with_view!(self, view => view.nrows())
    }

    pub(super) fn ncols(&self) -> usize {
        with_view!(self, view => view.ncols())
    }

    pub(super) fn epsilon(&self) -> f64 {
        if matches!(self, Self::Single(_)) { f32::EPSILON.into() } else { f64::EPSILON }
    }

    pub(super) fn gather<'s, U: Real>(
        &'s self,
        rows: &[usize],
        scratch: &'s mut Vec<U>,
    ) -> Vec<&'s [U]> {
        with_view!(self, view => view.gather(rows, scratch))
    }

    /// A copy with each row multiplied by `scale(row)`.
    pub(super) fn rescaled(&self, scale: impl Fn(usize) -> f64) -> Self {
        let mut copy: RowMatrix = with_view!(self, view => RowMatrix::from_view(view));
        for row in 0..copy.nrows() {
            let scale = scale(row);
            copy.row_mut(row).iter_mut().for_each(|value| *value *= scale);
        }
        Self::Owned(copy)
    }
}
