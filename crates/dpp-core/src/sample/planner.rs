//! The cost model, and the set-up of the samplers that need no spectrum.

use std::sync::Arc;

use linalg_core::checks::check_memory;
use linalg_core::logistic;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::elimination::LikelihoodLdl;
use super::intermediate::{Intermediate, LARGEST_POOL, pool_for};
use super::plan::Planned;
use super::{Engine, Method, reach};
use crate::process::{Factorized, Likelihood};
use crate::spectrum::{Outline, Sketch, log_scale_for_size};
use crate::{Dpp, Error};

/// Multiply-adds that take about a quarter of an hour.
const OUT_OF_REACH: f64 = 5e13;
/// The most to spend on one refinement of the sketch.
const SKETCH_BUDGET: f64 = OUT_OF_REACH / 20.0;
/// Before a refinement that costs more, it pays to look whether any sampler could serve.
const WORTH_A_PROBE: f64 = 1e10;

/// Sets up the samplers that need no spectrum. They draw sets of free size, so for a k-DPP the
/// kernel is scaled to make k likely. Any scale gives the exact law, so a sketch may guess it, and
/// pilot draws with a fixed seed may mend the guess.
pub(super) struct Planner<'k, 'a> {
    dpp: &'k Dpp<'a>,
    kernel: &'k Arc<Likelihood<'a>>,
    /// The logarithm of what multiplies the kernel in its unit, at free size.
    log_factor: f64,
    draws: usize,
    sketch: Sketch<'k, 'a>,
    outline: Outline,
}

impl<'k, 'a> Planner<'k, 'a> {
    pub(super) fn new(
        dpp: &'k Dpp<'a>,
        kernel: &'k Arc<Likelihood<'a>>,
        log_scale: f64,
        draws: usize,
    ) -> Result<Self, Error> {
        let mut sketch = Sketch::new(kernel);
        if let Some(size) =
            dpp.open_size().filter(|&size| check_memory(kernel.scales.len(), 4 * size, "").is_err())
        {
            return Err(Error::Intractable { size, items: kernel.open.len() });
        }
        sketch.grow(32 + 2 * dpp.open_size().unwrap_or(0), dpp.progress)?;
        if let Some(size) = dpp.open_size().filter(|&size| size > sketch.rank()) {
            return Err(Error::RankExceeded {
                size: size + dpp.given.len(),
                rank: sketch.rank() + dpp.given.len(),
            });
        }
        Ok(Self {
            dpp,
            kernel,
            log_factor: kernel.log_unit + log_scale,
            draws,
            outline: Outline::new(&sketch)?,
            sketch,
        })
    }

    /// The sampler that should finish first, or `None` for one that uses the spectrum. Costs are
    /// in multiply-adds at the speed of a matrix product.
    pub(super) fn cheapest(&mut self) -> Result<Option<Planned<'a>>, Error> {
        let (open, entry) = (self.kernel.open.len(), self.kernel.gram().entry_cost() as f64);
        let items = open as f64;
        let tries = self
            .dpp
            .open_size()
            .map_or(self.draws as f64, |size| 3.0 + self.draws as f64 * 2.0 * (size as f64).sqrt());
        let if_it_fits = |copies: usize, cost: f64| {
            if check_memory(open, copies * open, "").is_ok() { cost } else { f64::INFINITY }
        };

        let mut is_probed = false;
        loop {
            let size = self.likely_size();
            let by_ldl = if_it_fits(
                1,
                items * items * (items / 5.0 + entry)
                    + tries * LikelihoodLdl::draw_cost(items, size),
            );
            let by_dense_spectrum =
                if_it_fits(5, 5.0 * items.powi(3) + self.draws as f64 * 16.0 * size.powi(3));
            let pool = pool_for(size) + size;
            let by_intermediate =
                (1.0 + 10.0 * tries) * (pool.powi(3) / 4.0 + pool * pool * (entry + 200.0) + 1e6);
            let least = by_intermediate.min(by_ldl).min(by_dense_spectrum);
            if self.sketch.is_complete() && self.sketching_cost(2 * self.sketch.rank()) < least {
                return Ok(None);
            }
            let is_too_large = by_ldl.min(by_dense_spectrum) > OUT_OF_REACH;
            if is_too_large
                && !is_probed
                && self.sketching_cost(2 * self.sketch.rank()) > WORTH_A_PROBE
            {
                if self.is_hopeless()? {
                    return Err(Error::Intractable { size: size.round() as usize, items: open });
                }
                is_probed = true;
            }
            // A finer sketch may show a low rank, or a smaller size.
            if self.refine_sketch(SKETCH_BUDGET.min(least / 4.0))? {
                continue;
            }
            if least == by_intermediate.min(OUT_OF_REACH)
                && let Some(planned) =
                    self.intermediate(by_ldl.min(by_dense_spectrum).min(OUT_OF_REACH))?
            {
                return Ok(Some(planned));
            }
            if is_too_large && !self.sketch.is_complete() {
                return Err(Error::Intractable { size: size.round() as usize, items: open });
            }
            return if by_ldl < by_dense_spectrum { self.ldl() } else { Ok(None) };
        }
    }

    /// Whether the set is too large for the intermediate sampler, and the rank for any sketch.
    fn is_hopeless(&self) -> Result<bool, Error> {
        let (factor, progress) = (self.log_factor.exp(), self.dpp.progress);
        let size = match self.dpp.open_size() {
            _ if self.sketch.is_complete() => return Ok(false),
            Some(size) => size as f64,
            None if self.kernel.keeps_identity(factor) => {
                reach::least_size(self.kernel, factor, progress)?
            }
            None => f64::INFINITY,
        };
        let mut rank = self.sketch.rank();
        while self.can_sketch(2 * rank, SKETCH_BUDGET) {
            rank *= 2;
        }
        Ok(pool_for(size) > LARGEST_POOL && reach::has_rank_above(self.kernel, rank, progress)?)
    }

    pub(super) fn ldl(&self) -> Result<Option<Planned<'a>>, Error> {
        let engine = self.tuned(|factor, _| {
            let (items, matrix) = self.kernel.matrix(factor, self.dpp.progress)?;
            Ok(Factorized::new(items, matrix, self.dpp.progress)?.map(LikelihoodLdl))
        })?;
        Ok(engine.map(|engine| (Method::Ldl, Box::new(engine) as _)))
    }

    /// Refines the sketch, for at most `budget` a step, until proposals are accepted often.
    pub(super) fn intermediate(&mut self, budget: f64) -> Result<Option<Planned<'a>>, Error> {
        loop {
            if let Some(engine) = self.tuned(|factor, pilot| {
                Intermediate::new(self.kernel, &self.outline, factor, pilot)
            })? {
                return Ok(Some((Method::Intermediate, Box::new(engine))));
            }
            if !self.refine_sketch(budget)? {
                return Ok(None);
            }
        }
    }

    /// Builds an engine for the kernel times a factor; for a k-DPP, one under which k is likely.
    fn tuned<E: Engine>(
        &self,
        build: impl Fn(f64, &mut ChaCha8Rng) -> Result<Option<E>, Error>,
    ) -> Result<Option<E>, Error> {
        let mut pilot = ChaCha8Rng::seed_from_u64(0);
        let build = |log_factor: f64, pilot: &mut ChaCha8Rng| {
            if self.kernel.keeps_identity(log_factor.exp()) {
                build(log_factor.exp(), pilot)
            } else {
                Ok(None)
            }
        };
        let Some(size) = self.dpp.open_size() else {
            return build(self.log_factor, &mut pilot);
        };
        let log_values = self.outline.log_values();
        let mut target = size as f64;
        for _ in 0..5 {
            target = target.min(log_values.len() as f64 - 0.3);
            let Some(engine) = build(log_scale_for_size(&log_values, target), &mut pilot)? else {
                break;
            };
            // The law of the size is log-concave, so one between two that occurred is not rare.
            let mut sizes = Vec::new();
            while sizes.len() < 8 {
                self.dpp.progress.report("tuning", sizes.len(), 8)?;
                sizes.push(engine.draw(&mut pilot, self.dpp.progress)?.len());
                if sizes.iter().any(|&drawn| drawn <= size)
                    && sizes.iter().any(|&drawn| drawn >= size)
                {
                    return Ok(Some(engine));
                }
            }
            target *= size as f64 / (sizes.iter().sum::<usize>() as f64 / 8.0).max(0.5);
        }
        Ok(None)
    }

    fn likely_size(&self) -> f64 {
        match self.dpp.open_size() {
            Some(size) => size as f64,
            None => self
                .outline
                .log_values()
                .iter()
                .map(|value| logistic(value + self.log_factor))
                .sum(),
        }
    }

    fn can_sketch(&self, rank: usize, budget: f64) -> bool {
        check_memory(self.kernel.scales.len(), 4 * rank, "").is_ok()
            && self.sketching_cost(rank) <= budget
    }

    fn sketching_cost(&self, rank: usize) -> f64 {
        let rank = rank as f64;
        self.kernel.open.len() as f64
            * rank
            * (4.0 * rank + 4.0 * self.kernel.gram().entry_cost() as f64)
            + 8.0 * rank.powi(3)
    }

    /// Doubles the sketch's rank if there is more to gain and `budget` and memory allow.
    fn refine_sketch(&mut self, budget: f64) -> Result<bool, Error> {
        let rank = 2 * self.sketch.rank();
        if self.sketch.is_complete() || !self.can_sketch(rank, budget) {
            return Ok(false);
        }
        self.sketch.grow(rank, self.dpp.progress)?;
        self.outline = Outline::new(&self.sketch)?;
        Ok(true)
    }
}
