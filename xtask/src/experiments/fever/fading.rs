//! Memory that fades at a chosen rate.

use anyhow::Result;
use fever_net::Connect;
use latentia_io::plot::{Figure, Panel};

use super::{DURATION, EXACT, LASSO, NEURONS, TIME_AXIS, Trial, connect, random_dictionary};
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "fever-fading",
    summary: "Connects 288 neurons so that DL = αD, and compares the stimulus with \
              exp(-(1 - α)t) times its first value. The Lasso is given the rate that its own \
              loss of length implies.",
    data: &[],
    run,
};

const ALPHAS: [f64; 3] = [0.98, 0.9, 0.7];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let (dictionary, start) = (random_dictionary(rng)?, gaussian(1, NEURONS, rng));
    let fades_evenly = |who: &str, trial: &Trial, rate| {
        let sentence = format!("{who}, the whole stimulus fades at one rate: relative error");
        Claim::at_most(sentence, trial.departure(rate), EXACT)
    };
    let left = |trial: &Trial| {
        trial.stimulus.row(trial.stimulus.nrows() - 1).norm() / trial.stimulus.row(0).norm()
    };

    let mut outcome = Outcome::default();
    let mut panel =
        Panel::new("Lines: exp(-(1 - α)t). Points: measured", TIME_AXIS, "length of the stimulus");
    let mut measured = Vec::new();
    for alpha in ALPHAS {
        let trial = Trial::run(&Connect::new().fade(alpha).run(&dictionary)?, &start)?;
        let (name, rate) = (format!("α = {alpha}"), 1.0 - alpha);
        outcome.claim(fades_evenly(&format!("At {name}"), &trial, rate));
        outcome.record(&format!("length left at {name}"), 4, [left(&trial)]);
        let law = trial.recording.times().into_iter().map(|time| (time, (-rate * time).exp()));
        panel = panel.line(name, law);
        measured.extend(trial.lengths(&trial.stimulus).into_iter().step_by(10));
    }
    let lasso = Trial::run(&connect(LASSO, &dictionary)?, &start)?;
    outcome.control(fades_evenly("Under the Lasso", &lasso, -left(&lasso).ln() / DURATION));
    let figure = Figure::new("The stimulus fades at the chosen rate");
    outcome.figure(figure.panel(panel.points("measured", measured)));
    Ok(outcome)
}
