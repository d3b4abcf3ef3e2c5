//! How the error of stitching grows with noise.

use anyhow::Result;
use latentia_io::plot::{Figure, Panel};

use super::ERROR_AXIS;
use crate::experiments::series::{Curve, heights, log_slope, sweep};
use crate::inputs::chain::{Chain, factor_model, published};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "completion-noise",
    summary: "Adds noise to each entry of 10 blocks of 30, overlap 10, from a matrix of rank 5, and \
              completes it by the published algorithm. Each point is a median of 15 matrices.",
    data: &[],
    run,
};

const CHAIN: Chain = Chain { blocks: 10, size: 30, overlap: 10 };
const RANK: usize = 5;
const TRIALS: usize = 15;
const DEVIATIONS: [f64; 6] = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let [right, too_low] = sweep(&DEVIATIONS, TRIALS, |deviation| {
        let truth = factor_model(CHAIN.variables(), RANK, 0.0, rng)?;
        let observed = CHAIN.noisy(&truth, deviation, rng);
        let error = |rank| {
            anyhow::Ok(CHAIN.error(&CHAIN.complete(published().rank(rank), &observed)?, &truth))
        };
        Ok([error(RANK)?, error(RANK - 1)?])
    })?;

    let is_linear = |rank: &str, curve: &Curve| {
        let sentence =
            format!("At {rank} the error is linear in the noise: distance of the slope from 1");
        Claim::at_most(sentence, (log_slope(curve) - 1.0).abs(), 0.05)
    };
    let mut outcome = Outcome::default();
    outcome.claim(is_linear("the true rank", &right));
    outcome.control(is_linear("too low a rank", &too_low));
    outcome.record("error", 2, heights(&right));
    outcome.record("slope", 3, [log_slope(&right)]);

    let panel =
        Panel::new("The published algorithm", "standard deviation of the noise", ERROR_AXIS)
            .line(format!("true rank: slope {:.3}", log_slope(&right)), right)
            .dashed("rank too low by one", too_low)
            .log_x()
            .log_y();
    outcome.figure(Figure::new("The error is linear in the noise").panel(panel));
    Ok(outcome)
}
