//! Samples in the plane at p = 1/2, 1 and 2.

use anyhow::{Result, ensure};
use dpp_core::Dpp;
use dpp_power::{Kernel, PowerDpp, Sampling};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::{Rng, RngExt};
use statrs::statistics::Statistics;

use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::oracle::nearest_distance;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "power-samples",
    summary: "Draws 24 of 400 points in the unit square with weight det(L_S)^p, 160 times at each \
              of p = 1/2, 1 and 2. The larger the power, the further the points keep apart.",
    data: &[],
    run,
};

const POINTS: usize = 400;
const SIZE: usize = 24;
const DRAWS: usize = 160;
const BANDWIDTH: f64 = 0.2;
const POWERS: [(&str, f64); 3] = [("p = 1/2", 0.5), ("p = 1", 1.0), ("p = 2", 2.0)];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let points = DMatrix::from_fn(POINTS, 2, |_, _| rng.random::<f64>());
    let kernel = Kernel::rbf(&points, BANDWIDTH)?;
    let draws: Vec<_> = POWERS.iter().map(|&(_, power)| draw(&kernel, power, rng)).try_collect()?;
    let ordinary = Dpp::new(kernel)?.with_size(SIZE)?;
    let exact = dpp_core::Sampling::new().draws(DRAWS).seed(rng.random()).run(&ordinary)?;

    let mean_gaps =
        |sets: &[Vec<usize>]| sets.iter().map(|set| gaps(&points, set).mean()).collect_vec();
    let [half, one, two, exact] =
        [&draws[0], &draws[1], &draws[2], &exact].map(|sets| mean_gaps(sets));
    let further = |who: &str, more: &[f64], less: &[f64]| {
        let sentence = format!("{who}: ratio of the mean distances to the nearest neighbour");
        Claim::at_least(sentence, more.mean() / less.mean(), 1.05)
    };
    let is_exact = |who: &str, found: &[f64]| {
        let error = ((found.variance() + exact.iter().variance()) / DRAWS as f64).sqrt();
        let sentence = format!("{who} matches the exact k-DPP sampler: gap in standard errors");
        Claim::at_most(sentence, (found.mean() - exact.iter().mean()).abs() / error, 4.5)
    };
    let mut outcome = Outcome::default();
    outcome.claim(further("p = 1 repels more than p = 1/2", &one, &half));
    outcome.claim(further("p = 2 repels more than p = 1", &two, &one));
    outcome.control(further("Exact draws repel more than the chain at p = 1", &exact, &one));
    outcome.claim(is_exact("The chain at p = 1", &one));
    outcome.control(is_exact("The chain at p = 1/2", &half));
    outcome.record("mean gap at p = 1/2, 1 and 2", 2, [half, one, two].map(|gaps| gaps.mean()));

    let place = |item: usize| (points[(item, 0)], points[(item, 1)]);
    let mut figure = Figure::new("The power sets how strongly the points repel");
    let mut spread = Panel::new(
        "Close pairs grow rarer",
        "distance to the nearest neighbour",
        "share of points within it",
    );
    for ((name, _), sets) in POWERS.into_iter().zip(&draws) {
        let scatter = Panel::new(name, "x", "y").backdrop("", (0..POINTS).map(place));
        figure =
            figure.panel(scatter.points("", sets[0].iter().copied().map(place)).equal_aspect());
        let ranked = sets.iter().flat_map(|set| gaps(&points, set)).sorted_by(f64::total_cmp);
        let shares =
            ranked.enumerate().map(|(rank, gap)| (gap, rank as f64 / (DRAWS * SIZE) as f64));
        spread = spread.line(name, shares.step_by(SIZE));
    }
    outcome.figure(figure.panel(spread));
    Ok(outcome)
}

fn draw(kernel: &Kernel<'_>, power: f64, rng: &mut impl Rng) -> Result<Vec<Vec<usize>>> {
    let dpp = PowerDpp::new(kernel.clone(), power)?.with_size(SIZE)?;
    let draws = Sampling::new().draws(DRAWS).seed(rng.random()).run(&dpp)?;
    ensure!(draws.diagnostic.converged, "the chains did not mix at p = {power}");
    Ok(draws.sets)
}

/// From each point of a set to its nearest neighbour there.
fn gaps(points: &DMatrix<f64>, set: &[usize]) -> Vec<f64> {
    set.iter().map(|&item| nearest_distance(points, set, item)).collect()
}
