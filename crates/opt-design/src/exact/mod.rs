//! Exact designs: a whole number of runs at each candidate.

mod scan;
mod search;
mod start;
mod table;
mod walk;

use std::collections::HashMap;

use linalg_core::checks::{check_at_least_one, check_setting};
use linalg_core::{Progress, View};

use self::search::Search;
pub(crate) use self::search::{best_of, stream};
pub(crate) use self::start::{random, spanning};
pub(crate) use self::walk::TIE;
use crate::problem::{Known, Problem};
use crate::relax::Relaxation;
use crate::{Criterion, Error, Quality};

const MAX_RUNS: usize = 1_000_000;
/// The relaxation stops at this gap or this much work. Its bound holds either way.
const TOLERANCE: f64 = 1e-8;
const RELAXATION_WORK: f64 = 1e9;
/// The most work on the relaxation for each entry of the candidates, which limits small problems.
const RELAXATION_WORK_PER_ENTRY: f64 = 2e5;

/// How an exact design is found. Each is certified by the same relaxation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Method {
    /// Exchange that goes on past local optima, from the rounded design and from random ones.
    #[default]
    Tabu,
    /// Fedorov's exchange: the best swap, until none helps.
    Exchange {
        /// The number of random starts.
        restarts: usize,
    },
    /// Rounds the best approximate design up, then deletes the runs that are missed least.
    Greedy,
    /// Rounds the best approximate design, keeping it estimable.
    Rounding,
}

/// Settings for a design of a given number of runs.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Exact<'a> {
    pub(crate) runs: usize,
    pub(crate) criterion: Criterion,
    pub(crate) method: Method,
    pub(crate) repeats: bool,
    pub(crate) known: Known<'a>,
    pub(crate) effort: f64,
    pub(crate) seed: u64,
    pub(crate) progress: Progress<'a>,
}

/// An exact design.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "crate::saved::DesignParts"))]
pub struct Design {
    /// The candidate of each new run, in ascending order.
    pub indices: Vec<usize>,
    /// How good the design is.
    pub quality: Quality,
}

impl Design {
    /// The same indices in a random order, in which to carry out the runs.
    pub fn shuffled(&self, seed: u64) -> Vec<usize> {
        let mut order = self.indices.clone();
        shuffle(&mut order, seed);
        order
    }
}

pub(crate) fn shuffle<T>(runs: &mut [T], seed: u64) {
    rand::seq::SliceRandom::shuffle(runs, &mut stream(!seed, 0));
}

impl<'a> Exact<'a> {
    /// A D-optimal design of `runs` new runs, with repeats, by tabu search.
    pub fn new(runs: usize) -> Self {
        let (criterion, method, known, progress) = Default::default();
        Self { runs, criterion, method, repeats: true, known, effort: 1.0, seed: 0, progress }
    }

    /// Sets what to minimise.
    pub fn criterion(self, criterion: Criterion) -> Self {
        Self { criterion, ..self }
    }

    /// Sets how to search.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets whether a candidate may be run twice. If not, each fixed run also uses up one
    /// candidate that equals it.
    pub fn repeats(self, repeats: bool) -> Self {
        Self { repeats, ..self }
    }

    /// Sets runs that are already decided, and come on top of the new ones: rows of the model
    /// matrix for [`run`](Self::run), and settings of the factors for [`plan`](Self::plan).
    pub fn fixed(self, runs: impl Into<View<'a, f64>>) -> Self {
        Self { known: Known { fixed: Some(runs.into()), ..self.known }, ..self }
    }

    /// Adds the coefficients' prior precision, in units of the noise's, to the information.
    pub fn prior(self, precision: impl Into<View<'a, f64>>) -> Self {
        Self { known: Known { prior: Some(precision.into()), ..self.known }, ..self }
    }

    /// Adds this prior precision for each coefficient.
    pub fn ridge(self, ridge: f64) -> Self {
        Self { known: Known { ridge, ..self.known }, ..self }
    }

    /// Multiplies the work of the tabu search and of coordinate exchange. The default is 1.
    pub fn effort(self, effort: f64) -> Self {
        Self { effort, ..self }
    }

    /// Sets the seed, which is 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets a callback that can cancel the work.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Picks runs from the rows of the model matrix `candidates`.
    ///
    /// # Errors
    /// [`Error::Aliased`] or [`Error::TooFewRuns`] if no design can estimate the model,
    /// [`Error::TooFewCandidates`], or if an input is out of range.
    pub fn run<'b>(&self, candidates: impl Into<View<'b, f64>>) -> Result<Design, Error> {
        self.choose(candidates.into())
    }

    pub(crate) fn choose(&self, candidates: View<'_, f64>) -> Result<Design, Error> {
        let Self { runs, seed, progress, .. } = *self;
        let problem = self.problem(candidates)?;
        let work = RELAXATION_WORK_PER_ENTRY * problem.rows.as_slice().len() as f64;
        let work = work.min(RELAXATION_WORK * self.effort.max(1.0));
        let relaxed =
            Relaxation { runs, tolerance: TOLERANCE, work, seed, progress }.solve(&problem)?;
        let search = Search { problem: &problem, relaxed: &relaxed, seed, progress };
        let rounded = || start::rounded(&problem, &relaxed.weights, runs);
        let mut indices = match self.method {
            Method::Tabu => search.tabu(rounded(), self.effort)?,
            Method::Exchange { restarts } => search.restarts(runs, restarts)?,
            Method::Greedy => start::greedy(&problem, &relaxed.weights, runs, progress)?,
            Method::Rounding => rounded(),
        };
        indices.sort_unstable();
        let frame = problem.frame(&indices).filter(|_| indices.len() == runs);
        let frame = frame.ok_or(Error::IllConditioned)?;
        // A design that is itself a relaxed optimum certifies itself to the last digit.
        let ceiling = problem.ceiling(&frame.sensitivities(problem.rows.view()), runs);
        let bound = relaxed.quality.bound.max(frame.bound(&problem.base, ceiling));
        Ok(Design { indices, quality: frame.quality(bound) })
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let (runs, effort) = (self.runs, self.effort);
        let (is_count, is_effort) = ((1..=MAX_RUNS).contains(&runs), effort > 0.0 && effort <= 1e4);
        check_setting("number of runs", runs as f64, "from 1 to 1000000", is_count)?;
        check_setting("effort", effort, "above 0 and at most 10000", is_effort)?;
        if let Method::Exchange { restarts } = self.method {
            check_at_least_one("number of restarts", restarts)?;
        }
        Ok(())
    }

    /// The problem, if it has a solution.
    pub(crate) fn problem(&self, candidates: View<'_, f64>) -> Result<Problem, Error> {
        self.check()?;
        let runs = self.runs;
        let mut problem =
            Problem::new(candidates, self.criterion, &self.known, runs, self.progress)?;
        let needed = problem.terms() - start::known_span(&problem).len();
        if runs < needed {
            return Err(Error::TooFewRuns { runs, needed, terms: problem.terms() });
        }
        if !self.repeats {
            problem.caps = unused(candidates, self.known.fixed);
            let available = problem.caps.iter().filter(|&&cap| cap > 0.0).count();
            if available < runs {
                return Err(Error::TooFewCandidates { runs, available });
            }
        }
        Ok(problem)
    }
}

/// A row as a key, in which 0 and -0 are alike.
pub(crate) fn key(values: impl IntoIterator<Item = f64>) -> Vec<u64> {
    values.into_iter().map(|value| (value + 0.0).to_bits()).collect()
}

/// 0 for each candidate that a fixed run has used up, and 1 for the others.
fn unused(candidates: View<'_, f64>, fixed: Option<View<'_, f64>>) -> Vec<f64> {
    let Some(fixed) = fixed else { return vec![1.0; candidates.nrows()] };
    let key_of = |rows: View<'_, f64>, row| key((0..rows.ncols()).map(|a| rows[(row, a)]));
    let mut owed = HashMap::<_, usize>::new();
    (0..fixed.nrows()).for_each(|row| *owed.entry(key_of(fixed, row)).or_default() += 1);
    let cap = |row| match owed.get_mut(&key_of(candidates, row)) {
        Some(count @ 1..) => {
            *count -= 1;
            0.0
        }
        _ => 1.0,
    };
    (0..candidates.nrows()).map(cap).collect()
}
