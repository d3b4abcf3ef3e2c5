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
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Parts", into = "Parts")
)]
pub struct Model {
    weights: Weights,
    /// The probability of each size, if that is set apart from the kernel.
    sizes: Option<Vec<f64>>,
    /// Made by the first recommendation, for all that follow.
    recommender: OnceLock<Option<Conditioner>>,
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
        let kernel = kernel.into();
        let items = Dpp::new(Kernel::dense(kernel)?)?.len();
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
    ///
    /// # Errors
    /// None for now: valid baskets always have such a model.
    pub fn independent(baskets: &Baskets) -> Result<Self, Error> {
        Self::new(&baskets.odds(), &RowMatrix::zeros(baskets.items(), 0))
    }

    pub(crate) fn from_weights(weights: Weights) -> Result<Self, Error> {
        check_length("rows in the factor", weights.factor.nrows(), weights.items())?;
        check_all_non_negative("diagonal entry", &weights.diagonal)?;
        check_memory(weights.width(), weights.width(), "use a lower rank")?;
        let largest = weights.factor.view().largest_magnitude()?;
        check_setting("factor's largest entry", largest, "below 1e100", largest < 1e100)?;
        Ok(Self { weights, sizes: None, recommender: OnceLock::new() })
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
        Ok(Self { sizes: Some(shares[..=largest].to_vec()), recommender: OnceLock::new(), ..self })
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
        self.factor_rows().map(|factor| factor.to_matrix())
    }

    fn factor_rows(&self) -> [RowMatrix; 3] {
        self.weights.parts().map(|columns| {
            let entry = |i, j| self.weights.factor[(i, columns.start + j)];
            RowMatrix::from_fn(self.items(), columns.len(), entry)
        })
    }

    pub(crate) fn weights(&self) -> &Weights {
        &self.weights
    }

    pub(crate) fn has_sizes(&self) -> bool {
        self.sizes.is_some()
    }

    /// The kernel whose gains rank recommendations.
    pub(crate) fn recommender(&self) -> Result<&Conditioner, Error> {
        let make = || match self.sizes {
            Some(_) => Some(Conditioner::of_likelihood(&self.weights)),
            None => Conditioner::of_marginal(&self.weights),
        };
        self.recommender.get_or_init(make).as_ref().ok_or(Error::IllConditioned)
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
    pub fn kernel(&self) -> Result<DMatrix<f64>, Error> {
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
            let value = log_normalizer(&self.weights).0;
            return if value.is_finite() { Ok(value) } else { Err(Error::IllConditioned) };
        };
        let mut counts = vec![0.0; baskets.largest() + 1];
        baskets.iter().for_each(|(basket, count)| counts[basket.len()] += count);
        let (dpp, total, mut sum) = (self.at_any_size()?, shares.iter().sum::<f64>(), 0.0);
        for (size, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0.0) {
            let Some(share) = shares.get(size).filter(|&&share| share > 0.0) else {
                return Ok(f64::INFINITY);
            };
            sum += count * (dpp.with_size(size)?.log_partition()? - (share / total).ln());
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

/// A model as it is stored.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Parts {
    diagonal: Vec<f64>,
    v: RowMatrix,
    b: RowMatrix,
    c: RowMatrix,
    sizes: Option<Vec<f64>>,
}

#[cfg(feature = "serde")]
impl From<Model> for Parts {
    fn from(model: Model) -> Self {
        let [v, b, c] = model.factor_rows();
        Self { diagonal: model.weights.diagonal, v, b, c, sizes: model.sizes }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Parts> for Model {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self, Error> {
        let model = Self::new(&parts.diagonal, &parts.v)?.with_skew(&parts.b, &parts.c)?;
        match parts.sizes {
            Some(shares) => model.with_sizes(&shares),
            None => Ok(model),
        }
    }
}
