//! Bars at input scales far apart.

use anyhow::Result;
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nnsae::{Nnsae, Published, Rule};
use rand::{Rng, RngExt};
use rayon::prelude::*;

use super::{BAR_IMAGES, faults};
use crate::inputs::generate;
use crate::inputs::images::Lines;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "parts-scales",
    summary: "Learns bars of brightness 0.01, 1 and 255 with 36 units, from fresh images and \
              weights each time: 20 seeds at each scale under default settings, and 2 under the \
              published ones. A run is exact if it uses 18 units and finds every bar.",
    data: &[],
    run,
};

const SCALES: [f32; 3] = [0.01, 1.0, 255.0];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let (mut default, mut published) = (Vec::new(), Vec::new());
    for scale in SCALES {
        let is_reliable = |who: &str, share| {
            let sentence = format!("At scale {scale}, {who} finds exactly 18 bars: share of seeds");
            Claim::at_least(sentence, share, 0.95)
        };
        let ours = exact_share(Rule::default(), scale, 20, rng)?;
        let theirs = exact_share(Rule::Published(Published::default()), scale, 2, rng)?;
        outcome.claim(is_reliable("the default", ours));
        outcome.control(is_reliable("the published rule", theirs));
        outcome.record(
            &format!("exact at scale {scale}, default and published"),
            1,
            [ours, theirs],
        );
        default.push((scale.to_string(), 100.0 * ours));
        published.push((scale.to_string(), 100.0 * theirs));
    }
    outcome.note("The published settings are made for bars of brightness 0.25.");
    let panel = Panel::new("36 units, 18 bars", "brightness of a bar", "exact runs, %")
        .bars("default", default)
        .bars("published", published);
    outcome.figure(Figure::new("The default finds the bars at every scale").panel(panel));
    Ok(outcome)
}

fn exact_share(rule: Rule, scale: f32, runs: usize, rng: &mut impl Rng) -> Result<f64> {
    let seeds: Vec<u64> = (0..runs).map(|_| rng.random()).collect_vec();
    let is_exact = |seed| {
        let images = Lines::Bars.images(BAR_IMAGES, scale, &mut generate::rng(seed));
        let fit = Nnsae::new(36).rule(rule).seed(seed).fit(&images)?;
        anyhow::Ok(usize::from(faults(&fit.model) == 0))
    };
    Ok(seeds.into_par_iter().map(is_exact).sum::<Result<usize>>()? as f64 / runs as f64)
}
