//! What learning against negative examples gains, and what it costs.

use anyhow::Result;
use dpp_learn::{Baskets, Learn, Negatives};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;

use super::catalogue::{Catalogue, ITEMS, log_likelihood};
use crate::inputs::generate::uniform_subset;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "learning-negatives",
    summary: "Fits 300 baskets of 40 items against each kind of negative. The margin is how much \
              likelier a held-out basket is than a uniformly random set of its size.",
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
    let sizes = test.iter().flat_map(|(set, count)| vec![set.len(); count as usize]);
    let random = Baskets::new(ITEMS, sizes.map(|size| uniform_subset(ITEMS, size, rng)))?;
    let learn = Learn::new().rank(4).max_iterations(100);
    let scores = |learn: Learn<'_>, negatives, weight| {
        let kernel = learn.fit_contrastive(&train, negatives, weight)?.model.to_matrix()?;
        let held_out = log_likelihood(&kernel, &test);
        anyhow::Ok((held_out - log_likelihood(&kernel, &random), held_out))
    };

    let mut outcome = Outcome::default();
    let panel = |title, axis| Panel::new(title, "weight of the negatives", axis);
    let mut margins = panel("Baskets over random sets", "margin, in nats");
    let mut fits = panel("Held-out likelihood", "nats a basket");
    let seeded = learn.seed(rng.random());
    let (plain, plain_fit) = scores(seeded, Negatives::Popular, 0.0)?;
    let widens = |who: &str, margin: f64| {
        let sentence = format!("{who} widen the margin: ratio to that of plain likelihood");
        Claim::at_least(sentence, margin / plain, 1.2)
    };
    for (name, negatives) in KINDS {
        let runs: Vec<_> =
            WEIGHTS.iter().map(|&weight| scores(seeded, negatives, weight)).try_collect()?;
        let (margin, fit) = runs[WEIGHTS.len() - 1];
        outcome.claim(widens(&format!("At weight 4, {name} negatives"), margin));
        outcome.note(format!(
            "They change the held-out likelihood by {:+.2} nats a basket.",
            fit - plain_fit
        ));
        margins = margins.line(name, WEIGHTS.into_iter().zip(runs.iter().map(|run| run.0)));
        fits = fits.line(name, WEIGHTS.into_iter().zip(runs.iter().map(|run| run.1)));
    }
    let (restarted, _) = scores(learn.seed(rng.random()), Negatives::Popular, 0.0)?;
    outcome.control(widens("Other starts, with no negatives,", restarted));
    outcome.record("trace of the planted kernel", 4, [catalogue.kernel.trace()]);
    let figure = Figure::new("Negatives sharpen the contrast, at a cost in likelihood");
    outcome.figure(figure.panel(margins).panel(fits));
    Ok(outcome)
}
