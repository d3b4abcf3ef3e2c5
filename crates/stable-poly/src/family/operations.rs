//! Operations on any polynomials, each of which keeps stability. They own or borrow their inputs.

use linalg_core::checks::{check_index, check_length, check_memory, check_values};
use linalg_core::simd;

use crate::logs::counts;
use crate::{Error, Polynomial, SetWeight};

/// g(w ∘ z): each variable times a positive weight.
#[derive(Debug, Clone)]
pub struct Scaled<P> {
    inner: P,
    log_weights: Vec<f64>,
}

impl<P: Polynomial> Scaled<P> {
    /// Takes the weights' logarithms.
    ///
    /// # Errors
    /// They are not one finite number for each variable.
    pub fn new(inner: P, log_weights: &[f64]) -> Result<Self, Error> {
        check_length("weights", log_weights.len(), inner.variables())?;
        check_values("log weight", log_weights, "finite", f64::is_finite)?;
        Ok(Self { inner, log_weights: log_weights.to_vec() })
    }
}

impl<P: Polynomial> Polynomial for Scaled<P> {
    fn variables(&self) -> usize {
        self.inner.variables()
    }
    fn degree(&self) -> Option<usize> {
        self.inner.degree()
    }
    fn is_multi_affine(&self) -> bool {
        self.inner.is_multi_affine()
    }
    fn is_stable(&self) -> bool {
        self.inner.is_stable()
    }

    fn evaluate(&self, tilt: &[f64], marginals: &mut [f64]) -> f64 {
        let mut total = tilt.to_vec();
        simd::add_scaled(&mut total, 1.0, &self.log_weights);
        self.inner.evaluate(&total, marginals)
    }

    fn vertex(&self, direction: &[f64]) -> Vec<f64> {
        self.inner.vertex(direction)
    }
}

impl<P: SetWeight> SetWeight for Scaled<P> {
    fn log_weight(&self, set: &[usize]) -> f64 {
        self.inner.log_weight(set) + set.iter().map(|&item| self.log_weights[item]).sum::<f64>()
    }
}

/// The law of the items that a set leaves out.
#[derive(Debug, Clone)]
pub struct Complement<P>(P);

impl<P: Polynomial> Complement<P> {
    /// Complements every set.
    ///
    /// # Errors
    /// [`Error::NotMultiAffine`].
    pub fn new(inner: P) -> Result<Self, Error> {
        if inner.is_multi_affine() { Ok(Self(inner)) } else { Err(Error::NotMultiAffine) }
    }
}

impl<P: Polynomial> Polynomial for Complement<P> {
    fn variables(&self) -> usize {
        self.0.variables()
    }
    fn degree(&self) -> Option<usize> {
        self.0.degree().map(|size| self.variables() - size)
    }
    fn is_multi_affine(&self) -> bool {
        true
    }
    fn is_stable(&self) -> bool {
        self.0.is_stable()
    }

    fn evaluate(&self, tilt: &[f64], marginals: &mut [f64]) -> f64 {
        let opposite: Vec<f64> = tilt.iter().map(|y| -y).collect();
        let log_value = self.0.evaluate(&opposite, marginals);
        marginals.iter_mut().for_each(|marginal| *marginal = (1.0 - *marginal).clamp(0.0, 1.0));
        log_value + tilt.iter().sum::<f64>()
    }

    fn vertex(&self, direction: &[f64]) -> Vec<f64> {
        let opposite: Vec<f64> = direction.iter().map(|y| -y).collect();
        self.0.vertex(&opposite).iter().map(|held| 1.0 - held).collect()
    }
}

impl<P: SetWeight> SetWeight for Complement<P> {
    fn log_weight(&self, set: &[usize]) -> f64 {
        let held = counts(set.iter().copied(), self.variables());
        self.0.log_weight(&(0..held.len()).filter(|&item| held[item] == 0.0).collect::<Vec<_>>())
    }
}

/// The product of two polynomials in the same variables.
#[derive(Debug, Clone)]
pub struct Product<P, Q>(P, Q);

impl<P: Polynomial, Q: Polynomial> Product<P, Q> {
    /// Multiplies them.
    ///
    /// # Errors
    /// Their numbers of variables differ.
    pub fn new(first: P, second: Q) -> Result<Self, Error> {
        check_length("variables", second.variables(), first.variables())?;
        Ok(Self(first, second))
    }
}

impl<P: Polynomial, Q: Polynomial> Polynomial for Product<P, Q> {
    fn variables(&self) -> usize {
        self.0.variables()
    }
    fn degree(&self) -> Option<usize> {
        Some(self.0.degree()? + self.1.degree()?)
    }

    fn is_multi_affine(&self) -> bool {
        let at_most_once =
            |variable| self.vertex(&counts([variable], self.variables()))[variable] <= 1.0;
        (0..self.variables()).all(at_most_once)
    }

    fn is_stable(&self) -> bool {
        self.0.is_stable() && self.1.is_stable()
    }

    fn evaluate(&self, tilt: &[f64], marginals: &mut [f64]) -> f64 {
        let mut second = vec![0.0; tilt.len()];
        let log_value = self.0.evaluate(tilt, marginals) + self.1.evaluate(tilt, &mut second);
        simd::add_scaled(marginals, 1.0, &second);
        log_value
    }

    fn vertex(&self, direction: &[f64]) -> Vec<f64> {
        let mut vertex = self.0.vertex(direction);
        simd::add_scaled(&mut vertex, 1.0, &self.1.vertex(direction));
        vertex
    }
}

/// A polynomial with one variable for each group of the old ones: the law of the groups' counts.
#[derive(Debug, Clone)]
pub struct Merged<P> {
    inner: P,
    groups: Vec<usize>,
    variables: usize,
}

impl<P: Polynomial> Merged<P> {
    /// Old variable i becomes `groups[i]`, which is one of `variables` new ones.
    ///
    /// # Errors
    /// An old variable has no group, or one that does not exist.
    pub fn new(inner: P, groups: &[usize], variables: usize) -> Result<Self, Error> {
        check_length("items with a group", groups.len(), inner.variables())?;
        check_memory(variables, 1, "use fewer groups")?;
        groups.iter().try_for_each(|&group| check_index("group", group, variables))?;
        Ok(Self { inner, groups: groups.to_vec(), variables })
    }

    /// Gives each old variable its group's value.
    pub(crate) fn spread(&self, values: &[f64]) -> Vec<f64> {
        self.groups.iter().map(|&group| values[group]).collect()
    }

    fn gather(&self, values: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.variables];
        self.groups.iter().zip(values).for_each(|(&group, value)| sums[group] += value);
        sums
    }
}

impl<P: Polynomial> Polynomial for Merged<P> {
    fn variables(&self) -> usize {
        self.variables
    }
    fn degree(&self) -> Option<usize> {
        self.inner.degree()
    }

    fn is_multi_affine(&self) -> bool {
        let sizes = counts(self.groups.iter().copied(), self.variables);
        self.inner.is_multi_affine() && sizes.iter().all(|&size| size <= 1.0)
    }

    fn is_stable(&self) -> bool {
        self.inner.is_stable()
    }

    fn evaluate(&self, tilt: &[f64], marginals: &mut [f64]) -> f64 {
        let mut each = vec![0.0; self.groups.len()];
        let log_value = self.inner.evaluate(&self.spread(tilt), &mut each);
        marginals.copy_from_slice(&self.gather(&each));
        log_value
    }

    fn vertex(&self, direction: &[f64]) -> Vec<f64> {
        self.gather(&self.inner.vertex(&self.spread(direction)))
    }
}
