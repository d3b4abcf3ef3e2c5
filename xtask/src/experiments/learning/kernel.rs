//! A planted kernel, recovered from more and more baskets.

use anyhow::Result;
use dpp_learn::{Kind, Learn, Model};
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;

use super::{Law, best_fit, planted};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "learning-kernel",
    summary: "Draws baskets from a planted DPP on 8 items, and scores each method's fit over all \
              256 sets. The likelihood has local maxima, so each fit is the likeliest of three starts. \
              Baskets fix a kernel only up to its items' signs, so entries are compared \
              by size.",
    data: &[],
    run,
};

const ITEMS: usize = 8;
const BASKETS: [usize; 4] = [300, 3_000, 30_000, 300_000];
const METHODS: [(&str, Kind); 4] = [
    ("L-BFGS", Kind::Full),
    ("EM", Kind::Em),
    ("Picard", Kind::Picard),
    ("moments", Kind::Moments),
];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let truth = planted(ITEMS, 3, rng);
    let (law, learn, seed) = (Law::new(&truth, 1.0), Learn::new(), rng.random());
    let samples: Vec<_> =
        BASKETS.iter().map(|&count| law.draw(count, rng)).collect::<Result<_>>()?;
    let (mut curves, mut kernels) = (Vec::new(), Vec::new());
    for kind in METHODS.map(|method| Some(method.1)).into_iter().chain([None]) {
        let mut curve = Vec::new();
        for baskets in &samples {
            let model = match kind {
                Some(kind) => best_fit(learn.kind(kind), seed, baskets)?,
                None => Model::independent(baskets),
            };
            let kernel = model.to_matrix()?;
            curve.push((baskets.len() as f64, law.divergence(&Law::new(&kernel, 1.0))));
            kernels.push(kernel);
        }
        curves.push(curve);
    }

    let (last, independent) = (BASKETS.len() - 1, curves.remove(METHODS.len()));
    let recovers = |name: &str, divergence: f64| {
        let sentence =
            format!("{name} recovers the law: divergence over that of independent items");
        Claim::at_most(sentence, divergence / independent[last].1, 0.1)
    };
    let mut outcome = Outcome::default();
    outcome.control(recovers("The method of moments, on 300 baskets,", curves[3][0].1));
    outcome.record("independent items", 3, independent.iter().map(|point| point.1));
    let mut divergences =
        Panel::new("More baskets, closer law", "baskets", "divergence from the truth, in nats");
    for ((name, _), curve) in METHODS.into_iter().zip(curves) {
        outcome.claim(recovers(name, curve[last].1));
        divergences = divergences.line(name, curve);
    }
    let pairs = (0..ITEMS).flat_map(|i| (0..=i).map(move |j| (i, j)));
    let entries = Panel::new(
        "L-BFGS on 300,000 baskets",
        "size of the planted entry",
        "size of the learned entry",
    )
    .points("entries of L", pairs.map(|at| (truth[at].abs(), kernels[last][at].abs())))
    .dashed("equal", [(0.0, 0.0), (1.25, 1.25)]);
    let divergences = divergences.dashed("independent items", independent).log_x().log_y();
    outcome.figure(Figure::new("A planted kernel is recovered").panel(divergences).panel(entries));
    Ok(outcome)
}
