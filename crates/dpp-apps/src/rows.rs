use linalg_core::{Real, View};

use crate::CoreError;

/// A caller's table of either type, so that the code that reads it is compiled once.
pub(crate) trait Rows: Sync {
    /// The numbers of rows and of columns.
    fn shape(&self) -> (usize, usize);

    fn read(&self, row: usize, out: &mut [f64]);

    fn check_finite(&self) -> Result<(), CoreError>;
}

impl<T: Real> Rows for View<'_, T> {
    fn shape(&self) -> (usize, usize) {
        (self.nrows(), self.ncols())
    }

    fn read(&self, row: usize, out: &mut [f64]) {
        self.copy_row(row, out);
    }

    fn check_finite(&self) -> Result<(), CoreError> {
        self.largest_magnitude().map(drop)
    }
}
