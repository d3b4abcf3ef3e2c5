//! Down-up steps: at a fixed size, at a free size, and several at once under quotas.

use rand::{Rng, RngExt};
use stable_poly::{Exchange, Walk};

use super::{Level, State, Up};

impl State<'_> {
    /// The steps in which each member has about one chance to leave.
    pub(crate) fn sweep_length(&self) -> usize {
        if self.dpp.size().is_some() { self.open().len() } else { 2 * self.open().len() + 2 }
    }

    /// Takes down-up steps. Under quotas it also regrows once for each sweep that it begins.
    pub(crate) fn walk<R: Rng + ?Sized>(&mut self, level: &Level, steps: usize, rng: &mut R) {
        if self.dpp.size().is_none() {
            for _ in 0..steps {
                if self.fault.is_none() {
                    self.resize(level, rng);
                }
            }
            return;
        }
        if self.dpp.quotas.is_some() && self.open().len() > 1 {
            (0..steps.div_ceil(self.open().len())).for_each(|_| self.regrow(level.power, rng));
        }
        Walk::new(Exchanger { state: self, level, group: 0 }).advance(steps, rng);
    }

    /// Drops a uniform member half of the time, then draws what the set was before such a drop.
    /// That is a Gibbs step which can add, delete or swap.
    fn resize<R: Rng + ?Sized>(&mut self, level: &Level, rng: &mut R) {
        let count = self.open().len();
        let removed = (count > 0 && rng.random()).then(|| self.remove(rng.random_range(0..count)));
        // The chance of dropping nothing, over that of dropping one given item of a larger set.
        let stay = if self.open().is_empty() { 2 } else { self.open().len() + 1 };
        match (self.up(level, 0, (stay as f64).ln(), rng), removed) {
            (Up::Add(item), _) | (Up::Refused, Some(item)) => self.add(item),
            _ => {}
        }
    }

    /// Drops several members and draws as many in turn, accepting by the products of the up
    /// steps' totals. Single exchanges cannot trade two look-alikes between groups; this can.
    fn regrow<R: Rng + ?Sized>(&mut self, power: f64, rng: &mut R) {
        let size = self.open().len();
        // At least m members go with chance 1/(m - 1), so cycles of any length get their turn.
        let count = ((1.0 + 1.0 / rng.random::<f64>()) as usize).clamp(2, size);
        let (mut old, mut log_ratio) = (Vec::with_capacity(count), 0.0);
        for left in (size - count + 1..=size).rev() {
            let item = self.remove(rng.random_range(0..left));
            log_ratio -= self.weigh(power, self.dpp.group_of(item)).map_or(0.0, |(total, _)| total);
            old.push(item);
        }
        for &item in old.iter().rev() {
            let Some((log_total, table)) = self.weigh(power, self.dpp.group_of(item)) else {
                break;
            };
            let Some(new) = table.pick(rng).filter(|&new| self.is_independent(new)) else { break };
            log_ratio += log_total;
            self.add(new);
        }
        if self.open().len() == size && rng.random::<f64>().ln() < log_ratio {
            return;
        }
        for slot in (size - count..self.open().len()).rev() {
            self.remove(slot);
        }
        old.iter().rev().for_each(|&item| self.add(item));
    }
}

/// A state at one power, as the walk sees it.
struct Exchanger<'s, 'a> {
    state: &'s mut State<'a>,
    level: &'s Level,
    /// The group of the member that has just left.
    group: usize,
}

impl Exchange for Exchanger<'_, '_> {
    fn items(&self) -> usize {
        self.state.dpp.items()
    }

    fn members(&self) -> &[usize] {
        self.state.open()
    }

    fn remove(&mut self, position: usize) {
        let item = self.state.remove(position);
        self.group = self.state.dpp.group_of(item);
    }

    fn up_weights(&mut self, weights: &mut [f64]) {
        match self.state.weigh(self.level.power, self.group) {
            Some((_, table)) => weights.copy_from_slice(table.weights()),
            None => weights.fill(0.0),
        }
    }

    fn add(&mut self, item: usize) {
        self.state.add(item);
    }

    fn draw<R: Rng + ?Sized>(&mut self, removed: usize, _: &mut [f64], rng: &mut R) -> usize {
        match self.state.up(self.level, self.group, f64::NEG_INFINITY, rng) {
            Up::Add(item) => item,
            Up::Stay | Up::Refused => removed,
        }
    }
}
