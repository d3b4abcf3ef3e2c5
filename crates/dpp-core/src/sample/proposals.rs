use linalg_core::RowMatrix;
use rand::{Rng, RngExt};

use super::position_of;
use crate::spectrum::{Eigenvectors, Spectrum};

/// Items that share one entry of a table. It divides the length of the eigenvectors' blocks.
const GROUP: usize = 8;

/// For each eigenvector, a table to draw item i with probability `U_ij²` in O(log n).
///
/// A draw proposes items by their squared length over the eigenvectors that it keeps, which is an
/// equal mixture of these laws. So one set of tables serves every draw.
#[derive(Debug)]
pub(super) struct Proposals {
    /// Row j holds the running sums of eigenvector j's squares, up to the end of each group.
    running_sums: RowMatrix,
}

impl Proposals {
    pub(super) fn new(spectrum: &Spectrum<'_>) -> Self {
        let blocks = spectrum.vectors.map_blocks(|block| {
            let mut sums = RowMatrix::zeros(block.nrows().div_ceil(GROUP), block.ncols());
            for row in 0..block.nrows() {
                sums.row_mut(row / GROUP)
                    .iter_mut()
                    .zip(block.row(row))
                    .for_each(|(sum, entry)| *sum += entry * entry);
            }
            sums
        });
        let groups = spectrum.vectors.items().div_ceil(GROUP);
        let mut running_sums = RowMatrix::zeros(spectrum.rank(), groups);
        running_sums.for_each_block(8, 16 * groups * spectrum.rank(), |first, tables| {
            let mut totals = [0.0; 8];
            let rows = blocks
                .iter()
                .flat_map(|sums| (0..sums.nrows()).map(|row| &sums.row(row)[first..]));
            for (group, sums) in rows.enumerate() {
                for ((table, total), sum) in
                    tables.chunks_exact_mut(groups).zip(&mut totals).zip(sums)
                {
                    *total += sum;
                    table[group] = *total;
                }
            }
        });
        Self { running_sums }
    }

    /// An item for eigenvector `column`; or, when rounding puts the target between two groups, none.
    pub(super) fn draw(
        &self,
        vectors: &Eigenvectors<'_>,
        column: usize,
        rng: &mut dyn Rng,
    ) -> Option<usize> {
        let table = self.running_sums.row(column);
        let target = rng.random::<f64>() * table.last()?;
        let group = search(table, target);
        let before = group.checked_sub(1).map_or(0.0, |previous| table[previous]);
        let first = group * GROUP;
        let items: Vec<usize> = (first..vectors.items().min(first + GROUP)).collect();
        let squares = vectors
            .entries(&items, &[column])
            .into_iter()
            .map(|entry| entry * entry);
        Some(first + position_of(target - before, squares)?)
    }
}

/// The number of running sums up to `target`. They end at 1 and mostly rise evenly, so guesses
/// by proportion come close, and touch far less memory than halving would.
fn search(table: &[f64], target: f64) -> usize {
    let (last, slope) = (table.len() - 1, table.len() as f64);
    let mut guess = ((target * slope) as usize).min(last);
    for _ in 0..2 {
        guess = ((guess as f64 + (target - table[guess]) * slope) as usize).min(last);
    }
    let near = guess.saturating_sub(8)..=(guess + 8).min(last);
    let range = if table[*near.start()] <= target && target < table[*near.end()] {
        near
    } else {
        0..=last
    };
    range.start() + table[range.clone()].partition_point(|&sum| sum <= target)
}
