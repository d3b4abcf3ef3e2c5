//! The distribution itself.

use dpp_core::{Error as KernelError, Kernel, Progress};
use linalg_core::checks::{check_length, check_setting};
use stable_poly::PartitionMatroid;

use crate::Error;
use crate::state::Span;

/// The distribution that gives a set S the weight det(L_S)^p.
///
/// A power above 1 repels more than an ordinary DPP, and one below 1 less. A singular set has
/// weight zero at every power, so p = 0 is uniform over the nonsingular sets.
#[derive(Debug, Clone)]
pub struct PowerDpp<'a> {
    pub(crate) kernel: Kernel<'a>,
    pub(crate) power: f64,
    pub(crate) included: Vec<usize>,
    size: Option<usize>,
    pub(crate) quotas: Option<PartitionMatroid>,
}

impl<'a> PowerDpp<'a> {
    /// The most items that a set may hold.
    pub const MAX_MEMBERS: usize = 2048;

    /// The process over sets of every size.
    ///
    /// # Errors
    /// Unless the power is between 0 and 10⁶, and a dense kernel is positive semi-definite.
    pub fn new(kernel: Kernel<'a>, power: f64) -> Result<Self, Error> {
        Self::with_progress(kernel, power, Progress::default())
    }

    /// As [`Self::new`], with a callback that watches the check of a dense kernel and can cancel it.
    ///
    /// # Errors
    /// As for [`Self::new`], or if it is cancelled.
    pub fn with_progress<'w>(
        kernel: Kernel<'a>,
        power: f64,
        progress: impl Into<Progress<'w>>,
    ) -> Result<Self, Error> {
        check_setting("power", power, "between 0 and 1e6", (0.0..=1e6).contains(&power))?;
        let kernel = kernel.verify(progress.into())?;
        Ok(Self { kernel, power, included: Vec::new(), size: None, quotas: None })
    }

    /// Only the sets of `size` items, included ones counted. It replaces any quotas.
    ///
    /// # Errors
    /// If there are too few items, or too many included.
    pub fn with_size(&self, size: usize) -> Result<Self, Error> {
        Self { size: Some(size), quotas: None, ..self.clone() }.checked()
    }

    /// Only the sets with `quotas[g]` items of each group g, included ones counted. Item i is in
    /// group `groups[i]`.
    ///
    /// # Errors
    /// Unless each item has a group, and each group a quota that it can fill.
    pub fn with_quotas(&self, groups: &[usize], quotas: &[usize]) -> Result<Self, Error> {
        check_length("items with a group", groups.len(), self.items())?;
        let quotas = PartitionMatroid::new(groups, quotas)?;
        Self { size: Some(quotas.size()), quotas: Some(quotas), ..self.clone() }.checked()
    }

    /// Only the sets that hold all of `include` and none of `exclude`.
    ///
    /// # Errors
    /// If an item is unknown or repeated, or the included ones are singular or too many.
    pub fn given(&self, include: &[usize], exclude: &[usize]) -> Result<Self, Error> {
        let included = [&self.included, include].concat();
        self.kernel.check_items(&[&included, exclude].concat())?;
        let mut log_quality = vec![0.0; self.items()];
        exclude.iter().for_each(|&item| log_quality[item] = f64::NEG_INFINITY);
        let kernel = self.kernel.clone().with_log_quality(&log_quality)?;
        let given = Self { kernel, included, ..self.clone() }.checked()?;
        if let Err(item) = Span::of(&given.kernel, &given.included) {
            given.kernel.check_among(&given.included, Progress::default())?;
            return Err(KernelError::ImpossibleCondition(item).into());
        }
        Ok(given)
    }

    /// The number of items.
    pub fn items(&self) -> usize {
        self.kernel.items()
    }

    /// The exponent p.
    pub fn power(&self) -> f64 {
        self.power
    }

    /// The size of every set, if that is fixed.
    pub fn size(&self) -> Option<usize> {
        self.size
    }

    /// p ln det(L_S), or minus infinity for a set that cannot be drawn.
    ///
    /// # Errors
    /// If an item is unknown or repeated, or the kernel is invalid among them.
    pub fn log_weight(&self, set: &[usize]) -> Result<f64, Error> {
        self.kernel.check_items(set)?;
        if !self.admits(set) {
            return Ok(f64::NEG_INFINITY);
        }
        self.kernel.check_among(set, Progress::default())?;
        let span = Span::of(&self.kernel, set);
        Ok(span.map_or(f64::NEG_INFINITY, |span| self.power * span.log_det()))
    }

    /// Whether a set has the size, the quotas and the included items.
    pub(crate) fn admits(&self, set: &[usize]) -> bool {
        self.included.iter().all(|item| set.contains(item))
            && self.size.is_none_or(|size| {
                size == set.len() && self.vacancies(set).iter().all(|&left| left == 0)
            })
    }

    /// Without quotas every item is in group 0.
    pub(crate) fn group_of(&self, item: usize) -> usize {
        self.quotas.as_ref().map_or(0, |quotas| quotas.groups()[item])
    }

    /// How many more items each group may add to a set.
    pub(crate) fn vacancies(&self, set: &[usize]) -> Vec<usize> {
        let mut left = match &self.quotas {
            Some(quotas) => quotas.quotas().to_vec(),
            None => vec![self.size.unwrap_or(self.items())],
        };
        for group in set.iter().map(|&item| self.group_of(item)) {
            left[group] = left[group].saturating_sub(1);
        }
        left
    }

    /// The items that a set may hold or not.
    pub(crate) fn open_items(&self) -> Vec<usize> {
        let mut open: Vec<bool> =
            self.kernel.log_diagonal().iter().map(|log| log.is_finite()).collect();
        self.included.iter().for_each(|&item| open[item] = false);
        (0..self.items()).filter(|&item| open[item]).collect()
    }

    fn checked(self) -> Result<Self, Error> {
        let (items, certain) = (self.items(), self.included.len());
        for (group, &quota) in self.quotas.iter().flat_map(|quotas| quotas.quotas()).enumerate() {
            let included =
                self.included.iter().filter(|&&item| self.group_of(item) == group).count();
            if included > quota {
                return Err(Error::QuotaExceeded { group, quota, included });
            }
        }
        match self.size.unwrap_or(certain) {
            size if size > items => Err(KernelError::TooFewItems { size, items }.into()),
            size if size < certain => Err(KernelError::TooManyIncluded { size, certain }.into()),
            size if size > Self::MAX_MEMBERS => Err(Error::SetTooLarge),
            _ => Ok(self),
        }
    }
}
