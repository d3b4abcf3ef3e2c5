use linalg_core::{Real, RowMatrix, View};

/// A caller's points of either type, so that the code that reads them is compiled once.
#[derive(Clone, Copy)]
pub(super) enum Points<'a> {
    Single(View<'a, f32>),
    Double(View<'a, f64>),
}

impl<'a> Points<'a> {
    pub(super) fn new<T: Real>(view: View<'a, T>) -> Self {
        let (single, double) =
            (view.downcast().map(Self::Single), view.downcast().map(Self::Double));
        single.or(double).expect("only f32 and f64 are Real")
    }

    pub(super) fn nrows(self) -> usize {
        match self {
            Self::Single(view) => view.nrows(),
            Self::Double(view) => view.nrows(),
        }
    }

    #[inline]
    pub(super) fn ncols(self) -> usize {
        match self {
            Self::Single(view) => view.ncols(),
            Self::Double(view) => view.ncols(),
        }
    }

    /// The relative rounding that the values have been through.
    pub(super) fn epsilon(self) -> f64 {
        if matches!(self, Self::Single(_)) { f32::EPSILON.into() } else { f64::EPSILON }
    }

    #[inline(always)]
    pub(super) fn copy_row(self, row: usize, out: &mut [f64]) {
        match self {
            Self::Single(view) => view.copy_row(row, out),
            Self::Double(view) => view.copy_row(row, out),
        }
    }

    /// Writes these rows as columns, into lines that start `stride` apart.
    pub(super) fn transpose(self, rows: &[usize], lines: &mut [f64], stride: usize) {
        fn write<T: Real>(view: View<'_, T>, rows: &[usize], lines: &mut [f64], stride: usize) {
            for (column, line) in (0..view.ncols()).zip(lines.chunks_exact_mut(stride)) {
                line.iter_mut().zip(rows).for_each(|(out, &row)| *out = view[(row, column)].into());
            }
        }
        match self {
            Self::Single(view) => write(view, rows, lines, stride),
            Self::Double(view) => write(view, rows, lines, stride),
        }
    }

    pub(super) fn gather(self, rows: &[usize]) -> RowMatrix {
        let mut values = RowMatrix::zeros(rows.len(), self.ncols());
        rows.iter().enumerate().for_each(|(index, &row)| self.copy_row(row, values.row_mut(index)));
        values
    }
}
