//! Learning the exponent of P(S) ∝ det(L_S)ᵖ, alone or with L. The normaliser is intractable, so
//! both maximise a pseudo-likelihood, which needs no sampler.

mod pseudo;

use linalg_core::checks::check_length;
use linalg_core::{Convergence, simd};
use nalgebra::DMatrix;

use self::pseudo::{Law, Pseudo};
use super::factored::Factored;
use super::matrices::trace;
use super::{check_dense, maximize, mean_size};
use crate::weights::Weights;
use crate::{Baskets, Error, Learn, Model};

const RANK: usize = 32;
/// A local maximum can be far off in p, so the joint fit climbs as often as this work allows.
const SEARCH_WORK: usize = 200_000_000;
const LEAST_ATTEMPTS: usize = 3;
const MOST_ATTEMPTS: usize = 16;

/// A power DPP: P(S) ∝ det(L_S)ᵖ exp(b |S|), among the sets of `size` items if there is one.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PowerFit {
    /// p.
    pub power: f64,
    /// L.
    pub kernel: DMatrix<f64>,
    /// b, which stands for a given kernel's unknown scale. It is zero if the kernel was learned or
    /// the size is fixed.
    pub log_item_weight: f64,
    /// The size of the baskets, if all have the same.
    pub size: Option<usize>,
    /// The mean over the training baskets. It cannot be compared with a likelihood.
    pub log_pseudo_likelihood: f64,
    /// How the fit ended.
    pub convergence: Convergence,
}

impl Learn<'_> {
    /// Finds the exponent under which `model`'s kernel, at its best scale, explains the baskets.
    /// The problem is concave in p. If the baskets favour small determinants, p comes out near zero.
    ///
    /// # Errors
    /// If the model is not symmetric or has other items, a basket's determinant is zero, the data
    /// cannot tell exponents apart, a setting is out of range, or it is cancelled.
    pub fn fit_power_of(&self, baskets: &Baskets, model: &Model) -> Result<PowerFit, Error> {
        let size = prepare(self, baskets)?;
        check_length("the model's items", model.items(), baskets.items())?;
        if !model.is_symmetric() {
            return Err(Error::Nonsymmetric);
        }
        let mut kernel = model.weights().dense();
        let (given, items) = (kernel.to_matrix(), baskets.items() as f64);
        let scale = (trace(&kernel) / items).max(f64::MIN_POSITIVE);
        simd::scale(kernel.as_mut_slice(), scale.recip());
        let at = |exponent, offset| {
            Law { kernel: &kernel, exponent, offset, is_fixed_size: size.is_some() }
                .pseudo(baskets, false)
        };

        let mut point = vec![0.0, (mean_size(baskets) / items).ln()];
        check_identified(|exponent, offset| at(exponent, point[1] + offset))?;
        let (convergence, _) = maximize(self, &mut point, &[], &|point, gradient| {
            let (exponent, offset) = (point[0].exp(), point[1]);
            let found = at(exponent, offset);
            gradient.copy_from_slice(&[exponent * found.by_exponent, found.by_offset]);
            found.value
        })?;
        let exponent = point[0].exp();
        Ok(PowerFit {
            power: exponent,
            kernel: given,
            log_item_weight: if size.is_some() { 0.0 } else { point[1] - exponent * scale.ln() },
            size,
            log_pseudo_likelihood: at(exponent, point[1]).value,
            convergence,
        })
    }

    /// Finds an exponent and a kernel D + VVᵀ together. Pairs of items cannot tell a larger p from
    /// more similar items, so this needs many baskets of three items or more. It keeps the best
    /// of several climbs, and the limit on iterations holds for each.
    ///
    /// # Errors
    /// If there are too many items for a dense kernel, no basket has two items, a setting is out
    /// of range, or it is cancelled.
    pub fn fit_power(&self, baskets: &Baskets) -> Result<PowerFit, Error> {
        let size = prepare(self, baskets)?;
        if baskets.largest() < 2 {
            return Err(Error::UnidentifiedPower);
        }
        let function = |weights: &Weights, log_exponent: &[f64], slope: &mut [f64]| {
            joint(weights, log_exponent[0], &mut slope[0], baskets, size.is_some())
        };
        let mut factored = Factored::new(self, baskets, RANK, &[0.0])?;
        let attempts = (SEARCH_WORK / pseudo::work(baskets)).clamp(LEAST_ATTEMPTS, MOST_ATTEMPTS);
        let convergence = factored.search(self, &function, attempts)?;
        let weights = factored.weights();
        Ok(PowerFit {
            power: factored.further()[0].exp(),
            kernel: weights.dense().to_matrix(),
            log_item_weight: 0.0,
            size,
            log_pseudo_likelihood: function(&weights, factored.further(), &mut [0.0]).0,
            convergence,
        })
    }
}

/// Checks what both fits need, and returns the size that all baskets share.
fn prepare(settings: &Learn<'_>, baskets: &Baskets) -> Result<Option<usize>, Error> {
    settings.check(baskets)?;
    check_dense(baskets.items())?;
    let size = baskets.largest();
    Ok(baskets.iter().all(|(basket, _)| basket.len() == size).then_some(size))
}

/// Requires curvature in the exponent that the offset cannot take up.
fn check_identified(at: impl Fn(f64, f64) -> Pseudo) -> Result<(), Error> {
    const SHIFT: f64 = 1e-4;
    let here = at(1.0, 0.0);
    if !here.value.is_finite() {
        return Err(Error::SingularBasket);
    }
    let (raised, shifted) = (at(1.0 + SHIFT, 0.0), at(1.0, SHIFT));
    let own = (here.by_exponent - raised.by_exponent) / SHIFT;
    let mixed = (here.by_offset - raised.by_offset) * (here.by_exponent - shifted.by_exponent);
    let shared = mixed / (SHIFT * (here.by_offset - shifted.by_offset)).max(f64::MIN_POSITIVE);
    if own - shared > 1e-12 + 1e-6 * own { Ok(()) } else { Err(Error::UnidentifiedPower) }
}

fn joint(
    weights: &Weights,
    log_exponent: f64,
    slope: &mut f64,
    baskets: &Baskets,
    is_fixed_size: bool,
) -> (f64, Weights) {
    let law =
        Law { kernel: &weights.dense(), exponent: log_exponent.exp(), offset: 0.0, is_fixed_size };
    let found = law.pseudo(baskets, true);
    *slope = law.exponent * found.by_exponent;
    (found.value, weights.pull_back(&found.by_kernel))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::checks::mixed_baskets;

    #[test]
    fn the_joint_gradient_matches_finite_differences() {
        let baskets = mixed_baskets();
        for is_fixed_size in [false, true] {
            Factored::assert_gradient(&baskets, &[0.4], &|weights, further, slope| {
                joint(weights, further[0], &mut slope[0], &baskets, is_fixed_size)
            });
        }
    }
}
