use crate::{AnyView, Real, RowMatrix, View, with_view};

/// Up to this many entries, a table whose rows have gaps is copied, since rows are read many times.
const MOST_COPIED: usize = 1 << 21;

/// A caller's matrix, or a copy of it.
pub(super) enum Table<'a> {
    Borrowed(AnyView<'a>),
    Owned(RowMatrix),
    OwnedSingle(RowMatrix<f32>),
}

impl<'a> Table<'a> {
    pub(super) fn new<T: Real>(view: View<'a, T>) -> Self {
        Self::Borrowed(AnyView::of(view))
    }

    #[inline]
    pub(super) fn view(&self) -> AnyView<'_> {
        match self {
            Self::Borrowed(view) => *view,
            Self::Owned(matrix) => AnyView::Double(matrix.view()),
            Self::OwnedSingle(matrix) => AnyView::Single(matrix.view()),
        }
    }

    /// The same table, with each row in one piece if that is cheap.
    pub(super) fn by_rows(self) -> Self {
        let Self::Borrowed(any) = self else { return self };
        let is_large = any.nrows().saturating_mul(any.ncols()) > MOST_COPIED;
        match any {
            _ if is_large || with_view!(any, view => view.has_contiguous_rows()) => self,
            AnyView::Single(view) => Self::OwnedSingle(RowMatrix::from_view(view)),
            AnyView::Double(view) => Self::Owned(RowMatrix::from_view(view)),
        }
    }

    pub(super) fn gather<'s, U: Real>(
        &'s self,
        rows: &[usize],
        scratch: &'s mut Vec<U>,
    ) -> Vec<&'s [U]> {
        with_view!(self.view(), view => view.gather(rows, scratch))
    }

    /// A copy with each row multiplied by `scale(row)`.
    pub(super) fn rescaled(&self, scale: impl Fn(usize) -> f64) -> Self {
        let mut copy = self.view().to_rows();
        for row in 0..copy.nrows() {
            crate::simd::scale(copy.row_mut(row), scale(row));
        }
        Self::Owned(copy)
    }
}
