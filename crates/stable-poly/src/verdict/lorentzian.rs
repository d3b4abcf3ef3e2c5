//! The two conditions that make a homogeneous polynomial Lorentzian.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use itertools::Itertools;
use linalg_core::Progress;
use num_bigint::BigInt;

use super::exact::{Whole, ZERO, is_hyperbolic};
use super::{Proof, Verdict, Witness};
use crate::Error;

/// The most comparisons of variables, and operations on long integers: seconds of each.
const SUPPORT_WORK: f64 = 4e9;
const HESSIAN_WORK: f64 = 2e7;

/// The nonzero entries on and above the diagonal.
type Hessian = BTreeMap<[usize; 2], BigInt>;

pub(super) fn decide(polynomial: &Whole, progress: Progress<'_>) -> Result<Verdict, Error> {
    let (terms, degree) = (polynomial.terms.len() as f64, polynomial.degree as f64);
    if terms * degree.powi(3) > 10.0 * HESSIAN_WORK {
        return Ok(Verdict::Unknown);
    }
    let mut complete = (terms * degree).powi(2) <= SUPPORT_WORK;
    if complete {
        let support = Support::new(polynomial);
        for (done, (from, _)) in polynomial.terms.iter().enumerate() {
            progress.report("support", done, polynomial.terms.len())?;
            for &variable in from.iter().dedup() {
                let others = polynomial.terms.iter().map(|(term, _)| term.as_slice());
                if let Some(to) = support.blocked(from, variable, others) {
                    let (from, to) = (from.clone(), to.to_vec());
                    return Ok(Verdict::Refuted(Witness::Exchange { from, to, variable }));
                }
            }
        }
    }
    let (hessians, mut work) = (hessians(polynomial), 0.0);
    for (done, (derivative, hessian)) in hessians.iter().enumerate() {
        progress.report("Hessians", done, hessians.len())?;
        work += (hessian.keys().flatten().unique().count() as f64).powi(3) / 6.0;
        if work > HESSIAN_WORK {
            complete = false;
            break;
        }
        if !passes(hessian) {
            return Ok(Verdict::Refuted(Witness::Hessian { derivative: derivative.clone() }));
        }
    }
    Ok(if complete { Verdict::Proved(Proof::Hessians) } else { Verdict::Unknown })
}

/// The Hessian of each nonzero derivative that is quadratic.
pub(super) fn hessians(polynomial: &Whole) -> BTreeMap<Vec<usize>, Hessian> {
    let mut hessians = BTreeMap::<_, Hessian>::new();
    for (term, weight) in &polynomial.terms {
        let factors = term.chunk_by(|a, b| a == b).flat_map(|run| 1..=run.len());
        let entry = factors.fold(weight.clone(), |product, factor| product * factor);
        for second in 1..term.len() {
            for first in 0..second {
                let rest = [&term[..first], &term[first + 1..second], &term[second + 1..]].concat();
                hessians
                    .entry(rest)
                    .or_default()
                    .insert([term[first], term[second]], entry.clone());
            }
        }
    }
    hessians
}

pub(super) fn passes(hessian: &Hessian) -> bool {
    let used: BTreeSet<usize> = hessian.keys().flatten().copied().collect();
    let entry = |i: usize, j: usize| hessian.get(&[i.min(j), i.max(j)]).cloned().unwrap_or(ZERO);
    is_hyperbolic(&used.iter().map(|&i| used.iter().map(|&j| entry(i, j)).collect()).collect_vec())
}

pub(super) struct Support<'a> {
    pub(super) terms: HashSet<&'a [usize]>,
    used: Vec<usize>,
    variables: usize,
}

impl<'a> Support<'a> {
    pub(super) fn new(polynomial: &'a Whole) -> Self {
        let terms = polynomial.terms.iter().map(|(term, _)| term.as_slice()).collect();
        Self { terms, used: polynomial.used(), variables: polynomial.variables }
    }

    /// One of `others` that has less of `variable` than `from`, yet offers nothing to swap it for.
    pub(super) fn blocked<'t>(
        &self,
        from: &[usize],
        variable: usize,
        mut others: impl Iterator<Item = &'t [usize]>,
    ) -> Option<&'t [usize]> {
        let exponent =
            |term: &[usize], variable| term.iter().filter(|&&other| other == variable).count();
        let position = from.iter().position(|&other| other == variable)?;
        // For each variable that can take its place, the exponent that a term must pass to offer it.
        let mut needed = vec![usize::MAX; self.variables];
        let mut swapped = from.to_vec();
        for &other in &self.used {
            swapped.copy_from_slice(from);
            swapped[position] = other;
            swapped.sort_unstable();
            if self.terms.contains(swapped.as_slice()) {
                needed[other] = exponent(from, other);
            }
        }
        let held = exponent(from, variable);
        others.find(|to| {
            exponent(to, variable) < held
                && to.chunk_by(|a, b| a == b).all(|run| run.len() <= needed[run[0]])
        })
    }
}
