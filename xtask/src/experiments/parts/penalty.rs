//! The usual way to a sparse autoencoder: an l1 penalty on the code.

use anyhow::Result;
use latentia_io::plot::{Figure, Panel};
use nnsae::{FullGradient, Nnsae, Rule};
use rand::RngExt;

use crate::experiments::series::sweep;
use crate::inputs::images::Lines;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "parts-penalty",
    summary: "Trains 24 logistic units on 2,000 images of bars by the full gradient, under a growing \
              l1 penalty on the code, and scores 500 other images.",
    data: &[],
    run,
};

const PENALTIES: [f64; 4] = [0.0, 0.01, 0.03, 0.1];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let [train, test] = [2_000, 500].map(|count| Lines::Bars.images(count, 1.0, rng));
    let mut measure = |sparsity| {
        let rule = Rule::FullGradient(FullGradient::new().sparsity(sparsity));
        let model = Nnsae::new(24).rule(rule).epochs(30).seed(rng.random()).fit(&train)?.model;
        Ok([f64::from(model.encode(&test)?.to_matrix().mean()), model.error(&test)?])
    };
    let [activity, error] = sweep(&PENALTIES, 1, &mut measure)?;
    let [restarted, _] = measure(0.0)?;

    let quietens = |who: &str, mean: f64| {
        let sentence = format!("{who} quietens the code: mean activity over that with no penalty");
        Claim::at_most(sentence, mean / activity[0].1, 0.75)
    };
    let mut outcome = Outcome::default();
    outcome.claim(quietens("A penalty of 0.1", activity[PENALTIES.len() - 1].1));
    outcome.control(quietens("Another start", restarted));
    outcome.record("activity with no penalty", 1, [activity[0].1]);
    outcome.figure(
        Figure::new("An l1 penalty quietens the code, at little cost in error")
            .panel(Panel::new("Code", "penalty", "mean activity").line("", activity))
            .panel(Panel::new("Held-out error", "penalty", "mean squared error").line("", error)),
    );
    Ok(outcome)
}
