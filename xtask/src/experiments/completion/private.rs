//! The bias that private variances give to stitching.

use anyhow::Result;
use latentia_io::plot::{Figure, Panel};
use spsd_complete::Complete;

use super::ERROR_AXIS;
use crate::experiments::series::{Curve, heights, highest, sweep};
use crate::inputs::chain::{Chain, factor_model, published};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "completion-private",
    summary: "Completes exact blocks (6 of 30, overlap 10) of a matrix of rank 5 plus a diagonal. \
              The shared variance is 5 on average. The published algorithm is told the rank, and \
              the default is not. Each point is a median of 5 matrices.",
    data: &[],
    run,
};

const CHAIN: Chain = Chain { blocks: 6, size: 30, overlap: 10 };
const RANK: usize = 5;
const TRIALS: usize = 5;
const VARIANCES: [f64; 5] = [0.5, 1.0, 2.0, 5.0, 10.0];
const BOUND: f64 = 0.02;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let [stitched, default] = sweep(&VARIANCES, TRIALS, |variance| {
        let truth = factor_model(CHAIN.variables(), RANK, variance, rng)?;
        let observed = CHAIN.exact(&truth);
        let error =
            |settings| anyhow::Ok(CHAIN.error(&CHAIN.complete(settings, &observed)?, &truth));
        Ok([error(published().rank(RANK))?, error(Complete::new())?])
    })?;

    let is_unbiased = |who: &str, curve: &Curve| {
        Claim::at_most(
            format!("{who} is not misled by private variances: largest error"),
            highest(curve),
            BOUND,
        )
    };
    let mut outcome = Outcome::default();
    outcome.claim(is_unbiased("The default", &default));
    outcome.control(is_unbiased("The published algorithm", &stitched));
    // The default's error is only where its search stopped, which differs between CPUs.
    outcome.record("published error", 2, heights(&stitched));

    let panel =
        Panel::new("Exact blocks of rank 5 plus a diagonal", "mean private variance", ERROR_AXIS)
            .line("published", stitched)
            .line("default", default)
            .dashed("bound", VARIANCES.map(|variance| (variance, BOUND)))
            .log_y();
    outcome.figure(Figure::new("Private variances bias the published algorithm").panel(panel));
    Ok(outcome)
}
