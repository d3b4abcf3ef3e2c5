//! Volume sampling: random rows whose least-squares fit is unbiased for the fit to all rows.

mod basis;
mod dual;
mod leveraged;
mod reverse;
mod sample;

use dpp_core::{Dpp, Kernel, Method, Sampler, Sampling};
use linalg_core::checks::{check_memory, check_setting};
use linalg_core::{Progress, Real, RowMatrix, View, simd};

use self::basis::Basis;
pub use self::dual::DualSampler;
pub use self::leveraged::LeveragedSampler;
pub use self::reverse::ReverseSampler;
pub use self::sample::RowSample;
use crate::Error;

/// An m x d matrix X of independent columns, prepared for volume sampling in O(md²).
///
/// ```
/// use opt_design::{Volume, nalgebra::DMatrix};
/// use opt_design::rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
///
/// let x = DMatrix::from_fn(1000, 2, |row, power| (row as f64).powi(power as i32));
/// let volume = Volume::new(&x)?;
/// let sample = ChaCha8Rng::seed_from_u64(1).sample(volume.leveraged(10)?);
/// // Only the sampled rows need a response.
/// let responses: Vec<f64> = sample.rows().iter().map(|&row| 3.0 + 2.0 * row as f64).collect();
/// let line = sample.regress(&x, &responses)?;
/// assert!((line[0] - 3.0).abs() < 1e-9 && (line[1] - 2.0).abs() < 1e-9);
/// # Ok::<(), opt_design::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Volume {
    /// Orthonormal columns with X's span. The laws depend on nothing else.
    basis: RowMatrix,
    leverages: Vec<f64>,
}

impl Volume {
    /// Factorises the matrix. The columns' units do not matter.
    ///
    /// # Errors
    /// If it is empty or too large, a value is not finite, or a column depends on those before it.
    pub fn new<'m, T: Real>(matrix: impl Into<View<'m, T>>) -> Result<Self, Error> {
        Self::with_progress(matrix, Progress::default())
    }

    /// As [`Self::new`], with a callback that watches the work and can cancel it.
    ///
    /// # Errors
    /// As for [`Self::new`], or if it is cancelled.
    pub fn with_progress<'m, 'w, T: Real>(
        matrix: impl Into<View<'m, T>>,
        progress: impl Into<Progress<'w>>,
    ) -> Result<Self, Error> {
        Ok(Self::of_basis(&Basis::of(matrix.into(), progress.into())?.vectors))
    }

    fn of_basis(columns: &RowMatrix) -> Self {
        let basis: RowMatrix = RowMatrix::from_view(columns.view().transpose());
        let leverage = |row| simd::dot(basis.row(row), basis.row(row)).min(1.0);
        Self { leverages: (0..basis.nrows()).map(leverage).collect(), basis }
    }

    /// Dual volume sampling: a set S of `size` distinct rows, with probability proportional to
    /// det(X_SᵀX_S).
    ///
    /// # Errors
    /// Unless `size` is from d to m.
    pub fn dual(&self, size: usize) -> Result<DualSampler<'_>, Error> {
        self.check_size(size, self.basis.nrows())?;
        Ok(DualSampler { volume: self, projection: self.projection()?, size })
    }

    /// The law of [`Self::dual`] by Dereziński and Warmuth's reverse iterative algorithm, which
    /// removes one row at a time. A draw costs O(m²d), so it serves as a cross-check.
    ///
    /// # Errors
    /// Unless `size` is from d to m.
    pub fn reverse_iterative(&self, size: usize) -> Result<ReverseSampler<'_>, Error> {
        self.check_size(size, self.basis.nrows())?;
        Ok(ReverseSampler { volume: self, size })
    }

    /// Leveraged volume sampling: a sequence of `size` rows, with repeats. Its weighted fit nears
    /// the least loss as `size` grows, even where that of [`Self::dual`] does not.
    ///
    /// # Errors
    /// If `size` is below d, or too large for memory.
    pub fn leveraged(&self, size: usize) -> Result<LeveragedSampler<'_>, Error> {
        self.check_size(size, usize::MAX)?;
        check_memory(size, 2, "draw fewer rows")?;
        LeveragedSampler::new(self, size)
    }

    fn check_size(&self, size: usize, most: usize) -> Result<(), Error> {
        let check =
            |requirement, holds| check_setting("sample's size", size as f64, requirement, holds);
        check("at least the number of columns", size >= self.basis.ncols())?;
        Ok(check("at most the number of rows", size <= most)?)
    }

    /// The sampler of d rows by their squared determinant, whose draws make no pass over the rows.
    fn projection(&self) -> Result<Sampler<'_>, Error> {
        let dpp = Dpp::new(Kernel::linear(&self.basis)?)?.with_size(self.basis.ncols())?;
        Ok(Sampling::new().method(Method::AcceptReject).sampler(&dpp)?)
    }
}
