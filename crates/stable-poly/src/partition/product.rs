use linalg_core::checks::check_length;
use linalg_core::simd::dot;
use linalg_core::{Convergence, Stop};

use super::LEAST_MARGINAL;
use crate::capacity::lattice_gain;
use crate::logs::{difference, log_add};
use crate::polynomial::{check_strongly_rayleigh, reach};
use crate::{Bounds, Error, Polynomial, Solver};

impl Solver<'_> {
    /// Anari and Oveis Gharan's bounds on Σ μ(S) ν(S) for two strongly Rayleigh measures.
    ///
    /// Once converged they are at most about k apart, for sets of k items or fewer. The tilt is
    /// that of the first measure.
    ///
    /// # Errors
    /// [`Error::NotStable`], [`Error::NotMultiAffine`], a wrong length, or a cancelled call.
    pub fn product(
        &self,
        first: &dyn Polynomial,
        second: &dyn Polynomial,
    ) -> Result<Bounds, Error> {
        let (pair, items) = ([first, second], first.variables());
        check_length("variables", second.variables(), items)?;
        pair.into_iter().try_for_each(check_strongly_rayleigh)?;
        let degrees = first.degree().zip(second.degree());
        if degrees.is_some_and(|(a, b)| a != b) {
            return Ok(Bounds::zero(items));
        }
        // Of the first polynomial times the complement of the second.
        let degree = if degrees.is_some() { items } else { 2 * items } as f64;

        // At the optimum both have the same marginals a, and their tilts add up to 1 + ln a. Each
        // round matches the marginals at a given sum, and its new sum at least halves the error.
        let (mut tilt, mut sum) = (vec![0.0; items], vec![0.0; items]);
        let (mut lower, mut upper) = (f64::NEG_INFINITY, f64::INFINITY);
        let mut ended =
            Convergence { stop: Stop::IterationLimit, iterations: 0, residual: f64::INFINITY };
        loop {
            let budget = (self.max_iterations - ended.iterations).min(100);
            let round = self.max_iterations(budget).tolerance(self.tolerance * 1e-3);
            let matched = round.minimize(&mut tilt, |tilt, gradient, curvature| {
                let value = first.evaluate(tilt, gradient)
                    + second.evaluate(&difference(&sum, tilt), curvature);
                for (slope, curvature) in gradient.iter_mut().zip(curvature) {
                    let (a, b) = (*slope, *curvature);
                    (*slope, *curvature) = (a - b, a * (1.0 - a) + b * (1.0 - b));
                }
                value
            })?;
            ended.iterations += matched.iterations;
            let other = difference(&sum, &tilt);
            let ((log_g, a), (log_h, b)) = (first.at(&tilt)?, second.at(&other)?);
            let mismatch = difference(&a, &b);
            let gain = lattice_gain(&mismatch, degree, 1.0);
            if gain.is_infinite() && are_apart(pair, [&mismatch, &tilt]) {
                return Ok(Bounds::zero(items));
            }
            // Tangents of the two log-concave polynomials bound the relaxation's maximum.
            let tangents: f64 = (0..items)
                .map(|i| (1.0 + a[i].ln() + b[i].ln() - sum[i]).exp() - a[i] - b[i])
                .sum();
            let found = log_g + log_h + tangents;
            lower = lower.max(log_g + log_h + near_marginals(&a, &sum, gain));
            upper = upper.min(found);

            let next: Vec<f64> =
                (0..items).map(|i| 1.0 + (a[i] * b[i]).sqrt().max(LEAST_MARGINAL).ln()).collect();
            let change = difference(&next, &sum);
            ended.residual = (0..items).map(|i| a[i].max(b[i]) * change[i] * change[i]).sum();
            if ended.residual <= self.tolerance.max(1e-13) * 1e3 && gain.is_finite() {
                ended.stop = Stop::Converged;
                break;
            }
            if ended.iterations >= self.max_iterations {
                break;
            }
            linalg_core::simd::add_scaled(&mut tilt, 0.5, &change);
            (sum, ended.iterations) = (next, ended.iterations + 1);
        }
        Ok(Bounds::new(lower, upper.min(first.log_total()? + second.log_total()?), tilt, ended))
    }
}

/// Whether a plane across one of `directions` parts the two Newton polytopes.
fn are_apart([first, second]: [&dyn Polynomial; 2], directions: [&[f64]; 2]) -> bool {
    let mismatch: Vec<f64> = directions[0].iter().map(|excess| -excess).collect();
    let mut normals = crate::capacity::face_normals(directions[1]);
    normals.extend([mismatch, directions[1].to_vec()]);
    normals.iter().any(|normal| {
        let opposite: Vec<f64> = normal.iter().map(|x| -x).collect();
        reach(first, normal) + reach(second, &opposite) < -1e-6 * dot(normal, normal).sqrt()
    })
}

/// The theorem's lower bound needs marginals x that both measures can have. Some such x costs the
/// two capacities at most `gain`, so lies within that divergence of `marginals`. This is the least
/// that Σ x ln x + (1 - x) ln(1 - x) - x·`sum` can be there, less `gain`.
fn near_marginals(marginals: &[f64], sum: &[f64], gain: f64) -> f64 {
    let mut value = -gain;
    let mut slopes = Vec::with_capacity(sum.len());
    for (&a, sum) in marginals.iter().zip(sum) {
        let touch = a.clamp(LEAST_MARGINAL, 1.0 - 1e-9);
        let logit = (touch / (1.0 - touch)).ln();
        slopes.push(logit - sum);
        value += a * (logit - sum) - log_add(0.0, logit);
    }
    // Every multiplier of the constraint on the divergence gives a bound.
    let loss = |multiplier: f64| {
        let excess =
            |(a, slope): (&f64, &f64)| a * ((-multiplier * slope).exp_m1() + multiplier * slope);
        (gain + marginals.iter().zip(&slopes).map(excess).sum::<f64>()) / multiplier
    };
    value - (-30..4).map(|exponent| loss(2_f64.powi(exponent))).fold(f64::INFINITY, f64::min)
}
