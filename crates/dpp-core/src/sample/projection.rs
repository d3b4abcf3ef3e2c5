//! Samplers that keep some eigenvectors, and then draw from the projection on them: each item in
//! turn by the squared length of the part of its row that the earlier items do not span.

use std::sync::Arc;

use linalg_core::{Progress, RowMatrix, parallel, simd};
use rand::{Rng, RngExt};

use super::proposals::Proposals;
use super::{Engine, position_of};
use crate::Error;
use crate::spectrum::{Coins, Spectrum};

/// The share of a row's squared length below which the rest of it is rounding.
const SPENT: f64 = 1e-20;

#[derive(Debug)]
pub(super) struct Projection<'a> {
    spectrum: Arc<Spectrum<'a>>,
    coins: Coins,
    proposals: Option<Proposals>,
    typical_size: usize,
}

impl<'a> Projection<'a> {
    /// A sampler that updates every item's weight after each pick.
    pub(super) fn new((spectrum, coins): (Arc<Spectrum<'a>>, Coins)) -> Self {
        let typical_size = coins.probabilities().iter().sum::<f64>() as usize + 1;
        Self { spectrum, coins, proposals: None, typical_size }
    }

    /// Makes it propose items by their first weights, and accept them by the share that is left.
    pub(super) fn with_proposals(self) -> Self {
        Self { proposals: Some(Proposals::new(&self.spectrum)), ..self }
    }

    /// Whether the k ln k proposals of a draw cost less than k passes over the items.
    pub(super) fn favours_proposals(&self) -> bool {
        self.spectrum.vectors.items() > 32 + 8 * self.typical_size
    }

    fn draw_by_weights(
        &self,
        kept: &[usize],
        rng: &mut dyn Rng,
        progress: Progress<'_>,
    ) -> Result<Vec<usize>, Error> {
        let vectors = self.spectrum.vectors.columns(kept);
        let rows = vectors.first_rows(vectors.nrows());
        let mut weights: Vec<f64> = rows.iter().map(|row| simd::dot(row, row)).collect();
        let (mut set, mut unspanned) = (Vec::new(), Unspanned::new(kept.len()));
        while set.len() < kept.len() {
            progress.report("drawing", set.len(), kept.len())?;
            let target = rng.random::<f64>() * weights.iter().sum::<f64>();
            let Some(item) = position_of(target, weights.iter().copied()) else {
                continue;
            };
            weights[item] = 0.0;
            let Some(direction) = unspanned.take(rows[item], SPENT) else {
                continue;
            };
            set.push(item);
            parallel::for_each_chunk(
                &mut weights,
                1024,
                8 * vectors.as_slice().len(),
                |first, weights| {
                    let mut overlaps = vec![0.0; weights.len()];
                    simd::dots(&rows[first..first + weights.len()], &[&direction], &mut overlaps);
                    weights.iter_mut().zip(overlaps).for_each(|(weight, overlap)| {
                        *weight = (*weight - overlap * overlap).max(0.0)
                    });
                },
            );
        }
        Ok(set)
    }

    fn draw_by_proposals(
        &self,
        proposals: &Proposals,
        kept: &[usize],
        rng: &mut dyn Rng,
        progress: Progress<'_>,
    ) -> Result<Vec<usize>, Error> {
        let vectors = &self.spectrum.vectors;
        let (mut set, mut unspanned) = (Vec::new(), Unspanned::new(kept.len()));

        while set.len() < kept.len() {
            progress.report("drawing", set.len(), kept.len())?;
            let items = proposals.draw(vectors, kept, rng);
            let entries = vectors.entries(&items, kept);
            for (position, item) in items.iter().enumerate() {
                let row: Vec<f64> =
                    entries[position..].iter().step_by(items.len()).copied().collect();
                if !set.contains(item)
                    && unspanned.take(&row, rng.random::<f64>().max(SPENT)).is_some()
                {
                    set.push(*item);
                }
            }
        }
        Ok(set)
    }
}

impl Engine for Projection<'_> {
    fn draw(&self, rng: &mut dyn Rng, progress: Progress<'_>) -> Result<Vec<usize>, Error> {
        let kept = self.coins.toss(rng);
        match &self.proposals {
            Some(proposals) => self.draw_by_proposals(proposals, &kept, rng, progress),
            None => self.draw_by_weights(&kept, rng, progress),
        }
    }

    fn cost(&self) -> usize {
        let size = self.typical_size;
        let looked_at =
            if self.proposals.is_some() { 256 + 8 * size } else { self.spectrum.vectors.items() };
        (looked_at + 256) * size * (size + 32)
    }
}

/// An orthonormal basis of what the rows drawn so far do not span. It shrinks just as proposals
/// grow many, and a residual is a sum of squares in it, free of cancellation.
struct Unspanned {
    basis: RowMatrix,
    len: usize,
}

impl Unspanned {
    fn new(len: usize) -> Self {
        Self { basis: RowMatrix::from_fn(len, len, |row, column| f64::from(row == column)), len }
    }

    /// Takes out and returns the direction that `row` brings, if that holds more than
    /// `least_share` of its squared length.
    fn take(&mut self, row: &[f64], least_share: f64) -> Option<Vec<f64>> {
        let basis = self.basis.first_rows(self.len);
        let mut coordinates = vec![0.0; self.len];
        simd::dots(&[row], &basis, &mut coordinates);
        let residual = simd::dot(&coordinates, &coordinates);
        if residual <= least_share * simd::dot(row, row) {
            return None;
        }
        simd::scale(&mut coordinates, residual.sqrt().recip());
        let mut direction = vec![0.0; row.len()];
        simd::add_combination(&mut direction, &coordinates, &basis);

        // A Householder reflection turns the last basis vector into the direction.
        self.len -= 1;
        let (last, mut mirror) = (coordinates[self.len], direction.clone());
        simd::add_scaled(&mut mirror, last.signum(), basis[self.len]);
        for (index, coordinate) in coordinates[..self.len].iter().enumerate() {
            simd::add_scaled(self.basis.row_mut(index), -coordinate / (1.0 + last.abs()), &mirror);
        }
        Some(direction)
    }
}
