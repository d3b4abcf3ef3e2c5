//! Samplers that are a factorisation with coin tosses in it, and need no spectrum.

use std::ops::Range;
use std::sync::Arc;

use linalg_core::{Progress, RowMatrix, dense, simd};
use rand::{Rng, RngExt};

use super::Engine;
use crate::Error;
use crate::process::{Factorized, Marginal, given_pivot, trailing_triangle};

/// From a marginal kernel.
#[derive(Debug)]
pub(super) struct MarginalLdl(pub(super) Arc<Marginal>);

impl Engine for MarginalLdl {
    fn draw(&self, rng: &mut dyn Rng, progress: Progress<'_>) -> Result<Vec<usize>, Error> {
        toss_pivots(trailing_triangle(self.0.matrix.view(), 0), 0, |_, pivot| pivot, rng, progress)
    }

    fn cost(&self) -> usize {
        self.0.len().pow(3) / 6 + 1000
    }
}

/// From a likelihood kernel: one Cholesky factorisation, I + L = RRᵀ, serves all draws. Going
/// through K = L(I + L)⁻¹ would take three times that, and one more for each draw.
///
/// The items from any point on form a DPP by themselves, whose kernel is RRᵀ - I over R's columns
/// from that point. So a draw walks backwards, a block at a time. Given the later items, of which
/// only the few that were drawn matter, a block is a small DPP.
#[derive(Debug)]
pub(super) struct LikelihoodLdl(pub(super) Factorized);

impl LikelihoodLdl {
    /// About how many multiply-adds a draw of `size` out of `items` takes.
    pub(super) fn draw_cost(items: f64, size: f64) -> f64 {
        items * (3.0 * (size + 64.0).powi(2) + 2e4)
    }

    /// The kernel of `members`: the drawn items, then those of `block`. `carried` is the drawn
    /// items' kernel one block later.
    fn kernel(&self, members: &[usize], block: Range<usize>, carried: &RowMatrix) -> RowMatrix {
        let reciprocals: Vec<f64> =
            self.0.pivots[block.clone()].iter().map(|pivot| pivot.sqrt().recip()).collect();
        let mut rows = RowMatrix::zeros(members.len(), block.len());
        for (row, &member) in members.iter().enumerate() {
            let entries = self.0.factor.row(member)[block.start..block.end.min(member)]
                .iter()
                .zip(&reciprocals);
            rows.row_mut(row)
                .iter_mut()
                .zip(entries)
                .for_each(|(out, (entry, reciprocal))| *out = entry * reciprocal);
            if block.contains(&member) {
                rows[(row, member - block.start)] = self.0.pivots[member].sqrt();
            }
        }
        let mut kernel = dense::multiply(rows.view(), rows.view().transpose());
        (0..carried.nrows()).for_each(|row| {
            simd::add_scaled(&mut kernel.row_mut(row)[..=row], 1.0, carried.row(row))
        });
        (carried.nrows()..members.len()).for_each(|row| kernel[(row, row)] -= 1.0);
        kernel
    }
}

impl Engine for LikelihoodLdl {
    fn draw(&self, rng: &mut dyn Rng, progress: Progress<'_>) -> Result<Vec<usize>, Error> {
        let (mut drawn, mut carried) = (Vec::new(), RowMatrix::zeros(0, 0));
        let mut end = self.0.items.len();
        while end > 0 {
            progress.report("drawing", self.0.items.len() - end, self.0.items.len())?;
            let given = drawn.len();
            let block = end.saturating_sub(24 + given / 4)..end;
            let members: Vec<usize> = drawn.iter().copied().chain(block.clone()).collect();
            let kernel = self.kernel(&members, block.clone(), &carried);
            let kept: Vec<usize> = (0..given).chain(draw_given(&kernel, given, rng)?).collect();
            carried = RowMatrix::zeros(kept.len(), kept.len());
            for (row, &position) in kept.iter().enumerate() {
                let entries = kernel.row(position);
                carried
                    .row_mut(row)
                    .iter_mut()
                    .zip(&kept[..=row])
                    .for_each(|(out, &other)| *out = entries[other]);
            }
            drawn = kept.iter().map(|&position| members[position]).collect();
            end = block.start;
        }
        Ok(drawn.into_iter().map(|position| self.0.items[position]).collect())
    }

    fn cost(&self) -> usize {
        let rough_size: f64 = self.0.pivots.iter().map(|pivot| 1.0 - pivot.recip()).sum();
        Self::draw_cost(self.0.items.len() as f64, rough_size) as usize + 1
    }
}

/// Draws from a small likelihood kernel, given its first items, in one elimination: of the given
/// items, then of I + L with a border of identities, which leaves I - (I + L)⁻¹ = K, then of K.
fn draw_given(
    kernel: &RowMatrix,
    given: usize,
    rng: &mut dyn Rng,
) -> Result<impl Iterator<Item = usize> + use<>, Error> {
    let (order, open) = (kernel.nrows(), kernel.nrows() - given);
    let mut bordered = RowMatrix::zeros(order + open, order + open);
    (0..order)
        .for_each(|row| bordered.row_mut(row)[..=row].copy_from_slice(&kernel.row(row)[..=row]));
    for item in 0..open {
        (bordered[(order + item, given + item)], bordered[(order + item, order + item)]) =
            (1.0, 1.0);
    }
    let before = |index, pivot: f64| {
        if index < given { given_pivot(pivot) } else { 1.0 + pivot.max(0.0) }
    };
    let set = toss_pivots(bordered, order, before, rng, Progress::default())?;
    Ok(set.into_iter().map(move |item| given + item))
}

/// Eliminates `skipped` variables by the rule `before`, and then draws from the marginal kernel
/// that is left. Each pivot is the probability of its item, given the decisions so far; leaving
/// the item out takes 1 from the pivot.
fn toss_pivots(
    mut matrix: RowMatrix,
    skipped: usize,
    before: impl Fn(usize, f64) -> f64,
    rng: &mut dyn Rng,
    progress: Progress<'_>,
) -> Result<Vec<usize>, Error> {
    let (order, mut set) = (matrix.nrows(), Vec::new());
    let mut toss = |index: usize, pivot: f64| {
        let Some(item) = index.checked_sub(skipped) else {
            return before(index, pivot);
        };
        let included = rng.random::<f64>() < pivot;
        set.extend(included.then_some(item));
        pivot - f64::from(!included)
    };
    dense::eliminate(&mut matrix, order, progress, &mut toss)?;
    Ok(set)
}
