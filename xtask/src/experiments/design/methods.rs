//! Exact designs from A to D, by each method, against random ones.

use anyhow::Result;
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use opt_design::{Criterion, Exact, Method};
use rand::RngExt;
use statrs::statistics::{Data, Median, Statistics};

use crate::experiments::series::counted;
use crate::inputs::generate::{gaussian, uniform_subset};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "design-methods",
    summary: "Picks 12 distinct runs from 150 candidates for 6 parameters, under each elementary \
              symmetric criterion from order 1 (A) to order 6 (D). Efficiency is against the \
              certified bound, which no design need attain.",
    data: &[],
    run,
};

const CANDIDATES: usize = 150;
const PARAMETERS: usize = 6;
const RUNS: usize = 12;
const RANDOM_DESIGNS: usize = 1_000;
const METHODS: [(&str, Method); 4] = [
    ("tabu search", Method::Tabu),
    ("Fedorov exchange", Method::Exchange { restarts: 1 }),
    ("greedy deletion", Method::Greedy),
    ("rounding", Method::Rounding),
];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    // Unequal columns make the criteria disagree.
    let normal = gaussian(CANDIDATES, PARAMETERS, rng);
    let candidates =
        DMatrix::from_fn(CANDIDATES, PARAMETERS, |i, j| normal[(i, j)] * 1.6f64.powi(j as i32));
    let random = (0..RANDOM_DESIGNS).map(|_| uniform_subset(CANDIDATES, RUNS, rng)).collect_vec();

    let mut by_method = vec![Vec::new(); METHODS.len()];
    let (mut bounds, mut luckiest, mut typical) = (Vec::new(), Vec::new(), Vec::new());
    for order in 1..=PARAMETERS {
        let criterion = Criterion::Esp(order);
        let settings = Exact::new(RUNS).criterion(criterion).repeats(false).effort(0.1);
        let designs: Vec<_> = (METHODS.iter())
            .map(|&(_, method)| settings.method(method).seed(rng.random()).run(&candidates))
            .try_collect()?;
        let bound = designs[0].quality.bound;
        let efficiency =
            |rows: &[usize]| criterion.loss(&candidates, rows).map(|loss| (bound - loss).exp());
        for (efficiencies, design) in by_method.iter_mut().zip(&designs) {
            efficiencies.push(efficiency(&design.indices)?);
        }
        let by_chance: Vec<f64> = random.iter().map(|rows| efficiency(rows)).try_collect()?;
        bounds.push(bound);
        luckiest.push(Statistics::max(&by_chance));
        typical.push(Data::new(by_chance).median());
    }

    let mut outcome = Outcome::default();
    let least_ratio = |ours: &[f64], theirs: &[f64]| {
        Statistics::min(ours.iter().zip(theirs).map(|(ours, theirs)| ours / theirs))
    };
    let beats_chance = |who: &str, efficiencies: &[f64]| {
        let sentence = format!("{who} beats a typical random design: least ratio of efficiencies");
        Claim::at_least(sentence, least_ratio(efficiencies, &typical), 1.5)
    };
    let is_certified = |who: &str, efficiencies: &[f64]| {
        let sentence = format!("{who} is near the bound at every order: least efficiency");
        Claim::at_least(sentence, Statistics::min(efficiencies), 0.9)
    };
    for ((name, _), efficiencies) in METHODS.iter().zip(&by_method) {
        outcome.claim(beats_chance(&format!("The design by {name}"), efficiencies));
    }
    outcome.claim(is_certified("Tabu search", &by_method[0]));
    outcome.claim(Claim::at_least(
        "No other method beats it: least ratio of efficiencies",
        Statistics::min(by_method[1..].iter().map(|other| least_ratio(&by_method[0], other))),
        0.995,
    ));
    let highest = Statistics::max(by_method.iter().flatten());
    outcome.claim(Claim::at_most("No design passes the bound: greatest efficiency", highest, 1.0));
    outcome.control(is_certified("The best of 1,000 random designs", &luckiest));
    outcome.record("bounds on the loss", 3, bounds);
    outcome.record("efficiency of tabu search", 2, by_method[0].clone());

    let curve = |values: &[f64]| counted(1, values.to_vec());
    let empty = |title| {
        Panel::new(title, "order of the criterion (1 is A, 6 is D)", "certified efficiency")
    };
    let methods = (METHODS.iter().zip(&by_method))
        .fold(empty("The four methods"), |panel, ((name, _), values)| {
            panel.line(*name, curve(values))
        });
    let chance = empty("Against chance")
        .line("tabu search", curve(&by_method[0]))
        .dashed("best of 1,000 random", curve(&luckiest))
        .dashed("median random", curve(&typical));
    outcome.figure(
        Figure::new("Designs from A to D come near their bound").panel(chance).panel(methods),
    );
    Ok(outcome)
}
