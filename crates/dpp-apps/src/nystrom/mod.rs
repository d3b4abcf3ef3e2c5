//! Low-rank approximation of a kernel from a few of its columns.

mod block;
mod factorization;
mod landmarks;
mod model;

mod pool;
mod ridge;

use dpp_core::Kernel;
use linalg_core::checks::{check_positive, check_some};
use linalg_core::{AnyView, Progress, Real, RowMatrix, View};

use self::factorization::Factorization;
pub use self::landmarks::Landmarks;
pub(crate) use self::landmarks::clear_rank;
pub use self::model::NystromModel;
pub use self::ridge::Ridge;
use crate::error::{check_count, check_overflow};
use crate::{Error, Similarity};

/// Settings for a Nyström approximation, K ≈ K_:S K_SS⁻¹ K_S: for a set S of landmark rows.
///
/// With n rows of d columns and k landmarks it takes O(nk(k + d)) time, and little memory beyond
/// the n x k factor. The kernel is never formed. For a model of known landmarks, fit to them alone.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Nystrom<'a> {
    count: usize,
    similarity: Similarity,
    bandwidth: Option<f64>,
    landmarks: Landmarks,
    effort: f64,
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
    relative_error: f64,
}

impl Approximation {
    /// The share of the kernel's trace that is missed.
    pub fn relative_error(&self) -> f64 {
        self.relative_error
    }
}

impl<'a> Nystrom<'a> {
    /// Settings for `count` landmarks. There will be fewer if fewer explain the kernel to rounding.
    pub fn new(count: usize) -> Self {
        Self {
            count,
            similarity: Similarity::Rbf,
            bandwidth: None,
            landmarks: Landmarks::default(),
            effort: 1.0,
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

    /// Multiplies the candidates among which [`Landmarks::Trace`] chooses; 1 by default. More
    /// lower the error a little, and their cost grows with the square of their number.
    pub fn effort(self, effort: f64) -> Self {
        Self { effort, ..self }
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
        let (kernel, bandwidth) = self.kernel(points)?;
        let (model, done) = self.factorize(AnyView::of(points), &kernel, bandwidth)?;
        let (trace, relative_error) = done.trace();
        let trace_error = trace * relative_error;
        Ok(Approximation { model, factor: done.into_factor(), trace_error, trace, relative_error })
    }

    /// As [`Self::approximate`], keeping only the model.
    ///
    /// # Errors
    /// As for [`Self::approximate`].
    pub fn fit<'p, T: Real>(&self, points: impl Into<View<'p, T>>) -> Result<NystromModel, Error> {
        let points = points.into();
        let (kernel, bandwidth) = self.kernel(points)?;
        Ok(self.factorize(AnyView::of(points), &kernel, bandwidth)?.0)
    }

    fn kernel<'p, T: Real>(&self, points: View<'p, T>) -> Result<(Kernel<'p>, Option<f64>), Error> {
        check_some("points", points.nrows().min(points.ncols()))?;
        Ok(self.similarity.kernel(points, self.bandwidth)?)
    }

    fn factorize<'k>(
        &self,
        points: AnyView<'_>,
        kernel: &'k Kernel<'k>,
        bandwidth: Option<f64>,
    ) -> Result<(NystromModel, Factorization<'k>), Error> {
        let Self { count, effort, seed, progress, .. } = *self;
        check_count("landmarks", count, kernel.items())?;
        check_positive("effort", effort)?;
        let done = self.landmarks.factorize(kernel, count, effort, seed, progress)?;
        if done.pivots.is_empty() {
            return Err(Error::ZeroKernel);
        }
        check_overflow("the kernel's trace", &[done.trace().0])?;
        Ok((NystromModel::new(points, self.similarity, bandwidth, &done), done))
    }
}
