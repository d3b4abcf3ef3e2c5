//! Spike infomax on merged trains: what it raises, how timing drives it, and whether it separates.

use anyhow::Result;
use energy_learn::{SpikeInfomax, SpikingLayer, Timing};
use itertools::{Itertools, iproduct};
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::{Rng, RngExt};
use statrs::statistics::{Data, OrderStatistics, Statistics};

use super::merged::{Merging, SOURCES, SPIKES};
use crate::experiments::series::counted;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "spike-infomax",
    summary: "Merges three Poisson trains, two to a line, and teaches a spiking layer on the lines. \
              Separation is the F1 score, on new trials, of the best neuron for the worst source; \
              copying a line scores 2/3. Each setting has three runs.",
    data: &[],
    run,
};

const SPARSE: Merging = Merging { lines: 3, interval: 100.0 };
const DENSE: Merging = Merging { lines: 3, interval: 8.0 };
const TRIALS: usize = 64;
const RUNS: usize = 3;
const EPOCHS: usize = 100;
const SEPARATED: f64 = 0.75;

/// Each one's name, inputs, neurons, and their target rate over a source's.
const SETTINGS: [(&str, Merging, usize, f64); 5] = [
    ("plain", SPARSE, 3, 1.0),
    ("rate x 2", SPARSE, 3, 2.0),
    ("6 neurons", SPARSE, 6, 1.3),
    ("6 lines", Merging { lines: 6, ..SPARSE }, 3, 1.0),
    ("dense", DENSE, 3, 1.0),
];

/// Weights at which a source's spike just about fires a neuron.
fn untaught(neurons: usize, lines: usize, rng: &mut impl Rng) -> Result<SpikingLayer> {
    let weights =
        DMatrix::from_fn(neurons, lines, |_, _| rng.random_range(0.75..2.25) / lines as f64);
    Ok(SpikingLayer::new(&weights, 1.0)?)
}

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let figure = Figure::new("Spike infomax raises sensitivity, by a one-sided rule of timing")
        .panel(rise(&mut outcome, rng)?)
        .panel(window(&mut outcome, rng)?);
    outcome.figure(figure);
    let figure =
        Figure::new("Learning does not separate merged trains").panel(separate(&mut outcome, rng)?);
    outcome.figure(figure);
    Ok(outcome)
}

fn rise(outcome: &mut Outcome, rng: &mut impl Rng) -> Result<Panel> {
    let (trials, start) = (SPARSE.trials(TRIALS, rng).inputs, untaught(3, 3, rng)?);
    let settings = SpikeInfomax::new().epochs(2 * EPOCHS).seed(rng.random());
    // Tiny steps with a huge pull leave nothing but the control of the rate.
    let blind = settings.rate(5e-8).rate_control(2.0 * SPIKES, 3e6);
    let taught = settings.fit(start.clone(), &trials)?.sensitivities;
    let pulled = blind.fit(start, &trials)?.sensitivities;
    let rises = |who: &str, curve: &[f64]| {
        let sentence = format!("{who} raises the sensitivity: nats an input spike");
        Claim::at_least(sentence, curve[3 * EPOCHS / 2..].mean() - curve[0], 0.6)
    };
    outcome.claim(rises("Learning", &taught));
    outcome.control(rises("Rate control alone", &pulled));
    Ok(Panel::new("Learning", "epoch", "sensitivity (nats an input spike)")
        .line("spike infomax", counted(1, taught))
        .line("rate control alone", counted(1, pulled)))
}

fn window(outcome: &mut Outcome, rng: &mut impl Rng) -> Result<Panel> {
    const BINS_A_UNIT: f64 = 5.0;
    let (layer, mut pairs) = (untaught(3, 3, rng)?, Vec::new());
    for inputs in DENSE.trials(1000, rng).inputs {
        let found = layer.sensitivity(&inputs, Timing::Moving)?;
        for (output, input) in iproduct!(0..found.outputs.len(), 0..inputs.len()) {
            let lag = found.outputs[output].time - inputs[input].time;
            if (-2.0..6.0).contains(&lag) {
                pairs.push((lag, found.contributions[(output, input)]));
            }
        }
    }
    let largest = |is_causal: bool| {
        pairs.iter().filter(|(lag, _)| (*lag > 0.0) == is_causal).map(|pair| pair.1).abs_max()
    };
    let is_inert = |which: &str, change| {
        Claim::at_most(
            format!("An input {which} an output changes no weight: largest"),
            change,
            0.0,
        )
    };
    outcome.claim(is_inert("after", largest(false)));
    outcome.control(is_inert("before", largest(true)));
    outcome.record("thousands of pairs of spikes", 2, [pairs.len() as f64 / 1000.0]);

    let bins = pairs.iter().map(|&(lag, change)| ((lag * BINS_A_UNIT).floor() as i32, change));
    let bins = bins.into_group_map().into_iter().sorted_by_key(|bin| bin.0).collect_vec();
    let quantile = |share: f64| {
        bins.iter().map(move |(bin, changes)| {
            ((f64::from(*bin) + 0.5) / BINS_A_UNIT, Data::new(changes.clone()).quantile(share))
        })
    };
    Ok(Panel::new(
        "What a pair of spikes adds",
        "output time less input time (time constants)",
        "change of the weight",
    )
    .line("median", quantile(0.5))
    .dashed("upper quartile", quantile(0.75))
    .dashed("lower quartile", quantile(0.25)))
}

fn separate(outcome: &mut Outcome, rng: &mut impl Rng) -> Result<Panel> {
    let mut scores = Vec::new();
    for ((name, merging, neurons, rate), _) in iproduct!(SETTINGS, 0..RUNS) {
        let settings = SpikeInfomax::new().rate_control(rate * SPIKES, 3.0).seed(rng.random());
        let start = untaught(neurons, merging.lines, rng)?;
        let layer = settings.fit(start, &merging.trials(TRIALS, rng).inputs)?.layer;
        scores.push((name, merging.trials(200, rng).separation(&layer)?));
    }
    let best = scores.iter().map(|run| run.1).fold(0.0, f64::max);
    // A neuron for each source, which needs both of its lines at once.
    let weight = |source, line| if Merging::carries(line, source) { 0.65 } else { -0.3 };
    let designed = SpikingLayer::new(&DMatrix::from_fn(SOURCES, SPARSE.lines, weight), 1.0)?;
    for _ in 0..RUNS {
        scores.push(("designed", SPARSE.trials(200, rng).separation(&designed)?));
    }
    let means = scores.chunks(RUNS).map(|runs| (runs[0].0, runs.iter().map(|run| run.1).mean()));
    let means = means.collect_vec();
    let sentence = "Designed weights separate the trains: mean score";
    outcome.claim(Claim::at_least(sentence, means[SETTINGS.len()].1, SEPARATED));
    outcome.control(Claim::at_least("The gradient does, in its best run: score", best, SEPARATED));
    outcome.note(
        "The gradient rule did not separate the trains in any setting. At best its neurons copy the lines.",
    );
    let ends = [0.5, means.len() as f64 + 0.5];
    let runs = scores.iter().enumerate().map(|(run, score)| ((run / RUNS + 1) as f64, score.1));
    Ok(Panel::new(
        "Five settings of the gradient rule, and designed weights",
        "",
        "separation (F1 score)",
    )
    .bars("mean", means)
    .points("each run", runs)
    .dashed("copying a line", ends.map(|end| (end, 2.0 / 3.0))))
}
