//! The cost model, and the set-up of the samplers that need no spectrum.

use std::sync::Arc;

use linalg_core::logistic;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::elimination::LikelihoodLdl;
use super::intermediate::{Intermediate, pool_for};
use super::plan::Planned;
use super::reach::{self, OUT_OF_REACH, SKETCH_BUDGET, fits};
use super::{Engine, Method};
use crate::process::{Factorized, Likelihood};
use crate::spectrum::{Outline, Sketch, log_scale_for_size};
use crate::{Dpp, Error};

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
        let (items, rank) = (kernel.open.len(), 32 + 2 * dpp.open_size().unwrap_or(0));
        if let Some(size) = dpp.open_size()
            && (!fits(kernel.scales.len(), 4 * size)
                || (!fits(items, items)
                    && reach::is_hopeless(kernel, size as f64, rank, dpp.progress)?))
        {
            return Err(Error::Intractable { size, items });
        }
        let mut sketch = Sketch::new(kernel);
        sketch.grow(rank, dpp.progress)?;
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
        let if_it_fits =
            |copies: usize, cost: f64| if fits(open, copies * open) { cost } else { f64::INFINITY };

        // A fixed size was probed before the first sketch.
        let mut is_probed = self.dpp.open_size().is_some();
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
            let by_finer_sketch = reach::sketching_cost(self.kernel, 2 * self.sketch.rank());
            if self.sketch.is_complete() && by_finer_sketch < least {
                return Ok(None);
            }
            let is_too_large = by_ldl.min(by_dense_spectrum) > OUT_OF_REACH;
            let refusal = Error::Intractable { size: size.round() as usize, items: open };
            if is_too_large
                && !is_probed
                && !self.sketch.is_complete()
                && by_finer_sketch > WORTH_A_PROBE
            {
                let (kernel, progress) = (self.kernel, self.dpp.progress);
                let least_size = reach::least_size(kernel, self.log_factor.exp(), progress)?;
                if reach::is_hopeless(kernel, least_size, self.sketch.rank(), progress)? {
                    return Err(refusal);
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
                return Err(refusal);
            }
            return if by_ldl < by_dense_spectrum { self.ldl() } else { Ok(None) };
        }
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

    /// Doubles the sketch's rank if there is more to gain and `budget` and memory allow.
    fn refine_sketch(&mut self, budget: f64) -> Result<bool, Error> {
        let rank = 2 * self.sketch.rank();
        if self.sketch.is_complete() || !reach::can_sketch(self.kernel, rank, budget) {
            return Ok(false);
        }
        self.sketch.grow(rank, self.dpp.progress)?;
        self.outline = Outline::new(&self.sketch)?;
        Ok(true)
    }
}
