use std::collections::BTreeMap;

use itertools::Itertools;
use linalg_core::Progress;
use linalg_core::checks::{
    check_all_non_negative, check_index, check_length, check_memory, check_non_negative,
};

use crate::logs::{counts, normalize};
use crate::{Error, Polynomial, SetWeight};

/// The most terms that an expansion or a product may try.
const MOST_TERMS: usize = 1 << 22;

/// What the way a polynomial was made proves about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Known {
    Nothing,
    Lorentzian,
    Stable,
}

/// A polynomial as a list of terms. A term names each variable as often as its exponent, so
/// `[0, 0, 2]` is z₀²z₂.
///
/// An operation whose result is zero gives [`Error::Zero`], and one whose coefficients leave the
/// range of `f64` gives [`Error::Unresolved`].
#[derive(Debug, Clone, PartialEq)]
pub struct Explicit {
    variables: usize,
    terms: BTreeMap<Vec<usize>, f64>,
    pub(crate) known: Known,
}

impl Explicit {
    /// Adds up the terms.
    ///
    /// # Errors
    /// A term names no variable, a coefficient is negative or not finite, or all are zero.
    pub fn new<T: Into<Vec<usize>>>(
        variables: usize,
        terms: impl IntoIterator<Item = (T, f64)>,
    ) -> Result<Self, Error> {
        let (terms, weights) =
            terms.into_iter().map(|(term, weight)| (term.into(), weight)).unzip();
        Self::checked(variables, terms, weights)
    }

    fn checked(variables: usize, terms: Vec<Vec<usize>>, weights: Vec<f64>) -> Result<Self, Error> {
        check_memory(variables, 1, "use fewer variables")?;
        check_all_non_negative("coefficient", &weights)?;
        terms.iter().flatten().try_for_each(|&index| check_index("variable", index, variables))?;
        let present = terms.into_iter().zip(weights).filter(|(_, weight)| *weight > 0.0);
        Self::collect(variables, Known::Nothing, present)
    }

    /// Lists the terms of a measure, with coefficients rounded to `f64`.
    ///
    /// # Errors
    /// [`Error::NotMultiAffine`], or [`Error::Intractable`] past four million sets.
    pub fn expand(measure: &dyn SetWeight) -> Result<Self, Error> {
        Self::expand_with_progress(measure, Progress::default())
    }

    /// As [`Self::expand`], with a callback that watches the work and can cancel it.
    ///
    /// # Errors
    /// As for [`Self::expand`], or if it is cancelled.
    pub fn expand_with_progress<'w>(
        measure: &dyn SetWeight,
        progress: impl Into<Progress<'w>>,
    ) -> Result<Self, Error> {
        Self::list(measure, progress.into())
    }

    fn list(measure: &dyn SetWeight, progress: Progress<'_>) -> Result<Self, Error> {
        if !measure.is_multi_affine() {
            return Err(Error::NotMultiAffine);
        }
        let items = measure.variables();
        let sizes = measure.degree().map_or(0..=items, |size| size..=size);
        let choose =
            |size| (0..size).map(|i| (items - i) as f64 / (size - i) as f64).product::<f64>();
        if sizes.clone().any(|size| choose(size) > MOST_TERMS as f64)
            || sizes.clone().map(choose).sum::<f64>() > MOST_TERMS as f64
        {
            return Err(Error::Intractable("there are too many sets to list"));
        }
        let (total, mut terms) = (sizes.clone().map(choose).sum::<f64>().round(), Vec::new());
        for (done, set) in sizes.flat_map(|size| (0..items).combinations(size)).enumerate() {
            if done % 4096 == 0 {
                progress.report("listing sets", done, total as usize)?;
            }
            let log = measure.log_weight(&set);
            terms.extend((log != f64::NEG_INFINITY).then(|| (set, log.exp())));
        }
        let known = if measure.is_stable() { Known::Stable } else { Known::Nothing };
        Self::collect(items, known, terms.into_iter())
    }

    fn collect(
        variables: usize,
        known: Known,
        present: impl Iterator<Item = (Vec<usize>, f64)>,
    ) -> Result<Self, Error> {
        let mut terms = BTreeMap::<_, f64>::new();
        for (mut term, weight) in present {
            term.sort_unstable();
            *terms.entry(term).or_default() += weight;
        }
        if !terms.values().all(|weight| weight.is_finite() && *weight > 0.0) {
            return Err(Error::Unresolved);
        }
        if terms.is_empty() { Err(Error::Zero) } else { Ok(Self { variables, terms, known }) }
    }

    /// The terms with positive coefficients, each sorted, in lexicographic order.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = (&[usize], f64)> + Clone {
        self.terms.iter().map(|(term, &weight)| (term.as_slice(), weight))
    }

    /// Vouches for stability, on which the lower bounds and some upper bounds rest.
    pub fn assume_stable(self) -> Self {
        Self { known: Known::Stable, ..self }
    }

    /// The product, which keeps stability.
    ///
    /// # Errors
    /// The numbers of variables differ, or there are over four million pairs of terms.
    pub fn times(&self, other: &Self) -> Result<Self, Error> {
        check_length("variables", other.variables, self.variables)?;
        if self.terms.len().saturating_mul(other.terms.len()) > MOST_TERMS {
            return Err(Error::Intractable("the product has too many terms; use `Product`"));
        }
        let pairs = self.terms().cartesian_product(other.terms());
        let terms = pairs.map(|((left, a), (right, b))| ([left, right].concat(), a * b));
        Self::collect(self.variables, self.known.min(other.known), terms)
    }

    /// The partial derivative, which keeps stability. On sets it conditions on holding the item.
    ///
    /// # Errors
    /// There is no such variable, or no term has it.
    pub fn derivative(&self, variable: usize) -> Result<Self, Error> {
        check_index("variable", variable, self.variables)?;
        let terms = self.terms().filter_map(|(term, weight)| {
            let first = term.iter().position(|&other| other == variable)?;
            let exponent = term.iter().filter(|&&other| other == variable).count();
            Some(([&term[..first], &term[first + 1..]].concat(), weight * exponent as f64))
        });
        Self::collect(self.variables, self.known, terms)
    }

    /// Fixes a variable, which keeps stability. Zero conditions on leaving the item out.
    ///
    /// # Errors
    /// There is no such variable, or the value is negative or not finite.
    pub fn substitute(&self, variable: usize, value: f64) -> Result<Self, Error> {
        check_index("variable", variable, self.variables)?;
        check_non_negative("value", value)?;
        let terms = self.terms().filter_map(|(term, weight)| {
            let rest = term.iter().copied().filter(|&other| other != variable).collect_vec();
            let exponent = (term.len() - rest.len()) as f64;
            (value > 0.0 || exponent == 0.0).then(|| (rest, weight * value.powf(exponent)))
        });
        let known = if self.is_stable() { Known::Stable } else { Known::Nothing };
        Self::collect(self.variables, known, terms)
    }

    /// The terms of one degree, which keeps stability.
    ///
    /// # Errors
    /// There are none.
    pub fn of_degree(&self, degree: usize) -> Result<Self, Error> {
        let terms = self.terms().filter(|(term, _)| term.len() == degree);
        Self::collect(
            self.variables,
            self.known,
            terms.map(|(term, weight)| (term.to_vec(), weight)),
        )
    }

    /// Raises each coefficient to a power. This does *not* keep stability, but a power of at most
    /// 1 keeps a law on sets of one size Lorentzian.
    ///
    /// # Errors
    /// The power is negative or not finite.
    pub fn powered(&self, power: f64) -> Result<Self, Error> {
        check_non_negative("power", power)?;
        let keeps = power <= 1.0 && self.is_multi_affine() && self.degree().is_some();
        let most = if keeps { Known::Lorentzian } else { Known::Nothing };
        let terms = self.terms().map(|(term, weight)| (term.to_vec(), weight.powf(power)));
        Self::collect(self.variables, self.known.min(most), terms)
    }
}

fn sum_over(term: &[usize], values: &[f64]) -> f64 {
    term.iter().map(|&variable| values[variable]).sum()
}

impl Polynomial for Explicit {
    fn variables(&self) -> usize {
        self.variables
    }
    fn degree(&self) -> Option<usize> {
        self.terms.keys().map(Vec::len).all_equal_value().ok()
    }

    fn is_multi_affine(&self) -> bool {
        self.terms.keys().all(|term| term.is_sorted_by(|a, b| a < b))
    }

    fn is_stable(&self) -> bool {
        self.known == Known::Stable
    }

    fn evaluate(&self, tilt: &[f64], marginals: &mut [f64]) -> f64 {
        let mut shares =
            self.terms().map(|(term, weight)| weight.ln() + sum_over(term, tilt)).collect_vec();
        let log_value = normalize(&mut shares);
        marginals.fill(0.0);
        for (term, share) in self.terms.keys().zip(shares) {
            term.iter().for_each(|&variable| marginals[variable] += share);
        }
        log_value
    }

    fn vertex(&self, direction: &[f64]) -> Vec<f64> {
        let terms = self.terms.keys();
        let best = terms.max_by(|a, b| sum_over(a, direction).total_cmp(&sum_over(b, direction)));
        counts(best.into_iter().flatten().copied(), self.variables)
    }
}

impl SetWeight for Explicit {
    fn log_weight(&self, set: &[usize]) -> f64 {
        let term = set.iter().copied().sorted_unstable().collect_vec();
        self.terms.get(&term).map_or(f64::NEG_INFINITY, |weight| weight.ln())
    }
}
