//! First sets of positive weight.

use std::collections::VecDeque;

use rand::Rng;
use rand::seq::SliceRandom;

use super::{Level, Span, State, Up};
use crate::{Error, PowerDpp};

impl<'a> State<'a> {
    /// A random start: by up steps to a fixed size, or by walking until a free size settles.
    pub(crate) fn random<R: Rng + ?Sized>(
        dpp: &'a PowerDpp<'a>,
        level: &Level,
        copies: usize,
        rng: &mut R,
    ) -> Result<Self, Error> {
        let mut state = Self { copies, ..Self::holding(dpp, &[]) };
        if dpp.size().is_none() {
            let (mut largest, mut calm) = (0, 0);
            while calm < 4 {
                state.walk(level, state.sweep_length(), rng);
                state.check()?;
                calm = if state.open().len() > largest { 0 } else { calm + 1 };
                largest = largest.max(state.open().len());
            }
            return Ok(state);
        }
        let vacancies = dpp.vacancies(&dpp.included).into_iter().enumerate();
        let mut groups: Vec<usize> =
            vacancies.flat_map(|(group, left)| vec![group; left]).collect();
        groups.shuffle(rng);
        for group in groups {
            let Up::Add(item) = state.up(level, group, f64::NEG_INFINITY, rng) else {
                state.check()?;
                drop(state);
                return Self::greedy(dpp, false);
            };
            state.add(item);
        }
        state.check()?;
        Ok(state)
    }

    /// Fills a fixed size by the largest gains. Leaving out the qualities gives the set that is
    /// furthest from singular.
    pub(crate) fn greedy(dpp: &'a PowerDpp<'a>, by_quality: bool) -> Result<Self, Error> {
        let (size, logs) = (dpp.size().unwrap_or(0), dpp.kernel.log_diagonal());
        let mut state = Self::holding(dpp, &[]);
        while state.members().len() < size {
            let vacancies = dpp.vacancies(state.members());
            let prior = |item: usize| match (vacancies[dpp.group_of(item)], logs[item]) {
                (0, _) | (_, f64::NEG_INFINITY) => f64::NEG_INFINITY,
                (_, log) if by_quality => log,
                _ => 0.0,
            };
            let best = state.weigh_by(1.0, prior).and_then(|(_, table)| table.heaviest());
            state.check()?;
            let reached = state.members().len();
            match best.filter(|&item| state.is_independent(item)) {
                Some(item) => state.add(item),
                None if by_quality => return Self::greedy(dpp, false),
                None if dpp.quotas.is_none() => {
                    return Err(dpp_core::Error::RankExceeded { size, rank: reached }.into());
                }
                None => {
                    let larger = state
                        .augmented(&vacancies)
                        .filter(|set| Span::of(&dpp.kernel, set).is_ok());
                    state = Self::holding(
                        dpp,
                        &larger.ok_or(Error::QuotasUnmet { size, most: reached })?,
                    );
                }
            }
        }
        state.check()?;
        Ok(state)
    }

    /// A set of one more item within the quotas, by a shortest augmenting path of matroid
    /// intersection: an item of a full group evicts a member, which frees another item, and so on.
    fn augmented(&mut self, vacancies: &[usize]) -> Option<Vec<usize>> {
        let dpp = self.dpp;
        let mut unseen = dpp.open_items();
        let mut set = self.members().to_vec();
        // For each position reached, the item that takes it and the position that freed that item.
        let mut evicted_by: Vec<Option<(usize, Option<usize>)>> = vec![None; set.len()];
        let mut queue = VecDeque::from([None]);
        while let Some(freed) = queue.pop_front() {
            let mut fits = |item: &mut usize| match freed {
                Some(position) => self.span.rivals(position, *item).1 > 0.0,
                None => self.span.residual(*item) > 0.0,
            };
            for item in unseen.extract_if(.., &mut fits) {
                let group = dpp.group_of(item);
                if vacancies[group] > 0 {
                    set.push(item);
                    let mut next = freed;
                    while let Some(position) = next {
                        (set[position], next) = evicted_by[position]?;
                    }
                    return Some(set);
                }
                for position in dpp.included.len()..set.len() {
                    if evicted_by[position].is_none() && dpp.group_of(set[position]) == group {
                        evicted_by[position] = Some((item, freed));
                        queue.push_back(Some(position));
                    }
                }
            }
        }
        None
    }
}
