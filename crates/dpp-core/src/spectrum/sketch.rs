use linalg_core::checks::check_memory;
use linalg_core::dense::{self, SymmetricEigen};
use linalg_core::{PivotedCholesky, Progress, Residual, RowMatrix, logistic};
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::log_scale_for_size;
use crate::Error;
use crate::process::Likelihood;

/// Pivots proposed between two passes over the items.
const PROPOSALS: usize = 48;

/// A Nyström approximation FFᵀ of L from below, by randomly pivoted Cholesky.
///
/// It serves as a proposal or, once complete, as an exact factor. No law depends on which pivots
/// it took, so its generator has a fixed seed.
pub(crate) struct Sketch<'k, 'a> {
    kernel: &'k Likelihood<'a>,
    cholesky: PivotedCholesky<'k>,
    /// The items that are not yet spent.
    residuals: Vec<Residual>,
    rng: ChaCha8Rng,
}

impl<'k, 'a> Sketch<'k, 'a> {
    pub(crate) fn new(kernel: &'k Likelihood<'a>) -> Self {
        Self::among(kernel, kernel.open.clone())
    }

    /// A sketch that looks only at some of the open items.
    pub(crate) fn among(kernel: &'k Likelihood<'a>, residuals: Vec<Residual>) -> Self {
        Self {
            kernel,
            cholesky: kernel.conditioned(),
            residuals,
            rng: ChaCha8Rng::seed_from_u64(0),
        }
    }

    pub(crate) fn rank(&self) -> usize {
        self.cholesky.pivots().len() - self.kernel.given.len()
    }

    /// Whether FFᵀ is L, up to rounding.
    pub(crate) fn is_complete(&self) -> bool {
        self.residuals.is_empty()
    }

    /// Adds pivots until it is complete or has this rank.
    pub(crate) fn grow(&mut self, rank: usize, progress: Progress<'_>) -> Result<(), Error> {
        let rank = rank.min(self.kernel.open.len());
        while self.rank() < rank && !self.is_complete() {
            progress.report("sketching", self.rank(), rank)?;
            check_memory(
                self.kernel.scales.len(),
                4 * self.rank(),
                "use fewer items, a smoother kernel or explicit features",
            )?;
            self.add_pivots(rank);
            self.cholesky.refresh(&mut self.residuals);
            self.kernel.kernel.audit(self.cholesky.pivots(), &self.residuals)?;
            let tolerance =
                if self.cholesky.is_full() { f64::INFINITY } else { self.cholesky.tolerance() };
            self.residuals.retain(|residual| residual.value() > tolerance);
        }
        Ok(())
    }

    /// The logarithm of the factor on L that gives this expected size to within half a per cent,
    /// if a sketch of low rank can show that.
    pub(crate) fn log_scale_for_size(
        mut self,
        size: f64,
        progress: Progress<'_>,
    ) -> Result<Option<f64>, Error> {
        let mut rank = 32 + 4 * size as usize;
        while rank <= self.kernel.open.len() / 4 && !self.is_complete() {
            self.grow(rank, progress)?;
            let outline = Outline::new(&self)?;
            // The sketch alone understates the size, and with its remainder it overstates it.
            let log_factor = log_scale_for_size(&outline.log_values(), size);
            let least: f64 = outline
                .eigen
                .values
                .iter()
                .map(|value| logistic(value.max(0.0).ln() + log_factor))
                .sum();
            if !self.is_complete() && least >= 0.995 * size {
                return Ok(Some(log_factor - self.kernel.log_unit));
            }
            rank *= 2;
        }
        Ok(None)
    }

    /// F, in the kernel's unit.
    pub(crate) fn factor(&self) -> RowMatrix {
        self.cholesky.factor(&self.kernel.scales, self.kernel.given.len())
    }

    /// The items with a positive diagonal entry in L - FFᵀ, and that entry.
    pub(crate) fn remainder(&self) -> impl Iterator<Item = (usize, f64)> {
        self.residuals.iter().map(|&residual| (residual.item(), self.kernel.variance(residual)))
    }

    /// Proposes pivots by their stale residuals, and accepts each by the share of that which is
    /// left. That draws by the fresh residuals, without a pass over the items for each.
    fn add_pivots(&mut self, rank: usize) {
        let variances = self.remainder().map(|(_, variance)| variance.max(f64::MIN_POSITIVE));
        let proposal =
            WeightedIndex::new(variances).expect("the weights are positive and in range");
        let first = proposal.sample(&mut self.rng);
        // The first residual is fresh, so a refusal can only mean that it is spent.
        self.cholesky.push(self.residuals[first].item());
        for _ in 1..PROPOSALS {
            if self.rank() < rank {
                let stale = self.residuals[proposal.sample(&mut self.rng)];
                self.cholesky.push_above(stale.item(), self.rng.random::<f64>() * stale.value());
            }
        }
        self.residuals.remove(first);
    }
}

/// What a sketch says about L's spectrum.
pub(crate) struct Outline {
    pub(crate) factor: RowMatrix,
    pub(crate) eigen: SymmetricEigen,
    pub(crate) remainder: Vec<(usize, f64)>,
}

impl Outline {
    pub(crate) fn new(sketch: &Sketch<'_, '_>) -> Result<Self, Error> {
        let factor = sketch.factor();
        Ok(Self { eigen: dual_eigen(&factor)?, factor, remainder: sketch.remainder().collect() })
    }

    /// Stand-ins for L's log eigenvalues, in the kernel's unit: the sketch's, and the diagonal
    /// that it leaves. They overstate the expected size.
    pub(crate) fn log_values(&self) -> Vec<f64> {
        let values = self
            .eigen
            .values
            .iter()
            .copied()
            .chain(self.remainder.iter().map(|&(_, variance)| variance));
        values.filter(|&value| value > 0.0).map(f64::ln).collect()
    }
}

/// The eigendecomposition of FᵀF.
pub(super) fn dual_eigen(factor: &RowMatrix) -> Result<SymmetricEigen, Error> {
    let product = dense::cross_product(factor.nrows(), factor.ncols(), &|rows| {
        RowMatrix::from_view(factor.view().rows(rows))
    });
    Ok(SymmetricEigen::new(product.view())?)
}
