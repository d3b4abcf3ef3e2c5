use linalg_core::Progress;

use crate::state::{Span, State};
use crate::{Error, PowerDpp};

/// Sums the weights of all the allowed sets, depth first, each from its parent's factor.
pub(super) fn log_sum(dpp: &PowerDpp<'_>, progress: Progress<'_>) -> Result<f64, Error> {
    // It names the fault if no set has the size or the quotas.
    State::greedy(dpp, false)?;
    let (groups, mut vacancies) = (super::open_groups(dpp), dpp.vacancies(&dpp.included));
    let mut span =
        Span::of(&dpp.kernel, &dpp.included).map_err(dpp_core::Error::ImpossibleCondition)?;
    let count = super::log_count(dpp).exp() as usize;
    let (mut top, mut total, mut seen) = (f64::MIN, 0.0, 0);
    // The place in its group of each open member, and the next place to try.
    let (mut path, mut place): (Vec<(usize, usize)>, usize) = (Vec::new(), 0);
    let mut is_new = true;
    loop {
        let group = vacancies.iter().position(|&left| left > 0);
        if std::mem::take(&mut is_new) && (group.is_none() || dpp.size().is_none()) {
            let log = dpp.power * span.log_det();
            total = total * (top - top.max(log)).exp() + (log - top.max(log)).exp();
            top = top.max(log);
            if seen % 4096 == 0 {
                progress.report("listing sets", seen, count)?;
            }
            seen += 1;
        }
        let needed = |group: usize| if dpp.size().is_some() { vacancies[group] } else { 1 };
        if let Some(group) = group.filter(|&group| place + needed(group) <= groups[group].len()) {
            let item = groups[group][place];
            place += 1;
            if span.residual(item) > 0.0 {
                span.push(item);
                path.push((group, place));
                vacancies[group] -= 1;
                place = if vacancies[group] == 0 { 0 } else { place };
                is_new = true;
            }
        } else if let Some((group, next)) = path.pop() {
            span.remove(span.members().len() - 1);
            vacancies[group] += 1;
            place = next;
        } else {
            span.audit()?;
            return Ok(top + f64::ln(total));
        }
    }
}
