use linalg_core::checks::{check_length, check_values};
use linalg_core::{Real, RowMatrix, View};

use super::CoreSets;
use crate::{Error, Select};

/// Some rows of the whole table, none of them picked.
#[derive(Debug, Clone, Copy)]
pub struct Part<'a, T> {
    /// Their places in the whole table. In ascending order, ties fall as on one machine.
    pub items: &'a [usize],
    /// Their features.
    pub rows: View<'a, T>,
    /// Their scores, standardised by the [`Moments`](super::Moments) of all; zeros without scores.
    pub relevance: &'a [f64],
}

/// A selection from some members of a part.
pub(super) struct Outcome {
    /// Each new pick's position in the part, and its gain.
    pub(super) picks: Vec<(usize, f64)>,
    /// The most that any other member could ever gain.
    pub(super) bound: f64,
}

impl<T: Real> Part<'_, T> {
    pub(super) fn validate(&self, picked: View<'_, T>) -> Result<(), Error> {
        check_length("items", self.items.len(), self.rows.nrows())?;
        check_length("scores", self.relevance.len(), self.rows.nrows())?;
        check_length("columns", self.rows.ncols(), picked.ncols())?;
        check_values("score", self.relevance, "finite", f64::is_finite)
            .map_err(|error| Error::from(error).renumbered(self.items))
    }

    /// Continues the selection that has `picked` these rows with up to `count` of the `members`.
    pub(super) fn select(
        &self,
        settings: &CoreSets<'_>,
        picked: View<'_, T>,
        members: &[usize],
        count: usize,
    ) -> Result<Outcome, Error> {
        let (known, select) = (picked.nrows(), settings.select);
        let mut table = RowMatrix::<T>::zeros(known + members.len(), picked.ncols());
        let mut relevance = vec![0.0; table.nrows()];
        (0..known).for_each(|row| picked.copy_row(row, table.row_mut(row)));
        for (row, &member) in (known..).zip(members) {
            self.rows.copy_row(member, table.row_mut(row));
            relevance[row] = self.relevance[member];
        }
        let kernel = settings.similarity.kernel(table.view(), settings.bandwidth);
        let (kernel, _) = kernel.or_else(|error| {
            check_finite(picked, select.include)?;
            check_finite(self.rows, self.items)?;
            Err(error)
        })?;

        let earlier: Vec<usize> = (0..known).collect();
        let selection = Select {
            count: known + count.min(members.len()),
            scores: Some(&relevance),
            is_standardized: true,
            include: &earlier,
            replayed: known.saturating_sub(select.include.len()),
            ..select
        }
        .run(&kernel)?;

        let mut first_gains: Vec<f64> = (relevance.iter().zip(kernel.log_diagonal()))
            .map(|(&relevance, &log_variance)| select.gain(select.prior(relevance, log_variance)))
            .collect();
        selection.indices.iter().for_each(|&row| first_gains[row] = f64::NEG_INFINITY);
        let picks = selection.indices.iter().zip(selection.gains).skip(known);
        Ok(Outcome {
            picks: picks.map(|(row, gain)| (members[row - known], gain)).collect(),
            bound: first_gains.into_iter().fold(f64::NEG_INFINITY, f64::max),
        })
    }
}

fn check_finite<T: Real>(rows: View<'_, T>, items: &[usize]) -> Result<(), Error> {
    rows.largest_magnitude().map(drop).map_err(|error| Error::from(error).renumbered(items))
}
