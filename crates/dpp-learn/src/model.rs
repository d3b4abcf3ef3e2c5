use std::sync::OnceLock;

use dpp_core::{Dpp, Kernel};
use linalg_core::checks::{check_all_non_negative, check_length, check_memory, check_setting};
use linalg_core::dense::SymmetricEigen;
use linalg_core::{RowMatrix, View, parallel};
use nalgebra::DMatrix;

use crate::condition::Conditioner;
use crate::likelihood::log_normalizer;
use crate::minors::Minor;
use crate::weights::Weights;
use crate::{Baskets, Error};

/// A determinantal point process with the kernel L = diag(d) + VVᵀ + (BCᵀ - CBᵀ), under which a
/// basket Y has probability det `L_Y` / det(I + L).
///
/// Items whose rows of V are alike exclude each other. Items that the skew part links attract.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(try_from = "crate::saved::ModelParts", into = "crate::saved::ModelParts")
)]
pub struct Model {
    weights: Weights,
    /// The probability of each size, if that is set apart from the kernel.
    sizes: Option<Vec<f64>>,
    kept: Kept,
}

/// What the first call that needs it works out, for all that follow.
#[derive(Debug, Clone, Default)]
struct Kept {
    likelihood: OnceLock<Conditioner>,
    marginal: OnceLock<Option<Conditioner>>,
    log_normalizer: OnceLock<f64>,
    /// For each size, the logarithm of its determinants' sum over its share.
    log_normalizers: OnceLock<Vec<Result<f64, Error>>>,
}

impl Model {
    /// The symmetric model diag(d) + VVᵀ. V has a row for each item, and may have no columns.
    ///
    /// # Errors
    /// If the lengths differ, a value is not finite, or the diagonal has a negative entry.
    pub fn new<'a>(diagonal: &[f64], v: impl Into<View<'a, f64>>) -> Result<Self, Error> {
        let v = v.into();
        let (diagonal, rank) = (diagonal.to_vec(), v.ncols());
        Self::from_weights(Weights { diagonal, factor: RowMatrix::from_view(v), rank })
    }

    /// The model with a given kernel.
    ///
    /// # Errors
    /// Unless the matrix is symmetric and positive semi-definite.
    pub fn from_kernel<'a>(kernel: impl Into<View<'a, f64>>) -> Result<Self, Error> {
        Self::decompose(kernel.into())
    }

    fn decompose(kernel: View<'_, f64>) -> Result<Self, Error> {
        let items = Dpp::new(Kernel::dense(kernel)?)?.items();
        // On a unit diagonal, rare items keep their digits beside common ones.
        let roots: Vec<f64> = (0..items).map(|i| kernel[(i, i)].max(0.0).sqrt()).collect();
        let unit = RowMatrix::from_fn(items, items, |i, j| {
            if roots[i].min(roots[j]) > 0.0 { kernel[(i, j)] / roots[i] / roots[j] } else { 0.0 }
        });
        let SymmetricEigen { values, vectors } = SymmetricEigen::new(unit.view())?;
        let noise = values.first().map_or(0.0, |top| top * items as f64 * f64::EPSILON);
        let rank = values.partition_point(|&value| value > noise);
        let v =
            RowMatrix::from_fn(items, rank, |i, j| roots[i] * vectors[(j, i)] * values[j].sqrt());
        Self::new(&vec![0.0; items], &v)
    }

    /// Independent items, each as frequent as in `baskets`. A count of none, or of all, is moved
    /// by half a basket.
    pub fn independent(baskets: &Baskets) -> Self {
        let factor = RowMatrix::zeros(baskets.items(), 0);
        let weights = Weights { diagonal: baskets.odds(), factor, rank: 0 };
        Self { weights, sizes: None, kept: Kept::default() }
    }

    pub(crate) fn from_weights(weights: Weights) -> Result<Self, Error> {
        check_length("rows in the factor", weights.factor.nrows(), weights.items())?;
        check_all_non_negative("diagonal entry", &weights.diagonal)?;
        check_memory(weights.width(), weights.width(), "use a lower rank")?;
        let largest = weights.factor.view().largest_magnitude()?;
        check_setting("factor's largest entry", largest, "below 1e100", largest < 1e100)?;
        Ok(Self { weights, sizes: None, kept: Kept::default() })
    }

    /// Sets the skew part to BCᵀ - CBᵀ.
    ///
    /// # Errors
    /// Unless B and C are finite and of one shape, with a row for each item, or if sizes are set.
    pub fn with_skew<'b, 'c>(
        self,
        b: impl Into<View<'b, f64>>,
        c: impl Into<View<'c, f64>>,
    ) -> Result<Self, Error> {
        let (b, c, rank) = (b.into(), c.into(), self.rank());
        check_length("rows in B", b.nrows(), self.items())?;
        check_length("rows in C", c.nrows(), self.items())?;
        check_length("columns in C", c.ncols(), b.ncols())?;
        let middle = rank + b.ncols();
        let factor = RowMatrix::from_fn(self.items(), middle + c.ncols(), |i, j| match j {
            _ if j < rank => self.weights.factor[(i, j)],
            _ if j < middle => b[(i, j - rank)],
            _ => c[(i, j - middle)],
        });
        let model = Self::from_weights(Weights { factor, ..self.weights })?;
        match self.sizes {
            Some(shares) => model.with_sizes(&shares),
            None => Ok(model),
        }
    }

    /// Makes this a mixture of k-DPPs: a basket has size k with a probability in proportion to
    /// `shares[k]`, and the kernel only chooses among the baskets of that size.
    ///
    /// # Errors
    /// If the model is nonsymmetric, or the shares are negative, all zero or past the catalogue.
    pub fn with_sizes(self, shares: &[f64]) -> Result<Self, Error> {
        if !self.is_symmetric() {
            return Err(Error::Nonsymmetric);
        }
        check_all_non_negative("the share of size", shares)?;
        let total: f64 = shares.iter().sum();
        check_setting("sum of the shares", total, "positive and finite", total.is_normal())?;
        let largest = shares.iter().rposition(|&share| share > 0.0).unwrap_or(0);
        let fits = largest <= self.items();
        check_setting("largest size", largest as f64, "at most the number of items", fits)?;
        Ok(Self { sizes: Some(shares[..=largest].to_vec()), kept: Kept::default(), ..self })
    }

    /// The size of the catalogue.
    pub fn items(&self) -> usize {
        self.weights.items()
    }

    /// The columns of V.
    pub fn rank(&self) -> usize {
        self.weights.rank
    }

    /// The columns of B, and of C.
    pub fn skew_rank(&self) -> usize {
        self.weights.skew_rank()
    }

    /// Whether there is no skew part.
    pub fn is_symmetric(&self) -> bool {
        self.skew_rank() == 0
    }

    /// d.
    pub fn diagonal(&self) -> &[f64] {
        &self.weights.diagonal
    }

    /// V, B and C, each with a row for each item.
    pub fn factors(&self) -> [DMatrix<f64>; 3] {
        self.weights.parts().map(|columns| {
            let entry = |i, j| self.weights.factor[(i, columns.start + j)];
            DMatrix::from_fn(self.items(), columns.len(), entry)
        })
    }

    /// The share of each size of basket, if [that is set](Self::with_sizes).
    pub fn sizes(&self) -> Option<&[f64]> {
        self.sizes.as_deref()
    }

    pub(crate) fn weights(&self) -> &Weights {
        &self.weights
    }

    /// The kernel whose gains are in proportion to the probability of being the one next item.
    pub(crate) fn next_items(&self) -> &Conditioner {
        self.kept.likelihood.get_or_init(|| Conditioner::of_likelihood(&self.weights))
    }

    /// The kernel whose gains rank recommendations.
    pub(crate) fn recommender(&self) -> Result<&Conditioner, Error> {
        if self.sizes.is_some() {
            return Ok(self.next_items());
        }
        let marginal = self.kept.marginal.get_or_init(|| Conditioner::of_marginal(&self.weights));
        marginal.as_ref().ok_or(Error::IllConditioned)
    }

    /// One entry of L.
    ///
    /// # Panics
    /// If an item does not exist.
    pub fn entry(&self, row: usize, column: usize) -> f64 {
        self.weights.entry(row, column)
    }

    /// L, whole.
    ///
    /// # Errors
    /// If it would not fit in memory.
    pub fn to_matrix(&self) -> Result<DMatrix<f64>, Error> {
        check_memory(self.items(), self.items(), "use the factors, or single entries")?;
        Ok(self.weights.dense().to_matrix())
    }

    /// The same process, to sample from or to condition.
    ///
    /// # Errors
    /// If the model is nonsymmetric, or mixes sizes.
    pub fn to_dpp(&self) -> Result<Dpp<'_>, Error> {
        match self.sizes.as_deref() {
            None => self.at_any_size(),
            Some([smaller @ .., _]) if smaller.iter().all(|&share| share == 0.0) => {
                Ok(self.at_any_size()?.with_size(smaller.len())?)
            }
            Some(_) => Err(Error::MixedSizes),
        }
    }

    fn at_any_size(&self) -> Result<Dpp<'_>, Error> {
        if !self.is_symmetric() {
            return Err(Error::Nonsymmetric);
        }
        Ok(Dpp::new(Kernel::from_fn(self.items(), |row, column| self.entry(row, column))?)?)
    }

    /// The logarithm of the probability of exactly this basket.
    ///
    /// # Errors
    /// If an item does not exist, or as for [`Self::log_likelihood`].
    pub fn log_probability(&self, basket: &[usize]) -> Result<f64, Error> {
        self.log_likelihood(&Baskets::new(self.items(), [basket])?)
    }

    /// The mean log-probability of the baskets: minus infinity if one is impossible.
    ///
    /// # Errors
    /// If the catalogues differ in size, or the normaliser cannot be computed.
    pub fn log_likelihood(&self, baskets: &Baskets) -> Result<f64, Error> {
        check_length("items in the baskets' catalogue", baskets.items(), self.items())?;
        let work = baskets.pairs() * (self.weights.width() + 32);
        let sums = parallel::map_ranges(baskets.distinct(), 512, work, |indices| {
            let mut minor = Minor::new(&self.weights);
            let chunk = indices.map(|index| baskets.get(index));
            chunk.map(|(basket, count)| count * minor.invert(basket)).sum::<f64>()
        });
        Ok(sums.iter().sum::<f64>() / baskets.len() as f64 - self.mean_log_normalizer(baskets)?)
    }

    fn mean_log_normalizer(&self, baskets: &Baskets) -> Result<f64, Error> {
        let Some(shares) = &self.sizes else {
            let value = *self.kept.log_normalizer.get_or_init(|| log_normalizer(&self.weights).0);
            return if value.is_finite() { Ok(value) } else { Err(Error::IllConditioned) };
        };
        let by_size = self.kept.log_normalizers.get_or_init(|| {
            let (dpp, total) = (self.at_any_size(), shares.iter().sum::<f64>());
            let of_size = |(size, &share): (usize, &f64)| -> Result<f64, Error> {
                if share == 0.0 {
                    return Ok(f64::INFINITY);
                }
                let dpp = dpp.as_ref().map_err(Error::clone)?;
                Ok(dpp.with_size(size)?.log_partition()? - (share / total).ln())
            };
            shares.iter().enumerate().map(of_size).collect()
        });
        let mut sum = 0.0;
        for (basket, count) in baskets.iter() {
            sum += count * by_size.get(basket.len()).cloned().unwrap_or(Ok(f64::INFINITY))?;
        }
        Ok(sum / baskets.len() as f64)
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        (self.rank(), self.diagonal(), self.weights.factor.as_slice(), &self.sizes)
            == (other.rank(), other.diagonal(), other.weights.factor.as_slice(), &other.sizes)
    }
}
