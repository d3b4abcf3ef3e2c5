//! Chooses a sampler, and sets it up.

use std::sync::Arc;

use linalg_core::checks::check_memory;
use linalg_core::logistic;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::elimination::{LikelihoodLdl, MarginalLdl};
use super::intermediate::{Intermediate, pool_for};
use super::projection::Projection;
use super::{Engine, Method};
use crate::process::{Factorized, Law, Likelihood};
use crate::spectrum::{Outline, Route, Sketch, log_scale_for_size};
use crate::{Dpp, Error};

/// Up to this many items, a spectrum takes about a millisecond.
const SMALL: usize = 128;
/// Multiply-adds that take about a quarter of an hour.
const OUT_OF_REACH: f64 = 5e13;

type Planned<'a> = (Method, Box<dyn Engine + 'a>);

pub(super) fn choose<'a>(
    dpp: &Dpp<'a>,
    method: Method,
    draws: usize,
) -> Result<Planned<'a>, Error> {
    let unsuited = |reason| Error::Unsuited { method, reason };
    let size = dpp.open_size();
    match (&dpp.law, method) {
        (_, Method::Spectral) => {
            Ok((method, Box::new(Projection::new(dpp.mixture(Route::Primal)?))))
        }
        (_, Method::AcceptReject) => {
            Ok((method, Box::new(Projection::new(dpp.mixture(Route::Best)?).with_proposals())))
        }
        (Law::Likelihood { .. }, Method::Dual) => {
            Ok((method, Box::new(Projection::new(dpp.mixture(Route::Dual)?))))
        }
        (Law::Marginal(marginal), Method::Ldl | Method::Auto)
            if size.is_none() && (method == Method::Ldl || draws <= 32) =>
        {
            Ok((Method::Ldl, Box::new(MarginalLdl(Arc::clone(marginal)))))
        }
        (Law::Marginal(_), Method::Auto) => by_spectrum(dpp),
        (Law::Marginal(_), _) => Err(unsuited("it needs a likelihood kernel")),
        (Law::Likelihood { kernel, .. }, _) if kernel.open.is_empty() || size == Some(0) => {
            by_spectrum(dpp)
        }
        (Law::Likelihood { kernel, .. }, Method::Auto)
            if kernel.gram().feature_count().is_some() || kernel.open.len() <= SMALL =>
        {
            by_spectrum(dpp)
        }
        (Law::Likelihood { kernel, log_scale }, _) => {
            let mut planner = Planner::new(dpp, kernel, *log_scale, draws)?;
            let planned = match method {
                Method::Ldl => planner.ldl()?,
                Method::Intermediate => planner.intermediate(f64::INFINITY)?,
                _ => return planner.cheapest()?.map_or_else(|| by_spectrum(dpp), Ok),
            };
            planned
                .ok_or_else(|| unsuited("the kernel's scale or the set's size is too large for it"))
        }
    }
}

fn by_spectrum<'a>(dpp: &Dpp<'a>) -> Result<Planned<'a>, Error> {
    let projection = Projection::new(dpp.mixture(Route::Best)?);
    if projection.favours_proposals() {
        return Ok((Method::AcceptReject, Box::new(projection.with_proposals())));
    }
    let is_dual = matches!(&dpp.law, Law::Likelihood { kernel, .. } if kernel.gram().feature_count().is_some_and(|count| count <= kernel.open.len()));
    Ok((if is_dual { Method::Dual } else { Method::Spectral }, Box::new(projection)))
}

/// Sets up the samplers that need no spectrum. They draw sets of free size, so for a k-DPP the
/// kernel is scaled to make k likely. Any scale gives the exact law, so a sketch may guess it, and
/// pilot draws with a fixed seed may mend the guess.
struct Planner<'k, 'a> {
    dpp: &'k Dpp<'a>,
    kernel: &'k Arc<Likelihood<'a>>,
    /// The logarithm of what multiplies the kernel in its unit, at free size.
    log_factor: f64,
    draws: usize,
    sketch: Sketch<'k, 'a>,
    outline: Outline,
}

impl<'k, 'a> Planner<'k, 'a> {
    fn new(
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
    fn cheapest(&mut self) -> Result<Option<Planned<'a>>, Error> {
        let (open, entry) = (self.kernel.open.len(), self.kernel.gram().entry_cost() as f64);
        let items = open as f64;
        let tries = self
            .dpp
            .open_size()
            .map_or(self.draws as f64, |size| 3.0 + self.draws as f64 * 2.0 * (size as f64).sqrt());
        let if_it_fits = |copies: usize, cost: f64| {
            if check_memory(open, copies * open, "").is_ok() { cost } else { f64::INFINITY }
        };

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
            if self.sketch.is_complete() && self.sketching_cost() < least {
                return Ok(None);
            }
            // A finer sketch may show a low rank, or a smaller size.
            if self.refine_sketch(least.min(OUT_OF_REACH / 5.0) / 4.0)? {
                continue;
            }
            if least == by_intermediate.min(OUT_OF_REACH)
                && let Some(planned) =
                    self.intermediate(by_ldl.min(by_dense_spectrum).min(OUT_OF_REACH))?
            {
                return Ok(Some(planned));
            }
            if by_ldl.min(by_dense_spectrum) > OUT_OF_REACH && !self.sketch.is_complete() {
                return Err(Error::Intractable { size: size.round() as usize, items: open });
            }
            return if by_ldl < by_dense_spectrum { self.ldl() } else { Ok(None) };
        }
    }

    fn ldl(&self) -> Result<Option<Planned<'a>>, Error> {
        let engine = self.tuned(|factor, _| {
            let (items, matrix) = self.kernel.matrix(factor, self.dpp.progress)?;
            Ok(Factorized::new(items, matrix, self.dpp.progress)?.map(LikelihoodLdl))
        })?;
        Ok(engine.map(|engine| (Method::Ldl, Box::new(engine) as _)))
    }

    /// Refines the sketch, for at most `budget` a step, until proposals are accepted often.
    fn intermediate(&mut self, budget: f64) -> Result<Option<Planned<'a>>, Error> {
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
                sizes.push(engine.draw(&mut pilot).len());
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

    /// The cost of a sketch of twice the present rank.
    fn sketching_cost(&self) -> f64 {
        let rank = 2.0 * self.sketch.rank() as f64;
        self.kernel.open.len() as f64
            * rank
            * (4.0 * rank + 4.0 * self.kernel.gram().entry_cost() as f64)
            + 8.0 * rank.powi(3)
    }

    /// Doubles the sketch's rank if there is more to gain and `budget` and memory allow.
    fn refine_sketch(&mut self, budget: f64) -> Result<bool, Error> {
        let rank = 2 * self.sketch.rank();
        let fits = check_memory(self.kernel.scales.len(), 4 * rank, "").is_ok();
        if self.sketch.is_complete() || !fits || self.sketching_cost() > budget {
            return Ok(false);
        }
        self.sketch.grow(rank, self.dpp.progress)?;
        self.outline = Outline::new(&self.sketch)?;
        Ok(true)
    }
}
