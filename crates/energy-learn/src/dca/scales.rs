//! Score matching of the groups' weights and the sources' scales together.
//!
//! A source's scale can nearly stand in for the weights of its groups. Turns that hold one of them
//! fixed therefore crawl along a narrow valley, and seem to have converged long before its end.

use linalg_core::dense::multiply;
use linalg_core::{Convergence, Lbfgs, Objective, Progress, RowMatrix, parallel, simd};

use super::Groups;
use super::groups::SMOOTHING;
use crate::{EnergyModel, Error};

const BLOCK: usize = 256;
/// The samples' worth of belief that the weights are equal. It settles what the data cannot.
const PRIOR: f64 = 4.0;
const SEARCH: Lbfgs = Lbfgs { tolerance: 1e-8, resolution: 0.0, max_iterations: 500 };

/// Weights and variances, which a later search starts from.
pub(super) struct Balance {
    /// The logarithms of the weights, and then of the variances up to a common factor.
    point: Vec<f64>,
    groups: usize,
}

impl Balance {
    pub(super) fn new(groups: &Groups) -> Self {
        let point = [groups.parameters(), &vec![0.0; groups.membership.ncols()]].concat();
        Self { point, groups: groups.members().len() }
    }

    /// Gives `groups` the weights that best match `sources`, each of which has variance 1.
    pub(super) fn fit(
        &mut self,
        groups: &mut Groups,
        sources: &RowMatrix,
        progress: Progress<'_>,
    ) -> Result<Convergence, Error> {
        let convergence =
            SEARCH.minimize(&Mismatch { groups, sources }, &mut self.point, progress)?;
        groups.parameters_mut().copy_from_slice(&self.point[..self.groups]);
        Ok(convergence)
    }

    /// The variance that each source has under those weights. Their mean is 1.
    pub(super) fn variances(&self) -> Vec<f64> {
        variances(&self.point[self.groups..])
    }
}

fn variances(logs: &[f64]) -> Vec<f64> {
    let mean = logs.iter().map(|log| log.exp()).sum::<f64>() / logs.len() as f64;
    logs.iter().map(|log| log.exp() / mean).collect()
}

/// ⟨‖∇E‖²/2 - ∇²E⟩, in the coordinates in which the sources have variance 1.
///
/// With c a source's variance and q its square under the model, and P and B the sums of a/r and
/// a/r³ over its groups, that is the sum of c (qP²/2 + qB - P) over the sources.
struct Mismatch<'a> {
    groups: &'a Groups,
    sources: &'a RowMatrix,
}

impl Objective for Mismatch<'_> {
    fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let (count, (logs, log_variances)) =
            (self.sources.nrows(), point.split_at(self.groups.members().len()));
        let (weights, variances): (Vec<f64>, _) =
            (logs.iter().map(|log| log.exp()).collect(), variances(log_variances));
        let work = 8 * count * (self.groups.membership.as_slice().len() + 64);
        let parts = parallel::map_ranges(count, BLOCK, work, |rows| {
            let mut squares: RowMatrix =
                RowMatrix::from_view(self.sources.view().rows(rows).transpose());
            for (unit, variance) in variances.iter().enumerate() {
                squares
                    .row_mut(unit)
                    .iter_mut()
                    .for_each(|value| *value = variance * value.powi(2));
            }
            self.sums(&weights, &variances, &squares)
        });
        gradient.fill(0.0);
        parts.iter().for_each(|(_, slopes)| simd::add_scaled(gradient, 1.0 / count as f64, slopes));
        let mut loss = parts.iter().map(|part| part.0).sum::<f64>() / count as f64;

        let (in_weights, in_variances) = gradient.split_at_mut(logs.len());
        let common = in_variances.iter().sum::<f64>() / variances.len() as f64;
        simd::add_scaled(in_variances, -common, &variances);
        let (mean, pull) = (logs.iter().sum::<f64>() / logs.len() as f64, PRIOR / count as f64);
        for (slope, log) in in_weights.iter_mut().zip(logs) {
            *slope += pull * (log - mean);
            loss += pull * (log - mean).powi(2) / 2.0;
        }
        loss
    }
}

impl Mismatch<'_> {
    /// The sum over a block, with a column for each sample, and its gradient in the logarithms.
    fn sums(&self, weights: &[f64], variances: &[f64], squares: &RowMatrix) -> (f64, Vec<f64>) {
        let (membership, len) = (self.groups.membership.view(), squares.ncols());
        let by_group = |rows: &RowMatrix| multiply(membership, rows.view());
        let by_source = |rows: &RowMatrix| multiply(membership.transpose(), rows.view());

        let inverses =
            combined([&by_group(squares)], |_, [square]| (SMOOTHING + square).sqrt().recip());
        let pulls = by_source(&combined([&inverses], |group, [inverse]| weights[group] * inverse));
        // The loss's derivatives in a group's a/r, and in its a/r³.
        let firsts = by_group(&combined([squares, &pulls], |unit, [q, pull]| {
            variances[unit] * (q * pull - 1.0)
        }));
        let seconds = by_group(&combined([squares], |unit, [q]| variances[unit] * q));
        let bends =
            combined([&inverses], |group, [inverse]| weights[group] * inverse * inverse * inverse);
        let in_weights =
            combined([&inverses, &firsts, &seconds], |group, [inverse, first, second]| {
                weights[group] * inverse * (first + second * inverse * inverse)
            });
        let through_radii = by_source(&combined(
            [&bends, &inverses, &firsts, &seconds],
            |_, [bend, inverse, first, second]| {
                bend * (0.5 * first + 1.5 * second * inverse * inverse)
            },
        ));
        let factors =
            combined([&pulls, &by_source(&bends)], |_, [pull, bend]| pull * pull / 2.0 + bend);

        let ones = vec![1.0; len];
        let mut slopes: Vec<f64> =
            (0..weights.len()).map(|group| simd::dot(in_weights.row(group), &ones)).collect();
        let mut loss = 0.0;
        for (unit, variance) in variances.iter().enumerate() {
            let growth = variance * simd::dot(squares.row(unit), factors.row(unit));
            let own = growth - variance * simd::dot(pulls.row(unit), &ones);
            slopes.push(own + growth - simd::dot(squares.row(unit), through_radii.row(unit)));
            loss += own;
        }
        (loss, slopes)
    }
}

/// The matrix of `entry(row, values)`, for the values that `matrices` have at each place.
fn combined<const N: usize>(
    matrices: [&RowMatrix; N],
    entry: impl Fn(usize, [f64; N]) -> f64,
) -> RowMatrix {
    let (mut result, len) =
        (RowMatrix::zeros(matrices[0].nrows(), matrices[0].ncols()), matrices[0].ncols());
    for row in 0..result.nrows() {
        let (rows, out) =
            (matrices.map(|matrix| &matrix.row(row)[..len]), &mut result.row_mut(row)[..len]);
        (0..len)
            .for_each(|at| out[at] = entry(row, std::array::from_fn(|matrix| rows[matrix][at])));
    }
    result
}
