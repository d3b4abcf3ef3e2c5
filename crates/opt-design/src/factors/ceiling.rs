//! A bound for every design in the box of settings, found without listing its points.
//!
//! Any information matrix gives a bound, given the highest sensitivity in the box. Take that of
//! independent factors, each numeric one at -1, 0 or 1 with mean 0. By symmetry, sensitivity is
//! then a function of the squared settings. It is convex in each, so it peaks where each is 0 or
//! 1; and as the factors with a square term are interchangeable, only the count of zeros matters.

use linalg_core::RowMatrix;
use linalg_core::dense::{Cholesky, SymmetricEigen, multiply};

use super::Model;
use super::model::Part;
use crate::objective::{Frame, Objective, squared_images};
use crate::{Criterion, Error};

/// The most combinations of categories that are listed.
const COMBINATIONS: usize = 512;
/// Steps of the search for the share of runs that put a numeric factor at an end.
const STEPS: usize = 12;

/// The criterion in coded coordinates. I averages over the box.
pub(super) fn objective(model: &Model, criterion: Criterion) -> Result<Objective, Error> {
    let terms = model.terms.len();
    let target = if criterion == Criterion::I {
        let moments = moments(model, |_| (1.0 / 3.0, 1.0 / 5.0));
        Cholesky::new(moments.view()).ok_or(Error::IllConditioned)?.lower().clone()
    } else {
        RowMatrix::from_fn(terms, terms, |a, b| f64::from(a == b))
    };
    Objective::new(criterion, target)
}

/// A loss that no `runs` runs in the box beat, when added to the information `base`.
pub(super) fn bound(model: &Model, objective: &Objective, base: &RowMatrix, runs: usize) -> f64 {
    let is_curved: Vec<bool> = (0..model.factors.len())
        .map(|factor| model.terms.contains(&vec![Part { factor, level: None }; 2]))
        .collect();
    let (peaks, has_every_category) = peaks(model, &is_curved);
    let mut bound = f64::NEG_INFINITY;
    let mut try_share = |share: f64| {
        let moment = |factor: usize| if is_curved[factor] { (share, share) } else { (1.0, 1.0) };
        let information = moments(model, moment);
        let here = objective.frame(&information).and_then(|frame| {
            let highest =
                |map: &RowMatrix| squared_images(map, peaks.view()).into_iter().fold(0.0, f64::max);
            let ceiling = if has_every_category
                || matches!(objective.criterion, Criterion::D | Criterion::I)
            {
                highest(&frame.gradient_root)
            } else {
                // A, E and ESP tell the levels of a category apart, but a run's variance does not.
                highest(&frame.whitener) * largest_share(&frame, &information)?
            };
            Some(frame.bound(base, runs as f64 * ceiling))
        });
        let here = here.unwrap_or(f64::NEG_INFINITY);
        bound = bound.max(here);
        here
    };
    let (mut low, mut high) = (0.1, 1.0);
    for _ in 0..if is_curved.contains(&true) { STEPS } else { 1 } {
        let (left, right) = (low + 0.45 * (high - low), low + 0.55 * (high - low));
        if try_share(left) < try_share(right) { low = left } else { high = right }
    }
    bound
}

/// The most that a row's sensitivity can be, over its variance.
fn largest_share(frame: &Frame, information: &RowMatrix) -> Option<f64> {
    let root = frame.gradient_root.view();
    let shares = multiply(multiply(root, information.view()).view(), root.transpose());
    Some(SymmetricEigen::new(shares.view()).ok()?.values[0])
}

/// The model rows among which sensitivity peaks, and whether they have all categories.
fn peaks(model: &Model, is_curved: &[bool]) -> (RowMatrix, bool) {
    let levels = |factor: usize| model.factors[factor].labels().map(<[_]>::len);
    let width = model.factors.len();
    let all = (0..width).filter_map(levels).fold(1, usize::saturating_mul);
    let combinations = if all <= COMBINATIONS { all } else { 1 };
    let counts = 1 + is_curved.iter().filter(|&&is_curved| is_curved).count();
    let mut rows = RowMatrix::zeros(combinations * counts, model.terms.len());
    for row in 0..rows.nrows() {
        let (mut combination, mut zeros) = (row / counts, row % counts);
        let mut coded = vec![1.0; width];
        for (factor, setting) in coded.iter_mut().enumerate() {
            if let Some(levels) = levels(factor) {
                *setting = (combination % levels) as f64;
                combination /= levels;
            } else if is_curved[factor] && zeros > 0 {
                (*setting, zeros) = (0.0, zeros - 1);
            }
        }
        model.expand(&coded, rows.row_mut(row));
    }
    (rows, combinations == all)
}

/// The mean product of each two terms, for independent factors: categories uniform, and numbers
/// symmetric about 0 with the second and fourth moments that `even` gives.
fn moments(model: &Model, even: impl Fn(usize) -> (f64, f64)) -> RowMatrix {
    let mut parts: Vec<Part> = Vec::new();
    RowMatrix::from_fn(model.terms.len(), model.terms.len(), |a, b| {
        parts.clear();
        parts.extend(model.terms[a].iter().chain(&model.terms[b]));
        parts.sort_unstable_by_key(|part| part.factor);
        let mean = |same: &[Part]| match (model.factors[same[0].factor].labels(), same.len()) {
            (Some(labels), _) => {
                f64::from(same.iter().all(|part| *part == same[0])) / labels.len() as f64
            }
            (None, 2) => even(same[0].factor).0,
            (None, 4) => even(same[0].factor).1,
            (None, _) => 0.0,
        };
        parts.chunk_by(|a, b| a.factor == b.factor).map(mean).product()
    })
}
