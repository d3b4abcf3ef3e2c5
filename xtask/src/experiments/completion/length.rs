//! How the error of stitching builds up along a chain.

use anyhow::Result;
use latentia_io::plot::{Figure, Panel};
use spsd_complete::Error;

use super::ERROR_AXIS;
use crate::experiments::series::{Curve, heights, highest, log_slope, sweep};
use crate::inputs::chain::{Chain, factor_model, published};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "completion-length",
    summary: "Completes ever longer chains of blocks of 30 by the published algorithm, at rank 5 \
              and with noise of 0.1 on each entry. Each point is a median of 15 matrices. A \
              refusal scores 1, as predicting zero would.",
    data: &[],
    run,
};

const RANK: usize = 5;
const NOISE: f64 = 0.1;
const TRIALS: usize = 15;
const LENGTHS: [f64; 6] = [2.0, 4.0, 8.0, 16.0, 32.0, 64.0];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let [narrow, wide] = sweep(&LENGTHS, TRIALS, |length| {
        let mut error = |overlap| {
            let chain = Chain { blocks: length as usize, size: 30, overlap };
            let truth = factor_model(chain.variables(), RANK, 0.0, rng)?;
            match chain.complete(published().rank(RANK), &chain.noisy(&truth, NOISE, rng)) {
                // Among many narrow overlaps, one may be too weak to tell from the noise.
                Err(Error::Unrecoverable(_)) => Ok(1.0),
                fit => fit.map(|fit| chain.error(&fit, &truth)),
            }
        };
        Ok([error(RANK)?, error(2 * RANK)?])
    })?;

    let stays_small = |overlap: &str, curve: &Curve| {
        let sentence =
            format!("With an overlap of {overlap}, 64 blocks stay accurate: largest error");
        Claim::at_most(sentence, highest(curve), 0.12)
    };
    let mut outcome = Outcome::default();
    outcome.claim(stays_small("twice the rank", &wide));
    outcome.claim(Claim::at_most(
        "That error grows more slowly than the root of the length: slope",
        log_slope(&wide),
        0.5,
    ));
    outcome.control(stays_small("just the rank", &narrow));
    outcome.record("error, overlap 10", 2, heights(&wide));
    outcome.record("error, overlap 5", 2, heights(&narrow));

    let root = LENGTHS.map(|length| (length, wide[0].1 * (length / LENGTHS[0]).sqrt()));
    let panel = Panel::new("The published algorithm at rank 5", "blocks in the chain", ERROR_AXIS)
        .line(format!("overlap 10: slope {:.2}", log_slope(&wide)), wide)
        .line("overlap 5", narrow)
        .dashed("slope 0.5", root)
        .log_x()
        .log_y();
    outcome.figure(Figure::new("With overlap to spare, errors build up slowly").panel(panel));
    Ok(outcome)
}
