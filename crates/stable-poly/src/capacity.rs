//! Gurvits's capacity.

use linalg_core::checks::{check_all_non_negative, check_length};
use linalg_core::simd::dot;
use linalg_core::{Convergence, Stop};

use crate::logs::{counts, descending, largest_magnitude};
use crate::newton::{Point, TARGET_ROUNDING};
use crate::polynomial::reach;
use crate::{Bounds, Error, Polynomial, Solver};

/// Newton's method finishes a solve in at most this many variables.
const NEWTON_VARIABLES: usize = 128;
/// First-order steps between searches for a plane that cuts the target off.
const ROUND: usize = 50;
const LARGEST_DENOMINATOR: u32 = 1024;

impl Solver<'_> {
    /// Bounds on the capacity inf g(z) / z^`target` over positive z.
    ///
    /// The upper bound is the value at the returned tilt, or -∞ once a plane is found that parts
    /// the target from the Newton polytope. The lower bound is -∞ until the solve comes close
    /// enough to certify one. Past 128 variables, that needs a stable polynomial and a target of
    /// fractions with a common denominator of at most 1,024. Targets are read to within 10⁻¹¹.
    ///
    /// # Errors
    /// The target is not one non-negative number for each variable; or the call was cancelled.
    pub fn capacity(&self, polynomial: &dyn Polynomial, target: &[f64]) -> Result<Bounds, Error> {
        self.capacity_of(polynomial, target, polynomial.variables() <= NEWTON_VARIABLES)
    }

    pub(crate) fn capacity_of(
        self,
        polynomial: &dyn Polynomial,
        target: &[f64],
        newton: bool,
    ) -> Result<Bounds, Error> {
        let (variables, multi_affine) = (polynomial.variables(), polynomial.is_multi_affine());
        check_length("entries of the target", target.len(), variables)?;
        check_all_non_negative("entry of the target", target)?;
        let total: f64 = target.iter().sum();
        let slack = TARGET_ROUNDING * variables as f64;
        if polynomial.degree().is_some_and(|degree| (total - degree as f64).abs() > slack)
            || (multi_affine && target.iter().any(|&mean| mean > 1.0 + TARGET_ROUNDING))
        {
            return Ok(Bounds::zero(variables));
        }

        let mut point = Point::new(polynomial, target, vec![0.0; variables])?;
        let mut iterations = 0;
        let mut stop = Stop::IterationLimit;
        while stop == Stop::IterationLimit && iterations < self.max_iterations {
            let round = self.max_iterations(ROUND.min(self.max_iterations - iterations));
            let ended = round.minimize(&mut point.tilt, |tilt, gradient, curvature| {
                let log_value = polynomial.evaluate(tilt, curvature);
                for ((slope, mean), target) in gradient.iter_mut().zip(curvature).zip(target) {
                    *slope = *mean - target;
                    *mean *= if multi_affine { 1.0 - *mean } else { 1.0 };
                }
                log_value - dot(target, tilt)
            })?;
            (stop, iterations) = (ended.stop, iterations + ended.iterations);
            point = Point::new(polynomial, target, point.tilt)?;
            if (stop != Stop::Converged || point.miss() > 1e-3)
                && is_cut_off(polynomial, target, &point)
            {
                return Ok(Bounds::zero(variables));
            }
            // In few variables, Newton's method does better with what is left.
            if newton && iterations >= 4 * ROUND {
                break;
            }
        }

        let mut lower = f64::NEG_INFINITY;
        while newton && point.miss() > TARGET_ROUNDING {
            self.progress.report("polishing", iterations, self.max_iterations)?;
            let Some(covariance) = point.covariance(polynomial) else { break };
            lower = lower.max(point.lower_bound(polynomial, &covariance));
            if point.value - lower <= self.tolerance && point.miss() <= self.tolerance {
                break;
            }
            if iterations >= self.max_iterations {
                break;
            }
            let Some(next) = point.step(polynomial, target, &covariance) else {
                stop = Stop::Stalled;
                break;
            };
            (point, iterations) = (next, iterations + 1);
        }
        lower = lower.max(point.value - gain_left(polynomial, target, &point));
        if point.miss() <= TARGET_ROUNDING && lower == f64::NEG_INFINITY {
            lower = point.value;
        }
        if lower == f64::NEG_INFINITY && newton && is_cut_off(polynomial, target, &point) {
            return Ok(Bounds::zero(variables));
        }
        if point.value - lower <= self.tolerance || point.miss() <= TARGET_ROUNDING {
            stop = Stop::Converged;
        }
        let convergence = Convergence { stop, iterations, residual: point.miss() };
        Ok(Bounds::new(lower.min(point.value), point.value, point.tilt, convergence))
    }
}

/// Gurvits and Leake's bound on how far a stable polynomial of `degree` can still fall, when its
/// marginals are `shortfall` from a target of multiples of 1 / `denominator`.
pub(crate) fn lattice_gain(shortfall: &[f64], degree: f64, denominator: f64) -> f64 {
    // The second term is the shortfall of the variable that makes the polynomial homogeneous.
    let distance =
        shortfall.iter().map(|miss| miss.abs()).sum::<f64>() + shortfall.iter().sum::<f64>().abs();
    // A target outside the polytope is at a share of exactly 1 or more, which rounding must not hide.
    let share = denominator * distance / 2.0;
    if share < 1.0 - 1e-6 { -degree * (-share).ln_1p() } else { f64::INFINITY }
}

fn gain_left(polynomial: &dyn Polynomial, target: &[f64], point: &Point) -> f64 {
    let fits = |&denominator: &f64| {
        let is_multiple =
            |mean: &f64| (mean - (mean * denominator).round() / denominator).abs() <= 1e-14;
        target.iter().all(is_multiple)
    };
    match (1..=LARGEST_DENOMINATOR).map(f64::from).find(fits) {
        Some(denominator) if polynomial.is_stable() => {
            let highest = || reach(polynomial, &vec![1.0; target.len()]);
            let degree = polynomial.degree().map_or_else(highest, |degree| degree as f64);
            lattice_gain(&point.shortfall, degree, denominator)
        }
        _ => f64::INFINITY,
    }
}

/// Likely normals of the face that a runaway `tilt` heads for. The faces of a stable polynomial's
/// polytope bound sums over sets, so these are the sets on either side of the tilt's widest gaps.
pub(crate) fn face_normals(tilt: &[f64]) -> Vec<Vec<f64>> {
    let (order, count) = (descending(tilt), tilt.len());
    let gaps: Vec<f64> = order.windows(2).map(|pair| tilt[pair[0]] - tilt[pair[1]]).collect();
    let cuts = descending(&gaps).into_iter().take(4).map(|gap| gap + 1);
    let mut normals = vec![vec![1.0; count], vec![-1.0; count]];
    for cut in cuts {
        let above = counts(order[..cut].iter().copied(), count);
        normals.push(above.iter().map(|held| held - 1.0).collect());
        normals.push(above);
    }
    normals
}

fn is_cut_off(polynomial: &dyn Polynomial, target: &[f64], point: &Point) -> bool {
    let mut normals = face_normals(&point.tilt);
    normals.extend([point.tilt.clone(), point.shortfall.clone(), face_of_shortfall(point)]);
    normals.iter().any(|normal| {
        let slack = TARGET_ROUNDING * target.len() as f64 * largest_magnitude(normal);
        dot(normal, target) > reach(polynomial, normal) + slack
    })
}

/// The variables that stay short of their targets.
fn face_of_shortfall(point: &Point) -> Vec<f64> {
    point.shortfall.iter().map(|&short| f64::from(short > 1e-3 * point.miss())).collect()
}
