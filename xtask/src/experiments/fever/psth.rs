//! Neurons that ramp up, ramp down or stay flat while the stimulus is held.

use anyhow::{Context as _, Result};
use fever_net::{Dictionary, Rule, Simulate, Units};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::RngExt;

use super::{TIME_AXIS, Trial, connect, holds};
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "fever-psth",
    summary: "Starts 256 spiking neurons from the sparsest code, in the l1 norm, of a stimulus in \
              64 dimensions, and averages 64 trials. The three neurons are chosen beforehand, from \
              the linear network. The model of spikes is Latentia's own.",
    data: &[],
    run,
};

const NEURONS: usize = 256;
const DIMENSIONS: usize = 64;
const TRIALS: usize = 64;
const DURATION: f64 = 3.0;
const BINS: usize = 20;
const GAIN: f64 = 200.0;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let dictionary = Dictionary::random(NEURONS, DIMENSIONS, rng.random())?;
    let network = connect(Rule::BasisPursuit, &dictionary)?;
    let code = dictionary.encode(gaussian(DIMENSIONS, 1, rng).as_slice())?;
    let start = DMatrix::from_row_slice(1, NEURONS, code.as_slice());

    // Choosing by the spikes themselves could find ramps in noise.
    let linear = Simulate::new(DURATION).intervals(BINS).run(&network, &start)?;
    let expected = linear.activity(0).map(|activity| GAIN * activity.max(0.0));
    let rise = |neuron: usize| expected[(BINS, neuron)] - expected[(0, neuron)];
    // The added rate keeps a neuron that barely fires from having the steepest fall.
    let fall = |neuron: usize| expected[(0, neuron)] / (expected[(BINS, neuron)] + GAIN / 4.0);
    let evenness = |neuron: usize| {
        // One more spike in the divisor keeps a silent neuron from passing as flat.
        expected.column(neuron).min() / (expected.column(neuron).max() + 1.0)
    };
    let best = |score: &dyn Fn(usize) -> f64| {
        (0..NEURONS).map(score).position_max_by(f64::total_cmp).context("there are no neurons")
    };
    let (up, down, flat) = (best(&rise)?, best(&fall)?, best(&evenness)?);

    let spiking = Simulate::new(DURATION).intervals(BINS).units(Units::Spiking { gain: GAIN });
    let spiking = spiking.seed(rng.random());
    let spike_from = |start| spiking.run(&network, &DMatrix::from_rows(&[start; TRIALS]));
    let recording = spike_from(start.row(0))?;
    let psth = recording.psth();
    let settled = Trial::run(&network, &start)?.activity;
    let at_rest = spike_from(settled.row(settled.nrows() - 1))?.psth();

    let trend = |psth: &DMatrix<f64>, neuron| psth[(BINS - 1, neuron)] / psth[(0, neuron)];
    let ramps_up = |who: &str, psth| {
        Claim::at_least(format!("{who} ramps up: last rate over first"), trend(psth, up), 2.0)
    };
    let is_flat = |who: &str, neuron| {
        let rates = psth.column(neuron);
        let sentence = format!("{who} stays flat: standard deviation of its rate over the mean");
        Claim::at_most(sentence, rates.variance().sqrt() / rates.mean(), 0.15)
    };
    let mut outcome = Outcome::default();
    outcome.claim(holds("The spiking network", recording.drift(&network)?));
    outcome.claim(ramps_up("One neuron", &psth));
    outcome.claim(Claim::at_most("One ramps down: last rate over first", trend(&psth, down), 0.6));
    outcome.claim(is_flat("One", flat));
    outcome.control(ramps_up("From settled activity, the first still", &at_rest));
    outcome.control(is_flat("The one that ramps down", down));

    let mut figure = Figure::new("Three kinds of PSTH under one constant stimulus");
    let times = recording.times();
    for (name, neuron) in [("Ramping up", up), ("Ramping down", down), ("Flat", flat)] {
        // Rounding can move a spike, so only the linear rates are recorded.
        outcome.record(name, 3, [expected[(0, neuron)], expected[(BINS, neuron)]]);
        let centres = times.iter().tuple_windows().map(|(from, to)| (from + to) / 2.0);
        let panel = Panel::new(name, TIME_AXIS, "spikes a time constant")
            .points("spikes", centres.zip(psth.column(neuron).iter().copied()))
            .line(
                "linear units",
                times.iter().copied().zip(expected.column(neuron).iter().copied()),
            )
            // An axis that starts at zero shows how flat a rate is.
            .dashed("", [(0.0, 0.0), (DURATION, 0.0)]);
        figure = figure.panel(panel);
    }
    outcome.figure(figure);
    Ok(outcome)
}
