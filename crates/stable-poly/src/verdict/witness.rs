use std::iter::once;

use num_bigint::BigInt;

use super::exact::{Whole, ZERO, has_real_roots};
use super::lorentzian::{Support, hessians, passes};
use crate::{Explicit, Polynomial};

/// Why a polynomial g is not stable, or not Lorentzian.
///
/// `Exchange` and `Hessian` refute both. If g is not homogeneous, they speak of g with each term
/// filled up to the highest degree by one more variable, numbered last.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant documents its fields")]
pub enum Witness {
    /// Not stable: g(`origin` + t `direction`) has a root off the real line, and the direction is
    /// positive.
    Line { origin: Vec<i64>, direction: Vec<i64> },
    /// Not stable: g is multi-affine, and ∂ᵢg ∂ⱼg < g ∂ᵢⱼg for the `pair` at `point` / `denominator`.
    Rayleigh { pair: [usize; 2], point: Vec<BigInt>, denominator: BigInt },
    /// The term `from` has more of `variable` than the term `to`, but swapping it for a variable
    /// that `to` has more of never gives a term.
    Exchange { from: Vec<usize>, to: Vec<usize>, variable: usize },
    /// The `derivative` by these variables is a quadratic with two positive eigenvalues.
    Hessian { derivative: Vec<usize> },
    /// Not Lorentzian: the terms differ in degree.
    Inhomogeneous,
}

impl Witness {
    /// Checks the witness against a polynomial, in exact arithmetic.
    pub fn refutes(&self, polynomial: &Explicit) -> bool {
        let applies = !matches!(self, Self::Rayleigh { .. }) || polynomial.is_multi_affine();
        applies && self.holds(&Whole::new(polynomial))
    }

    pub(super) fn holds(&self, whole: &Whole) -> bool {
        match self {
            Self::Line { origin, direction } => {
                [origin.len(), direction.len()] == [whole.variables; 2]
                    && direction.iter().all(|&step| step > 0)
                    && !has_real_roots(whole.along(origin, direction))
            }
            Self::Rayleigh { pair, point, denominator } => {
                pair[0] != pair[1]
                    && point.len() == whole.variables
                    && *denominator != ZERO
                    && whole.rayleigh(*pair, point, denominator) < ZERO
            }
            Self::Exchange { from, to, variable } => {
                let homogeneous = whole.homogenized();
                let support = Support::new(&homogeneous);
                [from, to].iter().all(|term| support.terms.contains(term.as_slice()))
                    && support.blocked(from, *variable, once(to.as_slice())).is_some()
            }
            Self::Hessian { derivative } => hessians(&whole.homogenized())
                .get(derivative)
                .is_some_and(|hessian| !passes(hessian)),
            Self::Inhomogeneous => whole.terms.iter().any(|(term, _)| term.len() < whole.degree),
        }
    }
}
