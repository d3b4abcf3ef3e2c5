//! Separation by time structure (Belouchrani, Abed-Meraim, Cardoso and Moulines 1997).

use std::ops::Range;

use linalg_core::checks::{check_memory, check_setting, check_some};
use linalg_core::{AnyView, Convergence, Progress, Real, Stop, View, dense, parallel, simd};
use nalgebra::DMatrix;

use crate::Unmixing;
use crate::error::Error;
use crate::layer::Whitening;

const MOST_SWEEPS: usize = 500;
const LEAST_ANGLE: f64 = 1e-7;
/// Samples whose products are summed in `f32`.
const BLOCK_ROWS: usize = 4096;

/// The settings for separating sources that have different spectra, even Gaussian ones.
///
/// It conditions the white channels on their past, and finds the rotation under which each source
/// predicts only itself. With one lag, the patterns are the eigenvectors of that regression.
#[derive(Debug, Clone, Copy)]
pub struct Sobi<'a> {
    lags: usize,
    components: Option<usize>,
    progress: Progress<'a>,
}

/// Sources with different spectra, and how their fit went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SobiFit {
    /// The model, scaled, ordered and signed as that of ICA.
    pub model: Unmixing,
    /// Why the rotations stopped. The residual is the last sweep's largest angle.
    pub convergence: Convergence,
}

impl Default for Sobi<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Sobi<'a> {
    /// Settings that look 12 samples back.
    pub fn new() -> Self {
        Self { lags: 12, components: None, progress: Progress::default() }
    }

    /// Uses the lags from 1 to this. Sources must differ in their autocorrelation at one of them.
    #[must_use]
    pub fn lags(self, lags: usize) -> Self {
        Self { lags, ..self }
    }

    /// As [`Ica::components`](crate::Ica::components).
    #[must_use]
    pub fn components(self, count: usize) -> Self {
        Self { components: Some(count), ..self }
    }

    /// Watches the fit, and may cancel it.
    #[must_use]
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Finds the sources of `data`, whose rows are consecutive samples.
    ///
    /// # Errors
    /// As for [`Ica::fit`](crate::Ica::fit), or if there are no more samples than lags.
    pub fn fit<'v, T: Real>(&self, data: impl Into<View<'v, T>>) -> Result<SobiFit, Error> {
        self.fit_input(AnyView::of(data))
    }

    fn fit_input(&self, data: AnyView<'_>) -> Result<SobiFit, Error> {
        check_some("components", self.components.unwrap_or(1))?;
        let (whitening, white) = Whitening::of(data, self.components, None)?;
        let (count, width) = (white.nrows(), white.ncols());
        let is_allowed = (1..count).contains(&self.lags);
        check_setting(
            "number of lags",
            self.lags as f64,
            "from 1 to under the samples",
            is_allowed,
        )?;
        check_memory(self.lags, width * width, "use fewer lags")?;
        let work = self.lags.saturating_mul(count * width * width);
        let task = |job: Range<usize>| lagged_covariance(white.view(), job.end);
        let mut lagged = parallel::map_ranges(self.lags, 1, work, task);
        let mut basis = DMatrix::identity(width, width);
        let mut convergence =
            Convergence { stop: Stop::IterationLimit, iterations: 0, residual: 0.0 };
        while convergence.iterations < MOST_SWEEPS && convergence.stop != Stop::Converged {
            self.progress.report("rotating", convergence.iterations, MOST_SWEEPS)?;
            convergence.residual = sweep(&mut lagged, &mut basis);
            convergence.iterations += 1;
            if convergence.residual < LEAST_ANGLE {
                convergence.stop = Stop::Converged;
            }
        }
        Ok(SobiFit {
            model: Unmixing::from_white(&whitening, basis.transpose(), true)?,
            convergence,
        })
    }
}

/// The symmetric part of ⟨x(t) x(t + lag)ᵀ⟩, up to a factor.
fn lagged_covariance(white: View<'_, f32>, lag: usize) -> DMatrix<f64> {
    let pairs = white.nrows() - lag;
    let block = |first: usize| {
        let end = pairs.min(first + BLOCK_ROWS);
        let (early, late) = (white.rows(first..end), white.rows(first + lag..end + lag));
        dense::multiply(early.transpose(), late).to_matrix().map(f64::from)
    };
    let sum: DMatrix<f64> = (0..pairs).step_by(BLOCK_ROWS).map(block).sum();
    (&sum + sum.transpose()) / white.nrows() as f64
}

/// Turns each pair of axes to make all the matrices most nearly diagonal. Returns the largest angle.
fn sweep(matrices: &mut [DMatrix<f64>], basis: &mut DMatrix<f64>) -> f64 {
    let (order, mut largest) = (basis.nrows(), 0.0f64);
    for (i, j) in (0..order).flat_map(|j| (0..j).map(move |i| (i, j))) {
        let (mut along, mut across) = (0.0, 0.0);
        for matrix in matrices.iter() {
            let (gap, link) = (matrix[(i, i)] - matrix[(j, j)], 2.0 * matrix[(i, j)]);
            along += gap * gap - link * link;
            across += 2.0 * gap * link;
        }
        let angle = f64::atan2(across, along) / 4.0;
        if angle.abs() < LEAST_ANGLE || along.hypot(across) < 1e-20 {
            continue;
        }
        largest = largest.max(angle.abs());
        let (sin, cos) = angle.sin_cos();
        let turn = |a: f64, b: f64| (cos * a + sin * b, cos * b - sin * a);
        let turn_columns = |matrix: &mut DMatrix<f64>| {
            let (head, tail) = matrix.as_mut_slice().split_at_mut(j * order);
            simd::rotate(&mut head[i * order..][..order], tail, cos, sin);
        };
        turn_columns(basis);
        for matrix in matrices.iter_mut() {
            turn_columns(matrix);
            for column in matrix.as_mut_slice().chunks_exact_mut(order) {
                (column[i], column[j]) = turn(column[i], column[j]);
            }
        }
    }
    largest
}
