//! The Gaussian likelihood of the blocks under CCᵀ + diag(ψ), and its gradient.
//!
//! The parameters are each variable's loadings, then the root of what its ψ has above the ridge.

use linalg_core::{Convergence, Lbfgs, Objective, Progress, RowMatrix, dense, parallel, simd};
use nalgebra::DMatrix;

use crate::Error;
use crate::covariance::Model;
use crate::scaled::{Block, Scaled};

/// Blocks whose gradients are held at once.
const BATCH: usize = 256;

pub(super) struct Likelihood<'a> {
    blocks: &'a Scaled<'a>,
    rank: usize,
    /// The sum of the weights of each variable's blocks.
    coverage: Vec<f64>,
    total_coverage: f64,
    /// Each block, ready for use, and its variances.
    prepared: Vec<(Block<'a>, Vec<f64>)>,
    /// The value for a model that matches every block.
    perfect: f64,
}

impl<'a> Likelihood<'a> {
    /// The blocks' `log_determinants` only set the zero of the value.
    pub(super) fn new(blocks: &'a Scaled<'a>, rank: usize, log_determinants: &[f64]) -> Self {
        let mut coverage = vec![0.0; blocks.scales.len()];
        for (variables, weight) in blocks.layout.blocks().iter().zip(&blocks.weights) {
            variables.iter().for_each(|&variable| coverage[variable] += weight);
        }
        let total_coverage = coverage.iter().sum();
        let prepare = |index| {
            let block = blocks.block(index);
            let variances = (0..block.len()).map(|row| block.entry(row, row)).collect();
            (block, variances)
        };
        let perfect = 1.0 + simd::dot(log_determinants, &blocks.weights) / total_coverage;
        Self {
            blocks,
            rank,
            coverage,
            total_coverage,
            prepared: (0..blocks.len()).map(prepare).collect(),
            perfect,
        }
    }

    pub(super) fn maximize(
        &self,
        mut model: Model,
        search: Lbfgs,
        progress: Progress<'_>,
    ) -> Result<(Model, Convergence), Error> {
        let mut point = Vec::with_capacity(model.private.len() * (self.rank + 1));
        for (variable, private) in model.private.iter().enumerate() {
            point.extend(model.loadings.row(variable));
            // A root of zero has no gradient, and would stay.
            point.push(private.max(self.blocks.ridges[variable] / 100.0).sqrt());
        }
        let convergence = search.minimize(self, &mut point, progress)?;
        for (variable, parameters) in point.chunks_exact(self.rank + 1).enumerate() {
            model.loadings.row_mut(variable).copy_from_slice(&parameters[..self.rank]);
            model.private[variable] = parameters[self.rank].powi(2);
        }
        Ok((model, convergence))
    }

    /// One block's `ln det Σ + tr Σ⁻¹S`, and its gradient with a row for each kind of parameter.
    /// Woodbury's identity leaves one thin product with S as the only large step.
    fn of_block(&self, index: usize, point: &[f64]) -> Option<(f64, RowMatrix)> {
        let ((block, variances), variables) =
            (&self.prepared[index], &self.blocks.layout.blocks()[index]);
        let (rank, len) = (self.rank, variables.len());
        let own = RowMatrix::from_fn(rank + 1, len, |row, column| {
            point[variables[column] * (rank + 1) + row]
        });
        let (loadings, roots) = (own.view().rows(0..rank), own.row(rank));
        let private: Vec<f64> =
            roots.iter().zip(&block.ridges).map(|(root, ridge)| root * root + ridge).collect();
        let precisions: Vec<f64> = private.iter().map(|value| value.recip()).collect();
        let mut weighted = RowMatrix::<f64>::from_view(loadings);
        (0..rank).for_each(|row| {
            weighted
                .row_mut(row)
                .iter_mut()
                .zip(&precisions)
                .for_each(|(value, precision)| *value *= precision)
        });

        let information = dense::multiply(weighted.view(), loadings.transpose());
        let cholesky = (information.to_matrix() + DMatrix::identity(rank, rank)).cholesky()?;
        let posterior = cholesky.inverse();
        let gain = dense::multiply((&posterior).into(), weighted.view());
        let cross = block.apply(&gain);
        let mut moment = RowMatrix::from_view((&posterior).into());
        dense::multiply_add(
            moment.as_mut_slice(),
            rank,
            1.0,
            gain.view(),
            cross.view().transpose(),
        );

        let log_private: f64 =
            private.chunks(8).map(|values| values.iter().product::<f64>().ln()).sum();
        let value = log_private + cholesky.ln_determinant() + simd::dot(variances, &precisions)
            - simd::dot(weighted.as_slice(), cross.as_slice());

        let mut gradient = RowMatrix::zeros(rank + 1, len);
        let (of_loadings, of_roots) = gradient.as_mut_slice().split_at_mut(rank * len);
        dense::multiply_add(of_loadings, len, 1.0, moment.view(), loadings);
        simd::vectorized(
            #[inline(always)]
            || {
                for (row, fitted) in of_loadings.chunks_exact_mut(len).enumerate() {
                    let (loadings, cross) = (&own.row(row)[..len], &cross.row(row)[..len]);
                    let (explained, precisions) = (&mut of_roots[..len], &precisions[..len]);
                    for at in 0..len {
                        explained[at] += loadings[at] * (2.0 * cross[at] - fitted[at]);
                        fitted[at] = 2.0 * precisions[at] * (fitted[at] - cross[at]);
                    }
                }
            },
        );
        for (at, explained) in of_roots.iter_mut().enumerate() {
            *explained = 2.0
                * roots[at]
                * (private[at] - variances[at] + *explained)
                * precisions[at].powi(2);
        }
        Some((value, gradient))
    }
}

impl Objective for Likelihood<'_> {
    /// Twice the log-likelihood that the model loses against a perfect one, for each observed value.
    fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let (layout, stride) = (self.blocks.layout.blocks(), self.rank + 1);
        gradient.fill(0.0);
        let mut total = -self.perfect;
        for first in (0..layout.len()).step_by(BATCH) {
            let batch = &layout[first..layout.len().min(first + BATCH)];
            let work = batch
                .iter()
                .map(|variables| variables.len() * (variables.len() + 256) * (stride + 2))
                .sum();
            let chunk = batch.len().div_ceil(16);
            let parts = parallel::map_ranges(batch.len(), chunk, work, |range| {
                range.map(|offset| self.of_block(first + offset, point)).collect::<Vec<_>>()
            });
            for ((part, variables), weight) in
                parts.into_iter().flatten().zip(batch).zip(&self.blocks.weights[first..])
            {
                let Some((value, slopes)) = part else { return f64::INFINITY };
                let share = weight / self.total_coverage;
                total += share * value;
                for row in 0..stride {
                    variables.iter().zip(slopes.row(row)).for_each(|(variable, slope)| {
                        gradient[variable * stride + row] += share * slope
                    });
                }
            }
        }
        total
    }

    /// The curvature that EM's step assumes, so that the first step is much like EM's.
    fn precondition(&self, point: &[f64], direction: &mut [f64]) {
        let rows = direction.chunks_exact_mut(self.rank + 1).zip(point.chunks_exact(self.rank + 1));
        for (((direction, parameters), ridge), coverage) in
            rows.zip(&self.blocks.ridges).zip(&self.coverage)
        {
            let step =
                (parameters[self.rank].powi(2) + ridge) * self.total_coverage / coverage / 2.0;
            direction.iter_mut().for_each(|value| *value *= step);
            direction[self.rank] /= 2.0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Blocks;

    #[test]
    fn the_value_matches_the_dense_formula_and_the_gradient_finite_differences() {
        let root = DMatrix::from_fn(5, 9, |i, j| ((1 + i * j + j) as f64).sin());
        let (covariance, mut blocks) = (&root * root.transpose(), Blocks::new());
        blocks.add(&[0, 1, 2, 3, 4], &covariance, Some(10)).unwrap();
        blocks.add(&[6, 5, 2, 3, 0], &covariance, Some(30)).unwrap();
        let scaled = Scaled::standardized(&blocks).lifted(Progress::default()).unwrap();
        let likelihood = Likelihood::new(&scaled, 2, &[0.0; 2]);
        let point: Vec<f64> =
            (0..21).map(|index| 0.6 + 0.5 * f64::from(index * index).cos()).collect();
        let mut gradient = vec![0.0; 21];
        let value = likelihood.evaluate(&point, &mut gradient);

        let dense_term = |index: usize| {
            let variables = &scaled.layout.blocks()[index];
            let loadings = DMatrix::from_fn(5, 2, |row, column| point[3 * variables[row] + column]);
            let private = |i: usize, j: usize| {
                if i == j {
                    point[3 * variables[i] + 2].powi(2) + scaled.ridges[variables[i]]
                } else {
                    0.0
                }
            };
            let model = &loadings * loadings.transpose() + DMatrix::from_fn(5, 5, private);
            model.determinant().ln()
                + (model.try_inverse().unwrap() * scaled.block(index).to_matrix().to_matrix())
                    .trace()
        };
        assert!((value + 1.0 - (0.25 * dense_term(0) + 0.75 * dense_term(1)) / 5.0).abs() < 1e-10);
        for (index, slope) in gradient.iter().enumerate() {
            let at = |shift: f64| {
                let mut moved = point.clone();
                moved[index] += shift;
                likelihood.evaluate(&moved, &mut [0.0; 21])
            };
            assert!(((at(1e-6) - at(-1e-6)) / 2e-6 - slope).abs() < 1e-6 * (1.0 + slope.abs()));
        }
    }
}
