//! A model's quality on held-out baskets, beside its baselines.

use linalg_core::checks::{check_at_least_one, check_length};
use linalg_core::{Progress, parallel};
use rand::rngs::ChaCha8Rng;
use rand::seq::index;
use rand::{RngExt, SeedableRng};

use crate::baselines::{CoOccurrence, Popularity};
use crate::condition::Conditioner;
use crate::minors::Minor;
use crate::weights::Weights;
use crate::{Baskets, Error, Model};

/// Settings for scoring a model on held-out baskets.
#[derive(Debug, Clone, Copy, Default)]
#[must_use]
pub struct Evaluate<'a> {
    queries: Option<usize>,
    seed: u64,
    progress: Progress<'a>,
}

/// How well a model and its baselines do on the same baskets.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The model's mean log-probability of a basket.
    pub log_likelihood: f64,
    /// That of [`Model::independent`].
    pub independent: f64,
    /// That of independent items given that a basket is not empty, over the baskets that are not.
    /// Where none is empty, a model gains this much without learning anything about the items.
    pub independent_non_empty: f64,
    /// The model's ranking.
    pub model: Ranking,
    /// Ranking by the number of training baskets that hold an item.
    pub popularity: Ranking,
    /// Ranking by how often an item shares a training basket with the items at hand.
    pub co_occurrence: Ranking,
    /// The number of hidden items that were ranked.
    pub queries: usize,
}

/// How well a recommender ranks. Ties count half.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Ranking {
    /// One item of a basket is hidden: the percentage of the items outside the basket that rank
    /// below it. Chance gives 50. It needs a basket with two items, and an item outside.
    pub mean_percentile_rank: Option<f64>,
    /// The chance that a real basket outscores a uniformly random one of its size. It needs a
    /// basket that is not empty.
    pub auc: Option<f64>,
}

/// A recommender under test. Higher scores are better.
pub(crate) trait Scorer: Sync {
    /// A score for each item as the next one.
    fn next_items(&self, basket: &[usize]) -> Vec<f64>;

    /// A score to compare with those of other baskets of the same size.
    fn basket(&self, basket: &[usize]) -> f64;
}

struct Determinants<'a>(&'a Weights, &'a Conditioner);

impl Scorer for Determinants<'_> {
    fn next_items(&self, basket: &[usize]) -> Vec<f64> {
        self.1.gains(basket).unwrap_or_else(|| vec![0.0; self.0.items()])
    }

    fn basket(&self, basket: &[usize]) -> f64 {
        Minor::new(self.0).invert(basket)
    }
}

/// A basket, the position of its hidden item, and its weight in the mean.
type Query<'a> = (&'a [usize], usize, f64);

impl<'a> Evaluate<'a> {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The most hidden items to rank. If that allows, each item of each basket takes its turn;
    /// otherwise they are sampled. The default is 2·10⁷ over the catalogue's size, or 4,000 if more.
    pub fn queries(self, queries: usize) -> Self {
        Self { queries: Some(queries), ..self }
    }

    /// Seeds the sampled queries and the random baskets. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A callback that watches the work, and may cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Scores on `test` both the model and baselines that are counted from `train`.
    ///
    /// # Errors
    /// If the catalogues differ in size, no queries are allowed, or it is cancelled.
    pub fn run(&self, model: &Model, train: &Baskets, test: &Baskets) -> Result<Evaluation, Error> {
        check_length("items in the training catalogue", train.items(), model.items())?;
        let limit = self.queries.unwrap_or((20_000_000 / model.items().max(1)).max(4000));
        check_at_least_one("number of queries", limit)?;
        let log_likelihood = model.log_likelihood(test)?;
        let (independent, independent_non_empty) = independent_items(train, test)?;

        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let queries = choose_queries(test, limit, &mut rng);
        let random = random_baskets(test, &mut rng)?;
        let rank = |task, scorer: &dyn Scorer| -> Result<Ranking, Error> {
            let mean_percentile_rank = self.percentile(task, scorer, &queries, test.items())?;
            Ok(Ranking { mean_percentile_rank, auc: auc(scorer, test, &random) })
        };
        let (weights, popularity) = (model.weights(), Popularity::new(train));
        Ok(Evaluation {
            log_likelihood,
            independent,
            independent_non_empty,
            model: rank("ranking", &Determinants(weights, model.recommender()?))?,
            popularity: rank("popularity", &popularity)?,
            co_occurrence: rank("co-occurrence", &CoOccurrence::new(train, &popularity))?,
            queries: queries.len(),
        })
    }

    fn percentile(
        &self,
        task: &'static str,
        scorer: &dyn Scorer,
        queries: &[Query<'_>],
        items: usize,
    ) -> Result<Option<f64>, Error> {
        const BATCH: usize = 512;
        let mut sum = 0.0;
        for (index, batch) in queries.chunks(BATCH).enumerate() {
            self.progress.report(task, index * BATCH, queries.len())?;
            let sums = parallel::map_ranges(batch.len(), 16, 64 * batch.len() * items, |chunk| {
                let ranks = batch[chunk].iter();
                ranks.map(|&(set, at, weight)| weight * share_below(scorer, set, at)).sum::<f64>()
            });
            sum += sums.iter().sum::<f64>();
        }
        let total: f64 = queries.iter().map(|query| query.2).sum();
        Ok((total > 0.0).then(|| 100.0 * sum / total))
    }
}

/// The log-likelihood of independent items, without and with the condition that there is an item.
fn independent_items(train: &Baskets, test: &Baskets) -> Result<(f64, f64), Error> {
    let model = Model::independent(train);
    let (mean, log_empty) = (model.log_likelihood(test)?, model.log_probability(&[])?);
    let (smallest, count) = test.get(0);
    let empty = if smallest.is_empty() { count / test.len() as f64 } else { 0.0 };
    if empty == 1.0 {
        return Ok((mean, f64::NEG_INFINITY));
    }
    Ok((mean, (mean - empty * log_empty) / (1.0 - empty) - (-log_empty.exp_m1()).ln()))
}

fn choose_queries<'a>(test: &'a Baskets, limit: usize, rng: &mut ChaCha8Rng) -> Vec<Query<'a>> {
    let usable = test.iter().filter(|(basket, _)| (2..test.items()).contains(&basket.len()));
    if usable.clone().map(|(basket, _)| basket.len()).sum::<usize>() <= limit {
        let turns = |(basket, count): (&'a [usize], f64)| {
            (0..basket.len()).map(move |at| (basket, at, count / basket.len() as f64))
        };
        return usable.flat_map(turns).collect();
    }
    let all: Vec<&[usize]> =
        usable.flat_map(|(basket, count)| std::iter::repeat_n(basket, count as usize)).collect();
    // Even steps through baskets that are ordered by size give each size its due.
    let (offset, step) = (rng.random::<f64>(), all.len() as f64 / limit as f64);
    let pick = |query| all[(((query as f64 + offset) * step) as usize).min(all.len() - 1)];
    (0..limit).map(pick).map(|basket| (basket, rng.random_range(0..basket.len()), 1.0)).collect()
}

/// The share of the items outside the basket that score below its item at position `hidden`.
fn share_below(scorer: &dyn Scorer, basket: &[usize], hidden: usize) -> f64 {
    let scores = scorer.next_items(&[&basket[..hidden], &basket[hidden + 1..]].concat());
    let mark = scores[basket[hidden]];
    let halves = |score: f64| usize::from(score < mark) + usize::from(score <= mark);
    let all: usize = scores.iter().map(|&score| halves(score)).sum();
    let inside: usize = basket.iter().map(|&item| halves(scores[item])).sum();
    (all - inside) as f64 / (2 * (scores.len() - basket.len())) as f64
}

/// A uniformly random basket of the same size for each of the test's.
fn random_baskets(test: &Baskets, rng: &mut ChaCha8Rng) -> Result<Baskets, Error> {
    let sizes = test.iter().flat_map(|(set, count)| std::iter::repeat_n(set.len(), count as usize));
    Baskets::new(test.items(), sizes.map(|size| index::sample(rng, test.items(), size).into_vec()))
}

fn auc(scorer: &dyn Scorer, real: &Baskets, random: &Baskets) -> Option<f64> {
    // Size, score, and the counts of real and of random baskets.
    let mut scored: Vec<(usize, f64, [f64; 2])> = Vec::new();
    for (side, baskets) in [real, random].into_iter().enumerate() {
        let chunks = parallel::map_ranges(baskets.distinct(), 256, 64 * baskets.pairs(), |chunk| {
            let entry = |(basket, count): (&[usize], f64)| {
                let counts = if side == 0 { [count, 0.0] } else { [0.0, count] };
                (basket.len(), scorer.basket(basket), counts)
            };
            chunk.map(|index| entry(baskets.get(index))).collect::<Vec<_>>()
        });
        scored.extend(chunks.into_iter().flatten().filter(|entry| entry.0 > 0));
    }
    scored.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let (mut sum, mut total) = (0.0, 0.0);
    for of_one_size in scored.chunk_by(|a, b| a.0 == b.0) {
        let (mut wins, mut below) = (0.0, 0.0);
        for tied in of_one_size.chunk_by(|a, b| a.1 == b.1) {
            let [real, random] =
                [0, 1].map(|side| tied.iter().map(|entry| entry.2[side]).sum::<f64>());
            wins += real * (below + random / 2.0);
            below += random;
        }
        // Each size has as many real baskets as random ones.
        (sum, total) = (sum + wins / below, total + below);
    }
    (total > 0.0).then(|| sum / total)
}
