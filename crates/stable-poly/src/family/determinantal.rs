use std::sync::Arc;

use linalg_core::checks::check_memory;
use linalg_core::dense::{Cholesky, SymmetricEigen, cross_product, multiply, orthogonalize_rows};
use linalg_core::{Gram, Real, RowMatrix, View, simd};

use super::elementary::elementary;
use super::graded::{coordinates, independent, make_unit};
use crate::logs::{counts, descending, largest, log_add};
use crate::{Elementary, Error, Matroid, Polynomial, SetWeight};

/// Squared distances of a unit row from a span that count as zero. A kernel holds squares
/// already, so it resolves less than features do.
const KERNEL_NOISE: f64 = 1e-14;
const FEATURE_NOISE: f64 = 1e-24;
/// A kernel that passed through `f32` has negative eigenvalues of about this share of the largest.
const NEGATIVE_TOLERANCE: f64 = 1e-6;

/// Σ det(L_S) z^S, over all sets or over those of one size: a determinantal point process.
///
/// With n items and rank r, an evaluation costs O(nr²). Clones share their storage.
#[derive(Debug, Clone)]
pub struct Determinantal {
    /// Unit rows, with as many columns as the rank.
    rows: Arc<RowMatrix>,
    log_diagonal: Arc<[f64]>,
    noise: f64,
    size: Option<usize>,
}

impl Determinantal {
    /// From a positive semi-definite kernel L, by one eigendecomposition.
    ///
    /// # Errors
    /// [`Error::Core`] unless it is finite, symmetric and positive semi-definite.
    pub fn from_kernel<'a, T: Real>(kernel: impl Into<View<'a, T>>) -> Result<Self, Error> {
        let kernel = kernel.into();
        let items = Gram::dense(kernel)?.len();
        check_memory(items, items, "give features in place of the kernel")?;
        Self::decompose(RowMatrix::from_view(kernel))
    }

    fn decompose(mut correlations: RowMatrix) -> Result<Self, Error> {
        let items = correlations.nrows();
        let roots: Vec<f64> = (0..items).map(|i| correlations[(i, i)].max(0.0).sqrt()).collect();
        for (i, &own) in roots.iter().enumerate() {
            for (entry, &other) in correlations.row_mut(i).iter_mut().zip(&roots) {
                *entry = if own.min(other) > 0.0 { *entry / own / other } else { 0.0 };
            }
        }
        let SymmetricEigen { values, vectors } = SymmetricEigen::new(correlations.view())?;
        let top = largest(&values);
        if let Some(&eigenvalue) = values.last().filter(|&&low| low < -NEGATIVE_TOLERANCE * top) {
            return Err(linalg_core::Error::Indefinite { eigenvalue }.into());
        }
        let rank = values.partition_point(|&value| value > KERNEL_NOISE * top);
        let rows = RowMatrix::from_fn(items, rank, |item, axis| {
            if roots[item] > 0.0 { vectors[(axis, item)] * values[axis].sqrt() } else { 0.0 }
        });
        let log_diagonal = roots.iter().map(|root| 2.0 * root.ln()).collect();
        Ok(Self { rows: Arc::new(rows), log_diagonal, noise: KERNEL_NOISE, size: None })
    }

    /// From features, an item a row, whose inner products are L. The kernel is never formed.
    ///
    /// # Errors
    /// [`Error::Core`] unless they are finite.
    pub fn from_features<'a, T: Real>(features: impl Into<View<'a, T>>) -> Result<Self, Error> {
        let features = features.into();
        check_memory(features.nrows(), features.ncols(), "use fewer features")?;
        features.largest_magnitude()?;
        Ok(Self::of_rows(RowMatrix::from_view(features)))
    }

    fn of_rows(mut rows: RowMatrix) -> Self {
        let log_diagonal = (0..rows.nrows()).map(|item| make_unit(rows.row_mut(item))).collect();
        let scales = vec![1.0; rows.nrows()];
        let axes = coordinates(rows, FEATURE_NOISE, &scales);
        let rows = Arc::new(RowMatrix::from_view(axes.view().transpose()));
        Self { rows, log_diagonal, noise: FEATURE_NOISE, size: None }
    }

    /// The same kernel, over the sets of `size` items.
    ///
    /// # Errors
    /// [`Error::RankExceeded`].
    pub fn with_size(&self, size: usize) -> Result<Self, Error> {
        Elementary::new(self.rank(), size)?;
        Ok(Self { size: Some(size), ..self.clone() })
    }

    /// The same kernel, over the sets of every size.
    pub fn any_size(&self) -> Self {
        Self { size: None, ..self.clone() }
    }

    /// The kernel's rank.
    pub fn rank(&self) -> usize {
        self.rows.ncols()
    }

    /// ln g(exp `tilt`), and a matrix whose rows have the marginals as squared lengths. At free
    /// size it is a factor of the marginal kernel.
    pub(crate) fn marginal_factor(&self, tilt: &[f64]) -> Option<(f64, RowMatrix)> {
        if self.rank() == 0 || self.size == Some(0) {
            return Some((0.0, RowMatrix::zeros(tilt.len(), 1)));
        }
        let logs: Vec<f64> = tilt.iter().zip(&*self.log_diagonal).map(|(y, log)| y + log).collect();
        let top = largest(&logs);
        let scales: Vec<f64> = logs.iter().map(|log| ((log - top) / 2.0).exp()).collect();
        if !scales.iter().all(|scale| scale.is_finite()) {
            return None;
        }
        self.by_products(&scales, top).or_else(|| self.by_rotations(&scales, top))
    }

    /// The fast way, which declines where forming a Gram matrix would lose too many digits.
    fn by_products(&self, scales: &[f64], top: f64) -> Option<(f64, RowMatrix)> {
        let (items, rank) = (scales.len(), self.rank());
        // Rotations are too slow at a high rank to be worth the last digits.
        let widest = if rank <= 128 { 1e5 } else { 1e9 };
        let mut gram = cross_product(items, rank, &|block| {
            RowMatrix::from_fn(block.len(), rank, |row, axis| {
                scales[block.start + row] * self.rows[(block.start + row, axis)]
            })
        });
        let (log_value, mut transform, shift);
        if let Some(size) = self.size {
            let SymmetricEigen { mut values, vectors } = SymmetricEigen::new(gram.view()).ok()?;
            if values[0] > widest * values[size - 1] {
                return None;
            }
            values.iter_mut().for_each(|value| *value = value.max(1e-100));
            let logs: Vec<f64> = values.iter().map(|value| value.ln() + top).collect();
            let chances;
            ((log_value, chances), transform, shift) = (self.weigh_axes(&logs), vectors, 1.0);
            for (axis, (chance, value)) in chances.iter().zip(values).enumerate() {
                simd::scale(transform.row_mut(axis), (chance / value).sqrt());
            }
        } else {
            if (0..rank).any(|axis| gram[(axis, axis)].ln() + top > f64::ln(widest)) {
                return None;
            }
            simd::scale(gram.as_mut_slice(), top.exp());
            (0..rank).for_each(|axis| gram[(axis, axis)] += 1.0);
            let factor = Cholesky::new(gram.view())?;
            (log_value, transform) = (factor.log_det(), factor.inverse_lower());
            shift = (top / 2.0).exp();
        }
        let mut factor = multiply(self.rows.view(), transform.view().transpose());
        (0..items).for_each(|item| simd::scale(factor.row_mut(item), shift * scales[item]));
        Some((log_value, factor))
    }

    /// Keeps small eigenvalues accurate, whatever the weights of the items.
    fn by_rotations(&self, scales: &[f64], top: f64) -> Option<(f64, RowMatrix)> {
        const LIGHTEST: f64 = 1e-140;
        let mut axes = coordinates(RowMatrix::clone(&self.rows), self.noise, scales);
        for axis in 0..axes.nrows() {
            axes.row_mut(axis).iter_mut().zip(scales).for_each(|(value, scale)| *value *= scale);
        }
        let (roots, vectors) = orthogonalize_rows(axes);
        let resolved = roots.partition_point(|&root| root > LIGHTEST);
        let lost_matters = match self.size {
            Some(size) => roots.get(size - 1).is_none_or(|&root| root < 1e10 * LIGHTEST),
            None => resolved < roots.len() && top > -2.0 * (1e10 * LIGHTEST).ln(),
        };
        if lost_matters {
            return None;
        }
        let logs: Vec<f64> = roots[..resolved].iter().map(|root| 2.0 * root.ln() + top).collect();
        let (log_value, chances) = self.weigh_axes(&logs);
        let entry = |item, axis: usize| vectors[(axis, item)] * chances[axis].sqrt();
        Some((log_value, RowMatrix::from_fn(scales.len(), resolved, entry)))
    }

    /// From the eigenvalues' logarithms, ln g and the chance that a draw uses each eigenvector.
    fn weigh_axes(&self, logs: &[f64]) -> (f64, Vec<f64>) {
        let mut chances: Vec<f64> = logs.iter().map(|log| (-log_add(0.0, -log)).exp()).collect();
        let log_value = match self.size {
            Some(size) => elementary(logs, size, &mut chances),
            None => logs.iter().map(|&log| log_add(0.0, log)).sum(),
        };
        (log_value, chances)
    }
}

impl Polynomial for Determinantal {
    fn variables(&self) -> usize {
        self.rows.nrows()
    }
    fn degree(&self) -> Option<usize> {
        self.size
    }
    fn is_multi_affine(&self) -> bool {
        true
    }
    fn is_stable(&self) -> bool {
        true
    }

    fn evaluate(&self, tilt: &[f64], marginals: &mut [f64]) -> f64 {
        let Some((log_value, factor)) = self.marginal_factor(tilt) else { return f64::NAN };
        for (item, marginal) in marginals.iter_mut().enumerate() {
            *marginal = simd::dot(factor.row(item), factor.row(item)).clamp(0.0, 1.0);
        }
        log_value
    }

    fn vertex(&self, direction: &[f64]) -> Vec<f64> {
        let (items, most) = (self.variables(), self.size.unwrap_or(self.rank()));
        let wanted = (descending(direction).into_iter())
            .filter(|&item| self.size.is_some() || direction[item] > 0.0);
        if self.rank() == items {
            return counts(wanted.take(most), items);
        }
        counts(independent(&self.rows, self.noise, wanted).take(most).map(|(item, _)| item), items)
    }
}

impl SetWeight for Determinantal {
    fn log_weight(&self, set: &[usize]) -> f64 {
        let (kept, log_det) = independent(&self.rows, self.noise, set.iter().copied())
            .fold((0, 0.0), |(kept, sum), (item, squared)| {
                (kept + 1, sum + squared.ln() + self.log_diagonal[item])
            });
        let possible = kept == set.len() && self.size.is_none_or(|size| size == kept);
        if possible { log_det } else { f64::NEG_INFINITY }
    }
}

/// The linear matroid of the features, cut down to the size if there is one.
impl Matroid for Determinantal {
    fn items(&self) -> usize {
        self.variables()
    }

    fn is_independent(&self, set: &[usize]) -> bool {
        self.size.is_none_or(|size| set.len() <= size)
            && independent(&self.rows, self.noise, set.iter().copied()).count() == set.len()
    }
}
