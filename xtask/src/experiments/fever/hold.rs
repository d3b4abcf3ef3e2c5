//! Changing activity under a constant stimulus.

use anyhow::Result;
use fever_net::Rule;
use latentia_io::plot::Figure;

use super::{LASSO, NEURONS, Trial, connect, random_dictionary};
use crate::inputs::generate::gaussian;
use crate::repro::{Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "fever-hold",
    summary: "Runs 288 neurons with random features in 36 dimensions for 10 time constants, from \
              random activity. They are connected by basis pursuit, or by the Lasso at penalty 0.01.",
    data: &[],
    run,
};

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let (dictionary, start) = (random_dictionary(rng)?, gaussian(1, NEURONS, rng));
    let exact = Trial::run(&connect(Rule::default(), &dictionary)?, &start)?;
    let lasso = Trial::run(&connect(LASSO, &dictionary)?, &start)?;

    let mut outcome = Outcome::default();
    outcome.claim(exact.holds("The default network"));
    outcome.claim(exact.moves());
    outcome.control(lasso.holds("The Lasso"));
    outcome.record("change of activity", 3, [exact.recording.activity_change()]);
    outcome.record("drift of the Lasso", 3, [lasso.drift()]);

    let panels = [exact.panels("Basis pursuit"), lasso.panels("Lasso")].into_iter().flatten();
    let figure = Figure::new("The activity changes, and only the Lasso lets the stimulus leak");
    outcome.figure(panels.fold(figure, Figure::panel));
    Ok(outcome)
}
