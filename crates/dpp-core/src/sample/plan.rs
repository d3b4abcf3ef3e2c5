//! Chooses a sampler.

use std::sync::Arc;

use super::elimination::MarginalLdl;
use super::planner::Planner;
use super::projection::Projection;
use super::{Engine, Method};
use crate::process::Law;
use crate::spectrum::Route;
use crate::{Dpp, Error};

/// Up to this many items, a spectrum takes about a millisecond.
const SMALL: usize = 128;

pub(super) type Planned<'a> = (Method, Box<dyn Engine + 'a>);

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
