use std::ops::Range;
use std::sync::Arc;

use linalg_core::{Gram, RowMatrix, View, dense};

/// Items in a block that stays in the second cache.
const BLOCK: usize = 128;

/// The n x r matrix U of L's eigenvectors: a row for each item, a column for each eigenvalue.
#[derive(Debug)]
pub(crate) enum Eigenvectors<'a> {
    Explicit(RowMatrix),
    /// `U_ij` is the inner product of item i's scaled features and row j of `map`. U would be as
    /// large as the data, so it is never formed.
    Dual {
        gram: Arc<Gram<'a>>,
        scales: Vec<f64>,
        map: RowMatrix,
    },
}

impl Eigenvectors<'_> {
    pub(crate) fn items(&self) -> usize {
        match self {
            Self::Explicit(vectors) => vectors.nrows(),
            Self::Dual { scales, .. } => scales.len(),
        }
    }

    /// A range of the rows of U.
    pub(crate) fn block(&self, items: Range<usize>) -> RowMatrix {
        match self {
            Self::Explicit(vectors) => RowMatrix::from_view(vectors.view().rows(items)),
            Self::Dual { gram, scales, map } => mapped(gram, scales, items, map.view()),
        }
    }

    /// A matrix with a row of `width` for each `group` of items, whose size must divide 128. `add`
    /// adds a row of U to its group's row.
    pub(crate) fn sum_groups(
        &self,
        group: usize,
        width: usize,
        add: impl Fn(&[f64], &mut [f64]) + Sync,
    ) -> RowMatrix {
        let cost = match self {
            Self::Explicit(vectors) => 8 * vectors.ncols(),
            Self::Dual { map, .. } => map.as_slice().len(),
        };
        let mut sums = RowMatrix::zeros(self.items().div_ceil(group), width);
        sums.for_each_block(BLOCK / group, self.items() * cost, |first, sums| {
            let block = self.block(first * group..self.items().min(first * group + BLOCK));
            (0..block.nrows())
                .for_each(|row| add(block.row(row), &mut sums[row / group * width..][..width]));
        });
        sums
    }

    /// For each item i, the sum over j of `weights[j] * U_ij²`, at most 1.
    pub(crate) fn mix(&self, weights: &[f64]) -> Vec<f64> {
        let mix = |row: &[f64]| {
            row.iter().zip(weights).fold(0.0, |sum, (entry, weight)| sum + weight * entry * entry)
        };
        self.sum_groups(1, 1, |row, sum| sum[0] = mix(row).min(1.0)).as_slice().to_vec()
    }

    /// Some columns of U.
    pub(crate) fn columns(&self, columns: &[usize]) -> RowMatrix {
        let mut chosen = RowMatrix::zeros(self.items(), columns.len());
        match self {
            Self::Explicit(_) => (0..self.items()).for_each(|item| {
                chosen.row_mut(item).copy_from_slice(&self.entries(&[item], columns))
            }),
            Self::Dual { gram, scales, map } => {
                let map = RowMatrix::from_fn(columns.len(), map.ncols(), |row, column| {
                    map[(columns[row], column)]
                });
                chosen.for_each_block(
                    BLOCK,
                    self.items() * map.as_slice().len(),
                    |first, block| {
                        let items = first..first + block.len() / columns.len();
                        block.copy_from_slice(mapped(gram, scales, items, map.view()).as_slice());
                    },
                );
            }
        }
        chosen
    }

    /// The entries of U in some rows and columns, one column after another.
    pub(crate) fn entries(&self, items: &[usize], columns: &[usize]) -> Vec<f64> {
        match self {
            Self::Explicit(vectors) => {
                let rows: Vec<&[f64]> = items.iter().map(|&item| vectors.row(item)).collect();
                columns.iter().flat_map(|&column| rows.iter().map(move |row| row[column])).collect()
            }
            Self::Dual { gram, scales, map } => {
                let mut entries = gram.project(
                    items,
                    &columns.iter().map(|&column| map.row(column)).collect::<Vec<_>>(),
                );
                entries
                    .iter_mut()
                    .zip(items.iter().cycle())
                    .for_each(|(entry, &item)| *entry *= scales[item]);
                entries
            }
        }
    }
}

/// The features of a range of items, each of length `scales[item]`.
pub(super) fn feature_block(gram: &Gram<'_>, scales: &[f64], items: Range<usize>) -> RowMatrix {
    let mut block = RowMatrix::zeros(items.len(), gram.feature_count().unwrap_or(0));
    for (row, item) in items.enumerate() {
        gram.copy_features(item, scales[item], block.row_mut(row));
    }
    block
}

fn mapped(gram: &Gram<'_>, scales: &[f64], items: Range<usize>, map: View<'_, f64>) -> RowMatrix {
    dense::multiply(feature_block(gram, scales, items).view(), map.transpose())
}
