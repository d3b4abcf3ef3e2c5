//! Many walks within a budget of work, which depends on the problem's size and on nothing else.

use linalg_core::checks::check_memory;
use linalg_core::dense::multiply;
use linalg_core::{Progress, RowMatrix, parallel};
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::start::random;
use super::walk::{TIE, shortlist, walk};
use crate::objective::{Objective, squared_images};
use crate::problem::Problem;
use crate::relax::Relaxed;
use crate::vectors::highest;
use crate::{Criterion, Error};

/// The entries of the table that all walks together visit, at an effort of 1.
const WORK: f64 = 1e10;
/// The length of a walk, for each run that can move.
const STEPS_PER_RUN: usize = 100;
/// Steps for each possible swap, which is what limits a small problem.
const STEPS_PER_SWAP: f64 = 8.0;
/// Walks between reports of progress.
const BATCH: usize = 8;
/// The most entries in a tabu walk's table, so that it stays near the cache, and the most runs.
const TABLE: usize = 1 << 18;
const SLOTS: usize = 256;
/// The most entries in the table of the last descent, which sees every candidate.
const WHOLE_TABLE: usize = 1 << 24;
/// Larger variances than this leave single precision too few digits for a swap's score.
const SINGLE_PRECISION: f64 = 300.0;
/// The orders of the norms that walks follow in place of E, in turn.
const SHARPNESS: [f64; 4] = [4.0, 16.0, 8.0, 32.0];

pub(super) struct Search<'a> {
    pub(super) problem: &'a Problem,
    pub(super) relaxed: &'a Relaxed,
    pub(super) seed: u64,
    pub(super) progress: Progress<'a>,
}

/// A generator for one of several independent tries.
pub(crate) fn stream(seed: u64, index: usize) -> ChaCha8Rng {
    linalg_core::parallel::stream(seed, index as u64 + 1)
}

/// The result with the least loss among `tries` attempts, or the first to reach `goal`.
pub(crate) fn best_of<R: Send>(
    tries: usize,
    goal: f64,
    work_each: f64,
    progress: Progress<'_>,
    attempt: impl Fn(usize) -> (f64, R) + Sync,
) -> Result<Option<R>, Error> {
    let mut best: Option<(f64, R)> = None;
    for first in (0..tries).step_by(BATCH) {
        progress.report("searching", first, tries)?;
        let (len, work) = (BATCH.min(tries - first), (BATCH as f64 * work_each) as usize);
        for result in parallel::map_ranges(len, 1, work, |range| attempt(first + range.start)) {
            if result.0 < best.as_ref().map_or(f64::INFINITY, |best| best.0 - TIE) {
                best = Some(result);
            }
        }
        if best.as_ref().is_some_and(|best| best.0 <= goal) {
            break;
        }
    }
    Ok(best.map(|best| best.1))
}

/// The cost of a step, in entries of the D criterion's table.
fn step_cost(objective: &Objective, runs: usize, count: usize) -> f64 {
    let (runs, count, terms) = (runs as f64, count as f64, objective.target.nrows() as f64);
    let plain = (runs + terms / 2.0 + 8.0) * count + 12.0 * terms * terms + 300.0 * runs + 1e4;
    match objective.criterion {
        Criterion::D => plain,
        Criterion::A | Criterion::I => 2.8 * plain,
        criterion => {
            let judging =
                shortlist(criterion) as f64 * (1e3 * terms * terms + 5.0 * terms.powi(3) + 3e4);
            4.0 * plain + (runs + terms) * terms * count / 2.5 + judging
        }
    }
}

impl Search<'_> {
    fn goal(&self) -> f64 {
        self.relaxed.quality.bound + 1e-7
    }

    /// Fedorov's exchange from random starts.
    pub(super) fn restarts(&self, runs: usize, restarts: usize) -> Result<Vec<usize>, Error> {
        let problem = self.problem;
        check_memory(runs, 2 * problem.rows.nrows(), "use the tabu search")?;
        let work = runs as f64 * step_cost(&problem.objective, runs, problem.rows.nrows());
        let attempt = |index| {
            let start = random(problem, runs, &mut stream(self.seed, index));
            let design = walk::<f64>(problem, start, 100 * runs, self.goal(), None);
            (problem.loss(&design), design)
        };
        best_of(restarts, self.goal(), work, self.progress, attempt)?.ok_or(Error::IllConditioned)
    }

    /// Tabu walks from `start` and from random designs, then a descent over every candidate.
    pub(super) fn tabu(&self, start: Vec<usize>, effort: f64) -> Result<Vec<usize>, Error> {
        let (problem, goal) = (self.problem, self.goal());
        let frame = problem.frame(&start).ok_or(Error::IllConditioned)?;
        if frame.loss <= goal {
            return Ok(start);
        }
        let variances = squared_images(&frame.whitener, problem.rows.view());
        let is_tame = variances.iter().all(|&variance| variance < SINGLE_PRECISION);
        let tabu_walk = if is_tame { walk::<f32> } else { walk::<f64> };

        let (runs, count) = (start.len(), problem.rows.nrows());
        let slots = runs.min(SLOTS.max(2 * problem.terms()));
        let pool = count.min((TABLE / slots).max(8 * slots));
        let (stand_in, is_spectral) =
            (problem.objective.stand_in(), problem.objective.is_spectral());
        let budget = effort * WORK;
        let steps_of = |objective: &Objective, share: f64| {
            let affordable = share * budget / step_cost(objective, slots, pool);
            affordable.min(effort * share * STEPS_PER_SWAP * (slots * pool) as f64) as usize
        };
        let (quick, slow) = if is_spectral {
            (steps_of(&stand_in, 0.3), steps_of(&problem.objective, 0.7))
        } else {
            (steps_of(&stand_in, 1.0), 0)
        };
        let length = STEPS_PER_RUN * slots;
        let walks = (quick / length).max(if quick > 16 * slots { BATCH } else { 2 });
        let walks = walks.next_multiple_of(2);

        let attempt = |index: usize| {
            let mut rng = stream(self.seed, index);
            let (mut part, members, mut design) = self.part(&start, slots, pool, &mut rng);
            let mut local: Vec<usize> = design.drain(..slots).collect();
            // From a random design, a walk needs a few steps for each run to catch up.
            if index >= 2 && quick / walks >= 2 * slots {
                local = Some(random(&part, slots, &mut rng))
                    .filter(|fresh| fresh.len() == slots)
                    .unwrap_or(local);
            }
            if is_spectral {
                if index > 0 {
                    part.objective = stand_in.clone();
                    local = tabu_walk(&part, local, quick / walks, f64::MIN, Some(&mut rng));
                }
                let sharpness = SHARPNESS[index % SHARPNESS.len()];
                part.objective = Objective { sharpness, ..problem.objective.clone() };
            }
            let steps = if is_spectral { slow } else { quick } / walks;
            local = tabu_walk(&part, local, steps, goal, Some(&mut rng));
            design.extend(local.iter().map(|&row| members[row]));
            (problem.loss(&design), design)
        };
        let work = quick as f64 * step_cost(&stand_in, slots, pool) / walks as f64;
        let found = best_of(walks, goal, work, self.progress, attempt)?;
        let best = found.filter(|found| problem.loss(found) < frame.loss).unwrap_or(start);
        if runs * count > WHOLE_TABLE {
            return Ok(best);
        }
        let steps = (0.1 * budget / step_cost(&problem.objective, runs, count)) as usize;
        Ok(walk::<f64>(problem, best, steps.min(100 * runs), goal, None))
    }

    /// A problem of `slots` runs and about `pool` candidates, the number here of each of those,
    /// and `start`: first the runs that can move, as numbered there, then those that are frozen.
    fn part(
        &self,
        start: &[usize],
        slots: usize,
        pool: usize,
        rng: &mut ChaCha8Rng,
    ) -> (Problem, Vec<usize>, Vec<usize>) {
        let (problem, scores) = (self.problem, &self.relaxed.sensitivities);
        let (count, repeats) = (problem.rows.nrows(), problem.caps[0].is_infinite());
        let mut design = start.to_vec();
        design.shuffle(rng);
        if !repeats && slots < design.len() {
            design.sort_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        }
        let (moving, frozen) = design.split_at_mut(slots);
        let mut is_open: Vec<bool> = problem.caps.iter().map(|&cap| cap > 0.0).collect();
        frozen.iter().for_each(|&row| is_open[row] = repeats);
        // The relaxation ranks the candidates. A grid has many ties, so walks differ in which they see.
        let mut members: Vec<usize> = (0..count).filter(|&row| is_open[row]).collect();
        if members.len() > pool {
            members = highest(members, 2 * pool, scores);
            members[pool / 2..].shuffle(rng);
            members.truncate(pool);
            members.extend_from_slice(moving);
            members.sort_unstable();
            members.dedup();
        }
        moving.iter_mut().for_each(|row| *row = members.partition_point(|member| member < row));
        let known =
            RowMatrix::from_fn(problem.known.nrows() + frozen.len(), problem.terms(), |row, a| {
                frozen.get(row).map_or_else(
                    || problem.known[(row - frozen.len(), a)],
                    |&run| problem.rows[(run, a)],
                )
            });
        let part = Problem {
            rows: problem.gather(&members),
            caps: members.iter().map(|&row| problem.caps[row]).collect(),
            base: multiply(known.view().transpose(), known.view()),
            known,
            objective: problem.objective.clone(),
        };
        (part, members, design)
    }
}
