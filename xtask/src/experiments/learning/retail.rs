//! Recommendations from a supermarket's baskets.

use anyhow::Result;
use dpp_learn::{Evaluate, Kind, Learn};
use latentia_io::plot::Figure;
use rand::RngExt;

use super::{compare, read};
use crate::data::RETAIL;
use crate::repro::{Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "learning-retail",
    summary: "Fits the default kind and a symmetric low-rank one to four fifths of 88,162 baskets \
              of 16,470 items, and ranks items hidden from the other fifth.",
    data: &[RETAIL],
    run,
};

fn run(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let (train, test) = read(&files[0])?.split(0.2, rng.random())?;
    let (learn, evaluate) = (Learn::new().seed(rng.random()), Evaluate::new().seed(rng.random()));
    let score = |learn: Learn<'_>| evaluate.run(&learn.fit(&train)?.model, &train, &test);
    let mut outcome = Outcome::default();
    let panel =
        compare("retail", false, &score(learn)?, &score(learn.kind(Kind::LowRank))?, &mut outcome)?;
    outcome.figure(Figure::new("Retail baskets").panel(panel));
    Ok(outcome)
}
