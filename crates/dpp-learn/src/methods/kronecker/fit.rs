//! Learning both factors, in O(Σ k³ + n₁³ + n₂³) a step.

use linalg_core::checks::check_length;
use linalg_core::{Convergence, RowMatrix, View, dense, parallel, simd};

use super::{GridMinor, KroneckerDpp, log_normalizer};
use crate::methods::matrices::{
    add_scaled, compose, gaussian, sandwich, spectrum, symmetrize, trace, wishart,
};
use crate::methods::{PARTS, check_dense, generator, iterate, maximize, mean_size};
use crate::{Baskets, Error, Kind, Learn};

/// What [`Learn::fit_kronecker`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct KroneckerFit {
    /// The process, with the same mean diagonal in both factors.
    pub model: KroneckerDpp,
    /// How the fit ended.
    pub convergence: Convergence,
    /// The mean over the training baskets.
    pub log_likelihood: f64,
}

impl Learn<'_> {
    /// Fits L = A ⊗ B to items on a grid of `rows` by `columns`, numbered row by row. It climbs by
    /// L-BFGS on both factors' square roots, or with [`Kind::Picard`] by the published KrK-Picard
    /// iteration. It has no use for a rank or a penalty. Without a limit on iterations, L-BFGS
    /// gives a small problem the best of up to twelve starts.
    ///
    /// # Errors
    /// If the grid does not hold exactly the items, a side is too long, a setting is out of range,
    /// or it is cancelled.
    pub fn fit_kronecker(
        &self,
        baskets: &Baskets,
        rows: usize,
        columns: usize,
    ) -> Result<KroneckerFit, Error> {
        self.check(baskets)?;
        check_length("cells in the grid", rows.saturating_mul(columns), baskets.items())?;
        check_dense(rows.max(columns))?;
        let (mut factors, convergence) = if self.kind == Some(Kind::Picard) {
            by_picard(self, baskets, [rows, columns])?
        } else {
            by_lbfgs(self, baskets, [rows, columns])?
        };
        let [first, second] =
            factors.each_ref().map(|factor| trace(factor) / factor.nrows() as f64);
        if first > 0.0 && second > 0.0 {
            simd::scale(factors[0].as_mut_slice(), (second / first).sqrt());
            simd::scale(factors[1].as_mut_slice(), (first / second).sqrt());
        }
        let model = KroneckerDpp::from_factors(factors)?;
        Ok(KroneckerFit { log_likelihood: model.log_likelihood(baskets)?, model, convergence })
    }
}

type Fitted = Result<([RowMatrix; 2], Convergence), Error>;

fn by_picard(settings: &Learn<'_>, baskets: &Baskets, orders: [usize; 2]) -> Fitted {
    let (mut rng, entry) = (generator(settings), start_entry(baskets));
    let mut factors = orders.map(|order| wishart(order, entry * order as f64, &mut rng));
    let convergence = iterate(settings, |_| Ok(picard_step(&mut factors, baskets)))?;
    Ok((factors, convergence))
}

/// Updates one factor and then the other. Returns the likelihood before both.
fn picard_step(factors: &mut [RowMatrix; 2], baskets: &Baskets) -> Option<f64> {
    let mut before = None;
    for side in 0..2 {
        let (value, gradients) = log_likelihood(factors, baskets)?;
        let (change, other) =
            (sandwich(&factors[side], &gradients[side]), factors[1 - side].nrows());
        add_scaled(&mut factors[side], 1.0 / other as f64, &change);
        before = before.or(Some(value));
    }
    before
}

fn by_lbfgs(settings: &Learn<'_>, baskets: &Baskets, orders: [usize; 2]) -> Fitted {
    let (mut rng, root) = (generator(settings), start_entry(baskets).sqrt());
    let function = |point: &[f64], gradient: &mut [f64]| of_roots(point, gradient, orders, baskets);
    let mut climb = || {
        let mut point = Vec::new();
        for order in orders {
            let mut start = gaussian(order, order, 0.3 * root / (order as f64).sqrt(), &mut rng);
            (0..order).for_each(|i| start[(i, i)] += root);
            point.extend(start.as_slice());
        }
        let (convergence, _) = maximize(settings, &mut point, &[], &function)?;
        Ok::<_, Error>((function(&point, &mut vec![0.0; point.len()]), point, convergence))
    };
    // On a small grid, about two climbs in five end with wrong signs in a factor.
    let size = baskets.distinct() + orders[0].pow(2) + orders[1].pow(2);
    let starts = if settings.max_iterations.is_some() { 1 } else { (10_000 / size).min(12) };
    let mut best = climb()?;
    for _ in 1..starts {
        let other = climb()?;
        if other.0 > best.0 {
            best = other;
        }
    }
    Ok((roots(&best.1, orders).map(square), best.2))
}

/// The diagonal entry, in both factors, that gives baskets of about the right size.
fn start_entry(baskets: &Baskets) -> f64 {
    (mean_size(baskets) / baskets.items() as f64).sqrt()
}

fn roots(point: &[f64], [rows, columns]: [usize; 2]) -> [View<'_, f64>; 2] {
    let (first, second) = point.split_at(rows * rows);
    [View::of_rows(first, rows, rows, rows), View::of_rows(second, columns, columns, columns)]
}

fn square(root: View<'_, f64>) -> RowMatrix {
    dense::multiply(root, root.transpose())
}

fn of_roots(point: &[f64], gradient: &mut [f64], orders: [usize; 2], baskets: &Baskets) -> f64 {
    let roots = roots(point, orders);
    let Some((value, slopes)) = log_likelihood(&roots.map(square), baskets) else {
        return f64::NEG_INFINITY;
    };
    gradient.fill(0.0);
    let targets = <[_; 2]>::from(gradient.split_at_mut(orders[0] * orders[0]));
    for (side, target) in targets.into_iter().enumerate() {
        dense::multiply_add(target, orders[side], 2.0, slopes[side].view(), roots[side]);
    }
    value
}

/// The mean log-likelihood and its gradient in each factor, unless a minor is singular.
fn log_likelihood(factors: &[RowMatrix; 2], baskets: &Baskets) -> Option<(f64, [RowMatrix; 2])> {
    let spectra = [spectrum(&factors[0]).ok()?, spectrum(&factors[1]).ok()?];
    let mut value = -log_normalizer(&spectra);
    let mut gradients = [0, 1].map(|side| {
        let slope =
            |a: &f64| -spectra[1 - side].values.iter().map(|b| b / (1.0 + a * b)).sum::<f64>();
        compose(&spectra[side].vectors, spectra[side].values.iter().map(slope))
    });
    let (distinct, total) = (baskets.distinct(), baskets.len() as f64);
    let work = baskets.iter().map(|(basket, _)| (basket.len() + 6).pow(3)).sum();
    let parts = parallel::map_ranges(distinct, distinct.div_ceil(PARTS), work, |range| {
        let mut sums =
            factors.each_ref().map(|factor| RowMatrix::zeros(factor.nrows(), factor.nrows()));
        let (mut minor, mut log_det) = (GridMinor::default(), 0.0);
        for (basket, count) in range.map(|index| baskets.get(index)) {
            log_det += count * minor.invert(factors, basket);
            for (&(i, u), row) in minor.cells.iter().zip(minor.inverse.chunks(basket.len().max(1)))
            {
                for (&(j, v), entry) in minor.cells.iter().zip(row) {
                    sums[0][(i, j)] += count * entry * factors[1][(u, v)];
                    sums[1][(u, v)] += count * entry * factors[0][(i, j)];
                }
            }
        }
        (log_det, sums)
    });
    for (log_det, sums) in parts {
        value += log_det / total;
        gradients
            .iter_mut()
            .zip(&sums)
            .for_each(|(gradient, sum)| add_scaled(gradient, 1.0 / total, sum));
    }
    gradients.iter_mut().for_each(symmetrize);
    value.is_finite().then_some((value, gradients))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::checks::{assert_gradient, mixed_baskets, rng};

    #[test]
    fn the_gradient_matches_finite_differences() {
        let (baskets, start) = (mixed_baskets(), gaussian(1, 13, 1.0, &mut rng(0)));
        assert_gradient(start.as_slice(), |point, gradient| {
            of_roots(point, gradient, [2, 3], &baskets)
        });
    }

    #[test]
    fn picard_steps_never_fall() {
        let (baskets, mut last) = (mixed_baskets(), f64::NEG_INFINITY);
        let mut factors = [wishart(3, 20.0, &mut rng(0)), wishart(2, 0.1, &mut rng(1))];
        for _ in 0..50 {
            let value = picard_step(&mut factors, &baskets).unwrap();
            assert!(value > last);
            last = value;
        }
    }
}
