//! Rounds of exchanges, each of which also yields a bound.

use linalg_core::{Convergence, Progress, Stop};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::moves::{Mover, Quadratic};
use crate::exact::spanning;
use crate::inverse::Inverse;
use crate::objective::{Frame, Objective};
use crate::problem::Problem;
use crate::vectors::highest;
use crate::{Criterion, Error, Quality};

/// Rounds between looks at every candidate. The others see only the promising ones.
const REVIEW: usize = 4;
/// Promising candidates, and those among them that can receive weight in a round, for each term.
const ACTIVE: usize = 32;
const RECEIVERS: usize = 4;
/// Partners that each row with weight tries in a round.
const PARTNERS: usize = 3;
/// Rounds that are run whatever they cost, and that are never exceeded.
const ROUNDS: (usize, usize) = (24, 20_000);
const MAX_SHARPNESS: f64 = 1e9;

/// The convex problem of weights that sum to `runs`, each within its cap.
pub(crate) struct Relaxation<'a> {
    pub(crate) runs: usize,
    pub(crate) tolerance: f64,
    pub(crate) work: f64,
    pub(crate) seed: u64,
    pub(crate) progress: Progress<'a>,
}

pub(crate) struct Relaxed {
    pub(crate) weights: Vec<f64>,
    pub(crate) sensitivities: Vec<f64>,
    pub(crate) quality: Quality,
    pub(crate) convergence: Convergence,
}

impl Relaxation<'_> {
    pub(crate) fn solve(&self, problem: &Problem) -> Result<Relaxed, Error> {
        let (count, terms) = (problem.rows.nrows(), problem.terms());
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut objective = problem.objective.clone();
        let mut weights = self.start(problem);
        let mut active: Vec<usize> = (0..count).filter(|&row| weights[row] > 0.0).collect();
        let (mut scores, mut bound, mut spent) = (Vec::new(), f64::NEG_INFINITY, 0.0);
        let mut best: Option<Relaxed> = None;
        let mut stop = Stop::IterationLimit;
        let mut round = 0;
        while round < ROUNDS.1 {
            self.progress.report(
                "weighing",
                (100.0 * spent / self.work).min(100.0) as usize,
                100,
            )?;
            let Some(mut frame) = frame_at(problem, &objective, &active, &weights) else {
                stop = Stop::Stalled;
                break;
            };
            if round % REVIEW == 0 {
                scores = frame.sensitivities(problem.rows.view());
                let here = frame.bound(&problem.base, problem.ceiling(&scores, self.runs));
                bound = bound.max(here);
                if best.as_ref().is_none_or(|best| frame.loss <= best.quality.loss) {
                    best = Some(Relaxed {
                        weights: weights.clone(),
                        sensitivities: scores.clone(),
                        quality: frame.quality(bound),
                        convergence: Convergence { stop, iterations: round, residual: 0.0 },
                    });
                }
                if best.as_ref().is_some_and(|best| best.quality.loss - bound <= self.tolerance) {
                    stop = Stop::Converged;
                    break;
                } else if spent > self.work && round >= ROUNDS.0 {
                    break;
                }
                let is_open = |&row: &usize| weights[row] == 0.0 && problem.caps[row] > 0.0;
                let newcomers = (0..count).filter(is_open).collect();
                active.retain(|&row| weights[row] > 0.0);
                active.extend(highest(newcomers, (ACTIVE * terms).max(active.len()), &scores));
                spent += (count * (terms * terms / 4 + 50)) as f64;
                // Sharpen E once smoothing, and not the search, is most of the gap.
                if frame.loss - frame.dual > frame.dual - here
                    && objective.sharpness < MAX_SHARPNESS
                    && objective.criterion == Criterion::E
                {
                    objective.sharpness *= 2.0;
                    frame = frame_at(problem, &objective, &active, &weights).unwrap_or(frame);
                }
            }
            let fresh = frame.sensitivities(problem.gather(&active).view());
            active.iter().zip(fresh).for_each(|(&row, score)| scores[row] = score);
            let pairs = pairs(problem, &active, &weights, &scores, &mut rng);
            if objective.criterion == Criterion::E {
                let before: Vec<f64> = active.iter().map(|&row| weights[row]).collect();
                let mut model = Quadratic::new(&frame, objective.sharpness);
                exchange(problem, &mut model, &pairs, &mut weights);
                backtrack(problem, &objective, &active, &before, frame.smooth, &mut weights);
            } else {
                exchange(problem, &mut Inverse::new(&objective, &frame), &pairs, &mut weights);
            }
            spent +=
                ((8 * pairs.len() + active.len() / 2 + 20 * terms) * (terms * terms + 300)) as f64;
            round += 1;
        }
        let best = best.ok_or(Error::IllConditioned)?;
        let quality = Quality::new(best.quality.log_det, best.quality.loss, bound);
        let residual = quality.loss - quality.bound;
        Ok(Relaxed {
            quality,
            convergence: Convergence { stop, iterations: round, residual },
            ..best
        })
    }

    /// Equal weights on rows that span the model, and on the longest others if caps need more.
    fn start(&self, problem: &Problem) -> Vec<f64> {
        let count = problem.rows.nrows();
        let mut appeal: Vec<f64> = problem.caps.iter().map(|cap| cap.min(1.0)).collect();
        let mut support = spanning(problem, &appeal);
        support.iter().for_each(|&row| appeal[row] = 0.0);
        let least = if problem.caps[0].is_finite() { self.runs } else { 1 };
        if support.len() < least {
            let length = |row| problem.rows.row(row).iter().map(|value| value * value).sum();
            let lengths: Vec<f64> = (0..count).map(length).collect();
            let others = (0..count).filter(|&row| appeal[row] > 0.0).collect();
            support.extend(highest(others, least - support.len(), &lengths));
        }
        let mut weights = vec![0.0; count];
        support.iter().for_each(|&row| weights[row] = self.runs as f64 / support.len() as f64);
        weights
    }
}

fn frame_at(
    problem: &Problem,
    objective: &Objective,
    active: &[usize],
    weights: &[f64],
) -> Option<Frame> {
    let support: Vec<usize> = active.iter().copied().filter(|&row| weights[row] > 0.0).collect();
    objective.frame(&problem.information(&support, |row| weights[row]))
}

/// The most unequal pair, then random pairs of a row with weight and a sensitive row with room.
fn pairs(
    problem: &Problem,
    active: &[usize],
    weights: &[f64],
    scores: &[f64],
    rng: &mut ChaCha8Rng,
) -> Vec<(usize, usize)> {
    let roomy = active.iter().copied().filter(|&row| weights[row] < problem.caps[row]).collect();
    let full = active.iter().filter(|&&row| weights[row] >= problem.caps[row]).count();
    let receivers = highest(roomy, (RECEIVERS * problem.terms()).max(full / 2), scores);
    let Some(&first) = receivers.first() else { return Vec::new() };
    let can_give = |&row: &usize| weights[row] > 0.0 && scores[row] < scores[first];
    let donors: Vec<usize> = active.iter().copied().filter(can_give).collect();
    let mut pairs = Vec::new();
    let partners = PARTNERS.max((4 * receivers.len() / donors.len().max(1)).min(receivers.len()));
    for &donor in &donors {
        let better = &receivers[..receivers.partition_point(|&row| scores[row] > scores[donor])];
        pairs.extend(better.sample(rng, partners).map(|&receiver| (donor, receiver)));
    }
    pairs.shuffle(rng);
    let weakest = donors.iter().min_by(|&&a, &&b| scores[a].total_cmp(&scores[b]));
    weakest.map(|&donor| (donor, first)).into_iter().chain(pairs).collect()
}

fn exchange(
    problem: &Problem,
    mover: &mut impl Mover,
    pairs: &[(usize, usize)],
    weights: &mut [f64],
) {
    for &(from, to) in pairs {
        let most =
            |from: usize, to: usize| weights[from].min(problem.caps[to] - weights[to]).max(0.0);
        let (low, high) = (-most(to, from), most(from, to));
        if low < high {
            let moved = mover.step(problem.rows.row(from), problem.rows.row(to), low, high);
            weights[from] -= moved;
            weights[to] += moved;
        }
    }
}

/// Halves the way from `before` until the smooth loss is no higher than it was there.
fn backtrack(
    problem: &Problem,
    objective: &Objective,
    active: &[usize],
    before: &[f64],
    smooth: f64,
    weights: &mut [f64],
) {
    for share in [0.5; 12].into_iter().chain([0.0]) {
        if frame_at(problem, objective, active, weights).is_some_and(|now| now.smooth <= smooth) {
            return;
        }
        for (&row, before) in active.iter().zip(before) {
            weights[row] = before + share * (weights[row] - before);
        }
    }
}
