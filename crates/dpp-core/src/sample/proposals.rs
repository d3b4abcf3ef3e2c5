use linalg_core::RowMatrix;
use rand::{Rng, RngExt};

use super::position_of;
use crate::spectrum::{Eigenvectors, Spectrum};

/// Items that share one entry of a table.
const GROUP: usize = 4;
/// Proposals made together, so that their reads from memory overlap.
const BATCH: usize = 8;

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
        let sums = spectrum.vectors.sum_groups(GROUP, spectrum.rank(), |row, sums| {
            sums.iter_mut().zip(row).for_each(|(sum, entry)| *sum += entry * entry);
        });
        let groups = sums.nrows();
        let mut running_sums = RowMatrix::zeros(spectrum.rank(), groups);
        running_sums.for_each_block(8, 16 * groups * spectrum.rank(), |first, tables| {
            let mut totals = [0.0; 8];
            for group in 0..groups {
                let sums = &sums.row(group)[first..];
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

    /// A few independent items, each drawn by its squared length over the `kept` eigenvectors.
    pub(super) fn draw(
        &self,
        vectors: &Eigenvectors<'_>,
        kept: &[usize],
        rng: &mut dyn Rng,
    ) -> Vec<usize> {
        let targets: [(usize, f64); BATCH] =
            std::array::from_fn(|_| (kept[rng.random_range(..kept.len())], rng.random()));
        let groups = targets.map(|(column, share)| {
            let table = self.running_sums.row(column);
            let target = share * table[table.len() - 1];
            let group = search(table, target);
            (
                column,
                group * GROUP,
                target - group.checked_sub(1).map_or(0.0, |previous| table[previous]),
            )
        });
        // Rounding can put a target between two groups, which only wastes the proposal.
        let within_group = |(column, first, rest): (usize, usize, f64)| {
            let items: [usize; GROUP] = std::array::from_fn(|offset| first + offset);
            let entries = vectors
                .entries(&items[..GROUP.min(vectors.items().saturating_sub(first))], &[column]);
            Some(first + position_of(rest, entries.iter().map(|entry| entry * entry))?)
        };
        groups.into_iter().filter_map(within_group).collect()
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
    let range =
        if table[*near.start()] <= target && target < table[*near.end()] { near } else { 0..=last };
    range.start() + table[range.clone()].partition_point(|&sum| sum <= target)
}
