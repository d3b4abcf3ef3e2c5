//! A model under a condition on its baskets, and exact draws from it.
//!
//! The marginal kernel is diag(c) + UMUᵀ with a small M. Deciding whether one item is in changes
//! only M, so a draw goes through the catalogue in O(nw²) for w columns, symmetric or not.

use std::borrow::Cow;

use linalg_core::checks::{check_index, check_memory, check_setting};
use linalg_core::{Progress, RowMatrix, parallel, simd};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use crate::baskets::make_set;
use crate::condition::Conditioner;
use crate::minors::Minor;
use crate::{Error, Model};

/// A size that this many draws in a row miss is taken to be impossible.
const MOST_MISSES: usize = 10_000;
/// The multiply-adds between two reports of progress.
const WAVE_WORK: usize = 1 << 28;
/// The kernel is scaled by at most e to this power, either way, to make a size likely.
const MOST_LOG_SCALE: f64 = 24.0;

/// A [`Model`], given that a basket holds some items and lacks others.
#[derive(Debug, Clone)]
pub struct Given<'a> {
    /// The excluded items have no weight in it.
    model: Cow<'a, Model>,
    /// In rising order.
    included: Vec<usize>,
}

impl Model {
    /// This model, given that a basket holds all of `include` and none of `exclude`.
    ///
    /// # Errors
    /// If an item does not exist or the condition has probability zero, or if there is a condition
    /// and the model [has sizes](Self::with_sizes).
    pub fn given(&self, include: &[usize], exclude: &[usize]) -> Result<Given<'_>, Error> {
        let mut included = include.to_vec();
        make_set(&mut included, self.items(), 0)?;
        if self.sizes().is_some() && !(included.is_empty() && exclude.is_empty()) {
            return Err(Error::MixedSizes);
        }
        let mut model = Cow::Borrowed(self);
        if !exclude.is_empty() {
            let mut weights = self.weights().clone();
            for &item in exclude {
                check_index("item", item, self.items())?;
                weights.diagonal[item] = 0.0;
                weights.factor.row_mut(item).fill(0.0);
            }
            model = Cow::Owned(Self::from_weights(weights)?);
        }
        if Minor::new(model.weights()).invert(&included) == f64::NEG_INFINITY {
            return Err(Error::ImpossibleBasket);
        }
        Ok(Given { model, included })
    }
}

impl Given<'_> {
    /// The logarithm of the probability of exactly this basket, included items and all.
    ///
    /// # Errors
    /// As for [`Model::log_probability`].
    pub fn log_probability(&self, basket: &[usize]) -> Result<f64, Error> {
        let joint = self.model.log_probability(basket)?;
        if self.included.is_empty() {
            return Ok(joint);
        }
        if !self.included.iter().all(|item| basket.contains(item)) {
            return Ok(f64::NEG_INFINITY);
        }
        Ok((joint - Sequence::new(self.marginal()?, &self.included)?.log_chance).min(0.0))
    }

    /// For each item, the probability that the basket holds it.
    ///
    /// # Errors
    /// If the model has sizes, or its normaliser cannot be computed.
    pub fn inclusion_probabilities(&self) -> Result<Vec<f64>, Error> {
        self.inclusion(self.marginal()?)
    }

    /// As [`Model::recommend`], for the included items together with `basket`.
    ///
    /// # Errors
    /// As for [`Model::recommend`].
    pub fn recommend(&self, basket: &[usize], count: usize) -> Result<Vec<(usize, f64)>, Error> {
        self.model.recommend(&[&self.included, basket].concat(), count)
    }

    /// Exact, independent baskets, each in rising order, of any size or of this `size`. One seed
    /// gives the same ones with any number of threads.
    ///
    /// # Errors
    /// If no basket or almost none has this size, or the call is cancelled.
    pub fn sample<'p>(
        &self,
        draws: usize,
        size: Option<usize>,
        seed: u64,
        progress: impl Into<Progress<'p>>,
    ) -> Result<Vec<Vec<usize>>, Error> {
        let (progress, weights) = (progress.into(), self.model.weights());
        check_memory(draws, size.unwrap_or(0).saturating_add(8), "make fewer draws")?;
        let marginal = match (size, self.model.sizes()) {
            (None, None) => Cow::Borrowed(self.marginal()?),
            (None, Some(shares)) => return self.sample_mixture(shares, draws, seed, progress),
            (Some(size), _) => {
                let requirement = "between the numbers of included and of all items";
                let is_possible = (self.included.len()..=weights.items()).contains(&size);
                check_setting("size", size as f64, requirement, is_possible)?;
                Cow::Owned(self.scaled_for(size as f64, progress)?)
            }
        };
        let start = Sequence::new(&marginal, &self.included)?;
        let work = weights.items().max(1) * (3 * weights.width().pow(2) + 16);
        let (mut baskets, mut tried, mut misses) = (Vec::new(), 0, 0);
        while baskets.len() < draws {
            progress.report("drawing", baskets.len(), draws)?;
            let wave = (draws - baskets.len()).max(misses).min((WAVE_WORK / work).max(2));
            let drawn = parallel::map_ranges(wave, 1, wave * work, |range| {
                start.draw(&mut parallel::stream(seed, (tried + range.start) as u64))
            });
            for basket in drawn {
                let fits = size.is_none_or(|size| size == basket.len());
                misses = if fits { 0 } else { misses + 1 };
                baskets.extend(fits.then_some(basket));
            }
            tried += wave;
            let requirement = "one that the model's baskets can have";
            check_setting("size", size.unwrap_or(0) as f64, requirement, misses < MOST_MISSES)?;
        }
        baskets.truncate(draws);
        Ok(baskets)
    }

    /// Draws the sizes first, and then the baskets of each size together.
    fn sample_mixture(
        &self,
        shares: &[f64],
        draws: usize,
        seed: u64,
        progress: Progress<'_>,
    ) -> Result<Vec<Vec<usize>>, Error> {
        let law = WeightedIndex::new(shares).map_err(|_| Error::IllConditioned)?;
        let (mut rng, mut counts) = (parallel::stream(seed, 0), vec![0; shares.len()]);
        (0..draws).for_each(|_| counts[rng.sample(&law)] += 1);
        let mut baskets = Vec::new();
        for (size, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
            baskets.extend(self.sample(count, Some(size), rng.random(), progress)?);
        }
        baskets.shuffle(&mut rng);
        Ok(baskets)
    }

    fn marginal(&self) -> Result<&Conditioner, Error> {
        if self.model.sizes().is_some() { Err(Error::MixedSizes) } else { self.model.recommender() }
    }

    fn inclusion(&self, marginal: &Conditioner) -> Result<Vec<f64>, Error> {
        let mut chances = marginal.gains(&self.included).ok_or(Error::ImpossibleBasket)?;
        chances.iter_mut().for_each(|chance| *chance = chance.min(1.0));
        self.included.iter().for_each(|&item| chances[item] = 1.0);
        Ok(chances)
    }

    /// The marginal kernel of the multiple of L whose mean size is about `size`. Scaling L does not
    /// change the odds among the baskets of one size.
    fn scaled_for(&self, size: f64, progress: Progress<'_>) -> Result<Conditioner, Error> {
        let (mut log_scale, mut step) = (0.0_f64, MOST_LOG_SCALE / 2.0);
        loop {
            progress.report("scaling", 0, 1)?;
            let mut weights = self.model.weights().clone();
            simd::scale(&mut weights.diagonal, log_scale.exp());
            simd::scale(weights.factor.as_mut_slice(), (log_scale / 2.0).exp());
            let marginal = Conditioner::of_marginal(&weights).ok_or(Error::IllConditioned)?;
            let excess = self.inclusion(&marginal)?.iter().sum::<f64>() - size;
            if excess.abs() < 0.25 || step < 0.01 {
                return Ok(marginal);
            }
            log_scale -= step.copysign(excess);
            step /= 2.0;
        }
    }
}

/// A marginal kernel, with the included items decided.
struct Sequence<'a> {
    own: &'a [f64],
    /// U, with a row for each item.
    rows: RowMatrix,
    core: RowMatrix,
    included: &'a [usize],
    /// The logarithm of the probability of holding them all.
    log_chance: f64,
}

impl<'a> Sequence<'a> {
    fn new(marginal: &'a Conditioner, included: &'a [usize]) -> Result<Self, Error> {
        let rows = RowMatrix::from_view(marginal.columns.view().transpose());
        let (mut state, mut log_chance) = (State::new(&marginal.core), 0.0);
        for &item in included {
            let chance = marginal.own[item] + state.look(rows.row(item));
            if chance <= 0.0 {
                return Err(Error::ImpossibleBasket);
            }
            state.decide(chance);
            log_chance += chance.ln();
        }
        Ok(Self { own: &marginal.own, rows, core: state.core, included, log_chance })
    }

    fn draw(&self, rng: &mut ChaCha8Rng) -> Vec<usize> {
        let (mut state, mut basket) = (State::new(&self.core), Vec::new());
        for (item, own) in self.own.iter().enumerate() {
            if self.included.binary_search(&item).is_ok() {
                basket.push(item);
                continue;
            }
            let chance = own + state.look(self.rows.row(item));
            let is_in = rng.random::<f64>() < chance;
            state.decide(if is_in { chance } else { chance - 1.0 });
            basket.extend(is_in.then_some(item));
        }
        basket
    }
}

/// M, and its products with the row u that was last looked at.
struct State {
    core: RowMatrix,
    /// Muᵀ.
    left: Vec<f64>,
    /// uM.
    right: Vec<f64>,
}

impl State {
    fn new(core: &RowMatrix) -> Self {
        Self { core: core.clone(), left: vec![0.0; core.nrows()], right: vec![0.0; core.nrows()] }
    }

    /// uMuᵀ.
    fn look(&mut self, row: &[f64]) -> f64 {
        self.right.fill(0.0);
        for (at, left) in self.left.iter_mut().enumerate() {
            *left = simd::dot(self.core.row(at), row);
            simd::add_scaled(&mut self.right, row[at], self.core.row(at));
        }
        simd::dot(&self.left, row)
    }

    /// Eliminates that row. The pivot is its probability, less 1 if its item is out.
    fn decide(&mut self, pivot: f64) {
        for (at, left) in self.left.iter().enumerate() {
            simd::add_scaled(self.core.row_mut(at), -left / pivot, &self.right);
        }
    }
}
