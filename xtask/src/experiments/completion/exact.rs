//! Exact recovery of noiseless matrices, and where it ends.

use anyhow::Result;
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use rand::Rng;
use spsd_complete::{Complete, Covariance, Error};

use super::ERROR_AXIS;
use crate::experiments::series::{highest, medians, sweep};
use crate::inputs::chain::{Chain, factor_model, published};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "completion-exact",
    summary: "Completes noiseless matrices of each rank from 4 blocks of 30, five times by the \
              published algorithm at that rank and five by the default with no rank given. Then \
              scales matrices of rank 5 by 1e-24 to 1e12.",
    data: &[],
    run,
};

const EXACT: f64 = 1e-9;
const OVERLAPS: [usize; 3] = [5, 10, 15];
const LARGEST_RANK: usize = 18;
const TRIALS: usize = 5;
const CHAIN: Chain = Chain { blocks: 4, size: 30, overlap: 10 };
const SCALES: [f64; 7] = [1e-24, 1e-18, 1e-12, 1e-6, 1.0, 1e6, 1e12];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let mut by_rank = Panel::new("Up to rank = overlap", "rank", "share recovered exactly");
    let (mut within, mut past) = (Vec::new(), Vec::new());
    for overlap in OVERLAPS {
        let mut shares = Vec::new();
        for rank in 1..=LARGEST_RANK {
            let errors = attempts(Chain { overlap, ..CHAIN }, rank, rng)?;
            let exact = errors.iter().flatten().filter(|&&error| error < EXACT).count();
            shares.push((rank as f64, exact as f64 / errors.len() as f64));
            if rank <= overlap { &mut within } else { &mut past }.extend(errors);
        }
        outcome.record(&format!("share, overlap {overlap}"), 2, shares.iter().map(|one| one.1));
        by_rank = by_rank.line(format!("overlap {overlap}"), shares);
    }

    let [stitched, default] = sweep(&SCALES, 1, |scale| {
        let unit = factor_model(CHAIN.variables(), 5, 0.0, rng)?;
        let truth =
            Covariance::new(unit.factor() * scale.sqrt(), unit.private_variances() * scale)?;
        let observed = CHAIN.exact(&truth);
        let fits = [
            CHAIN.complete(published().rank(5), &observed)?,
            CHAIN.complete(Complete::new(), &observed)?,
        ];
        Ok(fits.map(|fit| CHAIN.error(&fit, &truth)))
    })?;
    let [truncated] = medians(TRIALS, || {
        let truth = factor_model(CHAIN.variables(), CHAIN.overlap + 1, 0.0, rng)?;
        let fit = CHAIN.complete(published().rank(CHAIN.overlap), &CHAIN.exact(&truth))?;
        Ok([CHAIN.error(&fit, &truth)])
    })?;

    let is_exact =
        |what: &str, error| Claim::at_most(format!("{what} is exact: largest error"), error, EXACT);
    // A refusal counts as an infinite error.
    let largest = within.iter().map(|error| error.unwrap_or(f64::INFINITY)).fold(0.0, f64::max);
    outcome.claim(is_exact("Recovery up to rank = overlap", largest));
    outcome.claim(Claim::at_most(
        "Past it the library refuses: matrices returned",
        past.iter().flatten().count() as f64,
        0.0,
    ));
    outcome.claim(is_exact("At every scale the published algorithm", highest(&stitched)));
    outcome.claim(is_exact("At every scale the default", highest(&default)));
    outcome.control(is_exact("Dropping one direction to suit the overlap", truncated));

    let by_scale = Panel::new("At any scale", "scale of the matrix", ERROR_AXIS)
        .line("published", stitched)
        .line("default", default)
        .dashed("bound", SCALES.map(|scale| (scale, EXACT)))
        .log_x()
        .log_y();
    outcome.figure(
        Figure::new("Noiseless blocks are completed exactly, or refused")
            .panel(by_rank)
            .panel(by_scale),
    );
    Ok(outcome)
}

/// The errors of both methods on random matrices, with `None` for a refusal.
fn attempts(chain: Chain, rank: usize, rng: &mut impl Rng) -> Result<Vec<Option<f64>>> {
    let attempt = |settings| {
        let truth = factor_model(chain.variables(), rank, 0.0, rng)?;
        match chain.complete(settings, &chain.exact(&truth)) {
            Err(Error::Unrecoverable(_)) => Ok(None),
            fit => Ok(Some(chain.error(&fit?, &truth))),
        }
    };
    [published().rank(rank), Complete::new()].repeat(TRIALS).into_iter().map(attempt).try_collect()
}
