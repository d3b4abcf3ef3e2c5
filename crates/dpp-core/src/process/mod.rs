//! A determinantal point process, and the exact questions that it answers.

mod factorized;
mod likelihood;
mod marginal;

use std::sync::{Arc, OnceLock};

pub(crate) use factorized::Factorized;
pub(crate) use likelihood::{Likelihood, given_pivot, trailing_triangle};
use linalg_core::checks::{check_items, check_setting};
use linalg_core::{Progress, Real, View};
pub(crate) use marginal::Marginal;

use crate::spectrum::{Coins, Need, Route, Sketch, Spectrum, log_scale_for_size};
use crate::{Error, Kernel};

/// A distribution over the subsets of n items: P(S) ∝ det(L_S), over all sizes or, as a k-DPP,
/// over one.
///
/// It is immutable and cheap to clone. Items keep their indices under conditioning. The spectrum
/// is worked out when first needed, and shared with the processes made by [`Self::with_size`]. It
/// costs O(nd²) for d features, O(nr²) for a kernel of low numerical rank r, and O(n³) otherwise.
///
/// ```
/// use dpp_core::{Dpp, Kernel, nalgebra::DMatrix};
///
/// // Two unrelated items: each of the four subsets has probability 1/4.
/// let identity = DMatrix::<f64>::identity(2, 2);
/// let dpp = Dpp::new(Kernel::dense(&identity)?)?;
/// for set in [&[][..], &[0], &[1], &[0, 1]] {
///     assert!((dpp.log_probability(set)?.exp() - 0.25).abs() < 1e-12);
/// }
/// # Ok::<(), dpp_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Dpp<'a> {
    /// The law of the items that are not given.
    pub(crate) law: Law<'a>,
    /// The items known to be in the set.
    pub(crate) given: Vec<usize>,
    /// The size of the set, given items included.
    size: Option<usize>,
    pub(crate) progress: Progress<'a>,
    log_partition: OnceLock<f64>,
}

#[derive(Debug, Clone)]
pub(crate) enum Law<'a> {
    /// The kernel is multiplied by `exp(log_scale)`.
    Likelihood {
        kernel: Arc<Likelihood<'a>>,
        log_scale: f64,
    },
    Marginal(Arc<Marginal>),
}

impl<'a> Dpp<'a> {
    /// The process with the likelihood kernel L.
    ///
    /// # Errors
    /// If a dense kernel is not positive semi-definite.
    pub fn new(kernel: Kernel<'a>) -> Result<Self, Error> {
        Self::with_progress(kernel, Progress::default())
    }

    /// As [`Self::new`], with a callback that watches, and can cancel, every long call on this
    /// process and on those made from it.
    ///
    /// # Errors
    /// As for [`Self::new`], or if it is cancelled.
    pub fn with_progress(
        kernel: Kernel<'a>,
        progress: impl Into<Progress<'a>>,
    ) -> Result<Self, Error> {
        let progress = progress.into();
        let kernel = Arc::new(Likelihood::new(kernel.verify(progress)?, Vec::new())?);
        Self::assemble(Law::Likelihood { kernel, log_scale: 0.0 }, Vec::new(), None, progress)
    }

    /// The process with the marginal kernel K, for which P(A ⊆ S) = det(K_A). Eigenvalues of
    /// exactly 1, which no L can express, are allowed.
    ///
    /// # Errors
    /// Unless the matrix is symmetric, with eigenvalues between 0 and 1.
    pub fn from_marginal<'m, T: Real>(matrix: impl Into<View<'m, T>>) -> Result<Self, Error> {
        let law = Law::Marginal(Arc::new(Marginal::new(matrix.into())?));
        Self::assemble(law, Vec::new(), None, Progress::default())
    }

    /// The k-DPP: this process, given that the set has `size` items in all.
    ///
    /// # Errors
    /// If there are too few items, or more are given. A size past the kernel's rank is an error
    /// from the first call that finds the rank.
    pub fn with_size(&self, size: usize) -> Result<Self, Error> {
        Self::assemble(self.law.clone(), self.given.clone(), Some(size), self.progress)
    }

    /// The process of free size whose L is this one's, scaled to give this expected size. For a
    /// kernel of over 2,048 items without features, that is met to within half a per cent.
    ///
    /// # Errors
    /// Unless `size` lies strictly between the number of certain items and the rank.
    pub fn with_expected_size(&self, size: f64) -> Result<Self, Error> {
        let open = size - self.given.len() as f64;
        check_setting(
            "expected size",
            size,
            "between the numbers of given and of all items",
            open > 0.0 && size < self.items() as f64,
        )?;
        let sketched = match &self.law {
            Law::Likelihood { kernel, .. }
                if kernel.gram().feature_count().is_none() && kernel.open.len() > 2048 =>
            {
                Sketch::new(kernel).log_scale_for_size(open, self.progress)?
            }
            _ => None,
        };
        let log_scale = sketched.map_or_else(|| self.exact_log_scale(size), Ok)?;
        let law = match &self.law {
            Law::Likelihood { kernel, .. } => {
                Law::Likelihood { kernel: Arc::clone(kernel), log_scale }
            }
            Law::Marginal(marginal) => Law::Marginal(Arc::new(marginal.scaled(log_scale)?)),
        };
        Self::assemble(law, self.given.clone(), None, self.progress)
    }

    /// This process, given that the set holds all of `include` and none of `exclude`.
    ///
    /// # Errors
    /// If an item does not exist, is named twice or was given before, or the condition has
    /// probability zero.
    pub fn given(&self, include: &[usize], exclude: &[usize]) -> Result<Self, Error> {
        let given = [&self.given, include].concat();
        check_items(given.iter().chain(exclude).copied(), self.items())?;
        let law = match &self.law {
            &Law::Likelihood { ref kernel, log_scale } => Law::Likelihood {
                kernel: Arc::new(Likelihood::new(kernel.kernel.without(exclude), given.clone())?),
                log_scale,
            },
            Law::Marginal(marginal) => {
                Law::Marginal(Arc::new(marginal.given(include, exclude, self.progress)?))
            }
        };
        Self::assemble(law, given, self.size, self.progress)
    }

    /// The number of items.
    pub fn items(&self) -> usize {
        match &self.law {
            Law::Likelihood { kernel, .. } => kernel.kernel.items(),
            Law::Marginal(marginal) => marginal.len(),
        }
    }

    /// The log-probability that the set is exactly `set`, given items included, in any order. It
    /// is minus infinity for an impossible set.
    ///
    /// # Errors
    /// If an item does not exist or is named twice, or as for [`Self::log_partition`].
    pub fn log_probability(&self, set: &[usize]) -> Result<f64, Error> {
        check_items(set.iter().copied(), self.items())?;
        let open: Vec<usize> =
            set.iter().copied().filter(|item| !self.given.contains(item)).collect();
        let possible = open.len() + self.given.len() == set.len()
            && self.size.is_none_or(|size| size == set.len());
        let log_probability = match &self.law {
            Law::Likelihood { kernel, log_scale } => {
                kernel.log_determinant(&open) + log_scale * open.len() as f64
                    - self.log_partition()?
            }
            Law::Marginal(marginal) => {
                let log_size_probability =
                    if self.size.is_some() { self.coins()?.log_count_probability } else { 0.0 };
                marginal.log_probability(&open, self.progress)? - log_size_probability
            }
        };
        Ok(if possible { log_probability.min(0.0) } else { f64::NEG_INFINITY })
    }

    /// The logarithm of the sum of det(L_S) over the possible sets: ln det(I + L), or for a k-DPP
    /// that of an elementary symmetric polynomial of L's eigenvalues. After conditioning, L is the
    /// kernel of the other items. It is infinite for a marginal kernel with an eigenvalue of 1.
    ///
    /// # Errors
    /// If the size is past the rank, the work would not fit in memory, or it is cancelled.
    pub fn log_partition(&self) -> Result<f64, Error> {
        if let Some(&known) = self.log_partition.get() {
            return Ok(known);
        }
        let log_partition = match self.factorized()? {
            Some(factorized) => factorized.log_partition,
            None => self.coins()?.log_partition,
        };
        Ok(*self.log_partition.get_or_init(|| log_partition))
    }

    /// For each item, the probability that it is in the set.
    ///
    /// # Errors
    /// As for [`Self::log_partition`].
    pub fn inclusion_probabilities(&self) -> Result<Vec<f64>, Error> {
        let mut probabilities = match self
            .factorized()?
            .and_then(|factorized| factorized.inclusion_probabilities(self.items()))
        {
            Some(probabilities) => probabilities,
            None => {
                let (spectrum, coins) = self.mixture(Route::Best)?;
                spectrum.vectors.mix(&coins.probabilities())
            }
        };
        self.given.iter().for_each(|&item| probabilities[item] = 1.0);
        Ok(probabilities)
    }

    /// The mean number of items in the set.
    ///
    /// # Errors
    /// As for [`Self::log_partition`].
    pub fn expected_size(&self) -> Result<f64, Error> {
        Ok(self.inclusion_probabilities()?.iter().sum())
    }

    /// For each item, the probability that it comes next after `set`. They sum to 1.
    ///
    /// At free size, that is given that exactly one item is added, and costs O(n|set|²) or less.
    /// For a k-DPP it is the next of the remaining items, in random order. For the probability
    /// that an item is in the set at all, use [`Self::given`] and [`Self::inclusion_probabilities`].
    ///
    /// # Errors
    /// If no item can be added, or as for [`Self::given`].
    pub fn next_item_probabilities(&self, set: &[usize]) -> Result<Vec<f64>, Error> {
        let new: Vec<usize> =
            set.iter().copied().filter(|item| !self.given.contains(item)).collect();
        let rest = self.given(&new, &[])?;
        let mut weights = match (&rest.law, rest.open_size().unwrap_or(1)) {
            (Law::Likelihood { kernel, .. }, 1) => kernel.variances(),
            (_, open) => rest.with_size(rest.given.len() + open)?.inclusion_probabilities()?,
        };
        rest.given.iter().for_each(|&item| weights[item] = 0.0);
        let total: f64 = weights.iter().sum();
        if total == 0.0 {
            return Err(Error::NoNextItem);
        }
        Ok(weights.iter().map(|weight| weight / total).collect())
    }

    fn assemble(
        law: Law<'a>,
        given: Vec<usize>,
        size: Option<usize>,
        progress: Progress<'a>,
    ) -> Result<Self, Error> {
        let dpp = Self { law, given, size, progress, log_partition: OnceLock::new() };
        let (items, certain) = (dpp.items(), dpp.given.len());
        match size {
            Some(size) if size > items => Err(Error::TooFewItems { size, items }),
            Some(size) if size < certain => Err(Error::TooManyIncluded { size, certain }),
            _ => Ok(dpp),
        }
    }

    /// The number of items to draw besides the given ones, if it is fixed.
    pub(crate) fn open_size(&self) -> Option<usize> {
        self.size.map(|size| size - self.given.len())
    }

    fn spectrum(&self, need: Need, route: Route) -> Result<Arc<Spectrum<'a>>, Error> {
        match &self.law {
            Law::Likelihood { kernel, .. } => kernel.spectrum(need, route, self.progress),
            Law::Marginal(marginal) => marginal.spectrum(),
        }
    }

    fn exact_log_scale(&self, size: f64) -> Result<f64, Error> {
        let given = self.given.len();
        let spectrum = self.spectrum(Need::Count(size as usize + 1 - given), Route::Best)?;
        let (certain, rank) = (given + spectrum.certain(), given + spectrum.rank());
        if size <= certain as f64 || size >= rank as f64 {
            return Err(Error::ExpectedSize { size, certain, rank });
        }
        Ok(log_scale_for_size(&spectrum.log_values, size - given as f64))
    }

    fn factorized(&self) -> Result<Option<Factorized>, Error> {
        match (&self.law, self.size) {
            (Law::Likelihood { kernel, log_scale }, None) => {
                kernel.factorized(*log_scale, self.progress)
            }
            _ => Ok(None),
        }
    }

    fn coins(&self) -> Result<Coins, Error> {
        Ok(self.mixture(Route::Best)?.1)
    }

    /// The process as a mixture of projections: its eigenvectors, and the law by which some of
    /// them are kept.
    pub(crate) fn mixture(&self, route: Route) -> Result<(Arc<Spectrum<'a>>, Coins), Error> {
        let log_scale = match self.law {
            Law::Likelihood { log_scale, .. } => log_scale,
            Law::Marginal(_) => 0.0,
        };
        let spectrum =
            self.spectrum(self.open_size().map_or(Need::Above(-log_scale), Need::Count), route)?;
        if let Some(size) = self.size {
            let (certain, rank) =
                (self.given.len() + spectrum.certain(), self.given.len() + spectrum.rank());
            if size > rank {
                return Err(Error::RankExceeded { size, rank });
            } else if size < certain {
                return Err(Error::TooManyIncluded { size, certain });
            }
        }
        let coins = Coins::new(&spectrum.log_values, log_scale, self.open_size());
        Ok((spectrum, coins))
    }
}
