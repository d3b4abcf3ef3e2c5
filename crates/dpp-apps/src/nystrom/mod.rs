//! Low-rank approximation of a kernel from a few of its columns.

mod factorization;
mod landmarks;
mod model;
mod panel;
mod pool;
mod ridge;

pub use landmarks::Landmarks;
pub(crate) use landmarks::clear_rank;
use linalg_core::{Progress, Real, RowMatrix, View};
pub use model::NystromModel;
pub use ridge::Ridge;

use crate::error::{check_count, check_overflow};
use crate::{Error, Similarity};

/// Settings for a Nyström approximation, K ≈ K_:S K_SS⁻¹ K_S: for a set S of landmark rows.
///
/// With n rows of d columns and k landmarks it takes O(nk(k + d)) time, and little memory beyond
/// the n x k factor. The kernel is never formed.
#[derive(Debug, Clone)]
#[must_use]
pub struct Nystrom<'a> {
    count: usize,
    similarity: Similarity,
    bandwidth: Option<f64>,
    landmarks: Landmarks,
    seed: u64,
    progress: Progress<'a>,
}

/// A kernel K as F Fᵀ.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Approximation {
    /// What gives new points their rows of F.
    pub model: NystromModel,
    /// F, with a row for each point and a column for each landmark.
    pub factor: RowMatrix,
    /// tr(K - F Fᵀ). The difference is positive semi-definite, so this bounds its other norms.
    pub trace_error: f64,
    /// tr K.
    pub trace: f64,
}

impl Approximation {
    /// The share of the kernel's trace that is missed.
    pub fn relative_error(&self) -> f64 {
        self.trace_error / self.trace.max(f64::MIN_POSITIVE)
    }
}

impl<'a> Nystrom<'a> {
    /// Settings for `count` landmarks. There will be fewer if fewer explain the kernel to rounding.
    pub fn new(count: usize) -> Self {
        Self {
            count,
            similarity: Similarity::default(),
            bandwidth: None,
            landmarks: Landmarks::default(),
            seed: 0,
            progress: Progress::default(),
        }
    }

    /// The kernel; rbf by default.
    pub fn similarity(self, similarity: Similarity) -> Self {
        Self { similarity, ..self }
    }

    /// The rbf kernel's bandwidth; the median distance between rows by default.
    pub fn bandwidth(self, bandwidth: f64) -> Self {
        Self { bandwidth: Some(bandwidth), ..self }
    }

    /// How the landmarks are chosen.
    pub fn landmarks(self, landmarks: Landmarks) -> Self {
        Self { landmarks, ..self }
    }

    /// The seed; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A callback that watches the work, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Chooses landmarks among the rows of `points`, and factorises their kernel.
    ///
    /// # Errors
    /// If a value is not finite, the count is not from 1 to the number of rows, the kernel is zero
    /// or invalid, the factor would pass the memory limit, or the call is cancelled.
    pub fn approximate<'p, T: Real>(
        &self,
        points: impl Into<View<'p, T>>,
    ) -> Result<Approximation, Error> {
        let points = points.into();
        let (kernel, bandwidth) = self.similarity.kernel(points, self.bandwidth)?;
        check_count("landmarks", self.count, kernel.len())?;
        let done = self.landmarks.factorize(&kernel, self.count, self.seed, self.progress)?;
        if done.pivots.is_empty() {
            return Err(Error::ZeroKernel);
        }
        let (trace, trace_error) = done.traces();
        check_overflow("the kernel's trace", &[trace])?;
        let model = NystromModel::new(points, self.similarity, bandwidth, &done);
        Ok(Approximation { model, factor: done.into_factor(), trace_error, trace })
    }

    /// As [`Self::approximate`], keeping only the model.
    ///
    /// # Errors
    /// As for [`Self::approximate`].
    pub fn fit<'p, T: Real>(&self, points: impl Into<View<'p, T>>) -> Result<NystromModel, Error> {
        Ok(self.approximate(points)?.model)
    }
}
