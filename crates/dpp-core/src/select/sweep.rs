//! The search that brings every item up to date after every pick, with an item in each lane.
//!
//! With few columns a pick changes every gain by much, so stale gains prune little, and keeping
//! them in order costs more than the arithmetic. This ranks by `exp(key)`, to need no logarithms.

use std::array;
use std::ops::Range;

use linalg_core::{Gram, Precision, parallel, simd};

use super::Window;
use super::greedy::{OpenWindow, Search};
use super::picks::{Picks, Ranked};
use crate::Error;

/// Items in a block: as many sums as the registers hold.
const LANES: usize = 64;
const BLOCKS_AT_ONCE: usize = 64;
/// Priors that lie further apart would underflow as weights.
const LOG_RANGE: f64 = 600.0;

pub(super) struct Sweep {
    blocks: Vec<Block>,
    /// How many of the window's pivots the residuals allow for.
    seen: usize,
    /// With features, an orthonormal basis of those pivots.
    basis: Vec<Vec<f64>>,
}

/// One number for each item of a block.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Column([f64; LANES]);

struct Block {
    items: Range<usize>,
    /// `exp(prior)`, up to a common factor. Zero for an item that is out of the running.
    weights: Column,
    novelty: Column,
    residuals: Column,
    /// The features at length 1, or else the window's Cholesky factor.
    columns: Vec<Column>,
    /// The largest of the values.
    best: f64,
}

impl Sweep {
    /// `None` where the lazy search is faster, or alone can serve.
    pub(super) fn if_faster(picks: &Picks<'_>) -> Option<Self> {
        let (gram, count) = (picks.kernel.gram(), picks.settings.count);
        if !(gram.is_surely_semidefinite()
            && picks.settings.window == Window::All
            && is_cheap(gram, count))
        {
            return None;
        }
        let keys = picks.candidates().map(|candidate| candidate.key);
        let (lowest, highest) =
            keys.fold((f64::MAX, f64::MIN), |(low, high), key| (key.min(low), key.max(high)));
        // Unequal priors spare the lazy search most items, until the rank has run out twice.
        let outlasts_priors =
            gram.feature_count().is_some_and(|width| width <= 24 && count > 2 * width);
        if highest - lowest > if outlasts_priors { LOG_RANGE } else { 1.0 } {
            return None;
        }
        let mut weights = vec![f64::NEG_INFINITY; gram.len()];
        picks.candidates().for_each(|Ranked { key, item }| weights[item] = key - highest);
        simd::exp_in_place(&mut weights);
        let blocks =
            parallel::map_ranges(gram.len(), LANES, 4 * gram.len() * gram.entry_cost(), |items| {
                Block::new(gram, &weights[items.clone()], items)
            });
        Some(Self { blocks, seen: 0, basis: Vec::new() })
    }

    /// Takes from each residual what `pivot` explains.
    fn eliminate(&mut self, gram: &Gram<'_>, pivot: usize) {
        if let Some(mut direction) = unit_features(gram, pivot) {
            let basis: Vec<&[f64]> = self.basis.iter().map(Vec::as_slice).collect();
            let length = simd::remove_span(&mut direction, &basis).1.sqrt();
            simd::scale(&mut direction, length.recip());
            self.update(
                gram,
                1,
                #[inline(always)]
                |block| block.explain(&block.combination(&direction)),
            );
            return self.basis.push(direction);
        }
        let columns = &self.blocks[pivot / LANES].columns;
        let row: Vec<f64> = columns.iter().map(|column| column.0[pivot % LANES]).collect();
        let scale = (1.0 - simd::dot(&row, &row)).max(tolerance(gram)).sqrt().recip();
        self.update(
            gram,
            1,
            #[inline(always)]
            |block| {
                let (mut column, known) =
                    (block.similarities(gram, pivot), block.combination(&row));
                for lane in 0..LANES {
                    column.0[lane] = (column.0[lane] - known.0[lane]) * scale;
                }
                block.explain(&column);
                block.columns.push(column);
            },
        );
    }

    /// Changes every block, at about the cost of so many `picks`, and ranks its items again.
    fn update(&mut self, gram: &Gram<'_>, picks: usize, change: impl Fn(&mut Block) + Sync) {
        let cost = gram.feature_count().unwrap_or(gram.entry_cost() + self.seen) + 3;
        let (work, tolerance) = ((picks + 3) * gram.len() * cost, tolerance(gram));
        parallel::for_each_chunk(&mut self.blocks, BLOCKS_AT_ONCE, work, |_, blocks| {
            simd::vectorized(
                #[inline(always)]
                || {
                    for block in blocks {
                        change(block);
                        block.rank(tolerance);
                    }
                },
            );
        });
    }
}

impl Search for Sweep {
    fn pick(
        &mut self,
        window: &mut OpenWindow<'_>,
        picks: &mut Picks<'_>,
    ) -> Result<Option<(usize, f64)>, Error> {
        let (gram, cholesky) = (picks.kernel.gram(), &mut window.cholesky);
        if cholesky.is_full() {
            return Ok(None);
        }
        for &pivot in &cholesky.pivots()[self.seen..] {
            self.eliminate(gram, pivot);
            self.seen += 1;
        }
        // Of equal maxima the last is kept, which in reverse is the lowest index.
        while let Some(block) =
            self.blocks.iter_mut().rev().max_by_key(|block| block.best.to_bits())
            && let Some(lane) = block.take_best(tolerance(gram))
        {
            let item = block.items.start + lane;
            if let Some(residual) = cholesky.push(item) {
                return Ok(Some((item, residual * block.novelty.0[lane])));
            }
        }
        Ok(None)
    }

    fn reopen(&mut self, window: &OpenWindow<'_>, picks: &Picks<'_>) {
        let (gram, closed) = (picks.kernel.gram(), &picks.indices()[window.start..]);
        let features: Vec<_> = closed.iter().map(|&pick| unit_features(gram, pick)).collect();
        self.update(
            gram,
            closed.len(),
            #[inline(always)]
            |block| {
                for (&pick, features) in closed.iter().zip(&features) {
                    block.repel(&match features {
                        Some(features) => block.combination(features),
                        None => block.similarities(gram, pick),
                    });
                }
                block.residuals = Column([1.0; LANES]);
                block.columns.truncate(gram.feature_count().unwrap_or(0));
            },
        );
        (self.seen, self.basis) = (0, Vec::new());
    }
}

impl Block {
    fn new(gram: &Gram<'_>, weights: &[f64], items: Range<usize>) -> Self {
        let mut columns = vec![Column([0.0; LANES]); gram.feature_count().unwrap_or(0)];
        let mut row = vec![0.0; columns.len()];
        for (lane, item) in items.clone().enumerate().filter(|_| gram.feature_count().is_some()) {
            gram.copy_features(item, 1.0, &mut row);
            columns.iter_mut().zip(&row).for_each(|(column, &value)| column.0[lane] = value);
        }
        Self {
            items,
            weights: Column(array::from_fn(|lane| weights.get(lane).copied().unwrap_or(0.0))),
            novelty: Column([1.0; LANES]),
            residuals: Column([1.0; LANES]),
            columns,
            best: weights.iter().copied().fold(0.0, f64::max),
        }
    }

    #[inline(always)]
    fn combination(&self, coefficients: &[f64]) -> Column {
        let mut sums = [0.0; LANES];
        for (column, coefficient) in self.columns.iter().zip(coefficients) {
            sums.iter_mut().zip(&column.0).for_each(|(sum, entry)| *sum += coefficient * entry);
        }
        Column(sums)
    }

    fn similarities(&self, gram: &Gram<'_>, other: usize) -> Column {
        let items: [usize; LANES] = array::from_fn(|lane| self.items.start + lane);
        let (mut column, len) = (Column([0.0; LANES]), self.items.len());
        gram.similarities(&items[..len], &[other], Precision::Double, &mut column.0[..len]);
        column
    }

    #[inline(always)]
    fn explain(&mut self, column: &Column) {
        for (residual, entry) in self.residuals.0.iter_mut().zip(&column.0) {
            *residual -= entry * entry;
        }
    }

    #[inline(always)]
    fn repel(&mut self, similarities: &Column) {
        for (novelty, similarity) in self.novelty.0.iter_mut().zip(&similarities.0) {
            *novelty = novelty.min(1.0 - similarity * similarity);
        }
    }

    /// `exp(key)`, up to a common factor, or zero for an item that adds no volume.
    #[inline(always)]
    fn value(&self, lane: usize, tolerance: f64) -> f64 {
        let (residual, novelty) = (self.residuals.0[lane], self.novelty.0[lane]);
        let value = self.weights.0[lane] * residual * novelty;
        if (residual > tolerance) & (novelty > tolerance) { value } else { 0.0 }
    }

    #[inline(always)]
    fn rank(&mut self, tolerance: f64) {
        // Values sort as their bits do, and integer maxima vectorise.
        let mut best = 0;
        for lane in 0..LANES {
            best = self.value(lane, tolerance).to_bits().max(best);
        }
        self.best = f64::from_bits(best);
    }

    /// Takes the best item out of this window, and returns its lane.
    fn take_best(&mut self, tolerance: f64) -> Option<usize> {
        let lane =
            (0..LANES).find(|&lane| self.best > 0.0 && self.value(lane, tolerance) == self.best)?;
        self.residuals.0[lane] = 0.0;
        self.rank(tolerance);
        Some(lane)
    }
}

/// Whether a sweep reads little: a few numbers an item, or a table that stays in cache. The limits
/// are where the two searches were measured to cross.
fn is_cheap(gram: &Gram<'_>, count: usize) -> bool {
    match gram.feature_count() {
        Some(..=16) => true,
        Some(width @ ..32) => gram.len() * width <= 1 << 22,
        Some(width) => width <= 64 && gram.len() * width <= 1 << 20,
        None => gram.entry_cost() <= 96 && count <= 200,
    }
}

fn unit_features(gram: &Gram<'_>, item: usize) -> Option<Vec<f64>> {
    let mut features = vec![0.0; gram.feature_count()?];
    gram.copy_features(item, 1.0, &mut features);
    Some(features)
}

fn tolerance(gram: &Gram<'_>) -> f64 {
    gram.tolerance(Precision::Native)
}
