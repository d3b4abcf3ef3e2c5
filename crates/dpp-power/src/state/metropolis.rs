//! Add, delete and swap moves from uniform proposals, at O(k²) each.

use rand::{Rng, RngExt};

use super::State;

impl State<'_> {
    /// Proposes `steps` moves, and returns how many were accepted.
    pub(crate) fn metropolis<R: Rng + ?Sized>(&mut self, steps: usize, rng: &mut R) -> usize {
        self.table = None;
        if self.dpp.items() == 0 {
            return 0;
        }
        let is_free = self.dpp.size().is_none();
        let accepted =
            (0..steps).filter(|_| match if is_free { rng.random_range(0..3) } else { 0 } {
                0 => self.try_swap(rng),
                1 => self.try_add(rng),
                _ => self.try_delete(rng),
            });
        accepted.count()
    }

    fn try_swap<R: Rng + ?Sized>(&mut self, rng: &mut R) -> bool {
        let Some(position) = self.random_position(rng) else { return false };
        let (member, logs) = (self.members()[position], self.dpp.kernel.log_diagonal());
        let item = match &self.dpp.quotas {
            Some(quotas) => {
                let group = &quotas.members()[quotas.groups()[member]];
                group[rng.random_range(0..group.len())]
            }
            None => rng.random_range(0..self.dpp.items()),
        };
        let (old, new) = self.span.rivals(position, item);
        let accepted =
            new > 0.0 && self.accepts((new / old).ln() + (logs[item] - logs[member]), 1.0, rng);
        if accepted {
            self.span.swap(position, item, new);
        }
        accepted
    }

    /// An add proposes one of n items, and the delete that undoes it one of m + 1 members.
    fn try_add<R: Rng + ?Sized>(&mut self, rng: &mut R) -> bool {
        let item = rng.random_range(0..self.dpp.items());
        let residual = self.span.residual(item);
        let odds = self.dpp.items() as f64 / (self.open().len() + 1) as f64;
        let accepted = residual > 0.0
            && self.accepts(residual.ln() + self.dpp.kernel.log_diagonal()[item], odds, rng);
        if accepted {
            self.add(item);
        }
        accepted
    }

    fn try_delete<R: Rng + ?Sized>(&mut self, rng: &mut R) -> bool {
        let Some(position) = self.random_position(rng) else { return false };
        let log_variance = self.dpp.kernel.log_diagonal()[self.members()[position]];
        let log_gain = self.span.own_residual(position).ln() + log_variance;
        let accepted =
            self.accepts(-log_gain, self.open().len() as f64 / self.dpp.items() as f64, rng);
        if accepted {
            self.span.remove(position);
        }
        accepted
    }

    fn random_position<R: Rng + ?Sized>(&self, rng: &mut R) -> Option<usize> {
        let open = self.dpp.included.len()..self.members().len();
        (!open.is_empty()).then(|| rng.random_range(open))
    }

    /// The power raises the determinants' ratio, but not the proposal's odds.
    fn accepts<R: Rng + ?Sized>(&self, log_ratio: f64, odds: f64, rng: &mut R) -> bool {
        rng.random::<f64>() < odds * (self.dpp.power * log_ratio).exp()
    }
}
