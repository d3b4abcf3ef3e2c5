use linalg_core::checks::{check_items, check_memory};
use linalg_core::dense::SymmetricEigen;
use linalg_core::{Precision, RowMatrix};

use crate::{Error, Kernel};

impl Kernel<'_> {
    /// Places some items in the plane, for a picture: the first two principal components of their
    /// similarities. It costs O(m³) for m items, so a few hundred are enough.
    ///
    /// # Errors
    /// If an item does not exist or is named twice, or the work would not fit in memory.
    pub fn plane(&self, items: &[usize]) -> Result<Vec<(f64, f64)>, Error> {
        check_items(items.iter().copied(), self.items())?;
        let count = items.len();
        check_memory(count, 5 * count, "draw fewer items")?;
        let mut similarities = RowMatrix::zeros(count, count);
        self.gram.similarities(items, items, Precision::Double, similarities.as_mut_slice());
        let mean = |values: &[f64]| values.iter().sum::<f64>() / count as f64;
        let means: Vec<f64> = (0..count).map(|row| mean(similarities.row(row))).collect();
        let overall = mean(&means);
        let centred = RowMatrix::from_fn(count, count, |i, j| {
            similarities[(i, j)] - means[i] - means[j] + overall
        });

        let SymmetricEigen { values, vectors } = SymmetricEigen::new(centred.view())?;
        let coordinate = |axis: usize, row| {
            values.get(axis).map_or(0.0, |value| value.max(0.0).sqrt() * vectors[(axis, row)])
        };
        Ok((0..count).map(|row| (coordinate(0, row), coordinate(1, row))).collect())
    }
}
