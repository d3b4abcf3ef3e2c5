//! A nonlinearity before the synapses keeps the stimulus, and one after them does not.

use anyhow::Result;
use fever_net::{Rule, Simulate, Units};
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;

use super::{DURATION, NEURONS, TIME_AXIS, Trial, connect, holds, random_dictionary};
use crate::inputs::generate::gaussian;
use crate::repro::{Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "fever-nonlinear",
    summary: "Runs one network of 288 neurons as a' = (L - I)f(a), with tanh and with rectified \
              units, and as a' = tanh(La) - a.",
    data: &[],
    run,
};

const EULER_STEPS: usize = 200;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let network = connect(Rule::default(), &random_dictionary(rng)?)?;
    let start = gaussian(1, NEURONS, rng);
    let mut outcome = Outcome::default();
    let mut figure = Figure::new("Only a nonlinearity before the synapses keeps the stimulus");
    for (name, units) in [("tanh", Units::Tanh), ("rectified", Units::Rectified)] {
        let trial = Trial::of(Simulate::new(DURATION).units(units), &network, &start)?;
        outcome.claim(trial.holds(&format!("A network of {name} units")));
        outcome.claim(trial.moves());
        outcome.record(&format!("change, {name}"), 2, [trial.recording.activity_change()]);
        if matches!(units, Units::Tanh) {
            figure = trial.panels("tanh first").into_iter().fold(figure, Figure::panel);
        }
    }

    let (weights, step) = (network.to_matrix()?, DURATION / EULER_STEPS as f64);
    let (mut activity, mut now) = (DMatrix::zeros(EULER_STEPS + 1, NEURONS), start.transpose());
    for mut row in activity.row_iter_mut() {
        row.copy_from_slice(now.as_slice());
        now += ((&weights * &now).map(f64::tanh) - &now) * step;
    }
    let stimulus = network.dictionary().decode(&activity)?;
    let drift = (stimulus.row(EULER_STEPS) - stimulus.row(0)).norm() / stimulus.row(0).norm();
    outcome.control(holds("With tanh after the sum, the network", drift));
    let panel = Panel::new("tanh after the sum: stimulus", TIME_AXIS, "stimulus");
    let panel = stimulus.column_iter().take(super::TRACES).fold(panel, |panel, trace| {
        panel.line("", (0..).map(|at| f64::from(at) * step).zip(trace.iter().copied()))
    });
    outcome.figure(figure.panel(panel));
    Ok(outcome)
}
