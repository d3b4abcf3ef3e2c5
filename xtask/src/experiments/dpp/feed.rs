//! A feed of videos, reranked as at YouTube.

use anyhow::Result;
use dpp_core::{Kernel, Select, Window};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use rand::RngExt;

use crate::experiments::series::{Curve, heights, sweep};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "dpp-feed",
    summary: "Ranks 36 of 300 tagged videos on 20 topics, in windows of 12, for a viewer who favours \
              some topics. The kernel's alpha goes from 0, which ranks by score, to 1. Each point is \
              a median of 31 viewers. This shows variety, not what viewers like.",
    data: &[],
    run,
};

const VIDEOS: usize = 300;
const TOPICS: usize = 20;
const WINDOW: usize = 12;
const FEED: usize = 3 * WINDOW;
const ALPHAS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let [topics, scores] = sweep(&ALPHAS, 31, |alpha| {
        let tastes = [(); TOPICS].map(|()| rng.random_range(0.6..1.0));
        let quality = (0..VIDEOS).map(|video| tastes[video % TOPICS] * rng.random_range(0.8..1.0));
        let quality = quality.collect_vec();
        // Four tags of the topic, and one from a common pool.
        let tags = (0..VIDEOS).map(|video| {
            let own = (0..4).map(|tag| 4 * (video % TOPICS) + tag);
            own.chain([4 * TOPICS + rng.random_range(0..10)]).collect_vec()
        });
        let kernel = Kernel::youtube(&quality, &tags.collect_vec(), alpha, 0.7)?;
        let feed = Select::new(FEED).window(Window::Disjoint(WINDOW)).run(&kernel)?.indices;
        let variety = |window: &[usize]| window.iter().map(|video| video % TOPICS).unique().count();
        let best: f64 = quality.iter().sorted_by(|a, b| b.total_cmp(a)).take(FEED).sum();
        Ok([
            (feed.chunks(WINDOW).map(variety).sum::<usize>() * WINDOW) as f64 / FEED as f64,
            100.0 * feed.iter().map(|&video| quality[video]).sum::<f64>() / best,
        ])
    })?;

    let last = |curve: &Curve| curve[ALPHAS.len() - 1].1;
    let is_varied = |how: &str, count| {
        Claim::at_least(format!("{how}, a window of 12 is varied: topics in it"), count, 7.0)
    };
    let mut outcome = Outcome::default();
    outcome.claim(is_varied("At alpha = 1", last(&topics)));
    outcome.claim(Claim::at_least("It keeps the score: % of the best", last(&scores), 95.0));
    outcome.control(is_varied("Ranked by score", topics[0].1));
    outcome.record("topics in a window", 2, heights(&topics));
    outcome.figure(
        Figure::new("Reranking varies a feed, and gives up little of its score")
            .panel(Panel::new("Variety", "alpha", "topics in a window of 12").line("", topics))
            .panel(Panel::new("Score", "alpha", "% of the best 36").line("", scores)),
    );
    Ok(outcome)
}
