//! The trade of relevance for diversity in a ranking.

use anyhow::Result;
use dpp_core::{Kernel, Select};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::Rng;

use crate::inputs::generate::{clustered, gaussian, uniform_subset};
use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::oracle::{log_det, unit_rows};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "dpp-trade-off",
    summary: "Picks 10 of 1,000 embeddings on 40 topics for each of 100 queries, as the diversity \
              goes from 0 to 1. The baseline picks at random from a growing list of the best scores.",
    data: &[],
    run,
};

const ITEMS: usize = 1_000;
const WIDTH: usize = 64;
const TOPICS: usize = 40;
const QUERIES: usize = 100;
const PICKS: usize = 10;
const DIVERSITIES: [f64; 11] = [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0];
const HALF_WAY: usize = 5;
const SHORTLISTS: [usize; 8] = [PICKS, 20, 40, 80, 160, 320, 640, ITEMS];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let search = Search::generate(rng);
    let kernel = Kernel::cosine(&search.embeddings)?;
    let greedy: Vec<Quality> = (DIVERSITIES.iter())
        .map(|&diversity| {
            search.judge(|scores| {
                Ok(Select::new(PICKS).scores(scores).diversity(diversity).run(&kernel)?.indices)
            })
        })
        .try_collect()?;
    let shuffled: Vec<Quality> = (SHORTLISTS.iter())
        .map(|&length| search.judge(|scores| Ok(pick_from_shortlist(scores, length, rng))))
        .try_collect()?;

    let (best_scores, default) = (shuffled[0], greedy[HALF_WAY]);
    // The shortest list that gives up as much relevance as the default does.
    let rival =
        *shuffled.iter().find(|one| one.relevance < default.relevance).unwrap_or(&best_scores);
    let against_trend = (greedy.iter().tuple_windows())
        .filter(|(a, b)| b.relevance >= a.relevance || b.log_volume <= a.log_volume)
        .count();
    let cheap_variety = |who: &str, quality: Quality| {
        let gain = (quality.topics / best_scores.topics - 1.0)
            / (1.0 - quality.relevance / best_scores.relevance);
        Claim::at_least(
            format!(
                "{who} buys variety cheaply: relative gain in topics over relative loss of relevance"
            ),
            gain,
            6.0,
        )
    };

    let mut outcome = Outcome::default();
    outcome.claim(Claim::at_most(
        "Diversity 0 takes the best scores: relevance lost",
        (best_scores.relevance - greedy[0].relevance).abs(),
        1e-9,
    ));
    outcome.claim(Claim::at_most(
        "Each step up in diversity gives relevance for volume: steps that do not",
        against_trend as f64,
        0.0,
    ));
    outcome.claim(cheap_variety("Diversity 0.5", default));
    outcome.control(cheap_variety("Shuffling a shortlist", rival));
    outcome.record("relevance", 3, greedy.iter().map(|one| one.relevance));
    outcome.record("log volume", 2, greedy.iter().map(|one| one.log_volume));
    outcome.record("topics", 2, greedy.iter().map(|one| one.topics));

    let frontier = |title: &str, label: &str, variety: fn(&Quality) -> f64| {
        let place = |one: &Quality| (one.relevance, variety(one));
        Panel::new(title, "relevance (mean z-score of the picks)", label)
            .line("greedy DPP", greedy.iter().map(place))
            .dashed("shuffled shortlist", shuffled.iter().map(place))
            .points("diversity 0.5", [place(&default)])
    };
    outcome.figure(
        Figure::new("A little relevance buys much diversity")
            .panel(frontier("Volume", "log det of the picks' cosines", |one| one.log_volume))
            .panel(frontier("Topics", "topics among 10 picks", |one| one.topics)),
    );
    Ok(outcome)
}

struct Search {
    embeddings: DMatrix<f64>,
    /// For each query, the z-score of each item's cosine to it.
    scores: Vec<Vec<f64>>,
}

/// Means over the queries.
#[derive(Clone, Copy, Default)]
struct Quality {
    relevance: f64,
    log_volume: f64,
    topics: f64,
}

impl Search {
    fn generate(rng: &mut impl Rng) -> Self {
        let embeddings = unit_rows(clustered(ITEMS, WIDTH, TOPICS, rng).cast());
        let products = &embeddings * gaussian(WIDTH, QUERIES, rng);
        let scores = (products.column_iter())
            .map(|raw| {
                raw.add_scalar(-raw.mean()).unscale(raw.variance().sqrt()).as_slice().to_vec()
            })
            .collect();
        Self { embeddings, scores }
    }

    fn judge(&self, mut pick: impl FnMut(&[f64]) -> Result<Vec<usize>>) -> Result<Quality> {
        let (mut mean, weight) = (Quality::default(), 1.0 / QUERIES as f64);
        for scores in &self.scores {
            let picks = pick(scores)?;
            let picked = self.embeddings.select_rows(&picks);
            mean.relevance +=
                weight * picks.iter().map(|&item| scores[item]).sum::<f64>() / PICKS as f64;
            mean.log_volume += weight * log_det(&picked * picked.transpose());
            mean.topics += weight * picks.iter().map(|item| item % TOPICS).unique().count() as f64;
        }
        Ok(mean)
    }
}

fn pick_from_shortlist(scores: &[f64], length: usize, rng: &mut impl Rng) -> Vec<usize> {
    let ranking = (0..ITEMS).sorted_by(|&a, &b| scores[b].total_cmp(&scores[a])).collect_vec();
    uniform_subset(length, PICKS, rng).into_iter().map(|rank| ranking[rank]).collect()
}
