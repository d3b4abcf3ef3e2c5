//! One walk through designs, a swap at a time.

use std::collections::VecDeque;

use linalg_core::Real;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::table::Table;
use crate::Criterion;
use crate::inverse::{LEAST_RATIO, add_outer};
use crate::objective::Frame;
use crate::problem::Problem;
use crate::vectors::highest;

/// A smaller fall in the loss is no improvement.
pub(crate) const TIE: f64 = 1e-10;
/// Steps after which the table is rebuilt, and the change in log det that forces it sooner.
const REBUILD: usize = 256;
const JOLT: f64 = 2.5;
/// The steps for which a candidate that left may not return, and the most for which a slot rests.
const EXILE: usize = 20;
const REST: usize = 5;

/// Swaps that are judged exactly in each step, where the table's scores are estimates.
pub(super) fn shortlist(criterion: Criterion) -> usize {
    match criterion {
        Criterion::E => 6,
        Criterion::Esp(_) => 2,
        _ => 1,
    }
}

/// Takes the best swap up to `steps` times, and returns the best design met.
///
/// Given `tabu`, it goes on past local optima: a candidate that left may not return for a while,
/// nor may a slot change again at once, unless for a record. Otherwise it is Fedorov's exchange.
/// It stops early if the loss reaches `goal`.
pub(super) fn walk<T: Real>(
    problem: &Problem,
    start: Vec<usize>,
    steps: usize,
    goal: f64,
    mut tabu: Option<&mut ChaCha8Rng>,
) -> Vec<usize> {
    let Some(frame) = problem.frame(&start) else { return start };
    let (runs, is_spectral) = (start.len(), problem.objective.is_spectral());
    let (mut record, mut best, mut smooth) = (frame.loss, start.clone(), frame.smooth);
    let mut table = Table::<T>::new(problem, start, &frame);
    let repeats = problem.caps[0].is_infinite();
    let spare =
        problem.caps.iter().filter(|&&cap| cap > 0.0).count() - if repeats { 0 } else { runs };
    let exile = EXILE.min(spare / 3);
    let rest = REST.min(runs / 2);
    let (mut exiled, mut rests_until) = (VecDeque::new(), vec![0; runs]);
    for step in 0..steps {
        let scores = table.scores();
        let is_open = |&slot: &usize| scores[slot] > f64::NEG_INFINITY;
        let rested = (0..runs).filter(is_open).filter(|&slot| rests_until[slot] <= step).collect();
        let slots = highest(rested, shortlist(problem.objective.criterion), &scores);
        let (slot, entering, ratio, frame) = if is_spectral {
            let Some((slot, entering, frame)) = judge(problem, &mut table, &slots) else { break };
            if tabu.is_none() && frame.smooth > smooth - TIE {
                break;
            }
            smooth = frame.smooth;
            (slot, entering, 1.0, Some(frame))
        } else {
            let to_record = table.inverse.loss - record + TIE;
            let mut weigh = |slot: usize| {
                let entering = table.best_for(slot);
                let (from, to) = (problem.rows.row(table.design[slot]), problem.rows.row(entering));
                let transfer = table.inverse.transfer(from, to);
                (slot, entering, transfer.ratio(1.0), table.inverse.gain(transfer))
            };
            let top = highest((0..runs).filter(is_open).collect(), 1, &scores);
            let resting = top.first().filter(|&slot| !slots.contains(slot));
            let aspiring = resting.map(|&slot| weigh(slot)).filter(|swap| swap.3 > to_record);
            let Some((slot, entering, ratio, gain)) =
                aspiring.or_else(|| slots.first().map(|&slot| weigh(slot)))
            else {
                break;
            };
            if ratio < LEAST_RATIO || gain.is_nan() || (tabu.is_none() && gain <= TIE) {
                break;
            }
            (slot, entering, ratio, None)
        };

        let leaving = table.design[slot];
        if frame.is_some() || step % REBUILD == REBUILD - 1 || ratio.ln().abs() > JOLT {
            table.design[slot] = entering;
            let Some(frame) = frame.or_else(|| problem.frame(&table.design)) else { break };
            table.rebuild(&frame);
        } else {
            table.swap(slot, entering);
        }
        table.bar(entering, !repeats);
        table.bar(leaving, true);
        exiled.push_back(leaving);
        let term = tabu.as_mut().map_or(0, |rng| {
            rests_until[slot] = step + 1 + rng.random_range(usize::from(rest > 1)..=rest);
            exile.max(1)
        });
        while exiled.len() > term {
            exiled.pop_front().into_iter().for_each(|row| table.bar(row, false));
        }
        if table.inverse.loss < record - TIE {
            record = table.inverse.loss;
            best.clone_from(&table.design);
            if record <= goal {
                break;
            }
        }
    }
    best
}

/// The swap, of the best for each of `slots`, that leaves the least smooth loss.
fn judge<T: Real>(
    problem: &Problem,
    table: &mut Table<'_, T>,
    slots: &[usize],
) -> Option<(usize, usize, Frame)> {
    let information = problem.information(&table.design, |_| 1.0);
    let swaps = slots.iter().filter_map(|&slot| {
        let entering = table.best_for(slot);
        let mut swapped = information.clone();
        for (row, weight) in [(entering, 1.0), (table.design[slot], -1.0)] {
            add_outer(&mut swapped, weight, problem.rows.row(row), problem.rows.row(row));
        }
        Some((slot, entering, problem.objective.frame(&swapped)?))
    });
    swaps.min_by(|a, b| a.2.smooth.total_cmp(&b.2.smooth))
}
