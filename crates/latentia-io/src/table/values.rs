//! A borrowed matrix of either precision.

use nalgebra::{DMatrix, DMatrixView, Dim, Dyn};

/// A view of a matrix in its own precision and layout.
///
/// The view may be row-major. Index it or hand it to a Latentia algorithm, but do no nalgebra
/// arithmetic on it, which assumes that columns are contiguous.
#[derive(Debug, Clone, Copy)]
pub enum Values<'a> {
    /// Single precision: arrays of 16- and 32-bit floats, short integers and booleans.
    F32(DMatrixView<'a, f32, Dyn, Dyn>),
    /// Double precision: text, and all other arrays.
    F64(DMatrixView<'a, f64, Dyn, Dyn>),
}

impl Values<'_> {
    /// The numbers of rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Self::F32(view) => view.shape(),
            Self::F64(view) => view.shape(),
        }
    }

    /// Copies a row into `out`, which has a slot a column.
    pub(crate) fn copy_row(&self, row: usize, out: &mut [f64]) {
        let slots = out.iter_mut().enumerate();
        match self {
            Self::F32(view) => slots.for_each(|(j, slot)| *slot = view[(row, j)].into()),
            Self::F64(view) => slots.for_each(|(j, slot)| *slot = view[(row, j)]),
        }
    }

    #[inline]
    pub(crate) fn get(&self, row: usize, column: usize) -> f64 {
        match self {
            Self::F32(view) => view[(row, column)].into(),
            Self::F64(view) => view[(row, column)],
        }
    }

    pub(crate) fn column(self, column: usize) -> impl Iterator<Item = f64> {
        (0..self.shape().0).map(move |row| self.get(row, column))
    }

    pub(crate) fn for_each_row(&self, mut visit: impl FnMut(usize, &[f64])) {
        let (nrows, ncols) = self.shape();
        let mut row = vec![0.0; ncols];
        for i in 0..nrows {
            self.copy_row(i, &mut row);
            visit(i, &row);
        }
    }
}

macro_rules! values_from {
    ($float:ty, $variant:ident) => {
        impl<'a, R: Dim, C: Dim> From<DMatrixView<'a, $float, R, C>> for Values<'a> {
            fn from(view: DMatrixView<'a, $float, R, C>) -> Self {
                let (shape, (down, across)) = (view.shape_generic(), view.strides());
                #[expect(unsafe_code, reason = "nalgebra's safe casts shorten the lifetime")]
                // SAFETY: the pointer, shape, strides and lifetime are those of a valid view.
                let storage = unsafe {
                    nalgebra::ViewStorage::from_raw_parts(
                        view.as_ptr(),
                        shape,
                        (Dyn(down), Dyn(across)),
                    )
                };
                Self::$variant(DMatrixView::from_data(storage))
            }
        }

        impl<'a> From<&'a DMatrix<$float>> for Values<'a> {
            fn from(matrix: &'a DMatrix<$float>) -> Self {
                Self::$variant(matrix.as_view())
            }
        }
    };
}

values_from!(f32, F32);
values_from!(f64, F64);
