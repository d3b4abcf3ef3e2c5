//! A network from features to the kernel, tried on items that no basket held.

use anyhow::Result;
use dpp_learn::{Learn, Model};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::catalogue::{Catalogue, ITEMS, log_likelihood};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "learning-deep",
    summary: "Trains a deep DPP on 2,000 baskets of 40 items, whose kernel follows from two \
              features, and scores it on baskets of 40 other items. The baseline, independent \
              items, is fitted to those very baskets.",
    data: &[],
    run,
};

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let (old, new) = (Catalogue::new(rng), Catalogue::new(rng));
    let (train, test) = (old.draw(2_000, rng)?, new.draw(3_000, rng)?);
    let learn = Learn::new().rank(4).max_iterations(200).seed(rng.random());
    let predict = |features: &DMatrix<f64>| {
        anyhow::Ok(
            learn.fit_deep(&train, features, &[16])?.network.model(&new.features)?.to_matrix()?,
        )
    };
    let mut order = (0..ITEMS).collect_vec();
    order.shuffle(rng);
    let (found, misled) = (predict(&old.features)?, predict(&old.features.select_rows(&order))?);
    let independent = log_likelihood(&Model::independent(&test).to_matrix()?, &test);
    let gain = |kernel| log_likelihood(kernel, &test) - independent;

    let carries_over = |who: &str, kernel| {
        let sentence = format!("{who} predicts new items: share of the planted kernel's gain");
        Claim::at_least(sentence, gain(kernel) / gain(&new.kernel), 0.7)
    };
    let mut outcome = Outcome::default();
    outcome.claim(carries_over("The network", &found));
    outcome.control(carries_over("One trained on shuffled features", &misled));
    outcome.record("trace of the planted kernel", 4, [new.kernel.trace()]);

    order.sort_by(|&a, &b| new.features[(a, 0)].total_cmp(&new.features[(b, 0)]));
    let sizes = |title: &str, kernel: &DMatrix<f64>| {
        let sorted = kernel.select_rows(&order).select_columns(&order).abs();
        Panel::heatmap(title, "new item, by style", "new item, by style", &sorted)
            .colour_range(0.0, new.kernel.max())
    };
    outcome.figure(
        Figure::new("A deep DPP gives the kernel of items that it never saw")
            .panel(sizes("Planted: size of each entry", &new.kernel))
            .panel(sizes("Predicted from the features", &found)),
    );
    Ok(outcome)
}
