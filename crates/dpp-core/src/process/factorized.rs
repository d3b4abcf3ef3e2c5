use linalg_core::{Progress, RowMatrix, dense};

use crate::Error;

/// The LDLᵀ factorisation of I + L over some items.
#[derive(Debug)]
pub(crate) struct Factorized {
    pub(crate) items: Vec<usize>,
    /// Below the diagonal, the unit triangular factor with each column multiplied by its pivot.
    pub(crate) factor: RowMatrix,
    pub(crate) pivots: Vec<f64>,
    /// `ln det(I + L)`.
    pub(crate) log_partition: f64,
}

impl Factorized {
    /// From the lower triangle of L. `None` if rounding spoils it, as a pivot below 1 shows.
    pub(crate) fn new(
        items: Vec<usize>,
        mut factor: RowMatrix,
        progress: Progress<'_>,
    ) -> Result<Option<Self>, Error> {
        let (mut pivots, mut log_partition, mut is_sound) = (Vec::new(), 0.0, true);
        dense::eliminate(&mut factor, items.len(), progress, &mut |index, entry| {
            is_sound &= entry > -0.01;
            log_partition += entry.max(0.0).ln_1p();
            pivots.push(1.0 + entry.max(0.0));
            pivots[index]
        })?;
        Ok(is_sound.then_some(Self { items, factor, pivots, log_partition }))
    }

    /// The diagonal of I - (I + L)⁻¹ over all `len` items. `None` if an entry is so small that the
    /// subtraction would cost it half its digits.
    pub(super) fn inclusion_probabilities(self, len: usize) -> Option<Vec<f64>> {
        let mut probabilities = vec![0.0; len];
        for (&item, excluded) in
            self.items.iter().zip(dense::inverse_diagonal(self.factor, &self.pivots))
        {
            probabilities[item] = Some(1.0 - excluded).filter(|&included| included > 1e-7)?;
        }
        Some(probabilities)
    }
}
