//! Penalised maximum likelihood on the factors, by L-BFGS.
//!
//! Row i of the factor is the root of item i's odds times a row x of plain numbers, and `d_i` is
//! those odds times exp θ. The penalty is on x and θ, so it treats rare and common items alike,
//! and only evidence moves an item away from independence.

use linalg_core::checks::{check_memory, check_setting};
use linalg_core::{Convergence, Lbfgs, Objective, RowMatrix};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::checkpoints::{Trail, minimize};
use crate::likelihood::log_likelihood;
use crate::weights::Weights;
use crate::{Baskets, Checkpoint, Error, Kind, Learn, Model};

/// The largest catalogue for a full kernel.
const MAX_FULL: usize = 2000;
/// The weight of V's first column where no basket is empty. The empty basket keeps a probability
/// of less than its reciprocal.
const LEAD: f64 = 1e4;
/// With no penalty at all, an item that is in every basket would send the weights to infinity.
const LEAST_PENALTY: f64 = 1e-4;

/// The standard deviation of a row's length at the start, in V and in B and C together. A skew
/// part of zero is a local optimum, which a short start falls into.
const SPREADS: [f64; 2] = [0.3, 1.5];

/// What a kind and the settings come to.
#[derive(Debug, Clone, Copy)]
struct Plan {
    rank: usize,
    skew_rank: usize,
    penalty: f64,
    diagonal_penalty: f64,
}

impl Plan {
    fn new(settings: &Learn<'_>, kind: Kind, baskets: &Baskets) -> Result<Self, Error> {
        let items = baskets.items();
        let asked = settings.rank.unwrap_or(32);
        if kind == Kind::Nonsymmetric {
            let (rank, skew_rank) = (asked.div_ceil(4).min(items), asked.min(items.div_ceil(2)));
            // A firm diagonal keeps the skew part from taking over each item's popularity.
            let usual = if baskets.len() <= 1000 { 1.0 } else { 3.0 };
            let penalty = settings.penalty.unwrap_or(usual).max(LEAST_PENALTY);
            return Ok(Self { rank, skew_rank, penalty, diagonal_penalty: 10.0 * penalty });
        }
        let is_full = kind == Kind::Full;
        let requirement = "at most 2000 for a full kernel: use a low-rank or nonsymmetric one";
        check_setting("number of items", items as f64, requirement, !is_full || items <= MAX_FULL)?;
        let rank = if is_full { items } else { asked.min(items) };
        let penalty = settings.penalty.unwrap_or(1.0).max(LEAST_PENALTY);
        Ok(Self { rank, skew_rank: 0, penalty, diagonal_penalty: penalty })
    }
}

pub(crate) fn fit(
    settings: &Learn<'_>,
    kind: Kind,
    baskets: &Baskets,
) -> Result<(Model, Convergence, Vec<Checkpoint>), Error> {
    let plan = Plan::new(settings, kind, baskets)?;
    // The optimiser's history and the threads' gradients are each as large as the factor.
    let columns = 24 * (plan.rank + 2 * plan.skew_rank + 1);
    check_memory(baskets.items(), columns, "use a lower rank")?;
    let problem = Problem::new(baskets, plan, true);

    let size = baskets.items() * problem.columns.len() + 4 * baskets.distinct();
    // In a large catalogue the last gains come from fitting rare items' noise.
    let tolerance = match baskets.items() {
        1001.. => 2e-4,
        _ if size > 10_000 => 1e-5,
        _ => 1e-7,
    };
    let lbfgs = Lbfgs {
        tolerance: settings.tolerance.unwrap_or(tolerance),
        resolution: 1e-10,
        max_iterations: settings.max_iterations.unwrap_or(2000),
    };
    // The signs of a kernel's cycles make local optima, and a small problem can afford to look round.
    let starts = if settings.max_iterations.is_some() { 1 } else { (50_000 / size).clamp(1, 6) };
    let mut rng = ChaCha8Rng::seed_from_u64(settings.seed);
    let mut descend = |problem: &Problem<'_>| {
        let mut point = problem.start(&mut rng);
        let (convergence, trail) = minimize(lbfgs, problem, &mut point, settings)?;
        let value = if starts > 1 { problem.evaluate(&point, &mut point.clone()) } else { 0.0 };
        Ok::<_, Error>((value, point, convergence, trail))
    };
    let mut best = descend(&problem)?;
    for _ in 1..starts {
        best = std::cmp::min_by(best, descend(&problem)?, |first, second| {
            first.0.total_cmp(&second.0)
        });
    }
    let fitted = problem.finish(&best.1, best.2, best.3)?;
    // The large direction adds one item to every basket, which hides sets that come in pairs.
    if kind == Kind::Nonsymmetric && settings.max_iterations.is_none() && size <= 200_000 {
        let plain = Problem::new(baskets, plan, false);
        let (_, point, convergence, trail) = descend(&plain)?;
        let other = plain.finish(&point, convergence, trail)?;
        if other.0.log_likelihood(baskets)? > fitted.0.log_likelihood(baskets)? {
            return Ok(other);
        }
    }
    Ok(fitted)
}

/// One item's units. The optimiser sees x divided by `step`, which evens out the curvature.
struct Item {
    /// The diagonal entry at θ = 0.
    diagonal: f64,
    /// The root of the odds.
    root: f64,
    /// Zero for an item that was never seen, which so stays out of the fit.
    step: f64,
    /// The same for θ, whose penalty differs.
    diagonal_step: f64,
}

/// One column of the factor: its entries are `scale * root * (centre + x)`.
#[derive(Clone, Copy)]
struct Column {
    scale: f64,
    centre: f64,
    /// Per basket, as the objective is a mean.
    penalty: f64,
    /// The standard deviation of x at the start.
    spread: f64,
}

/// The objective. A point holds, for each item, its θ and then its x.
struct Problem<'a> {
    baskets: &'a Baskets,
    items: Vec<Item>,
    columns: Vec<Column>,
    rank: usize,
    diagonal_penalty: f64,
}

impl<'a> Problem<'a> {
    fn new(baskets: &'a Baskets, plan: Plan, may_lead: bool) -> Self {
        let (total, counts, odds) = (baskets.len() as f64, baskets.item_counts(), baskets.odds());
        let penalty = plan.penalty / total;
        let column = |spread: f64, count: usize| {
            let spread = spread / (count as f64).sqrt();
            vec![Column { scale: 1.0, centre: 0.0, penalty, spread }; count]
        };
        let mut columns = column(SPREADS[0], plan.rank);
        columns.extend(column(SPREADS[1], 2 * plan.skew_rank));

        // One large direction makes the empty basket rare. It brings each basket one item, which
        // the diagonal gives up.
        let (lead, mut kept) = (lead_weight(baskets, &odds), 1.0);
        if may_lead && lead > 1.0 {
            let scale = (lead / odds.iter().sum::<f64>()).sqrt();
            columns[0] = Column { scale, centre: 1.0, penalty, spread: 0.0 };
            kept = (1.0 - total / counts.iter().sum::<f64>()).max(0.05);
        }
        let item = |(&count, &odds): (&f64, &f64)| {
            if count == 0.0 {
                return Item { diagonal: odds, root: 0.0, step: 0.0, diagonal_step: 0.0 };
            }
            let [step, diagonal_step] = [plan.penalty, plan.diagonal_penalty]
                .map(|penalty| (total / (count + penalty)).sqrt());
            Item { diagonal: kept * odds, root: (kept * odds).sqrt(), step, diagonal_step }
        };
        let items = counts.iter().zip(&odds).map(item).collect();
        let diagonal_penalty = plan.diagonal_penalty / total;
        Self { baskets, items, columns, rank: plan.rank, diagonal_penalty }
    }

    fn start(&self, rng: &mut ChaCha8Rng) -> Vec<f64> {
        let mut point = Vec::with_capacity(self.items.len() * (self.columns.len() + 1));
        for item in &self.items {
            let unit = if item.step > 0.0 { 3.0_f64.sqrt() / item.step } else { 0.0 };
            point.push(0.0);
            let draw = |column: &Column| unit * column.spread * rng.random_range(-1.0..1.0);
            point.extend(self.columns.iter().map(draw));
        }
        point
    }

    fn finish(
        &self,
        point: &[f64],
        convergence: Convergence,
        trail: Trail<Vec<f64>>,
    ) -> Result<(Model, Convergence, Vec<Checkpoint>), Error> {
        let model = |point: &[f64]| Model::from_weights(self.weights(point));
        Ok((model(point)?, convergence, trail.models(|point| model(point))?))
    }

    fn weights(&self, point: &[f64]) -> Weights {
        let (items, width) = (self.items.len(), self.columns.len());
        let (mut diagonal, mut factor) = (vec![0.0; items], RowMatrix::zeros(items, width));
        for (index, (item, own)) in self.items.iter().zip(point.chunks(width + 1)).enumerate() {
            diagonal[index] = item.diagonal * (item.diagonal_step * own[0]).exp();
            for ((entry, column), z) in
                factor.row_mut(index).iter_mut().zip(&self.columns).zip(&own[1..])
            {
                *entry = column.scale * item.root * (column.centre + item.step * z);
            }
        }
        Weights { diagonal, factor, rank: self.rank }
    }
}

impl Objective for Problem<'_> {
    fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let weights = self.weights(point);
        let (mean, slopes) = log_likelihood(&weights, self.baskets);
        let (mut value, stride) = (-mean, self.columns.len() + 1);
        let rows = point.chunks(stride).zip(gradient.chunks_mut(stride));
        for (index, (item, (own, gradient))) in self.items.iter().zip(rows).enumerate() {
            // A gamma prior, which keeps the diagonal from zero and so every basket possible.
            let theta = item.diagonal_step * own[0];
            value += self.diagonal_penalty * (theta.exp_m1() - theta);
            let slope = slopes.diagonal[index] * weights.diagonal[index];
            gradient[0] = item.diagonal_step * (self.diagonal_penalty * theta.exp_m1() - slope);
            let entries = own[1..].iter().zip(slopes.factor.row(index)).zip(&self.columns);
            for (gradient, ((z, slope), column)) in gradient[1..].iter_mut().zip(entries) {
                let x = item.step * z;
                value += column.penalty * x * x / 2.0;
                *gradient = item.step * (column.penalty * x - column.scale * item.root * slope);
            }
        }
        if value.is_finite() { value } else { f64::INFINITY }
    }
}

/// How many times rarer the empty basket is than independent items would make it.
fn lead_weight(baskets: &Baskets, odds: &[f64]) -> f64 {
    let ([], empty) = baskets.get(0) else {
        return LEAD;
    };
    let expected = (-odds.iter().map(|odds| odds.ln_1p()).sum::<f64>()).exp();
    (expected * baskets.len() as f64 / empty - 1.0).min(LEAD)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        // Many baskets of few items take the dense way, and few of many the factored way.
        for (items, count) in [(14, 60), (40, 5)] {
            let basket = |index: usize| {
                rand::seq::index::sample(&mut rng, items - 1, 1 + 5 * index % 12).into_vec()
            };
            let baskets = Baskets::new(items, (0..count).map(basket)).unwrap();
            for (rank, skew_rank) in [(items, 0), (3, 0), (2, 3)] {
                let plan = Plan { rank, skew_rank, penalty: 2.0, diagonal_penalty: 5.0 };
                let problem = Problem::new(&baskets, plan, true);
                let mut point = problem.start(&mut rng);
                point.iter_mut().for_each(|value| *value += rng.random_range(-0.1..0.1));
                let (mut gradient, mut unused) = (point.clone(), point.clone());
                problem.evaluate(&point, &mut gradient);
                for (at, slope) in gradient.iter().enumerate() {
                    let [above, below] = [1e-4, -1e-4].map(|step| {
                        let mut moved = point.clone();
                        moved[at] += step;
                        problem.evaluate(&moved, &mut unused)
                    });
                    let error = (above - below) / 2e-4 - slope;
                    assert!(error.abs() < 1e-5, "{plan:?}, entry {at}: {slope} is off by {error}");
                }
            }
        }
    }
}
