//! Any function of a kernel, climbed over L = D + VVᵀ with V = D^½ U. A ridge on U ignores the
//! kernel's scale, which some of those functions cannot see, and keeps every basket possible.

use linalg_core::{Convergence, RowMatrix, simd};
use rand::{Rng, RngExt};

use super::matrices::gaussian;
use super::{PENALTY, check_parameters, generator, maximize};
use crate::checkpoints::Trail;
use crate::weights::Weights;
use crate::{Baskets, Error, Learn};

/// A function of the weights and of some further parameters, whose slopes it writes.
pub(super) type Function<'a> = &'a dyn Fn(&Weights, &[f64], &mut [f64]) -> (f64, Weights);

pub(super) struct Factored {
    /// For each item, ln d and then its row of U; after them, the further parameters.
    point: Vec<f64>,
    steps: Vec<f64>,
    items: usize,
    rank: usize,
    ridge: f64,
}

impl Factored {
    /// Starts near independent items.
    pub(super) fn new(
        settings: &Learn<'_>,
        baskets: &Baskets,
        default_rank: usize,
        further: &[f64],
    ) -> Result<Self, Error> {
        let (items, total) = (baskets.items(), baskets.len() as f64);
        let rank = settings.rank.unwrap_or(default_rank).min(items);
        check_parameters(items, rank + 1)?;
        let noise = start_rows(items, rank, &mut generator(settings));
        let (mut point, mut steps, counts) = (Vec::new(), Vec::new(), baskets.item_counts());
        for (item, (&count, odds)) in counts.iter().zip(baskets.odds()).enumerate() {
            // An item that was never seen starts independent, and takes no steps.
            let is_seen = f64::from(count > 0.0);
            point.push(odds.ln());
            point.extend(noise.row(item).iter().map(|entry| is_seen * entry));
            steps.extend(std::iter::repeat_n(is_seen * total / (count + 1.0), rank + 1));
        }
        point.extend(further);
        let ridge = settings.penalty.unwrap_or(PENALTY) / total;
        Ok(Self { point, steps, items, rank, ridge })
    }

    pub(super) fn maximize(
        &mut self,
        settings: &Learn<'_>,
        function: Function<'_>,
    ) -> Result<Convergence, Error> {
        Ok(self.climb(settings, function)?.0)
    }

    pub(super) fn climb(
        &mut self,
        settings: &Learn<'_>,
        function: Function<'_>,
    ) -> Result<(Convergence, Trail<Vec<f64>>), Error> {
        let mut point = self.point.clone();
        let ending = maximize(settings, &mut point, &self.steps, &|point, gradient| {
            self.evaluate(point, gradient, function)
        })?;
        self.point = point;
        Ok(ending)
    }

    /// Climbs `attempts` times and keeps the best, since wrong signs among the kernel's entries make
    /// local maxima. Attempts start afresh, and from the best with some items redrawn, in turn.
    pub(super) fn search(
        &mut self,
        settings: &Learn<'_>,
        function: Function<'_>,
        attempts: usize,
    ) -> Result<Convergence, Error> {
        let (start, mut rng) = (self.point.clone(), generator(settings));
        rng.set_stream(1);
        let value = |at: &Self| at.evaluate(&at.point, &mut vec![0.0; at.point.len()], function);
        let mut convergence = self.maximize(settings, function)?;
        let (mut best, mut best_value) = (self.point.clone(), value(self));
        for attempt in 1..attempts {
            let is_fresh = attempt % 2 == 1;
            self.point.clone_from(if is_fresh { &start } else { &best });
            let noise = start_rows(self.items, self.rank, &mut rng);
            for (item, row) in
                self.point.chunks_exact_mut(self.rank + 1).take(self.items).enumerate()
            {
                let place = item * (self.rank + 1);
                if self.steps[place] > 0.0 && (is_fresh || rng.random_bool(1.0 / 3.0)) {
                    row[0] = start[place];
                    row[1..].copy_from_slice(noise.row(item));
                }
            }
            let (ending, found) = (self.maximize(settings, function)?, value(self));
            if found > best_value {
                (best, best_value, convergence) = (self.point.clone(), found, ending);
            }
        }
        self.point = best;
        Ok(convergence)
    }

    pub(super) fn weights(&self) -> Weights {
        self.weights_at(&self.point)
    }

    pub(super) fn further(&self) -> &[f64] {
        &self.point[self.items * (self.rank + 1)..]
    }

    pub(super) fn weights_at(&self, point: &[f64]) -> Weights {
        let rows = point.chunks_exact(self.rank + 1).take(self.items);
        let mut factor = RowMatrix::zeros(self.items, self.rank);
        let mut diagonal = Vec::with_capacity(self.items);
        for (item, row) in rows.enumerate() {
            diagonal.push(row[0].exp());
            simd::add_scaled(factor.row_mut(item), (row[0] / 2.0).exp(), &row[1..]);
        }
        Weights { diagonal, factor, rank: self.rank }
    }

    fn evaluate(&self, point: &[f64], gradient: &mut [f64], function: Function<'_>) -> f64 {
        let (own, further) = point.split_at(self.items * (self.rank + 1));
        let (own_slopes, further_slopes) = gradient.split_at_mut(own.len());
        let weights = self.weights_at(point);
        let (mut value, slopes) = function(&weights, further, further_slopes);
        let rows = own.chunks_exact(self.rank + 1).zip(own_slopes.chunks_exact_mut(self.rank + 1));
        for (item, (row, out)) in rows.enumerate() {
            let (diagonal, by_factor) = (weights.diagonal[item], slopes.factor.row(item));
            out[0] = diagonal * slopes.diagonal[item]
                + simd::dot(weights.factor.row(item), by_factor) / 2.0;
            out[1..].fill(0.0);
            simd::add_scaled(&mut out[1..], diagonal.sqrt(), by_factor);
            simd::add_scaled(&mut out[1..], -self.ridge, &row[1..]);
            value -= self.ridge * simd::dot(&row[1..], &row[1..]) / 2.0;
        }
        value
    }
}

fn start_rows(items: usize, rank: usize, rng: &mut impl Rng) -> RowMatrix {
    gaussian(items, rank, 0.5 / (rank as f64).sqrt(), rng)
}

#[cfg(test)]
impl Factored {
    pub(super) fn assert_gradient(baskets: &Baskets, further: &[f64], function: Function<'_>) {
        let start = Self::new(&Learn::new(), baskets, 3, further).unwrap();
        super::checks::assert_gradient(&start.point, |point, gradient| {
            start.evaluate(point, gradient, function)
        });
    }
}
