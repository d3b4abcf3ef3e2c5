//! Why a network that obeys Dale's law needs inhibition.

use anyhow::{Context as _, Result};
use fever_net::{Dictionary, Network, Rule};
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;

use super::{TIME_AXIS, Trial, connect, synapse_matrix};
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "fever-dale",
    summary: "Connects 64 neurons in 8 dimensions under Dale's law: by Latentia's exact \
              construction, by the same without its interneurons, and by the paper's convex program.",
    data: &[],
    run,
};

const NEURONS: usize = 64;
const DIMENSIONS: usize = 8;
const CONVEX: Rule = Rule::DaleConvex { excitation: 0.01, inhibition: 0.1 };

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let dictionary = Dictionary::random(NEURONS, DIMENSIONS, rng.random())?;
    let exact = connect(Rule::Dale, &dictionary)?;
    let convex = connect(CONVEX, &dictionary)?;
    let excitation = synapse_matrix(&exact);
    let uninhibited = Network::new(dictionary, &excitation)?;
    let interneurons = exact.interneurons().context("the exact network has no interneurons")?;

    // The runaway mode is positive, so a positive start cannot miss it.
    let start = gaussian(1, NEURONS, rng).abs();
    let [held, exploded, leaked] =
        [&exact, &uninhibited, &convex].map(|one| Trial::run(one, &start));
    let (held, exploded, leaked) = (held?, exploded?, leaked?);
    let growth = |trial: &Trial| {
        trial.lengths(&trial.activity).into_iter().map(|(_, length)| length).fold(0.0, f64::max)
    };
    let is_bounded = |who: &str, trial: &Trial| {
        Claim::at_most(
            format!("{who}, activity stays bounded: largest growth"),
            growth(trial),
            10.0,
        )
    };
    let runaway = uninhibited.eigenvalues()?[0].re;

    let mut outcome = Outcome::default();
    outcome.claim(Claim::at_least(
        "No neuron or interneuron has a synapse of the wrong sign: least weight",
        excitation.min().min(interneurons.inputs.min()).min(interneurons.outputs.min()),
        0.0,
    ));
    outcome.claim(held.holds("The exact network"));
    outcome.claim(is_bounded("With interneurons", &held));
    outcome.claim(Claim::at_least("Without them it is unstable: largest eigenvalue", runaway, 1.2));
    outcome.control(is_bounded("Without them", &exploded));
    outcome.control(leaked.holds("The convex program"));
    outcome.note(format!(
        "Interneurons in the exact network: {}. Nothing makes the convex program's network stable; \
         here its rightmost eigenvalue is {:.2}.",
        interneurons.inputs.nrows(),
        convex.stability()?.rightmost
    ));
    outcome.record("eigenvalue without inhibition", 3, [runaway]);
    outcome.record("drift of the convex program", 1, [leaked.drift()]);

    let activity = Panel::new("Activity", TIME_AXIS, "length, relative to the start")
        .line("exact", held.lengths(&held.activity))
        .line("convex program", leaked.lengths(&leaked.activity))
        .dashed("no inhibition", exploded.lengths(&exploded.activity))
        .log_y();
    let stimulus = Panel::new("Stimulus", TIME_AXIS, "length, relative to the start")
        .line("exact", held.lengths(&held.stimulus))
        .line("convex program", leaked.lengths(&leaked.stimulus));
    outcome.figure(Figure::new("Excitation alone blows up").panel(activity).panel(stimulus));
    Ok(outcome)
}
