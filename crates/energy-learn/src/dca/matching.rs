//! Score matching, which needs no normaliser: it minimises ⟨‖∇E‖²/2 - ∇²E⟩, a quadratic in the weights.

use linalg_core::{Real, RowMatrix, View, dense, parallel, simd};

use super::Groups;
use super::groups::SMOOTHING;
use crate::error::{Error, check_finite};
use crate::model::check_states;

const BLOCK: usize = 256;

impl Groups {
    /// The same groups, with the weights that score matching finds for these sources, a sample a
    /// row. No weight falls below a thousandth of their mean.
    ///
    /// # Errors
    /// If the columns are not the units, or a value is not finite.
    pub fn matched<'a, T: Real>(self, sources: impl Into<View<'a, T>>) -> Result<Self, Error> {
        let sources = sources.into();
        check_states(&self, sources)?;
        let (count, groups) = (sources.nrows(), self.members().len());
        let work = count * groups * sources.ncols();
        let parts = parallel::map_ranges(count, count.div_ceil(4).max(BLOCK), work, |rows| {
            let (mut products, mut curvatures) =
                (RowMatrix::zeros(groups, groups), vec![0.0; groups]);
            for first in rows.clone().step_by(BLOCK) {
                self.add_terms(
                    sources.rows(first..rows.end.min(first + BLOCK)),
                    &mut products,
                    &mut curvatures,
                );
            }
            (products, curvatures)
        });
        let (mut products, mut curvatures) = (RowMatrix::zeros(groups, groups), vec![0.0; groups]);
        for (more_products, more_curvatures) in &parts {
            simd::add_scaled(products.as_mut_slice(), 1.0, more_products.as_slice());
            simd::add_scaled(&mut curvatures, 1.0, more_curvatures);
        }
        let weights = solve(&products, &curvatures, self.weights());
        check_finite("weight of a group whose sources never change", &weights)?;
        self.with_weights(&weights)
    }

    /// Adds the sums of ∇r·∇r for each pair of groups, and of ∇²r for each group.
    fn add_terms<T: Real>(
        &self,
        block: View<'_, T>,
        products: &mut RowMatrix,
        curvatures: &mut [f64],
    ) {
        let sources = RowMatrix::<f64>::from_view(block.transpose());
        let mut squares = sources.clone();
        squares.as_mut_slice().iter_mut().for_each(|value| *value *= *value);
        let mut inverses = dense::multiply(self.membership.view(), squares.view());
        for (group, members) in self.members().iter().enumerate() {
            for value in inverses.row_mut(group) {
                let inverse = (SMOOTHING + *value).sqrt().recip();
                curvatures[group] += inverse * (members.len() as f64 - *value * inverse * inverse);
                *value = inverse;
            }
        }
        for unit in 0..sources.nrows() {
            let holders: Vec<usize> = (0..curvatures.len())
                .filter(|&group| self.membership[(group, unit)] > 0.0)
                .collect();
            let mut slopes = RowMatrix::zeros(holders.len(), block.nrows());
            for (place, &group) in holders.iter().enumerate() {
                let factors = inverses.row(group).iter().zip(sources.row(unit));
                slopes
                    .row_mut(place)
                    .iter_mut()
                    .zip(factors)
                    .for_each(|(slope, (inverse, source))| *slope = inverse * source);
            }
            let (slopes, mut overlaps) =
                (slopes.first_rows(holders.len()), vec![0.0; holders.len().pow(2)]);
            simd::dots(&slopes, &slopes, &mut overlaps);
            for (index, overlap) in overlaps.into_iter().enumerate() {
                products[(holders[index / holders.len()], holders[index % holders.len()])] +=
                    overlap;
            }
        }
    }
}

/// Minimises aᵀMa/2 - aᵀb by coordinate descent, above a floor.
fn solve(products: &RowMatrix, curvatures: &[f64], mut weights: Vec<f64>) -> Vec<f64> {
    for _ in 0..10_000 {
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        let mut largest_move = 0.0f64;
        for (group, curvature) in curvatures.iter().enumerate() {
            let step =
                (curvature - simd::dot(products.row(group), &weights)) / products[(group, group)];
            let step = step.max(1e-3 * mean - weights[group]);
            weights[group] += step;
            largest_move = largest_move.max(step.abs());
        }
        if largest_move <= 1e-10 * mean {
            break;
        }
    }
    weights
}
