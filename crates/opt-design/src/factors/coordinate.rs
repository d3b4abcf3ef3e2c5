//! Coordinate exchange: one setting of one run changes at a time, so the grid is never listed.
//!
//! Worse settings are accepted less and less often, as in annealing, and at last not at all.

use std::collections::HashSet;

use linalg_core::checks::{check_memory, check_some};
use linalg_core::dense::{multiply, multiply_add};
use linalg_core::{RowMatrix, View, simd};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::{Factor, Model, ceiling};
use crate::exact::{TIE, best_of, key, random, stream};
use crate::inverse::{Form, Image, Inverse, Transfer};
use crate::objective::{Frame, Objective};
use crate::{Criterion, Error, Exact, Quality};

/// Multiply-adds, about, at an effort of 1.
const WORK: f64 = 8e9;
/// The sweeps of one attempt: at least, and at most.
const SWEEPS: (usize, usize) = (8, 1000);
/// The first temperature, in units of loss, times the number of settings in the design.
const HEAT: f64 = 0.6;
/// The last sweeps, which accept only gains.
const COLD_SWEEPS: usize = 4;
/// The most levels of a factor that one visit tries.
const TRIALS: usize = 4;
/// Random runs, beyond twice the design, from which the starts are drawn: in all, and for each term.
const SAMPLE: (usize, usize) = (1000, 4);
/// Settings redrawn before a random run is given up as excluded.
const REPAIRS: usize = 200;

type Points = Vec<Vec<f64>>;

struct Exchange<'a> {
    model: &'a Model,
    objective: Objective,
    base: RowMatrix,
    /// The terms in which each factor takes part.
    touched: Vec<Vec<usize>>,
    /// With no repeats, the fixed runs.
    taken: Option<HashSet<Vec<u64>>>,
}

/// The runs, in natural units. `fixed` are the settings of the runs that `settings` has as rows.
pub(super) fn search(
    settings: &Exact<'_>,
    model: &Model,
    fixed: Option<View<'_, f64>>,
) -> Result<(Points, Quality), Error> {
    let (runs, terms, width) = (settings.runs, model.terms.len(), model.factors.len());
    let size = 2 * runs + SAMPLE.0 + SAMPLE.1 * terms;
    check_memory(size, 4 * terms, "use fewer runs or terms")?;
    let sample = sample(model, size, &mut stream(settings.seed, 0))?;
    let points = RowMatrix::from_fn(sample.len(), width, |row, at| sample[row][at]);
    let starts = settings.problem(model.matrix(&points)?.view())?;

    let known = settings.known.rows(terms)?;
    let uses = |factor, term: &usize| model.terms[*term].iter().any(|part| part.factor == factor);
    let keys = |fixed: View<'_, f64>| {
        (0..fixed.nrows()).map(|row| key((0..width).map(|at| fixed[(row, at)]))).collect()
    };
    let exchange = Exchange {
        model,
        objective: ceiling::objective(model, settings.criterion)?,
        base: multiply(known.view().transpose(), known.view()),
        touched: (0..width).map(|at| (0..terms).filter(|term| uses(at, term)).collect()).collect(),
        taken: (!settings.repeats).then(|| fixed.map(keys).unwrap_or_default()),
    };
    let bound = ceiling::bound(model, &exchange.objective, &exchange.base, runs);

    let sweep_cost = exchange.sweep_cost(runs);
    let affordable = (settings.effort * WORK / sweep_cost) as usize;
    let tries = (affordable / SWEEPS.1).max(1).next_multiple_of(2);
    let sweeps = (affordable / tries).clamp(SWEEPS.0, SWEEPS.1);
    let attempt = |index: usize| {
        let mut rng = stream(settings.seed, index + 1);
        let start =
            random(&starts, runs, &mut rng).iter().map(|&row| sample[row].clone()).collect();
        exchange.anneal(start, sweeps, &mut rng)
    };
    let work = sweeps as f64 * sweep_cost;
    let best = best_of(tries, bound + TIE, work, settings.progress, attempt)?;
    let best = best.filter(|best| best.len() == runs).ok_or(Error::IllConditioned)?;
    let frame = exchange.frame(&exchange.objective, &exchange.rows(&best));
    Ok((best, frame.ok_or(Error::IllConditioned)?.quality(bound)))
}

/// Up to `size` different random runs that are not excluded.
fn sample(model: &Model, size: usize, rng: &mut ChaCha8Rng) -> Result<Points, Error> {
    let draw = |at: usize, rng: &mut ChaCha8Rng| {
        let settings = &model.factors[at].settings;
        settings[rng.random_range(0..settings.len())]
    };
    let (mut points, mut seen) = (Vec::new(), HashSet::new());
    for _ in 0..size {
        let mut point: Vec<f64> = (0..model.factors.len()).map(|at| draw(at, rng)).collect();
        for _ in 0..REPAIRS {
            let broken = model.exclusions.iter().find(|exclusion| exclusion.forbids(&point));
            let Some(condition) = broken.and_then(|broken| broken.0.choose(rng)) else { break };
            point[condition.factor] = draw(condition.factor, rng);
        }
        if model.allows(&point) && seen.insert(key(point.iter().copied())) {
            points.push(point);
        }
    }
    check_some("runs that are not excluded", points.len())?;
    Ok(points)
}

impl Exchange<'_> {
    fn sweep_cost(&self, runs: usize) -> f64 {
        let terms = self.model.terms.len() as f64;
        let visit = |(factor, touched): (&Factor, &Vec<usize>)| {
            let trials = TRIALS.min(factor.settings.len() - 1);
            trials as f64 * (300.0 + 3.0 * (touched.len() as f64).powi(2)) + 0.25 * terms * terms
        };
        let run: f64 = self.model.factors.iter().zip(&self.touched).map(visit).sum();
        let matrices = if self.objective.stand_in().criterion == Criterion::D { 1.0 } else { 2.2 };
        let judging = if self.objective.is_spectral() {
            600.0 * terms * terms + 4.0 * terms.powi(3)
        } else {
            0.0
        };
        matrices * (runs as f64 * (run + terms * terms) + terms.powi(3) / 2.0) + judging
    }

    fn code(&self, point: &[f64]) -> Vec<f64> {
        self.model
            .factors
            .iter()
            .zip(point)
            .map(|(factor, &setting)| factor.code(setting))
            .collect()
    }

    fn rows(&self, points: &Points) -> RowMatrix {
        let mut rows = RowMatrix::zeros(points.len(), self.model.terms.len());
        for (run, point) in points.iter().enumerate() {
            self.model.expand(&self.code(point), rows.row_mut(run));
        }
        rows
    }

    fn frame(&self, objective: &Objective, rows: &RowMatrix) -> Option<Frame> {
        let mut information = self.base.clone();
        multiply_add(
            information.as_mut_slice(),
            rows.ncols(),
            1.0,
            rows.view().transpose(),
            rows.view(),
        );
        objective.frame(&information)
    }

    /// The best design after any sweep, and its loss.
    fn anneal(&self, mut points: Points, sweeps: usize, rng: &mut ChaCha8Rng) -> (f64, Points) {
        let mut taken = self.taken.clone();
        if let Some(taken) = &mut taken {
            taken.extend(points.iter().map(|point| key(point.iter().copied())));
        }
        // ESP follows its tangent. E's changes too fast for that, so it follows A.
        let is_e = self.objective.criterion == Criterion::E;
        let followed = if is_e { self.objective.stand_in() } else { self.objective.clone() };
        let hottest = HEAT / (points.len() * self.model.factors.len()) as f64;
        let mut rows = self.rows(&points);
        let mut best = (f64::INFINITY, points.clone());
        for sweep in 0..=sweeps {
            let Some(frame) = self.frame(&followed, &rows) else { break };
            let judged = is_e.then(|| self.frame(&self.objective, &rows)).flatten();
            let loss = judged.map_or(frame.loss, |judged| judged.loss);
            if loss < best.0 {
                best = (loss, points.clone());
            }
            if sweep < sweeps {
                let heat =
                    hottest * (sweeps - sweep).saturating_sub(COLD_SWEEPS) as f64 / sweeps as f64;
                let mut inverse = Inverse::new(&followed, &frame);
                for (run, point) in points.iter_mut().enumerate() {
                    self.visit(point, rows.row_mut(run), &mut inverse, &mut taken, heat, rng);
                }
            }
        }
        best
    }

    /// Offers each factor of one run some other levels.
    fn visit(
        &self,
        point: &mut [f64],
        row: &mut [f64],
        inverse: &mut Inverse,
        taken: &mut Option<HashSet<Vec<u64>>>,
        heat: f64,
        rng: &mut ChaCha8Rng,
    ) {
        let mut coded = self.code(point);
        let look = |inverse: &Inverse, row: &[f64]| {
            let image = inverse.image(row);
            let slope =
                if inverse.weighted.is_some() { simd::dot(row, &image.weighted) } else { 0.0 };
            (simd::dot(row, &image.plain), slope, image)
        };
        let (mut variance, mut slope, mut image): (f64, f64, Image) = look(inverse, row);
        let mut change = Vec::new();
        for (at, (factor, touched)) in self.model.factors.iter().zip(&self.touched).enumerate() {
            let levels = factor.settings.len();
            let (first, tried) = (rng.random_range(0..levels), levels.min(TRIALS + 1));
            let (own, mut chosen) = (point[at], point[at]);
            let mut to_beat = TIE + heat * (1.0 - rng.random::<f64>()).ln();
            for trial in 0..tried {
                // The ends matter most, so a long list of levels always offers them.
                let level = match trial {
                    0 | 1 if tried < levels => trial * (levels - 1),
                    _ => (first + trial * (levels / tried)) % levels,
                };
                point[at] = factor.settings[level];
                if point[at] == own || !self.model.allows(point) {
                    continue;
                }
                coded[at] = factor.code(point[at]);
                change.clear();
                change.extend(
                    touched.iter().map(|&term| (term, self.model.value(term, &coded) - row[term])),
                );
                change.retain(|entry| entry.1 != 0.0);
                let plain = form(&inverse.plain, &image.plain, variance, &change);
                let weighted = inverse
                    .weighted
                    .as_ref()
                    .map(|matrix| form(matrix, &image.weighted, slope, &change));
                let gain = inverse.gain(Transfer::new(plain, weighted));
                let is_taken = |taken: &HashSet<_>| taken.contains(&key(point.iter().copied()));
                if gain > to_beat && !taken.as_ref().is_some_and(is_taken) {
                    (to_beat, chosen) = (gain, point[at]);
                }
            }
            (point[at], coded[at]) = (own, factor.code(chosen));
            if chosen != own {
                let left = key(point.iter().copied());
                point[at] = chosen;
                if let Some(taken) = taken {
                    taken.remove(&left);
                    taken.insert(key(point.iter().copied()));
                }
                let old = row.to_vec();
                touched.iter().for_each(|&term| row[term] = self.model.value(term, &coded));
                inverse.shift(&old, row, 1.0);
                (variance, slope, image) = look(inverse, row);
            }
        }
    }
}

/// The form of `matrix` on a row and on that row plus a sparse `change`, given the row's `image`
/// and its own `square`.
fn form(matrix: &RowMatrix, image: &[f64], square: f64, change: &[(usize, f64)]) -> Form {
    let along = |vector: &[f64]| change.iter().map(|&(term, by)| vector[term] * by).sum::<f64>();
    let bend: f64 = change.iter().map(|&(term, by)| by * along(matrix.row(term))).sum();
    let shift = along(image);
    Form { from: square, to: square + 2.0 * shift + bend, cross: square + shift }
}
