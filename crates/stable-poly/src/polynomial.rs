use linalg_core::checks::check_length;
use linalg_core::simd::dot;

use crate::Error;

/// A nonzero polynomial g with non-negative coefficients, read as a law over exponent vectors.
///
/// A *tilt* y gives the term c·zᵅ the probability c·exp(α·y) / g(exp y). The methods that take
/// slices may panic unless each has one entry for each variable.
pub trait Polynomial {
    /// The number of variables, or items.
    fn variables(&self) -> usize;

    /// The degree of every term, if they all have the same.
    fn degree(&self) -> Option<usize>;

    /// Whether no variable is squared, so that each term is a set.
    fn is_multi_affine(&self) -> bool;

    /// Whether it is known to be stable. `false` makes no claim.
    fn is_stable(&self) -> bool;

    /// Returns ln g(exp `tilt`), and writes the mean exponents under that tilt. The value is not
    /// finite if floating point cannot resolve it.
    fn evaluate(&self, tilt: &[f64], marginals: &mut [f64]) -> f64;

    /// The exponents α of a term with the largest α·`direction`: a vertex of the Newton polytope.
    fn vertex(&self, direction: &[f64]) -> Vec<f64>;

    /// A checked [`evaluate`](Self::evaluate): the value's logarithm, and the marginals.
    ///
    /// # Errors
    /// A wrong length or [`Error::Unresolved`].
    fn at(&self, tilt: &[f64]) -> Result<(f64, Vec<f64>), Error> {
        check_length("entries of the tilt", tilt.len(), self.variables())?;
        let mut marginals = vec![0.0; tilt.len()];
        let log_value = self.evaluate(tilt, &mut marginals);
        let finite = log_value.is_finite() && marginals.iter().all(|mean| mean.is_finite());
        if finite { Ok((log_value, marginals)) } else { Err(Error::Unresolved) }
    }

    /// ln g(1, …, 1), the logarithm of the sum of the coefficients.
    ///
    /// # Errors
    /// [`Error::Unresolved`].
    fn log_total(&self) -> Result<f64, Error> {
        Ok(self.at(&vec![0.0; self.variables()])?.0)
    }
}

/// A polynomial whose coefficient on a set of items can be read.
pub trait SetWeight: Polynomial {
    /// The coefficient's logarithm, for distinct items in any order; -∞ for an absent term.
    /// It may panic on an item that does not exist.
    fn log_weight(&self, set: &[usize]) -> f64;
}

impl<P: Polynomial + ?Sized> Polynomial for &P {
    fn variables(&self) -> usize {
        (**self).variables()
    }
    fn degree(&self) -> Option<usize> {
        (**self).degree()
    }
    fn is_multi_affine(&self) -> bool {
        (**self).is_multi_affine()
    }
    fn is_stable(&self) -> bool {
        (**self).is_stable()
    }
    fn evaluate(&self, tilt: &[f64], marginals: &mut [f64]) -> f64 {
        (**self).evaluate(tilt, marginals)
    }
    fn vertex(&self, direction: &[f64]) -> Vec<f64> {
        (**self).vertex(direction)
    }
}

impl<P: SetWeight + ?Sized> SetWeight for &P {
    fn log_weight(&self, set: &[usize]) -> f64 {
        (**self).log_weight(set)
    }
}

/// The largest α·`direction` over the terms.
pub(crate) fn reach(polynomial: &dyn Polynomial, direction: &[f64]) -> f64 {
    dot(&polynomial.vertex(direction), direction)
}

pub(crate) fn check_strongly_rayleigh(polynomial: &dyn Polynomial) -> Result<(), Error> {
    if !polynomial.is_multi_affine() {
        return Err(Error::NotMultiAffine);
    }
    if polynomial.is_stable() { Ok(()) } else { Err(Error::NotStable) }
}
