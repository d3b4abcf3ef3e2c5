//! Partition functions and the heaviest set, against a list of every set.

use anyhow::Result;
use dpp_core::Dpp;
use dpp_power::{BestSubset, Kernel, Partition, PowerDpp};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;
use statrs::statistics::Statistics;

use crate::experiments::series::{Curve, heights};
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::oracle::{minor, rbf};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "power-partition",
    summary: "Sums det(L_S)^p over all 16,384 sets of 14 points, beside the closed form at p = 1, \
              the bounds and the annealed estimate. Then seeks the heaviest set with 3 points from \
              each half.",
    data: &[],
    run,
};

const ITEMS: usize = 14;
const POWERS: [f64; 6] = [0.25, 0.5, 1.0, 1.5, 2.0, 3.0];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let matrix = rbf(&gaussian(ITEMS, 2, rng), 0.7) * 2.0;
    let kernel = Kernel::dense(&matrix)?;
    let sets = (0..ITEMS).powerset().collect_vec();
    let minors = sets.iter().map(|set| minor(&matrix, set).max(0.0)).collect_vec();
    let log_sum = |power: f64| minors.iter().map(|minor| minor.powf(power)).sum::<f64>().ln();
    let closed_form = Dpp::new(kernel.clone())?.log_partition()?;

    let [mut estimates, mut lower, mut upper] = [(); 3].map(|()| Curve::new());
    for power in POWERS {
        let (dpp, exact) = (PowerDpp::new(kernel.clone(), power)?, log_sum(power));
        let partition = Partition::new().seed(rng.random());
        let bounds = partition.bounds(&dpp)?;
        estimates.push((power, partition.estimate(&dpp)?.log_value - exact));
        lower.push((power, bounds.lower - exact));
        upper.push((power, bounds.upper - exact));
    }
    let halves = (0..ITEMS).map(|item| item % 2).collect_vec();
    let balanced = PowerDpp::new(kernel, 1.0)?.with_quotas(&halves, &[3, 3])?;
    let found = minor(&matrix, &BestSubset::new().seed(rng.random()).run(&balanced)?.set);
    let is_balanced =
        |set: &[usize]| set.len() == 6 && set.iter().map(|&item| halves[item]).sum::<usize>() == 3;
    let allowed = sets.iter().zip(&minors).filter(|(set, _)| is_balanced(set));
    let heaviest = Statistics::max(allowed.map(|(_, minor)| minor));

    let mut outcome = Outcome::default();
    let is_sum = |what: &str, error: f64, bound| {
        Claim::at_most(format!("{what}: largest error in ln Z"), error.abs(), bound)
    };
    outcome.claim(is_sum("At p = 1 the sum is det(I + L)", closed_form - log_sum(1.0), 1e-9));
    outcome.claim(is_sum("Annealing finds it at every p", heights(&estimates).abs_max(), 0.25));
    let naive = POWERS.map(|power| power * closed_form - log_sum(power));
    outcome.control(is_sum("So does det(I + L)^p", naive.abs_max(), 0.25));
    let margin = Statistics::min(heights(&upper).chain(heights(&lower).map(|gap| -gap)));
    outcome.claim(Claim::at_least("It lies between its bounds: least margin", margin, -1e-9));
    let sentence = "The search under quotas finds the heaviest set: share of its determinant";
    outcome.claim(Claim::at_least(sentence, found / heaviest, 1.0 - 1e-9));
    outcome.record("ln Z", 4, POWERS.map(log_sum));

    let panel = Panel::new("14 points, sets of any size", "exponent p", "error in ln Z")
        .line("upper bound", upper)
        .line("lower bound", lower)
        .points("annealed estimate", estimates);
    outcome.figure(Figure::new("The bounds close at p = 1; annealing fills the gap").panel(panel));
    Ok(outcome)
}
