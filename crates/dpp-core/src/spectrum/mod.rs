//! The eigenvalues and eigenvectors of L, by the cheapest route that is accurate enough.

mod coins;
mod sketch;
mod vectors;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use coins::{Coins, log_scale_for_size};
use linalg_core::checks::check_memory;
use linalg_core::dense::{self, SymmetricEigen};
use linalg_core::{Precision, Progress, RowMatrix, View};
use sketch::dual_eigen;
pub(crate) use sketch::{Outline, Sketch};
pub(crate) use vectors::Eigenvectors;

use crate::Error;
use crate::process::Likelihood;

/// Eigenvalues below this share of the largest are lost in the rounding of a decomposition.
const NOISE: f64 = 1e-14;
/// Above this share of the largest, that rounding is too small to show in any statistic.
const TRUSTED: f64 = 1e-8;

#[derive(Debug)]
pub(crate) struct Spectrum<'a> {
    /// The logarithms of the positive eigenvalues, largest first. Infinity stands for an
    /// eigenvalue of 1 in a marginal kernel.
    pub(crate) log_values: Vec<f64>,
    pub(crate) vectors: Eigenvectors<'a>,
    /// The log eigenvalue below which the spectrum may be inaccurate or incomplete.
    log_floor: f64,
}

/// Which eigenvalues decide the answer.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Need {
    /// This many of the largest.
    Count(usize),
    /// Those whose logarithm is near or above this.
    Above(f64),
}

/// Which matrix to decompose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Route {
    Best,
    /// L itself.
    Primal,
    /// BᵀB, where B holds the features or a pivoted Cholesky factor.
    Dual,
}

impl<'a> Spectrum<'a> {
    /// By a symmetric eigendecomposition, whose errors are relative to the largest eigenvalue.
    pub(crate) fn quick(
        kernel: &Likelihood<'a>,
        route: Route,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let open = kernel.open.len();
        let features = kernel.gram().feature_count();
        if let Some(features) = features
            .filter(|&features| route == Route::Dual || (route == Route::Best && features <= open))
        {
            return Self::of_features(kernel, features, progress);
        }
        if route == Route::Dual || (route == Route::Best && features.is_none()) {
            // Trying for a low rank costs a few per cent of decomposing L.
            let mut sketch = Sketch::new(kernel);
            sketch.grow(if route == Route::Dual { open } else { open / 5 }, progress)?;
            if sketch.is_complete() {
                return Self::of_factor(kernel, &sketch.factor());
            }
        }
        check_memory(open, 5 * open, "use fewer items, a smoother kernel or explicit features")?;
        let (items, matrix) = kernel.matrix(1.0, progress)?;
        progress.report("decomposing", 0, 1)?;
        let eigen = SymmetricEigen::new(matrix.view())?;
        Ok(Self::truncated(kernel, &eigen.values, |rank| {
            let mut vectors = RowMatrix::zeros(kernel.scales.len(), rank);
            for (position, &item) in items.iter().enumerate() {
                eigen.vectors.view().transpose().copy_row(position, vectors.row_mut(item));
            }
            Eigenvectors::Explicit(vectors)
        }))
    }

    /// By Jacobi rotations of a pivoted Cholesky factor, whose errors are relative to each
    /// eigenvalue. So diag(10²⁰, 1, 1) keeps its rank.
    pub(crate) fn graded(kernel: &Likelihood<'a>, progress: Progress<'_>) -> Result<Self, Error> {
        let mut sketch = Sketch::new(kernel);
        sketch.grow(usize::MAX, progress)?;
        progress.report("decomposing", 0, 1)?;
        let (roots, vectors) =
            dense::orthogonalize_rows(RowMatrix::from_view(sketch.factor().view().transpose()));
        let rank = roots.partition_point(|&root| root > 0.0);
        Ok(Self {
            log_values: roots[..rank]
                .iter()
                .map(|root| 2.0 * root.ln() + kernel.log_unit)
                .collect(),
            vectors: Eigenvectors::Explicit(RowMatrix::from_view(
                vectors.view().rows(0..rank).transpose(),
            )),
            log_floor: f64::NEG_INFINITY,
        })
    }

    /// From a marginal kernel, whose eigenvalue p belongs to L's p / (1 - p).
    pub(crate) fn of_marginal(matrix: View<'_, f64>, tolerance: f64) -> Result<Self, Error> {
        let SymmetricEigen { values, vectors } = SymmetricEigen::new(matrix)?;
        let rank = values.partition_point(|&value| value > tolerance * values[0].max(0.0));
        let log_odds = |&p: &f64| {
            if p < 1.0 - tolerance { (p / (1.0 - p)).ln() } else { f64::INFINITY }
        };
        Ok(Self {
            log_values: values[..rank].iter().map(log_odds).collect(),
            vectors: Eigenvectors::Explicit(RowMatrix::from_view(
                vectors.view().rows(0..rank).transpose(),
            )),
            log_floor: f64::NEG_INFINITY,
        })
    }

    pub(crate) fn rank(&self) -> usize {
        self.log_values.len()
    }

    /// The number of eigenvectors that every draw keeps.
    pub(crate) fn certain(&self) -> usize {
        self.log_values.partition_point(|&value| value == f64::INFINITY)
    }

    pub(crate) fn resolves(&self, need: Need) -> bool {
        match need {
            Need::Count(count) => {
                self.log_values.partition_point(|&value| value > self.log_floor) >= count
            }
            Need::Above(log_value) => log_value > self.log_floor,
        }
    }

    fn of_features(
        kernel: &Likelihood<'a>,
        features: usize,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        check_memory(features, 5 * features, "use fewer features")?;
        progress.report("decomposing", 0, 1)?;
        let conditioned = kernel.conditioned();
        let block = |items: Range<usize>| {
            let mut block = vectors::feature_block(kernel.gram(), &kernel.scales, items);
            if !kernel.given.is_empty() {
                (0..block.nrows()).for_each(|row| conditioned.project_out(block.row_mut(row)));
            }
            block
        };
        let eigen = SymmetricEigen::new(
            dense::cross_product(kernel.scales.len(), features, &block).view(),
        )?;
        Ok(Self::truncated(kernel, &eigen.values, |rank| {
            let mut map = whitening(&eigen, rank);
            (0..rank).for_each(|row| conditioned.project_out(map.row_mut(row)));
            Eigenvectors::Dual {
                gram: Arc::clone(&kernel.kernel.gram),
                scales: kernel.scales.clone(),
                map,
            }
        }))
    }

    fn of_factor(kernel: &Likelihood<'a>, factor: &RowMatrix) -> Result<Self, Error> {
        let eigen = dual_eigen(factor)?;
        Ok(Self::truncated(kernel, &eigen.values, |rank| {
            Eigenvectors::Explicit(dense::multiply(
                factor.view(),
                whitening(&eigen, rank).view().transpose(),
            ))
        }))
    }

    /// Keeps the eigenvalues, given in the kernel's unit, that stand above rounding.
    fn truncated(
        kernel: &Likelihood<'a>,
        values: &[f64],
        vectors: impl FnOnce(usize) -> Eigenvectors<'a>,
    ) -> Self {
        // Conditioning shrinks the eigenvalues, but not the rounding.
        let largest = kernel
            .scales
            .iter()
            .map(|scale| scale * scale)
            .chain(values.first().copied())
            .fold(0.0, f64::max);
        let rounding = kernel.gram().rounding(Precision::Double);
        let rank = values.partition_point(|&value| value > largest * NOISE);
        Self {
            log_values: values[..rank].iter().map(|value| value.ln() + kernel.log_unit).collect(),
            vectors: vectors(rank),
            log_floor: (largest * TRUSTED.max(64.0 * rounding)).ln() + kernel.log_unit,
        }
    }
}

/// The rows that take B's rows to those of the eigenvectors of BBᵀ, from the spectrum of BᵀB.
fn whitening(dual: &SymmetricEigen, rank: usize) -> RowMatrix {
    RowMatrix::from_fn(rank, dual.values.len(), |row, column| {
        dual.vectors[(row, column)] / dual.values[row].sqrt()
    })
}
