//! Local search by swaps.
//!
//! With M the inverse of the members' similarities, c an outsider's similarities to them and
//! y = Mc, swapping member i for it multiplies the determinant by (1 - c·y) M_ii + y_i².

use linalg_core::{Gram, Precision, RowMatrix, View, dense, parallel, simd};

use super::picks::{Picks, Ranked};
use crate::Error;

/// The least rise in the log objective that is worth a swap.
const LEAST_GAIN: f64 = 1e-9;
const BLOCK: usize = 256;

/// The picks after swaps, each newcomer in the place of the item that it replaced.
pub(super) fn run(picks: &Picks<'_>) -> Result<Vec<usize>, Error> {
    let size = picks.indices().len();
    let mut members =
        Members::new(picks, picks.indices().to_vec()).map_err(|rank| {
            match picks.settings.include.get(rank) {
                Some(&pinned) => Error::ImpossibleCondition(pinned),
                None => Error::RankExceeded { size, rank },
            }
        })?;
    loop {
        let outsiders: Vec<usize> =
            (0..picks.priors.len()).filter(|&item| members.could_admit(item)).collect();
        let work = outsiders.len() * size * (size + members.gram.entry_cost());
        let offers = parallel::map_ranges(outsiders.len(), BLOCK, work, |range| {
            members.offers(&outsiders[range])
        });
        let mut offers: Vec<Ranked> =
            offers.into_iter().flatten().map(|(offer, _)| offer).collect();
        offers.sort_unstable_by(|a, b| b.cmp(a));

        let (before, objective) = (members.items.clone(), members.objective);
        for (done, offer) in offers.iter().enumerate() {
            picks.settings.progress.report("refining", done, offers.len())?;
            // Earlier swaps may have spoilt the offer.
            if let Some(&(offer, slot)) = members.offers(&[offer.item]).first() {
                members.remove(slot);
                members.insert(slot, offer.item);
            }
        }
        // A fresh inverse sheds the updates' rounding, and proves that the pass was a gain.
        match Members::new(picks, members.items) {
            Ok(after) if after.objective > objective + LEAST_GAIN / 2.0 => members = after,
            _ => return Ok(before),
        }
    }
}

struct Members<'a> {
    gram: &'a Gram<'a>,
    priors: &'a [f64],
    items: Vec<usize>,
    /// The first slot that is not pinned.
    free: usize,
    /// The row and column of an empty slot are zero.
    inverse: RowMatrix,
    objective: f64,
}

impl<'a> Members<'a> {
    /// Fails with the number of leading items that are independent.
    fn new(picks: &'a Picks<'a>, items: Vec<usize>) -> Result<Self, usize> {
        let (gram, size) = (&*picks.kernel.gram, items.len());
        let (free, inverse) = (picks.settings.include.len(), RowMatrix::zeros(size, size));
        let mut members =
            Self { gram, priors: &picks.priors, items, free, inverse, objective: 0.0 };
        for slot in 0..size {
            let item = members.items[slot];
            let residual = members.insert(slot, item);
            members.objective += members.priors[item] + residual.ln();
            if residual <= gram.tolerance(Precision::Double) || !members.objective.is_finite() {
                return Err(slot);
            }
        }
        Ok(members)
    }

    /// An outsider's residual is at most 1, and member i's is 1 / M_ii.
    fn could_admit(&self, item: usize) -> bool {
        let could_replace = |slot: usize| {
            (self.priors[item] - self.priors[self.items[slot]]).exp() * self.inverse[(slot, slot)]
                > 1.0
        };
        (self.free..self.items.len()).any(could_replace) && !self.items.contains(&item)
    }

    /// The outsiders that would gain by a swap, each with that gain and the slot to take.
    fn offers(&self, outsiders: &[usize]) -> Vec<(Ranked, usize)> {
        let size = self.items.len();
        let mut similarities = vec![0.0; outsiders.len() * size];
        self.gram.similarities(&self.items, outsiders, Precision::Double, &mut similarities);
        let mut solved = vec![0.0; similarities.len()];
        dense::multiply_add(
            &mut solved,
            size,
            1.0,
            View::of_rows(&similarities, outsiders.len(), size, size),
            self.inverse.view(),
        );

        let weakest = self.items[self.free..]
            .iter()
            .fold(f64::INFINITY, |least, &item| self.priors[item].min(least));
        let handicaps: Vec<f64> =
            self.items.iter().map(|&item| (weakest - self.priors[item]).exp()).collect();
        let diagonal: Vec<f64> = (0..size).map(|slot| self.inverse[(slot, slot)]).collect();
        let tolerance = self.gram.tolerance(Precision::Double);
        let rows =
            outsiders.iter().zip(similarities.chunks_exact(size)).zip(solved.chunks_exact(size));
        rows.filter_map(|((&item, similarities), solved)| {
            let residual = (1.0 - simd::dot(similarities, solved)).max(0.0);
            let ratios = (self.free..size)
                .map(|slot| (slot, residual * diagonal[slot] + solved[slot] * solved[slot]));
            let sound = ratios.filter(|&(slot, ratio)| ratio > tolerance * diagonal[slot]);
            let (slot, ratio) = sound
                .map(|(slot, ratio)| (slot, ratio * handicaps[slot]))
                .max_by(|a, b| a.1.total_cmp(&b.1))?;
            let gain = ratio.ln() + self.priors[item] - weakest;
            (gain > LEAST_GAIN).then_some((Ranked { key: gain, item }, slot))
        })
        .collect()
    }

    fn remove(&mut self, slot: usize) {
        let column = self.inverse.row(slot).to_vec();
        self.add_outer_product(&column, -column[slot].recip());
        for other in 0..column.len() {
            (self.inverse[(slot, other)], self.inverse[(other, slot)]) = (0.0, 0.0);
        }
    }

    /// Fills an empty slot, and returns the newcomer's residual.
    fn insert(&mut self, slot: usize, item: usize) -> f64 {
        self.items[slot] = item;
        let mut similarities = vec![0.0; self.items.len()];
        self.gram.similarities(&self.items, &[item], Precision::Double, &mut similarities);
        let mut solved: Vec<f64> = (0..self.items.len())
            .map(|row| simd::dot(self.inverse.row(row), &similarities))
            .collect();
        let residual = 1.0 - simd::dot(&solved, &similarities);
        solved[slot] = -1.0;
        self.add_outer_product(&solved, residual.recip());
        residual
    }

    fn add_outer_product(&mut self, vector: &[f64], scale: f64) {
        for (row, value) in vector.iter().enumerate() {
            simd::add_scaled(self.inverse.row_mut(row), scale * value, vector);
        }
    }
}
