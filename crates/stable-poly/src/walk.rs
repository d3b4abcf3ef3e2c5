//! The down-up, or base-exchange, walk.

use linalg_core::checks::{check_items, check_setting};
use rand::{Rng, RngExt};

use crate::logs::normalize;
use crate::{Error, SetWeight};

/// A set of positive weight that a [`Walk`] can move, with whatever makes moving it cheap.
///
/// A step calls `remove`, `draw` and `add`, in that order.
pub trait Exchange {
    /// The number of items.
    fn items(&self) -> usize;

    /// The members that may leave, in any order.
    fn members(&self) -> &[usize];

    /// Takes out `members()[position]`.
    fn remove(&mut self, position: usize);

    /// Writes for every item the weight of the set with that item added, up to a common factor.
    /// Members get zero.
    fn up_weights(&mut self, weights: &mut [f64]);

    /// Puts in an item: one of positive up weight, or the one just removed.
    fn add(&mut self, item: usize);

    /// Draws an item in proportion to its up weight. Override it where that can be done without
    /// all the weights. `removed` has just left, and `scratch` has an entry for each item.
    ///
    /// Weights that are negative or NaN count as zero, and if none is left `removed` comes back.
    fn draw<R: Rng + ?Sized>(&mut self, removed: usize, scratch: &mut [f64], rng: &mut R) -> usize {
        const BLOCK: usize = 32;
        self.up_weights(scratch);
        // Sums of blocks do not wait for one another, as one running sum would.
        let sum = |block: &[f64]| block.iter().map(|weight| weight.max(0.0)).sum::<f64>();
        let mut left = rng.random::<f64>() * scratch.chunks(BLOCK).map(sum).sum::<f64>();
        let mut reaches = |weight: f64| {
            let found = left < weight;
            left -= if found { 0.0 } else { weight };
            found
        };
        let Some(block) = scratch.chunks(BLOCK).position(|block| reaches(sum(block))) else {
            return removed;
        };
        (block * BLOCK..scratch.len())
            .find(|&item| reaches(scratch[item].max(0.0)))
            .unwrap_or(removed)
    }
}

/// The walk that drops a uniform member, then adds an item in proportion to the new set's weight.
///
/// For a log-concave measure on sets of k items its spectral gap is at least 1/k. A step allocates
/// nothing of its own.
#[derive(Debug, Clone)]
pub struct Walk<E> {
    state: E,
    scratch: Vec<f64>,
}

impl<E: Exchange> Walk<E> {
    /// Starts from `state`.
    pub fn new(state: E) -> Self {
        Self { scratch: vec![0.0; state.items()], state }
    }

    /// Takes a step, and returns the items that left and came if they differ.
    pub fn step<R: Rng + ?Sized>(&mut self, rng: &mut R) -> Option<(usize, usize)> {
        if self.members().is_empty() {
            return None;
        }
        let position = rng.random_range(0..self.members().len());
        let removed = self.members()[position];
        self.state.remove(position);
        let added = self.state.draw(removed, &mut self.scratch, rng);
        self.state.add(added);
        (added != removed).then_some((removed, added))
    }

    /// Takes `steps` steps, and returns the members.
    pub fn advance<R: Rng + ?Sized>(&mut self, steps: usize, rng: &mut R) -> &[usize] {
        for _ in 0..steps {
            self.step(rng);
        }
        self.members()
    }

    /// The current members, in no fixed order.
    pub fn members(&self) -> &[usize] {
        self.state.members()
    }

    /// The current state.
    pub fn state(&self) -> &E {
        &self.state
    }

    /// The current state, to refresh or to temper. Its number of items must stay the same.
    pub(crate) fn state_mut(&mut self) -> &mut E {
        &mut self.state
    }
}

/// Steps that bring a log-concave measure's walk on sets of `size` within total variation
/// `distance`, from a start whose probability has the logarithm `log_start`.
///
/// # Errors
/// Unless `distance` is in (0, 1) and `log_start` is finite.
pub fn mixing_steps(size: usize, log_start: f64, distance: f64) -> Result<usize, Error> {
    check_setting("distance", distance, "between 0 and 1", distance > 0.0 && distance < 1.0)?;
    check_setting("start's log probability", log_start, "finite", log_start.is_finite())?;
    let sweeps = (-log_start).max(1.0).ln() - 2_f64.ln() - 2.0 * distance.ln();
    Ok((size as f64 * sweeps).ceil() as usize)
}

/// A set under any measure, which reads one coefficient for each item at each step.
#[derive(Debug, Clone)]
pub struct WeightedSet<M> {
    measure: M,
    members: Vec<usize>,
}

impl<M: SetWeight> WeightedSet<M> {
    /// Starts at `start`, whose size the walk keeps.
    ///
    /// # Errors
    /// `start` is not a set of positive weight.
    pub fn new(measure: M, start: &[usize]) -> Result<Self, Error> {
        check_items(start.iter().copied(), measure.variables())?;
        if !measure.log_weight(start).is_finite() {
            return Err(Error::ImpossibleStart);
        }
        Ok(Self { measure, members: start.to_vec() })
    }
}

impl<M: SetWeight> Exchange for WeightedSet<M> {
    fn items(&self) -> usize {
        self.measure.variables()
    }
    fn members(&self) -> &[usize] {
        &self.members
    }
    fn remove(&mut self, position: usize) {
        self.members.swap_remove(position);
    }

    fn up_weights(&mut self, weights: &mut [f64]) {
        weights.fill(f64::NEG_INFINITY);
        for (item, weight) in weights.iter_mut().enumerate() {
            if !self.members.contains(&item) {
                self.members.push(item);
                *weight = self.measure.log_weight(&self.members);
                self.members.pop();
            }
        }
        normalize(weights);
    }

    fn add(&mut self, item: usize) {
        self.members.push(item);
    }
}
