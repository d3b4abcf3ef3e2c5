//! What learning against negative examples gains, and what it costs.

use anyhow::Result;
use dpp_learn::{Learn, Negatives};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;
use rand::seq::index::sample_weighted;
use statrs::statistics::Statistics;

use super::catalogue::{Catalogue, ITEMS, log_likelihood};

use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::oracle::minor;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "learning-negatives",
    summary: "Fits 300 baskets of 40 items against each kind of negative. The contrast is the \
              logistic loss of telling a training basket from a set of its size that is drawn by \
              popularity. The likelihood is that of 2,000 other baskets.",
    data: &[],
    run,
};

const WEIGHTS: [f64; 3] = [0.0, 1.0, 4.0];
const KINDS: [(&str, Negatives); 3] = [
    ("dynamic", Negatives::Dynamic),
    ("explicit", Negatives::Explicit),
    ("popular", Negatives::Popular),
];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let catalogue = Catalogue::new(rng);
    let (train, test) = (catalogue.draw(300, rng)?, catalogue.draw(2_000, rng)?);
    let (counts, mut rivals) = (train.item_counts(), Vec::new());
    for ((basket, count), _) in train.iter().cartesian_product(0..10) {
        for _ in (0..count as usize).filter(|_| basket.len() > 1) {
            let rival = sample_weighted(rng, ITEMS, |item| counts[item], basket.len())?;
            rivals.push((basket, rival.into_vec()));
        }
    }
    let learn = Learn::new().rank(4).max_iterations(100);
    let scores = |learn: Learn<'_>, negatives, weight| {
        let kernel = learn.fit_contrastive(&train, negatives, weight)?.model.to_matrix()?;
        let odds = rivals.iter().map(|(own, rival)| minor(&kernel, rival) / minor(&kernel, own));
        anyhow::Ok([odds.map(f64::ln_1p).mean(), log_likelihood(&kernel, &test)])
    };

    let mut outcome = Outcome::default();
    let panel = |title, axis| Panel::new(title, "weight of the negatives", axis);
    let mut losses = panel("Contrast in training", "logistic loss");
    let mut fits = panel("Held-out likelihood", "nats a basket");
    let seeded = learn.seed(rng.random());
    let [plain_loss, plain_fit] = scores(seeded, Negatives::Popular, 0.0)?;
    let sharpens = |who: &str, loss: f64| {
        let sentence = format!("{who} sharpen the contrast: loss over that of plain likelihood");
        Claim::at_most(sentence, loss / plain_loss, 0.95)
    };
    for (name, negatives) in KINDS {
        let runs: Vec<_> =
            WEIGHTS.iter().map(|&weight| scores(seeded, negatives, weight)).try_collect()?;
        let [loss, fit] = runs[WEIGHTS.len() - 1];
        if name == "popular" {
            outcome.claim(sharpens("At weight 4, popular negatives", loss));
        }
        outcome.note(format!(
            "At weight 4, {name} negatives change the held-out likelihood by {:+.2} nats a basket.",
            fit - plain_fit
        ));
        losses = losses.line(name, WEIGHTS.into_iter().zip(runs.iter().map(|run| run[0])));
        fits = fits.line(name, WEIGHTS.into_iter().zip(runs.iter().map(|run| run[1])));
    }
    let [restarted, _] = scores(learn.seed(rng.random()), Negatives::Popular, 0.0)?;
    outcome.control(sharpens("Other starts, with no negatives,", restarted));
    outcome.record("trace of the planted kernel", 4, [catalogue.kernel.trace()]);
    let figure = Figure::new("Negatives sharpen the contrast, but do little for held-out baskets");
    outcome.figure(figure.panel(losses).panel(fits));
    Ok(outcome)
}
