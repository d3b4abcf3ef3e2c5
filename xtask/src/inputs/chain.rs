//! Chains of overlapping blocks, and covariances to observe through them.

use std::fmt;
use std::ops::Range;

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use rand::{Rng, RngExt};
use spsd_complete::{Blocks, Complete, Covariance, Error, Method};

use crate::inputs::generate::gaussian;
use crate::text::number::grouped;

/// Blocks of `size` consecutive variables, each sharing `overlap` with the next.
#[derive(Clone, Copy)]
pub(crate) struct Chain {
    pub(crate) blocks: usize,
    pub(crate) size: usize,
    pub(crate) overlap: usize,
}

impl Chain {
    pub(crate) fn variables(self) -> usize {
        self.blocks * (self.size - self.overlap) + self.overlap
    }

    /// The variables of each block.
    pub(crate) fn spans(self) -> impl Iterator<Item = Range<usize>> {
        let starts = (0..self.blocks).map(move |block| block * (self.size - self.overlap));
        starts.map(move |start| start..start + self.size)
    }

    /// The pairs below the diagonal that no block holds.
    pub(crate) fn unseen(self) -> impl Iterator<Item = (usize, usize)> {
        let unseen_by = move |span: Range<usize>| {
            (span.start + self.overlap..span.end).cartesian_product(0..span.start)
        };
        self.spans().flat_map(unseen_by)
    }

    /// The blocks as they are.
    pub(crate) fn exact(self, truth: &Covariance) -> Vec<DMatrix<f64>> {
        let block = |span: Range<usize>| {
            let factor = truth.factor().rows_range(span.clone());
            let private = truth.private_variances().rows_range(span);
            factor * factor.transpose() + DMatrix::from_diagonal(&private)
        };
        self.spans().map(block).collect()
    }

    /// The blocks, with symmetric normal noise of this `deviation` on each entry.
    pub(crate) fn noisy(
        self,
        truth: &Covariance,
        deviation: f64,
        rng: &mut impl Rng,
    ) -> Vec<DMatrix<f64>> {
        let mut blocks = self.exact(truth);
        for block in &mut blocks {
            *block += deviation * gaussian(self.size, self.size, rng);
            block.fill_upper_triangle_with_lower_triangle();
        }
        blocks
    }

    /// Hands the library a matrix for each block.
    pub(crate) fn complete(
        self,
        settings: Complete,
        observed: &[DMatrix<f64>],
    ) -> Result<Covariance, Error> {
        let mut blocks = Blocks::new();
        for (span, block) in self.spans().zip(observed) {
            blocks.add(&span.collect_vec(), block, None)?;
        }
        Ok(settings.run(&blocks)?.covariance)
    }

    /// The relative error on the entries that no block holds.
    pub(crate) fn error(self, fit: &Covariance, truth: &Covariance) -> f64 {
        relative_error(self.unseen().map(|(i, j)| (fit.entry(i, j), truth.entry(i, j))))
    }
}

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} blocks of {}, overlap {}", grouped(self.blocks), self.size, self.overlap)
    }
}

/// Bishop and Yu's algorithm.
pub(crate) fn published() -> Complete<'static> {
    Complete::new().method(Method::Stitch)
}

/// Standard normal loadings, and private variances from half to one and a half times `private`.
pub(crate) fn factor_model(
    variables: usize,
    rank: usize,
    private: f64,
    rng: &mut impl Rng,
) -> Result<Covariance, Error> {
    let variances = DVector::from_fn(variables, |_, _| private * rng.random_range(0.5..1.5));
    Covariance::new(gaussian(variables, rank, rng), variances)
}

/// The relative Frobenius error of pairs `(estimate, truth)`. Predicting zero scores 1.
pub(crate) fn relative_error(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let (error, norm) = pairs.into_iter().fold((0.0, 0.0), |(error, norm), (estimate, truth)| {
        (error + (estimate - truth).powi(2), norm + truth.powi(2))
    });
    f64::sqrt(error / norm)
}

#[cfg(test)]
mod tests {
    use itertools::{Itertools, assert_equal};

    use super::Chain;

    #[test]
    fn unseen_pairs_are_those_in_no_block() {
        let chain = Chain { blocks: 4, size: 5, overlap: 3 };
        let pairs = (0..chain.variables()).flat_map(|i| (0..i).map(move |j| (i, j)));
        let is_unseen =
            |(i, j): &(usize, usize)| !chain.spans().any(|s| s.contains(i) && s.contains(j));
        assert_equal(chain.unseen().sorted(), pairs.filter(is_unseen));
    }
}
