//! A set that a Markov chain can move.

mod level;
mod metropolis;
mod span;
mod start;
mod table;
mod walk;

use linalg_core::checks::check_memory;
use rand::{Rng, RngExt};

pub(crate) use self::level::Level;
pub(crate) use self::span::Span;
pub(crate) use self::table::{Table, sum};
use crate::{Error, PowerDpp};

/// A set of positive weight. The included items come first, and the rest are its *open* members.
#[derive(Debug, Clone)]
pub(crate) struct State<'a> {
    dpp: &'a PowerDpp<'a>,
    span: Span<'a>,
    /// Made once drawing by rejection proves too slow, and kept up from then on.
    table: Option<Table>,
    /// How many states share the limit on memory.
    copies: usize,
    /// A limit that a step met, for [`Self::check`] to report.
    fault: Option<Error>,
}

/// The outcome of an up step.
enum Up {
    Add(usize),
    Stay,
    /// The draw was singular after all, so the whole step is undone.
    Refused,
}

impl<'a> State<'a> {
    /// The included items, and then the rest of `set`, which must not be singular.
    pub(crate) fn holding(dpp: &'a PowerDpp<'a>, set: &[usize]) -> Self {
        let mut span = Span::new(&dpp.kernel);
        let open = set.iter().filter(|item| !dpp.included.contains(item));
        dpp.included.iter().chain(open).for_each(|&item| span.push(item));
        Self { dpp, span, table: None, copies: 1, fault: None }
    }

    pub(crate) fn members(&self) -> &[usize] {
        self.span.members()
    }

    pub(crate) fn open(&self) -> &[usize] {
        &self.members()[self.dpp.included.len()..]
    }

    pub(crate) fn sorted(&self) -> Vec<usize> {
        let mut set = self.members().to_vec();
        set.sort_unstable();
        set
    }

    pub(crate) fn log_det(&self) -> f64 {
        self.span.log_det()
    }

    /// Reports what went wrong in the steps since the last call.
    pub(crate) fn check(&mut self) -> Result<(), Error> {
        if let Some(item) = self.table.as_ref().and_then(Table::suspect) {
            self.span.residual(item);
        }
        self.span.audit()?;
        self.fault.take().map_or(Ok(()), Err)
    }

    pub(crate) fn is_independent(&mut self, item: usize) -> bool {
        self.span.residual(item) > 0.0
    }

    pub(crate) fn add(&mut self, item: usize) {
        let position = self.members().len();
        if position == PowerDpp::MAX_MEMBERS {
            self.fault = Some(Error::SetTooLarge);
        } else if self.table.is_none() || self.has_room(position + 1) {
            self.span.push(item);
            if let Some(table) = &mut self.table {
                table.append(self.dpp.kernel.gram(), &self.span, position);
            }
        }
    }

    /// Takes out `open()[slot]`, and returns it. The later members move up.
    pub(crate) fn remove(&mut self, slot: usize) -> usize {
        let (item, position) = (self.open()[slot], self.dpp.included.len() + slot);
        self.span.remove(position);
        if let Some(table) = &mut self.table {
            table.remove(position, self.span.rotations());
        }
        item
    }

    /// Weighs the addition of each item of a group, and returns the log of the total with them.
    pub(crate) fn weigh(&mut self, power: f64, group: usize) -> Option<(f64, &Table)> {
        let (dpp, logs) = (self.dpp, self.dpp.kernel.log_diagonal());
        self.weigh_by(power, |item| {
            if dpp.group_of(item) == group { logs[item] } else { f64::NEG_INFINITY }
        })
    }

    /// There is no answer if the table would not fit in memory.
    fn weigh_by(
        &mut self,
        power: f64,
        prior: impl Fn(usize) -> f64 + Sync,
    ) -> Option<(f64, &Table)> {
        let room = self.dpp.size().unwrap_or(self.members().len());
        if self.table.is_none() && self.has_room(room) {
            self.table = Some(Table::new(self.dpp.kernel.gram(), &self.span, room));
        }
        let table = self.table.as_mut()?;
        Some((table.weigh(&self.span, power, prior), table))
    }

    fn has_room(&mut self, members: usize) -> bool {
        let rows = self.dpp.items().saturating_mul(self.copies);
        let fits = check_memory(rows, members, "draw smaller sets, or from fewer items");
        fits.map_err(|error| self.fault = Some(error.into())).is_ok()
    }

    /// Draws an item of a group by the weight that it adds, or none with weight exp(`log_stay`).
    ///
    /// Rejection and the table draw from the same law, so the change from one to the other
    /// biases nothing.
    fn up<R: Rng + ?Sized>(
        &mut self,
        level: &Level,
        group: usize,
        log_stay: f64,
        rng: &mut R,
    ) -> Up {
        let chance_to_stay = |log_total: f64| 1.0 / (1.0 + (log_total - log_stay).exp());
        if self.table.is_none() && self.dpp.quotas.is_none() && level.log_total.is_finite() {
            let stay = chance_to_stay(level.log_total);
            // A mean of an eighth of this would cost about as much as a step with the table.
            for _ in 0..self.dpp.items() / 2 {
                if stay > 0.0 && rng.random::<f64>() < stay {
                    return Up::Stay;
                }
                let item = level.propose(rng);
                let residual = self.span.residual(item);
                if residual > 0.0 && rng.random::<f64>() < residual.powf(level.power) {
                    return Up::Add(item);
                }
            }
        }
        let Some((log_total, table)) = self.weigh(level.power, group) else { return Up::Refused };
        if rng.random::<f64>() < chance_to_stay(log_total) {
            return Up::Stay;
        }
        table.pick(rng).filter(|&item| self.is_independent(item)).map_or(Up::Refused, Up::Add)
    }
}
