//! Polynomials and matrices over the integers.

use linalg_core::checks::check_values;
use num_bigint::BigInt;

use crate::dyadic::integers;
use crate::{Error, Explicit, Polynomial};

pub(super) const ZERO: BigInt = BigInt::ZERO;
/// Past this degree a Sturm sequence's numbers are too long.
pub(super) const HIGHEST_DEGREE: usize = 128;

/// Whether a polynomial in one variable has only real roots, decided exactly. The constant term
/// comes first, and any sign is allowed.
///
/// # Errors
/// A coefficient is not finite, all are zero, or the degree is above 128.
pub fn is_real_rooted(coefficients: &[f64]) -> Result<bool, Error> {
    check_values("coefficient", coefficients, "finite", f64::is_finite)?;
    let degree = coefficients.iter().rposition(|&value| value != 0.0).ok_or(Error::Zero)?;
    if degree > HIGHEST_DEGREE {
        return Err(Error::Intractable("the degree is above 128"));
    }
    Ok(has_real_roots(integers(&coefficients[..=degree]).0))
}

fn trim(polynomial: &mut Vec<BigInt>) {
    while polynomial.last() == Some(&ZERO) {
        polynomial.pop();
    }
}

/// All roots are real just when, down to its end, Sturm's sequence loses one degree a step and
/// keeps its leading sign.
pub(super) fn has_real_roots(mut high: Vec<BigInt>) -> bool {
    trim(&mut high);
    let mut low: Vec<BigInt> =
        high.iter().enumerate().skip(1).map(|(power, c)| c * power).collect();
    let mut divisor = BigInt::from(1);
    while let Some(lead) = low.last().cloned() {
        if low.len() + 1 != high.len() || lead.sign() != high[low.len()].sign() {
            return false;
        }
        for shift in [1, 0] {
            let top = high.pop().unwrap_or_default();
            high.iter_mut().for_each(|c| *c *= &lead);
            high[shift..].iter_mut().zip(&low).for_each(|(c, by)| *c -= &top * by);
        }
        // As in the subresultant sequence, this division leaves no remainder.
        high.iter_mut().for_each(|c| *c = -&*c / &divisor);
        trim(&mut high);
        (high, low, divisor) = (low, high, &lead * &lead);
    }
    true
}

/// Whether a symmetric matrix with no negative entry has at most one positive eigenvalue.
pub(super) fn is_hyperbolic(matrix: &[Vec<BigInt>]) -> bool {
    // That is so just when s sᵀ - (Σ s) H, with s the row sums, is positive semi-definite.
    let sums: Vec<BigInt> = matrix.iter().map(|row| row.iter().sum()).collect();
    let total: BigInt = sums.iter().sum();
    let mut rest: Vec<Vec<BigInt>> = (0..sums.len())
        .map(|i| (0..=i).map(|j| &sums[i] * &sums[j] - &total * &matrix[i][j]).collect())
        .collect();
    let mut previous = BigInt::from(1);
    while let Some(mut last) = rest.pop() {
        let pivot = last.pop().unwrap_or_default();
        if pivot == ZERO && last.iter().all(|entry| *entry == ZERO) {
            continue;
        }
        if pivot <= ZERO {
            return false;
        }
        for (row, along) in rest.iter_mut().zip(&last) {
            for (entry, across) in row.iter_mut().zip(&last) {
                *entry = (&*entry * &pivot - along * across) / &previous;
            }
        }
        previous = pivot;
    }
    true
}

/// A positive multiple of a polynomial, with whole coefficients.
pub(super) struct Whole {
    pub(super) variables: usize,
    pub(super) degree: usize,
    pub(super) terms: Vec<(Vec<usize>, BigInt)>,
}

impl Whole {
    pub(super) fn new(polynomial: &Explicit) -> Self {
        let (terms, weights): (Vec<_>, Vec<_>) =
            polynomial.terms().map(|(term, weight)| (term.to_vec(), weight)).unzip();
        Self {
            variables: polynomial.variables(),
            degree: terms.iter().map(Vec::len).max().unwrap_or(0),
            terms: terms.into_iter().zip(integers(&weights).0).collect(),
        }
    }

    /// Fills each term up to the degree with one more variable. As no coefficient is negative,
    /// the result is stable just when this is.
    pub(super) fn homogenized(&self) -> Self {
        let mut terms = self.terms.clone();
        terms.iter_mut().for_each(|(term, _)| term.resize(self.degree, self.variables));
        Self { variables: self.variables + 1, degree: self.degree, terms }
    }

    /// The variables that occur, in order.
    pub(super) fn used(&self) -> Vec<usize> {
        let mut used: Vec<usize> = self.terms.iter().flat_map(|(term, _)| term).copied().collect();
        used.sort_unstable();
        used.dedup();
        used
    }

    /// The coefficients in t of g(`origin` + t `direction`).
    pub(super) fn along(&self, origin: &[i64], direction: &[i64]) -> Vec<BigInt> {
        let mut sum = vec![ZERO; self.degree + 1];
        for (term, weight) in &self.terms {
            let mut product = vec![weight.clone()];
            for &variable in term {
                product.push(ZERO);
                for power in (0..product.len()).rev() {
                    let raised = power
                        .checked_sub(1)
                        .map_or(ZERO, |below| &product[below] * direction[variable]);
                    product[power] = &product[power] * origin[variable] + raised;
                }
            }
            sum.iter_mut().zip(product).for_each(|(sum, c)| *sum += c);
        }
        sum
    }

    /// A positive multiple of ∂ᵢg ∂ⱼg - g ∂ᵢⱼg at `point` / `denominator`, for multi-affine g.
    pub(super) fn rayleigh(
        &self,
        pair: [usize; 2],
        point: &[BigInt],
        denominator: &BigInt,
    ) -> BigInt {
        let mut parts = [ZERO; 4];
        for (term, weight) in &self.terms {
            let others = || term.iter().filter(|variable| !pair.contains(variable));
            let scale = denominator.pow((self.degree - others().count()) as u32);
            let part =
                usize::from(term.contains(&pair[0])) + 2 * usize::from(term.contains(&pair[1]));
            parts[part] +=
                others().fold(weight * scale, |product, &variable| product * &point[variable]);
        }
        &parts[1] * &parts[2] - &parts[0] * &parts[3]
    }
}
