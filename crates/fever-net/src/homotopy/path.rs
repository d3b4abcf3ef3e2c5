//! One path, followed in its dual vector y = residual / λ.
//!
//! An atom is in use while its product with y is ±1, and no product is larger. As 1/λ grows, y
//! moves along the least-squares residual, so its size, unlike that of λ, stays near 1 to the end.

use linalg_core::{Real, simd};

use super::factor::Factor;
use super::{Outcome, Problem};

/// A residual or a weight below this share of the target, or of the weights, is rounding.
const ROUNDING: f64 = 1e-13;
/// How far a product with the dual vector may pass 1; it bounds the excess in the l1 norm.
const OPTIMALITY: f64 = 1e-8;

pub(super) struct Path<'a> {
    problem: &'a Problem,
    excluded: Option<usize>,
    target_length: f64,
    factor: Factor,
    /// The atoms in use, and their signs.
    active: Vec<(usize, f64)>,
    /// The atom that has just left, which rounding must not bring straight back.
    left: Option<(usize, f64)>,
    /// 1/λ.
    time: f64,
    dual: Vec<f64>,
    /// The residual's direction and length; zero once the target is reached.
    direction: Vec<f64>,
    distance: f64,
    /// Each atom's product with the dual vector.
    correlations: Vec<f64>,
    has_ended: bool,
}

impl<'a> Path<'a> {
    pub(super) fn new(problem: &'a Problem, target: Vec<f64>, excluded: Option<usize>) -> Self {
        let (atoms, dimensions) = (problem.atoms.nrows(), target.len());
        let mut path = Self {
            problem,
            excluded,
            target_length: simd::dot(&target, &target).sqrt(),
            factor: Factor::new(target, atoms.min(dimensions)),
            active: Vec::new(),
            left: None,
            time: 0.0,
            dual: vec![0.0; dimensions],
            direction: vec![0.0; dimensions],
            distance: 0.0,
            correlations: vec![0.0; atoms],
            has_ended: false,
        };
        path.aim();
        path
    }

    pub(super) fn direction(&self) -> &[f64] {
        &self.direction
    }

    pub(super) fn dual(&self) -> &[f64] {
        &self.dual
    }

    /// Goes on to where an atom next joins or leaves, given each atom's product with the
    /// direction. Returns whether the path goes further.
    pub(super) fn advance<T: Real>(&mut self, slopes: &mut [T], scratch: &mut [u64]) -> bool {
        let returning = self.left.filter(|&(atom, sign)| sign * slopes[atom].into() > 0.0);
        for atom in self.active.iter().chain(&returning).map(|&(atom, _)| atom).chain(self.excluded)
        {
            slopes[atom] = T::default();
        }
        let (join, leave) = (self.next_to_join(slopes, scratch), self.next_to_leave());
        let end = self.problem.penalty.recip();
        let time =
            join.map_or(end, |(time, ..)| time).min(leave.map_or(end, |(time, _)| time)).min(end);
        if time.is_finite() {
            let step = (time - self.time) * self.distance;
            simd::add_scaled(&mut self.dual, step, &self.direction);
            simd::vectorized(
                #[inline(always)]
                || {
                    self.correlations
                        .iter_mut()
                        .zip(&*slopes)
                        .for_each(|(correlation, &slope)| *correlation += step * slope.into())
                },
            );
        }
        (self.time, self.left) = (time, None);
        match (leave, join) {
            _ if time == end => {
                self.factor.settle(&mut self.dual);
                self.has_ended = true;
                return false;
            }
            (Some((at, position)), _) if at == time => {
                let (atom, sign) = self.active.remove(position);
                self.factor.remove(position);
                (self.correlations[atom], self.left) = (sign, Some((atom, sign)));
            }
            (_, Some((_, atom, sign))) if self.factor.push(self.problem.atoms.row(atom), sign) => {
                self.active.push((atom, sign))
            }
            _ => return false,
        }
        self.aim();
        true
    }

    /// The end of the path, given each atom's exact product with the dual vector, which proves it.
    pub(super) fn outcome(&self, correlations: &[f64]) -> Outcome {
        let Problem { penalty, non_negative, .. } = *self.problem;
        if self.has_ended && penalty == 0.0 && self.distance > 0.0 {
            return Outcome::OutOfReach;
        }
        let is_within = |(atom, &product): (usize, &f64)| {
            Some(atom) == self.excluded
                || if non_negative { product } else { product.abs() } <= 1.0 + OPTIMALITY
        };
        let (weights, shrinkage) = self.factor.solve();
        let weights: Vec<f64> = weights
            .iter()
            .zip(shrinkage)
            .map(|(weight, shrink)| weight - penalty * shrink)
            .collect();
        let least = least_weight(&weights);
        let used = self.active.iter().zip(weights).filter(|(_, weight)| weight.abs() > least);
        if !(self.has_ended
            && correlations.iter().enumerate().all(is_within)
            && used.clone().all(|((_, sign), weight)| sign * weight > 0.0))
        {
            return Outcome::Unproved;
        }
        let mut weights: Vec<(usize, f64)> =
            used.map(|(&(atom, _), weight)| (atom, weight / self.problem.costs[atom])).collect();
        weights.sort_unstable_by_key(|&(atom, _)| atom);
        Outcome::Solved(weights)
    }

    fn aim(&mut self) {
        let length = simd::dot(&self.factor.residual, &self.factor.residual).sqrt();
        self.distance = if length > ROUNDING * self.target_length { length } else { 0.0 };
        self.direction.copy_from_slice(&self.factor.residual);
        simd::scale(&mut self.direction, if self.distance > 0.0 { length.recip() } else { 0.0 });
    }

    /// When the next atom joins, which, and with what sign.
    fn next_to_join<T: Real>(&self, slopes: &[T], steps: &mut [u64]) -> Option<(f64, usize, f64)> {
        if self.distance == 0.0 {
            return None;
        }
        let Problem { non_negative, ref lengths, ref atoms, .. } = *self.problem;
        let noise = (8.0 * T::EPSILON).max(1e-11);
        // Floats that are not negative sort as their bits do, and integer minima vectorise.
        let (correlations, written) = (self.correlations.as_slice(), &mut *steps);
        let floor = if non_negative { 0.0 } else { f64::NEG_INFINITY };
        let least = simd::vectorized(
            #[inline(always)]
            move || {
                let mut least = u64::MAX;
                for (((out, &slope), &correlation), &length) in
                    written.iter_mut().zip(slopes).zip(correlations).zip(lengths)
                {
                    let slope = slope.into().max(floor);
                    let room = (1.0 - correlation * 1f64.copysign(slope)).max(0.0);
                    let step = (room / slope.abs()).to_bits()
                        | u64::from(slope.abs() <= noise * length).wrapping_neg();
                    (*out, least) = (step, least.min(step));
                }
                least
            },
        );
        if least == u64::MAX {
            return None;
        }
        let block = steps.chunks(64).position(|block| block.contains(&least))?;
        let atom = 64 * block + steps[64 * block..].iter().position(|&step| step == least)?;
        let slope = simd::dot(atoms.row(atom), &self.direction);
        let step = ((slope.signum() - simd::dot(atoms.row(atom), &self.dual)) / slope).max(0.0);
        Some((self.time + step / self.distance, atom, slope.signum()))
    }

    /// When the next weight falls to zero, and its position.
    fn next_to_leave(&self) -> Option<(f64, usize)> {
        let (weights, shrinkage) = self.factor.solve();
        let least = least_weight(&weights);
        let crossing = (0..weights.len())
            .filter(|&position| self.active[position].1 * weights[position] < -least);
        let times = crossing.map(|position| (shrinkage[position] / weights[position], position));
        times
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(time, position)| (time.max(self.time), position))
    }
}

fn least_weight(weights: &[f64]) -> f64 {
    ROUNDING * simd::dot(weights, weights).sqrt()
}
