//! Pairwise and independent models of the words of neurons in V1.

use anyhow::Result;
use energy_learn::{Annealing, Boltzmann, WakeSleep};
use itertools::Itertools;
use latentia_io::Reader;
use latentia_io::plot::{Figure, Panel};
use linalg_core::RowMatrix;
use rand::RngExt;
use rand::seq::SliceRandom;
use statrs::statistics::Statistics;

use crate::data::V1_V2;
use crate::inputs::boltzmann::log_likelihood;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "wake-sleep-real",
    summary: "Fits 3,000 words of 110 neurons in V1, and scores 1,000 from other trials. A neuron \
              is on when it fires more than its mean for that moment of the trial.",
    data: &[V1_V2],
    run,
};

/// The rows of one trial, which are held out together.
const BINS: usize = 10;
/// The width of a bar of the histogram, in neurons.
const BAR: usize = 5;

fn run(Context { rng, files }: &mut Context) -> Result<Outcome> {
    let read = |name| Reader::new().read(format!("{}:{name}", files[0].display()));
    let populations = [read("X")?.to_matrix(), read("Y_V1")?.to_matrix()];
    let neurons = populations.iter().flat_map(|counts| counts.column_iter()).collect_vec();
    let mut trials = (0..neurons[0].len() / BINS).collect_vec();
    trials.shuffle(rng);
    let (test, train) = trials.split_at(trials.len() / 4);
    let [train, test] = [train, test].map(|trials| {
        RowMatrix::from_fn(trials.len() * BINS, neurons.len(), |word, neuron| {
            f32::from(neurons[neuron][trials[word / BINS] * BINS + word % BINS] > 0.0)
        })
    });
    let mut shuffled = train.to_matrix();
    shuffled.as_mut_slice().chunks_mut(train.nrows()).for_each(|neuron| neuron.shuffle(rng));

    let settings = WakeSleep::new().seed(rng.random());
    let (pairwise, independent) =
        (Boltzmann::fit(&train, settings)?.model, Boltzmann::independent(&train)?);
    let (baseline, (score, error)) =
        (log_likelihood(&independent, &test)?.0, log_likelihood(&pairwise, &test)?);
    let unrelated = log_likelihood(&Boltzmann::fit(&shuffled, settings)?.model, &test)?.0;
    let dream = |machine| Annealing::new().effort(2, 100).sample(machine, 4000);
    let [seen, coupled, uncoupled] = [&test, &dream(&pairwise)?, &dream(&independent)?]
        .map(|words| words.to_matrix().cast::<f64>().column_sum().as_slice().to_vec());

    let mut outcome = Outcome::default();
    let beats = |who: &str, score: f64| {
        let sentence = format!("{who} beats the independent one on held-out words: nats a word");
        Claim::at_least(sentence, score - baseline, 2.0)
    };
    let spreads = |who: &str, counts: &[f64]| {
        let sentence =
            format!("{who} gives the spread of the number of neurons on: relative error");
        Claim::at_most(sentence, (counts.std_dev() / seen.as_slice().std_dev() - 1.0).abs(), 0.2)
    };
    outcome.claim(beats("The pairwise model", score));
    outcome.claim(Claim::at_most("Annealing pins down its log Z: standard error", error, 0.05));
    outcome.claim(spreads("It", &coupled));
    outcome.control(beats("A pairwise model of shuffled neurons", unrelated));
    outcome.control(spreads("The independent model", &uncoupled));
    outcome.record("nats a word, independent and pairwise", 2, [baseline, score]);

    let histogram = |counts: &[f64]| {
        let bars = counts.iter().counts_by(|&count| count as usize / BAR);
        let share = |bar| bars.get(&bar).map_or(0.0, |&words| words as f64 / counts.len() as f64);
        (0..neurons.len() / BAR).map(|bar| ((bar * BAR + BAR / 2) as f64, share(bar))).collect_vec()
    };
    let together = Panel::new("Neurons on together", "neurons on, in fives", "share of words")
        .points("held-out words", histogram(&seen))
        .line("pairwise model", histogram(&coupled))
        .dashed("independent model", histogram(&uncoupled));
    let couplings = Panel::heatmap("Couplings", "neuron", "neuron", &pairwise.couplings());
    let figure = Figure::new("Couplings account for how V1's neurons fire together");
    outcome.figure(figure.panel(together).panel(couplings));
    Ok(outcome)
}
