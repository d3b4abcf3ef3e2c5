use linalg_core::checks::check_non_negative;
use linalg_core::simd::dot;

use super::LEAST_MARGINAL;
use crate::logs::{entropies, log_add, normalize};
use crate::polynomial::check_strongly_rayleigh;
use crate::solver::AT_ONCE;
use crate::{Bounds, Elementary, Error, Polynomial, Solver};

impl Solver<'_> {
    /// Bounds on Σ μ(S)^`power` for a strongly Rayleigh measure μ. Power 0 counts the sets of
    /// positive weight.
    ///
    /// Once converged they are at most |`power` - 1|·k apart, for sets of k items or fewer. The
    /// tilted measure is then a good proposal for importance sampling.
    ///
    /// # Errors
    /// [`Error::NotStable`], [`Error::NotMultiAffine`], a negative power, or a cancelled call.
    pub fn power(&self, measure: &dyn Polynomial, power: f64) -> Result<Bounds, Error> {
        check_strongly_rayleigh(measure)?;
        check_non_negative("power", power)?;
        if power == 0.0 {
            return self.support_size(measure.variables(), &|direction| measure.vertex(direction));
        }
        if power == 1.0 {
            let total = measure.log_total()?;
            return Ok(Bounds::new(total, total, vec![0.0; measure.variables()], AT_ONCE));
        }
        let bounds = if power < 1.0 {
            self.flattened(measure, power)
        } else {
            self.sharpened(measure, power)
        }?;
        let finite = bounds.range.lower.is_finite() && bounds.range.upper.is_finite();
        if finite { Ok(bounds) } else { Err(Error::Unresolved) }
    }

    /// Minimises Hölder's bound, which pairs the measure with all the sets that it might hold.
    fn flattened(self, measure: &dyn Polynomial, power: f64) -> Result<Bounds, Error> {
        let (items, rest) = (measure.variables(), 1.0 - power);
        let one_size = measure.degree().map(|size| Elementary::new(items, size)).transpose()?;
        // The tilts are (1 - p) x and -p x, so that neither blows up as p nears 0 or 1.
        let times = |point: &[f64], by: f64| point.iter().map(|x| x * by).collect::<Vec<f64>>();
        let holder = |point: &[f64], gradient: &mut [f64], curvature: &mut [f64]| {
            let opposite = times(point, -power);
            let log_all = if let Some(sets) = one_size {
                sets.evaluate(&opposite, curvature)
            } else {
                curvature
                    .iter_mut()
                    .zip(&opposite)
                    .for_each(|(b, y)| *b = (-log_add(0.0, -y)).exp());
                opposite.iter().map(|&y| log_add(0.0, y)).sum()
            };
            let log_value = measure.evaluate(&times(point, rest), gradient);
            for (slope, curvature) in gradient.iter_mut().zip(curvature) {
                let (a, b) = (*slope, *curvature);
                *slope = power * rest * (a - b);
                *curvature = power * rest * (rest * a * (1.0 - a) + power * b * (1.0 - b));
            }
            power * log_value + rest * log_all
        };
        let mut point = vec![0.0; items];
        let convergence = self.minimize(&mut point, holder)?;
        let upper = holder(&point, &mut vec![0.0; items], &mut vec![0.0; items]);
        let tilt = times(&point, rest);
        let (log_value, marginals) = measure.at(&tilt)?;
        let (ins, outs) = entropies(&marginals);
        let lower = power * (log_value - dot(&marginals, &tilt)) + rest * ins.max(outs);
        Ok(Bounds::new(lower, upper, tilt, convergence))
    }

    /// With c = 1 - 1/p, ln Z ≤ p max [ln g((e b)ᶜ) - c Σ b] over b > 0. The solve climbs that
    /// in ln b. As g is log-concave, its tangent at any point bounds the maximum in closed form.
    fn sharpened(self, measure: &dyn Polynomial, power: f64) -> Result<Bounds, Error> {
        let share = (power - 1.0) / power;
        let tilt_at =
            |point: &[f64]| point.iter().map(|log| share * (log + 1.0)).collect::<Vec<f64>>();
        let (log_total, start) = measure.at(&vec![0.0; measure.variables()])?;
        let mut point: Vec<f64> = start.iter().map(|a| a.max(LEAST_MARGINAL).ln()).collect();
        let convergence = self.minimize(&mut point, |point, gradient, curvature| {
            let mut value = -measure.evaluate(&tilt_at(point), gradient);
            for ((slope, curvature), log) in gradient.iter_mut().zip(curvature).zip(point) {
                let (a, b) = (*slope, log.exp());
                (*slope, *curvature) = (share * (b - a), share * (b - share * a * (1.0 - a)));
                value += share * b;
            }
            value
        })?;

        let tilt = tilt_at(&point);
        let (log_value, marginals) = measure.at(&tilt)?;
        let (ins, outs) = entropies(&marginals);
        let lower = power * (log_value - dot(&marginals, &tilt)) - (power - 1.0) * (ins + outs);
        let mut terms: Vec<f64> =
            marginals.iter().zip(&tilt).map(|(a, y)| power * (a.ln() - y + 1.0) - 1.0).collect();
        let (log_sum, size) = (normalize(&mut terms), marginals.iter().sum::<f64>());
        let tangent = match measure.degree() {
            // A common shift of the tilt changes no marginal, so take the best.
            Some(1..) => size * (log_sum - size.ln() + 1.0),
            _ => log_sum.exp(),
        };
        let upper = (power * (log_value - size) + tangent).min(power * log_total);
        Ok(Bounds::new(lower, upper, tilt, convergence))
    }
}
