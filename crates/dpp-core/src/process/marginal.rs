use std::sync::{Arc, OnceLock};

use linalg_core::checks::check_memory;
use linalg_core::{Gram, Precision, Progress, Real, RowMatrix, View, dense, logistic};

use super::likelihood::cached;
use crate::Error;
use crate::spectrum::Spectrum;

/// A marginal kernel K. Items that a condition has decided have a row of zeros.
#[derive(Debug)]
pub(crate) struct Marginal {
    pub(crate) matrix: RowMatrix,
    /// A probability within this of 0 or 1 is taken to be 0 or 1.
    tolerance: f64,
    spectrum: OnceLock<Arc<Spectrum<'static>>>,
}

impl Marginal {
    pub(super) fn new<T: Real>(matrix: View<'_, T>) -> Result<Self, Error> {
        let order = matrix.order()?;
        check_memory(order, 2 * order, "use features or a function")?;
        let tolerance = Gram::dense(matrix)?.tolerance(Precision::Double);
        let matrix = RowMatrix::<f64>::from_view(matrix);
        dense::check_semidefinite(&|| matrix.clone(), Progress::default())?;
        let ceiling = 1.0 + 1e-6;
        let complement = || {
            RowMatrix::from_fn(order, order, |i, j| ceiling * f64::from(i == j) - matrix[(i, j)])
        };
        match dense::check_semidefinite(&complement, Progress::default()) {
            Err(linalg_core::Error::Indefinite { eigenvalue }) => {
                Err(Error::MarginalAboveOne(ceiling - eigenvalue))
            }
            other => Ok(other.map(|()| Self { matrix, tolerance, spectrum: OnceLock::new() })?),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.matrix.nrows()
    }

    pub(super) fn spectrum(&self) -> Result<Arc<Spectrum<'static>>, Error> {
        cached(&self.spectrum, || Spectrum::of_marginal(self.matrix.view(), self.tolerance))
    }

    /// The marginal kernel that belongs to this one's L times `exp(log_scale)`.
    pub(super) fn scaled(&self, log_scale: f64) -> Result<Self, Error> {
        let spectrum = self.spectrum()?;
        let vectors = spectrum.vectors.block(0..self.len());
        let eigenvalue = |column: usize| logistic(spectrum.log_values[column] + log_scale);
        let weighted = RowMatrix::from_fn(self.len(), spectrum.rank(), |row, column| {
            vectors[(row, column)] * eigenvalue(column)
        });
        Ok(self.with_matrix(dense::multiply(weighted.view(), vectors.view().transpose())))
    }

    pub(super) fn given(
        &self,
        include: &[usize],
        exclude: &[usize],
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let decided = include.len() + exclude.len();
        let order = self.reordered(&[include, exclude].concat());
        let (_, eliminated) = self.decide(&order, include.len(), decided, progress)?;
        let mut matrix = RowMatrix::zeros(self.len(), self.len());
        for row in decided..order.len() {
            for column in decided..=row {
                let (i, j) = (order[row], order[column]);
                (matrix[(i, j)], matrix[(j, i)]) =
                    (eliminated[(row, column)], eliminated[(row, column)]);
            }
        }
        Ok(self.with_matrix(matrix))
    }

    pub(super) fn log_probability(
        &self,
        set: &[usize],
        progress: Progress<'_>,
    ) -> Result<f64, Error> {
        match self.decide(&self.reordered(set), set.len(), self.len(), progress) {
            Err(Error::ImpossibleCondition(_)) => Ok(f64::NEG_INFINITY),
            other => Ok(other?.0),
        }
    }

    /// Decides the first `decided` items of `order`, of which the first `included` are in the set.
    /// Returns the log-probability of that, and the others' kernel in the trailing triangle.
    fn decide(
        &self,
        order: &[usize],
        included: usize,
        decided: usize,
        progress: Progress<'_>,
    ) -> Result<(f64, RowMatrix), Error> {
        let mut matrix =
            RowMatrix::from_fn(order.len(), order.len(), |i, j| self.matrix[(order[i], order[j])]);
        let (mut log_probability, mut impossible) = (0.0, None);
        dense::eliminate(&mut matrix, decided, progress, &mut |index, inclusion| {
            let item = order[index];
            let (pivot, probability, scale) = if index < included {
                (inclusion, inclusion, self.matrix[(item, item)].max(0.0))
            } else {
                (inclusion - 1.0, 1.0 - inclusion, 1.0)
            };
            if probability <= self.tolerance * scale {
                impossible.get_or_insert(item);
                return f64::INFINITY;
            }
            log_probability += probability.ln();
            pivot
        })?;
        impossible
            .map_or(Ok((log_probability, matrix)), |item| Err(Error::ImpossibleCondition(item)))
    }

    /// All the items, with `first` in front.
    fn reordered(&self, first: &[usize]) -> Vec<usize> {
        first.iter().copied().chain((0..self.len()).filter(|item| !first.contains(item))).collect()
    }

    fn with_matrix(&self, matrix: RowMatrix) -> Self {
        Self { matrix, tolerance: self.tolerance, spectrum: OnceLock::new() }
    }
}
