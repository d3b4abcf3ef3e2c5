//! The pseudo-likelihood of a power DPP and its gradient, in O(nk²) for a basket of k items.
//!
//! With A = L_Y⁻¹ and wⱼ = A L_Yj, adding j multiplies the determinant by dⱼ = Lⱼⱼ - L_jY wⱼ,
//! dropping i by Aᵢᵢ, and swapping them by dⱼAᵢᵢ + wᵢⱼ². With uⱼ = eⱼ - wⱼ and aᵢ a row of A, the
//! gradients in L of dⱼ, Aᵢᵢ and wᵢⱼ are uⱼuⱼᵀ, -aᵢaᵢᵀ and aᵢuⱼᵀ.

use linalg_core::{RowMatrix, logistic, parallel, simd, softplus};

use crate::Baskets;
use crate::methods::PARTS;
use crate::methods::matrices::{add_scaled, symmetrize};
use crate::minors::invert;

/// Below this share of its diagonal entry, what a basket leaves of an item is rounding.
const SPANNED: f64 = 1e-12;

/// P(S) ∝ det(L_S)^exponent exp(offset |S|).
pub(super) struct Law<'k> {
    pub(super) kernel: &'k RowMatrix,
    pub(super) exponent: f64,
    pub(super) offset: f64,
    /// Whether each member is predicted among its replacements, not each item as in or out.
    pub(super) is_fixed_size: bool,
}

/// The mean log pseudo-likelihood, and its slopes.
pub(super) struct Pseudo {
    pub(super) value: f64,
    pub(super) by_exponent: f64,
    pub(super) by_offset: f64,
    /// Empty unless asked for.
    pub(super) by_kernel: RowMatrix,
}

/// The sets next to one basket, and the slopes of its term with respect to what describes them.
#[derive(Default)]
struct Neighbours {
    inverse: Vec<f64>,
    /// wᵢⱼ, a row for each member.
    coefficients: Vec<f64>,
    /// dⱼ, which is zero for the members.
    residuals: Vec<f64>,
    by_diagonal: Vec<f64>,
    by_coefficient: Vec<f64>,
    by_residual: Vec<f64>,
}

/// About the operations of one pass over the baskets.
pub(super) fn work(baskets: &Baskets) -> usize {
    baskets.iter().map(|(basket, _)| baskets.items() * (basket.len() + 8).pow(2)).sum()
}

impl Law<'_> {
    pub(super) fn pseudo(&self, baskets: &Baskets, with_kernel: bool) -> Pseudo {
        let (items, distinct) = (self.kernel.nrows(), baskets.distinct());
        let order = if with_kernel { items } else { 0 };
        let zero = || Pseudo {
            value: 0.0,
            by_exponent: 0.0,
            by_offset: 0.0,
            by_kernel: RowMatrix::zeros(order, order),
        };
        let parts =
            parallel::map_ranges(distinct, distinct.div_ceil(PARTS), work(baskets), |range| {
                let (mut sum, mut near) = (zero(), Neighbours::default());
                for (basket, count) in range.map(|index| baskets.get(index)) {
                    let share = count / baskets.len() as f64;
                    if !near.describe(self.kernel, basket) {
                        sum.value = f64::NEG_INFINITY;
                        break;
                    }
                    if self.is_fixed_size {
                        self.add_swaps(basket, share, &mut near, &mut sum);
                    } else {
                        self.add_flips(basket, share, &mut near, &mut sum);
                    }
                    if with_kernel {
                        near.add_gradient(basket, &mut sum.by_kernel);
                    }
                }
                sum
            });
        let mut total = zero();
        for part in parts {
            total.value += part.value;
            total.by_exponent += part.by_exponent;
            total.by_offset += part.by_offset;
            add_scaled(&mut total.by_kernel, 1.0, &part.by_kernel);
        }
        symmetrize(&mut total.by_kernel);
        total
    }

    /// Each item's state against the other one, given the rest.
    fn add_flips(&self, basket: &[usize], share: f64, near: &mut Neighbours, sum: &mut Pseudo) {
        let mut flip = |ratio: f64, added: f64| {
            let log_ratio = ratio.ln();
            let log_odds = self.exponent * log_ratio + added * self.offset;
            let (loss, chance) = (softplus(log_odds), logistic(log_odds));
            sum.value -= share * loss;
            sum.by_exponent -= share * chance * log_ratio;
            sum.by_offset -= share * chance * added;
            -share * chance * self.exponent / ratio
        };
        for (slope, &residual) in near.by_residual.iter_mut().zip(&near.residuals) {
            if residual > 0.0 {
                *slope = flip(residual, 1.0);
            }
        }
        for (place, slope) in near.by_diagonal.iter_mut().enumerate() {
            *slope = flip(near.inverse[place * (basket.len() + 1)], -1.0);
        }
    }

    /// Each member against every item that could replace it.
    fn add_swaps(&self, basket: &[usize], share: f64, near: &mut Neighbours, sum: &mut Pseudo) {
        let items = self.kernel.nrows();
        let (mut ratios, mut logs, mut odds) =
            (vec![0.0; items], vec![0.0; items], vec![0.0; items]);
        for (place, &member) in basket.iter().enumerate() {
            let diagonal = near.inverse[place * (basket.len() + 1)];
            let coefficients = &near.coefficients[place * items..][..items];
            for (item, ratio) in ratios.iter_mut().enumerate() {
                *ratio = near.residuals[item] * diagonal + coefficients[item].powi(2);
                if *ratio <= SPANNED * diagonal * self.kernel[(item, item)] {
                    *ratio = 0.0;
                }
            }
            basket.iter().for_each(|&item| ratios[item] = f64::from(item == member));
            logs.iter_mut().zip(&ratios).for_each(|(log, ratio)| *log = ratio.ln());
            let top = logs.iter().copied().fold(0.0, f64::max);
            odds.iter_mut().zip(&logs).for_each(|(odd, log)| *odd = self.exponent * (log - top));
            simd::exp_in_place(&mut odds);
            let total: f64 = odds.iter().sum();
            sum.value -= share * (self.exponent * top + total.ln());
            for item in (0..items).filter(|&item| ratios[item] > 0.0 && item != member) {
                let weight = -share * odds[item] / total;
                let slope = weight * self.exponent / ratios[item];
                sum.by_exponent += weight * logs[item];
                near.by_residual[item] += slope * diagonal;
                near.by_diagonal[place] += slope * near.residuals[item];
                near.by_coefficient[place * items + item] = 2.0 * slope * coefficients[item];
            }
        }
    }
}

impl Neighbours {
    /// Returns whether the basket is possible.
    fn describe(&mut self, kernel: &RowMatrix, basket: &[usize]) -> bool {
        let (items, size) = (kernel.nrows(), basket.len());
        let rows: Vec<&[f64]> = basket.iter().map(|&member| kernel.row(member)).collect();
        self.inverse.clear();
        self.inverse.extend(rows.iter().flat_map(|row| basket.iter().map(|&member| row[member])));
        let is_clear = |(place, &member): (usize, &usize), inverse: &[f64]| {
            SPANNED * inverse[place * (size + 1)] * kernel[(member, member)] < 1.0
        };
        if !invert(&mut self.inverse, size).is_finite()
            || !basket.iter().enumerate().all(|at| is_clear(at, &self.inverse))
        {
            return false;
        }
        for (buffer, len) in [
            (&mut self.coefficients, size * items),
            (&mut self.by_coefficient, size * items),
            (&mut self.by_residual, items),
            (&mut self.by_diagonal, size),
        ] {
            buffer.clear();
            buffer.resize(len, 0.0);
        }
        self.residuals.clear();
        self.residuals.extend((0..items).map(|item| kernel[(item, item)]));
        for (place, coefficients) in self.coefficients.chunks_exact_mut(items).enumerate() {
            simd::add_combination(coefficients, &self.inverse[place * size..][..size], &rows);
            for ((residual, coefficient), entry) in
                self.residuals.iter_mut().zip(&*coefficients).zip(rows[place])
            {
                *residual -= coefficient * entry;
            }
        }
        for (item, residual) in self.residuals.iter_mut().enumerate() {
            if *residual <= SPANNED * kernel[(item, item)] {
                *residual = 0.0;
            }
        }
        basket.iter().for_each(|&member| self.residuals[member] = 0.0);
        true
    }

    /// Adds a matrix whose symmetric part is the gradient.
    fn add_gradient(&self, basket: &[usize], gradient: &mut RowMatrix) {
        let (items, size) = (gradient.nrows(), basket.len());
        (0..items).for_each(|item| gradient[(item, item)] += self.by_residual[item]);
        let by_coefficient: Vec<&[f64]> = self.by_coefficient.chunks_exact(items).collect();
        let coefficients: Vec<&[f64]> = self.coefficients.chunks_exact(items).collect();
        let mut outer = vec![0.0; items];
        for (place, &member) in basket.iter().enumerate() {
            let inverse = &self.inverse[place * size..][..size];
            // This member's row is Σⱼ outerⱼ uⱼᵀ, and once more the residuals' part at eⱼ.
            let row = gradient.row_mut(member);
            for item in 0..items {
                outer[item] = -self.by_residual[item] * coefficients[place][item];
                row[item] += outer[item];
            }
            simd::add_combination(&mut outer, inverse, &by_coefficient);
            simd::add_scaled(row, 1.0, &outer);
            for (other, &item) in basket.iter().enumerate() {
                let through = |via: usize| {
                    self.by_diagonal[via] * inverse[via] * self.inverse[via * size + other]
                };
                row[item] -=
                    simd::dot(&outer, coefficients[other]) + (0..size).map(through).sum::<f64>();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::checks::{assert_gradient, mixed_baskets, rng};
    use crate::methods::matrices::wishart;

    #[test]
    fn the_value_is_that_of_the_conditional_determinants() {
        let (baskets, kernel) = (mixed_baskets(), wishart(6, 5.0, &mut rng(0)));
        let weight = |mask: usize| {
            let set: Vec<usize> = (0..6).filter(|item| mask >> item & 1 == 1).collect();
            let minor = kernel.to_matrix().select_rows(&set).select_columns(&set);
            minor.determinant().powf(1.7) * (0.3 * set.len() as f64).exp()
        };
        for is_fixed_size in [false, true] {
            let mut expected = 0.0;
            for (basket, count) in baskets.iter() {
                let mask: usize = basket.iter().map(|item| 1 << item).sum();
                for item in (0..6).filter(|item| !is_fixed_size || basket.contains(item)) {
                    let rest = mask ^ 1 << item;
                    let swaps = (0..6)
                        .filter(|new| rest >> new & 1 == 0)
                        .map(|new| weight(rest | 1 << new));
                    let total =
                        if is_fixed_size { swaps.sum() } else { weight(mask) + weight(rest) };
                    expected += count * (weight(mask) / total).ln() / baskets.len() as f64;
                }
            }
            let law = Law { kernel: &kernel, exponent: 1.7, offset: 0.3, is_fixed_size };
            assert!((law.pseudo(&baskets, false).value - expected).abs() < 1e-12);
        }
    }

    #[test]
    fn the_slopes_in_exponent_and_offset_match_finite_differences() {
        let (baskets, kernel) = (mixed_baskets(), wishart(6, 5.0, &mut rng(0)));
        for is_fixed_size in [false, true] {
            assert_gradient(&[0.6, -0.4], |point, gradient| {
                let law =
                    Law { kernel: &kernel, exponent: point[0], offset: point[1], is_fixed_size };
                let found = law.pseudo(&baskets, false);
                gradient.copy_from_slice(&[found.by_exponent, found.by_offset]);
                found.value
            });
        }
    }
}
