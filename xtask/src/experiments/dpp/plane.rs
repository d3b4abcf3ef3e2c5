//! DPP against uniform samples in the plane.

use anyhow::Result;
use dpp_core::{Dpp, Kernel, Sampling};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::RngExt;
use statrs::statistics::Statistics;

use crate::inputs::generate::uniform_subset;
use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::oracle::nearest_distance;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "dpp-plane",
    summary: "Draws 50 of 1,500 points in the unit square, from a k-DPP with an rbf kernel and \
              uniformly, 400 times each. The DPP's points keep apart and leave smaller holes.",
    data: &[],
    run,
};

const POINTS: usize = 1_500;
const SIZE: usize = 50;
const DRAWS: usize = 400;
const BANDWIDTH: f64 = 0.25;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let points = DMatrix::from_fn(POINTS, 2, |_, _| rng.random::<f64>());
    let dpp = Dpp::new(Kernel::rbf(&points, BANDWIDTH)?)?.with_size(SIZE)?;
    let repulsive = Sampling::new().draws(DRAWS).seed(rng.random()).run(&dpp)?;
    let [uniform, control] =
        [(); 2].map(|()| (0..DRAWS).map(|_| uniform_subset(POINTS, SIZE, rng)).collect_vec());
    let [repulsive, uniform, control] =
        [repulsive, uniform, control].map(|sets| Spread::of(&points, sets));

    let keep_apart = |who: &str, spread: &Spread| {
        let sentence =
            format!("{who} keep apart: mean distance to the nearest neighbour, over uniform's");
        Claim::at_least(sentence, spread.mean_gap() / uniform.mean_gap(), 1.2)
    };
    let cover = |who: &str, spread: &Spread| {
        let sentence =
            format!("{who} leave smaller holes: mean radius of the largest, over uniform's");
        Claim::at_most(sentence, spread.mean_hole / uniform.mean_hole, 0.87)
    };
    let mut outcome = Outcome::default();
    outcome.claim(keep_apart("DPP draws", &repulsive));
    outcome.claim(cover("DPP draws", &repulsive));
    outcome.control(keep_apart("Other uniform draws", &control));
    outcome.control(cover("Other uniform draws", &control));

    outcome.record(
        "inclusion probabilities of five points",
        4,
        dpp.inclusion_probabilities()?.into_iter().take(5),
    );
    outcome.record("mean gap, DPP and uniform", 2, [repulsive.mean_gap(), uniform.mean_gap()]);
    outcome.record(
        "mean largest hole, DPP and uniform",
        2,
        [repulsive.mean_hole, uniform.mean_hole],
    );

    let place = |&item: &usize| (points[(item, 0)], points[(item, 1)]);
    let scatter = |title: &str, spread: &Spread| {
        Panel::new(title, "x", "y")
            .backdrop("", (0..POINTS).map(|item| place(&item)))
            .points("", spread.first_set.iter().map(place))
            .equal_aspect()
    };
    let gaps = Panel::new(
        "Close pairs are rare",
        "distance to the nearest neighbour",
        "share of points within it",
    )
    .line("DPP", repulsive.gap_quantiles())
    .dashed("uniform", uniform.gap_quantiles());
    outcome.figure(
        Figure::new("A DPP spreads its points out")
            .panel(scatter("A DPP draw", &repulsive))
            .panel(scatter("A uniform draw", &uniform))
            .panel(gaps),
    );
    Ok(outcome)
}

/// How evenly a sampler's draws fill the square.
struct Spread {
    first_set: Vec<usize>,
    /// From each drawn point to its nearest neighbour in the same draw, in ascending order.
    gaps: Vec<f64>,
    /// The greatest distance from any point to a draw, averaged over the draws.
    mean_hole: f64,
}

impl Spread {
    fn of(points: &DMatrix<f64>, sets: Vec<Vec<usize>>) -> Self {
        let distance_to = |set: &[usize], item| nearest_distance(points, set, item);
        let hole = |set: &Vec<usize>| {
            let outside = (0..POINTS).filter(|item| !set.contains(item));
            outside.map(|item| distance_to(set, item)).fold(0.0, f64::max)
        };
        let gaps = sets.iter().flat_map(|set| set.iter().map(|&item| distance_to(set, item)));
        Self {
            gaps: gaps.sorted_by(f64::total_cmp).collect(),
            mean_hole: sets.iter().map(hole).mean(),
            first_set: sets[0].clone(),
        }
    }

    fn mean_gap(&self) -> f64 {
        self.gaps.iter().mean()
    }

    fn gap_quantiles(&self) -> impl Iterator<Item = (f64, f64)> {
        let count = self.gaps.len();
        let ranked = self.gaps.iter().enumerate().step_by(count / 200);
        ranked.map(move |(rank, &gap)| (gap, rank as f64 / count as f64))
    }
}
