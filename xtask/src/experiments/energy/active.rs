//! A world N(1 + aw, 1) that moves with the parameter of its model N(w, 1).

use anyhow::Result;
use energy_learn::{EnergyModel, KlGradient, WakeSleep, World};
use latentia_io::plot::{Figure, Panel};
use rand::{Rng, RngExt};

use crate::experiments::series::counted;
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "active-gradient",
    summary: "The model is N(w, 1) and the world N(1 + aw, 1). Estimates both terms of the \
              gradient at w = 0.3 from a million samples, then descends with a = 2 by each rule.",
    data: &[],
    run,
};

const START: f64 = 0.3;
const STEPS: usize = 20;
const RATE: f64 = 0.2;

#[derive(Clone)]
struct Normal([f64; 1]);

impl EnergyModel for Normal {
    fn dimension(&self) -> usize {
        1
    }

    fn is_binary(&self) -> bool {
        false
    }

    fn parameters(&self) -> &[f64] {
        &self.0
    }

    fn parameters_mut(&mut self) -> &mut [f64] {
        &mut self.0
    }

    fn energy(&self, state: &[f64]) -> f64 {
        (state[0] - self.0[0]).powi(2) / 2.0
    }

    fn add_gradient(&self, state: &[f64], weight: f64, gradient: &mut [f64]) {
        gradient[0] += weight * (self.0[0] - state[0]);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Passive,
    LikelihoodRatio,
    Simulator,
}

/// The gradient at w, in a world where a is `pull`.
fn estimate(
    rule: Rule,
    pull: f64,
    w: f64,
    samples: usize,
    rng: &mut impl Rng,
) -> Result<KlGradient> {
    let noise = gaussian(samples, 1, rng);
    let (log_densities, scores) = (noise.map(|z| -z * z / 2.0), &noise * pull);
    let (slopes, jacobians) = (-&noise, noise.map(|_| pull));
    let world = match rule {
        Rule::Passive => World::Passive,
        Rule::LikelihoodRatio => World::LikelihoodRatio {
            log_densities: log_densities.as_slice(),
            scores: (&scores).into(),
        },
        Rule::Simulator => {
            World::Simulator { slopes: (&slopes).into(), jacobians: (&jacobians).into() }
        }
    };
    let settings = WakeSleep::new().steps((samples / 500).max(100)).seed(rng.random());
    Ok(settings.gradient(&Normal([w]), &noise.add_scalar(1.0 + pull * w), world)?)
}

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let rules = [
        ("The likelihood-ratio form", Rule::LikelihoodRatio),
        ("The simulator form", Rule::Simulator),
        ("The passive rule", Rule::Passive),
    ];
    let mut terms =
        Panel::new(format!("The gradient at w = {START}"), "", "slope of the divergence");
    let mut descent = Panel::new("Descent with a = 2", "step", "KL divergence (nats)").log_y();
    let pulls = [2.0, -0.5];
    let label = |pull: f64| format!("a = {pull}");
    let gap = |pull: f64, w: f64| 1.0 + pull * w - w;
    let exact = pulls.map(|pull| (label(pull), gap(pull, START) * (pull - 1.0)));
    terms = terms.bars("exact", exact);
    for (name, rule) in rules {
        let (mut error, mut totals) = (0f64, Vec::new());
        for pull in pulls {
            let found = estimate(rule, pull, START, 1_000_000, rng)?;
            let misses =
                [found.passive[0] + gap(pull, START), found.active[0] - pull * gap(pull, START)];
            error = misses.into_iter().map(f64::abs).fold(error, f64::max);
            totals.push((label(pull), found.total()[0]));
        }
        let mut w = START;
        let mut divergences = vec![gap(2.0, w).powi(2) / 2.0];
        for _ in 0..STEPS {
            w -= RATE * estimate(rule, 2.0, w, 10_000, rng)?.total()[0];
            divergences.push(gap(2.0, w).powi(2) / 2.0);
        }
        let sentence = format!("{name} matches the closed forms of both terms: largest error");
        let matches = Claim::at_most(sentence, error, 0.03);
        let converges =
            Claim::at_most(format!("{name} converges: last divergence"), divergences[STEPS], 0.002);
        if rule == Rule::Passive {
            let sentence = "The passive rule goes the wrong way: last divergence over first";
            outcome.claim(Claim::at_least(sentence, divergences[STEPS] / divergences[0], 100.0));
            outcome.control(matches);
            outcome.control(converges);
        } else {
            outcome.claim(matches);
            outcome.claim(converges);
        }
        outcome.record(name, 2, [totals[0].1]);
        let name = name.trim_start_matches("The ");
        terms = terms.bars(name, totals);
        descent = descent.line(name, counted(0, divergences));
    }
    let figure = Figure::new("When a parameter moves the data, the passive rule can climb");
    outcome.figure(figure.panel(terms).panel(descent));
    Ok(outcome)
}
