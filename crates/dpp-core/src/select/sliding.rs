//! Greedy selection in which only the latest picks repel.
//!
//! Forgetting a pick raises gains, so stale gains bound nothing. Priors still do: items join in
//! blocks, best prior first, once they could win, and from then on cost O(d + w) a pick.

use linalg_core::{Gram, Precision, parallel, simd};

use super::picks::{Picks, Ranked};
use crate::Error;
use crate::kernel::is_suspect;

const BLOCK: usize = 128;

/// Picks until the selection is complete, or only copies and items without weight remain.
pub(super) fn run(picks: &mut Picks<'_>, width: usize) -> Result<(), Error> {
    let mut waiting: Vec<Ranked> = picks.candidates().collect();
    waiting.sort_unstable();
    let mut window = Repelling {
        gram: &picks.kernel.gram,
        pivots: Vec::new(),
        rows: Vec::new(),
        blocks: Vec::new(),
    };
    while !picks.is_complete() {
        let item = match picks.next_pinned() {
            Some(item) => item,
            None => match window.best(&mut waiting, picks)? {
                Some(best) if window.withdraw(best.item, picks) => best.item,
                Some(_) => continue,
                None => {
                    picks.reach_rank();
                    if window.pivots.is_empty() {
                        break;
                    }
                    window.forget_oldest();
                    continue;
                }
            },
        };
        picks.push(item, window.solve(item).1.max(0.0).ln())?;
        if width > 1 {
            if window.pivots.len() == width - 1 {
                window.forget_oldest();
            }
            window.push(item);
        }
    }
    Ok(())
}

/// The Cholesky factor over the picks in the window.
struct Repelling<'a> {
    gram: &'a Gram<'a>,
    pivots: Vec<usize>,
    /// The pivots' rows, each ending with its diagonal entry.
    rows: Vec<Vec<f64>>,
    blocks: Vec<Block>,
}

/// Some items, and their part of each column of the factor.
#[derive(Default)]
struct Block {
    items: Vec<usize>,
    /// Minus infinity for an item that is out of the running.
    priors: Vec<f64>,
    columns: Vec<Vec<f64>>,
    /// Empty until copies turn up.
    fingerprints: Vec<u64>,
    best: Option<Ranked>,
    /// An item whose residual no valid kernel would give.
    suspect: Option<usize>,
}

impl Repelling<'_> {
    /// The best item, after letting in those of `waiting`, sorted upwards, that could beat it.
    fn best(
        &mut self,
        waiting: &mut Vec<Ranked>,
        picks: &Picks<'_>,
    ) -> Result<Option<Ranked>, Error> {
        let (mut best, mut searched) = (None, 0);
        loop {
            let blocks = &mut self.blocks[searched..];
            let work = blocks.len() * BLOCK * 4 * (self.gram.entry_cost() + self.rows.len());
            parallel::for_each_chunk(blocks, 8, work, |_, blocks| {
                blocks
                    .iter_mut()
                    .for_each(|block| block.search(self.gram, &self.pivots, &self.rows));
            });
            best = best.max(blocks.iter().filter_map(|block| block.best).max());
            if let Some(suspect) = blocks.iter().find_map(|block| block.suspect) {
                picks.kernel.check_among(
                    &[&self.pivots[..], &[suspect]].concat(),
                    picks.settings.progress,
                )?;
            }
            searched = self.blocks.len();
            if waiting.last().copied() <= best {
                return Ok(best);
            }
            let joining = waiting.split_off(waiting.len().saturating_sub(BLOCK * searched.max(1)));
            self.blocks.extend(joining.rchunks(BLOCK).map(|chunk| Block {
                items: chunk.iter().map(|ranked| ranked.item).collect(),
                priors: chunk.iter().map(|ranked| ranked.key).collect(),
                ..Block::default()
            }));
        }
    }

    /// Takes the best item out of the running. If it is a copy of a pick, takes out all copies
    /// and returns false.
    fn withdraw(&mut self, item: usize, picks: &mut Picks<'_>) -> bool {
        let copies = picks.copies();
        let is_new = !copies.contains_key(&self.gram.fingerprint(item));
        for block in &mut self.blocks {
            if !is_new {
                if block.fingerprints.is_empty() {
                    block.fingerprints =
                        block.items.iter().map(|&item| self.gram.fingerprint(item)).collect();
                }
                let entries = block.priors.iter_mut().zip(&block.fingerprints);
                entries
                    .filter(|(_, print)| copies.contains_key(print))
                    .for_each(|(prior, _)| *prior = f64::NEG_INFINITY);
            } else if block.best.is_some_and(|best| best.item == item) {
                let entries = block.priors.iter_mut().zip(&block.items);
                entries
                    .filter(|(_, other)| **other == item)
                    .for_each(|(prior, _)| *prior = f64::NEG_INFINITY);
            }
        }
        is_new
    }

    /// An item's row of the factor, and its residual.
    fn solve(&self, item: usize) -> (Vec<f64>, f64) {
        let mut block = Block { items: vec![item], ..Block::default() };
        block.extend(self.gram, &self.pivots, &self.rows);
        let row = block.columns.concat();
        let residual = 1.0 - simd::dot(&row, &row);
        (row, residual)
    }

    fn push(&mut self, item: usize) {
        let (mut row, residual) = self.solve(item);
        if residual > self.gram.tolerance(Precision::Native) / 2.0 {
            row.push(residual.sqrt());
            self.rows.push(row);
            self.pivots.push(item);
        }
    }

    /// Rotates the oldest pivot's column into the others, until it explains nothing of the other
    /// pivots, and drops it.
    fn forget_oldest(&mut self) {
        let mut rotations = Vec::new();
        for column in 1..self.rows.len() {
            let (kept, dropped) = (self.rows[column][column], self.rows[column][0]);
            let length = kept.hypot(dropped);
            let (cos, sin) = (kept / length, dropped / length);
            for row in &mut self.rows[column..] {
                (row[column], row[0]) =
                    (cos * row[column] + sin * row[0], cos * row[0] - sin * row[column]);
            }
            rotations.push((cos, sin));
        }
        let work = self.blocks.len() * BLOCK * self.rows.len() * 16;
        parallel::for_each_chunk(&mut self.blocks, 8, work, |_, blocks| {
            for block in blocks.iter_mut().filter(|block| !block.columns.is_empty()) {
                let mut dropped = block.columns.remove(0);
                for (column, &(cos, sin)) in block.columns.iter_mut().zip(&rotations) {
                    simd::rotate(column, &mut dropped, cos, sin);
                }
            }
        });
        self.pivots.remove(0);
        self.rows.remove(0);
        self.rows.iter_mut().for_each(|row| _ = row.remove(0));
    }
}

impl Block {
    /// Adds the columns of the pivots that it has not seen.
    fn extend(&mut self, gram: &Gram<'_>, pivots: &[usize], rows: &[Vec<f64>]) {
        let known = self.columns.len();
        let mut similarities = vec![0.0; self.items.len() * (pivots.len() - known)];
        gram.similarities(&self.items, &pivots[known..], Precision::Native, &mut similarities);
        for (similarities, row) in similarities.chunks_exact(self.items.len()).zip(&rows[known..]) {
            let mut column = vec![0.0; self.items.len()];
            simd::add_combination(
                &mut column,
                row,
                &self.columns.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            );
            let diagonal = row[self.columns.len()];
            column
                .iter_mut()
                .zip(similarities)
                .for_each(|(entry, similarity)| *entry = (similarity - *entry) / diagonal);
            self.columns.push(column);
        }
    }

    fn search(&mut self, gram: &Gram<'_>, pivots: &[usize], rows: &[Vec<f64>]) {
        self.extend(gram, pivots, rows);
        let mut residuals = [1.0; BLOCK];
        for column in &self.columns {
            residuals
                .iter_mut()
                .zip(column)
                .for_each(|(residual, entry)| *residual -= entry * entry);
        }
        self.suspect = residuals
            .iter()
            .position(|&residual| is_suspect(residual))
            .map(|index| self.items[index]);
        let tolerance = gram.tolerance(Precision::Native);
        let entries = self.items.iter().zip(&self.priors).zip(residuals);
        let alive = entries
            .filter(|&((_, &prior), residual)| residual > tolerance && prior > f64::NEG_INFINITY);
        self.best = alive
            .map(|((&item, prior), residual)| Ranked { key: prior + residual.ln(), item })
            .max();
    }
}
