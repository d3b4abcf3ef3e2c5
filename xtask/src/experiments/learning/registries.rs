//! Full kernels and recommendations on the Amazon baby registries.

use anyhow::Result;
use dpp_learn::{Evaluate, Kind, Learn};
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;

use super::{compare, read};
use crate::data::REGISTRIES;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "learning-registries",
    summary: "Fits full kernels to four categories of baby registries, by L-BFGS and by 300 steps of \
              Picard, and scores them on the fixed test splits; then ranks hidden items of apparel. \
              No basket is empty, which explains much of any gain over independent items.",
    data: &REGISTRIES,
    run,
};

/// Each category, with the test log-likelihood to reach.
const BOUNDS: [(&str, f64); 4] =
    [("apparel", -9.87), ("carseats", -4.70), ("furniture", -4.33), ("safety", -4.25)];

fn run(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let (learn, evaluate) = (Learn::new().seed(rng.random()), Evaluate::new().seed(rng.random()));
    let (mut outcome, mut ranks) = (Outcome::default(), None);
    let [mut full, mut picard, mut non_empty] = [(); 3].map(|()| Vec::new());
    for ((name, bound), files) in BOUNDS.into_iter().zip(files.chunks(2)) {
        let (train, test) = (read(&files[0])?, read(&files[1])?);
        let score = |learn: Learn<'_>| evaluate.run(&learn.fit(&train)?.model, &train, &test);
        let found = score(learn.kind(Kind::Full))?;
        let published = score(learn.kind(Kind::Picard).max_iterations(300))?.log_likelihood;
        let reaches = |who: &str, value| {
            Claim::at_least(format!("On {name}, {who}: test log-likelihood"), value, bound)
        };
        outcome.claim(reaches("the full kernel", found.log_likelihood));
        outcome.control(reaches("300 steps of Picard", published));
        outcome.note(format!(
            "On {name}, the full kernel scores {:.4} and Picard {published:.3}; independent items score \
             {:.3}, and {:.3} given that no basket is empty.",
            found.log_likelihood, found.independent, found.independent_non_empty
        ));
        outcome.record(
            &format!("{name}, independent and Picard"),
            3,
            [found.independent, published],
        );
        full.push((name, found.log_likelihood - found.independent));
        picard.push((name, published - found.independent));
        non_empty.push((name, found.independent_non_empty - found.independent));
        if ranks.is_none() {
            ranks = Some(compare(name, true, &score(learn)?, &found, &mut outcome)?);
        }
    }
    let gains = Panel::new("Test likelihood", "category", "nats a basket above independent items")
        .bars("Picard, 300 steps", picard)
        .bars("independent, never empty", non_empty)
        .bars("L-BFGS", full);
    outcome
        .figure(ranks.into_iter().fold(Figure::new("Baby registries").panel(gains), Figure::panel));
    Ok(outcome)
}
