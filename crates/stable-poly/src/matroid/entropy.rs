use linalg_core::checks::check_non_negative;
use linalg_core::simd::{add_scaled, dot};
use linalg_core::{Convergence, Stop};

use super::{Base, Matroid};
use crate::logs::{counts, descending, difference, entropies, log_add};
use crate::{Bounds, Error, Solver};

/// Frank-Wolfe converges slowly, and the theorem's own gap dwarfs this share of the entropy.
const CLOSE_ENOUGH: f64 = 1e-3;

impl Solver<'_> {
    /// Anari, Oveis Gharan and Vinzant's bounds on the number of bases, with no randomness.
    ///
    /// With t the largest sum of the items' binary entropies over the base polytope, the count's
    /// logarithm is between max(t/2, t - rank) and t. The solve finds t to a part in a thousand.
    ///
    /// # Errors
    /// A bad setting, or a cancelled call.
    pub fn bases(&self, matroid: &dyn Matroid) -> Result<Bounds, Error> {
        let (items, rank) = (matroid.items(), Base::new(matroid).set.len());
        self.support_size(items, &|direction| {
            counts(Base::greedy(matroid, descending(direction), rank).set, items)
        })
    }

    /// Bounds the number of sets in a log-concave measure, from the vertices of its polytope.
    pub(crate) fn support_size(
        self,
        items: usize,
        vertex: &dyn Fn(&[f64]) -> Vec<f64>,
    ) -> Result<Bounds, Error> {
        check_non_negative("tolerance", self.tolerance)?;
        let slope = |a: f64| {
            let a = a.clamp(1e-12, 1.0 - 1e-12);
            ((1.0 - a) / a).ln()
        };
        let mut marginals = vertex(&vec![0.0; items]);
        // The vertices that the marginals mix, each as its items, with their shares.
        let held =
            |vertex: &[f64]| (0..items).filter(|&item| vertex[item] > 0.0).collect::<Vec<_>>();
        let mut mixture = vec![(held(&marginals), 1.0)];
        let (mut lower, mut upper, mut iterations) = (0.0_f64, f64::INFINITY, 0);
        loop {
            self.progress.report("entropy", iterations, self.max_iterations)?;
            let gradient: Vec<f64> = marginals.iter().map(|&a| slope(a)).collect();
            let best = vertex(&gradient);
            let (ins, outs) = entropies(&marginals);
            lower = lower.max(ins).max(outs);
            // Weak duality: true for any vector in place of the gradient.
            upper = upper.min(
                dot(&best, &gradient) + gradient.iter().map(|w| log_add(0.0, -w)).sum::<f64>(),
            );
            let residual = upper - ins - outs;
            let close = residual <= self.tolerance.max(CLOSE_ENOUGH * upper.max(1.0));
            if close || iterations >= self.max_iterations {
                let stop = if close { Stop::Converged } else { Stop::IterationLimit };
                let ended = Convergence { stop, iterations, residual };
                return Ok(Bounds::new(lower, upper, vec![0.0; items], ended));
            }
            iterations += 1;

            // Steps towards the best vertex spread the mixture fast, and steps from the worst one
            // to it converge where the optimum lies on a face. They take turns.
            let score =
                |index: usize| mixture[index].0.iter().map(|&item| gradient[item]).sum::<f64>();
            let worst = (0..mixture.len()).min_by(|&a, &b| score(a).total_cmp(&score(b)));
            let giver = worst.filter(|_| iterations % 2 == 0);
            let (direction, longest) = match giver {
                Some(index) => (
                    difference(&best, &counts(mixture[index].0.iter().copied(), items)),
                    mixture[index].1,
                ),
                None => (difference(&best, &marginals), 1.0),
            };
            let rises = |length: f64| {
                let moving = marginals.iter().zip(&direction).filter(|(_, step)| **step != 0.0);
                moving.map(|(a, step)| step * slope(a + length * step)).sum::<f64>() > 0.0
            };
            let bisect = |low: f64, halvings: i32| {
                let middle = low + longest * 0.5_f64.powi(halvings);
                if rises(middle) { middle } else { low }
            };
            let length = if rises(longest) { longest } else { (1..24).fold(0.0, bisect) };
            add_scaled(&mut marginals, length, &direction);
            match giver {
                Some(index) => mixture[index].1 -= length,
                None => mixture.iter_mut().for_each(|(_, share)| *share *= 1.0 - length),
            }
            mixture.push((held(&best), length));
            mixture.retain(|(_, share)| *share > 0.0);
        }
    }
}
