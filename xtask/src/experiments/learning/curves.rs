//! How fast each method climbs the likelihood.

use anyhow::Result;
use dpp_learn::{Kind, Learn, Model};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;

use super::{Law, planted};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "learning-curves",
    summary: "Fits a full kernel, with no penalty, to 5,000 baskets of a planted DPP on 12 items. \
              Picard and EM share a start. A step of EM takes about three passes over the baskets, \
              and a step of the others about one.",
    data: &[],
    run,
};

const STEPS: [usize; 7] = [1, 4, 16, 32, 64, 256, 1500];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let kernel = planted(12, 3, rng) * 0.4;
    let baskets = Law::new(&kernel, 1.0).draw(5_000, rng)?;
    let learn = Learn::new().penalty(0.0).tolerance(0.0).seed(rng.random());
    let curve = |kind| -> Result<Vec<f64>> {
        let at = |&steps| Ok(learn.kind(kind).max_iterations(steps).fit(&baskets)?.log_likelihood);
        STEPS.iter().map(at).collect()
    };
    let [picard, em, lbfgs] = [curve(Kind::Picard)?, curve(Kind::Em)?, curve(Kind::Full)?];
    let truth = Model::from_kernel(&kernel)?.log_likelihood(&baskets)?;
    let independent = Model::independent(&baskets).log_likelihood(&baskets)?;
    let moments = learn.kind(Kind::Moments).fit(&baskets)?.log_likelihood;

    let mut outcome = Outcome::default();
    for (name, curve) in [("Picard", &picard), ("EM", &em)] {
        let fall = curve.iter().tuple_windows().map(|(a, b)| a - b).fold(f64::MIN, f64::max);
        outcome.claim(Claim::at_most(format!("{name} never falls: largest fall"), fall, 1e-12));
    }
    let explains = |name: &str, value: f64| {
        let sentence =
            format!("{name} finds the planted kernel's gain over independent items: share");
        Claim::at_least(sentence, (value - independent) / (truth - independent), 0.8)
    };
    for (name, curve) in [("Picard", &picard), ("EM", &em), ("L-BFGS", &lbfgs)] {
        outcome.claim(explains(name, curve[STEPS.len() - 1]));
    }
    outcome.control(explains("One step of Picard", picard[0]));
    let lead = lbfgs[2] - picard[2];
    outcome.claim(Claim::at_least("After 16 steps L-BFGS leads Picard: nats a basket", lead, 0.0));
    outcome.record("Picard", 3, picard.iter().copied());
    outcome.record("planted and independent", 5, [truth, independent]);

    let along = |values: Vec<f64>| STEPS.map(|steps| steps as f64).into_iter().zip(values);
    let level = |value| along(vec![value; STEPS.len()]);
    let panel = Panel::new("Training likelihood", "steps", "mean log-likelihood of a basket")
        .line("L-BFGS", along(lbfgs))
        .line("EM", along(em))
        .line("Picard", along(picard))
        .dashed("planted kernel", level(truth))
        .dashed("moments", level(moments))
        .dashed("independent items", level(independent))
        .log_x();
    outcome.figure(Figure::new("Learning curves by method").panel(panel));
    Ok(outcome)
}
