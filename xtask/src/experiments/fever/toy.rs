//! The smallest network, whose weights and course are known in closed form.

use std::f64::consts::TAU;

use anyhow::Result;
use fever_net::{Dictionary, Network, Rule};
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;

use super::{EXACT, Trial, connect};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "fever-toy",
    summary: "Three neurons stand for directions 120° apart in a plane. Their features sum to \
              zero, so the activity that they share can decay and leave the stimulus alone.",
    data: &[],
    run,
};

fn run(_: &mut Context) -> Result<Outcome> {
    let features = DMatrix::from_fn(3, 2, |neuron, axis| {
        (TAU * (neuron as f64 / 3.0 - axis as f64 / 4.0)).cos()
    });
    let dictionary = Dictionary::new(&features)?;
    let network = connect(Rule::BasisPursuit, &dictionary)?;
    let start = DMatrix::from_row_slice(1, 3, &[1.6, 1.3, 0.7]);
    let trial = Trial::run(&network, &start)?;
    let unconnected = Trial::run(&Network::new(dictionary, &DMatrix::<f64>::zeros(3, 3))?, &start)?;

    let mutual_inhibition = DMatrix::identity(3, 3).add_scalar(-1.0);
    let times = trial.recording.times();
    let course = DMatrix::from_fn(times.len(), 3, |time, neuron| {
        start[neuron] + start.mean() * (-3.0 * times[time]).exp_m1()
    });
    let mut outcome = Outcome::default();
    outcome.claim(Claim::at_most(
        "Each neuron inhibits the other two with weight 1: largest error",
        (network.to_matrix()? - mutual_inhibition).amax(),
        EXACT,
    ));
    outcome.claim(Claim::at_most(
        "The shared activity decays as exp(-3t): largest error",
        (&trial.activity - course).amax(),
        EXACT,
    ));
    outcome.claim(trial.holds("The network"));
    outcome.control(unconnected.holds("A network without synapses"));
    outcome.record("last activity", 6, trial.activity.row(times.len() - 1).iter().copied());
    outcome.record("stimulus", 6, trial.stimulus.row(0).iter().copied());

    // Laid end to end, the neurons' contributions reach the stimulus.
    let path = |time: usize| {
        let corners = (0..=3).map(|count| {
            let sum = trial.activity.view((time, 0), (1, count)) * features.rows(0, count);
            (sum[0], sum[1])
        });
        corners.collect::<Vec<_>>()
    };
    let plane = Panel::new("Activity times feature, end to end", "dimension 1", "dimension 2")
        .line("at first", path(0))
        .line("at 0.2", path(2))
        .line("at last", path(times.len() - 1))
        .points("stimulus", [(trial.stimulus[(0, 0)], trial.stimulus[(0, 1)])])
        .equal_aspect();
    let [activity, stimulus] = trial.panels("Three neurons");
    let figure = Figure::new("Many patterns of activity stand for one stimulus");
    outcome.figure(figure.panel(plane).panel(activity).panel(stimulus));
    Ok(outcome)
}
