//! Learning DPPs from baskets.

mod catalogue;
mod curves;
mod deep;
mod exponent;
mod families;
mod kernel;
mod negatives;
mod registries;
mod retail;

use anyhow::{Context, Result};
use dpp_learn::{Baskets, Evaluation, Learn, Model};
use itertools::Itertools;
use latentia_io::BasketReader;
use latentia_io::plot::Panel;
use nalgebra::DMatrix;
use rand::Rng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;

use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Experiment, Outcome};
use crate::truth::oracle::{minor, unit_rows};

pub(super) const EXPERIMENTS: &[Experiment] = &[
    curves::EXPERIMENT,
    kernel::EXPERIMENT,
    families::EXPERIMENT,
    deep::EXPERIMENT,
    negatives::EXPERIMENT,
    exponent::EXPERIMENT,
    registries::EXPERIMENT,
    retail::EXPERIMENT,
];

/// A kernel of low rank with a unit diagonal, and a fifth of the identity on top.
fn planted(items: usize, rank: usize, rng: &mut impl Rng) -> DMatrix<f64> {
    let factor = unit_rows(gaussian(items, rank, rng));
    &factor * factor.transpose() + DMatrix::identity(items, items) * 0.2
}

/// The likeliest model of three starts.
fn best_fit(learn: Learn<'_>, seed: u64, baskets: &Baskets) -> Result<Model> {
    let mut best = learn.seed(seed).fit(baskets)?;
    for start in 1..3 {
        let fit = learn.seed(seed ^ start).fit(baskets)?;
        if fit.log_likelihood > best.log_likelihood {
            best = fit;
        }
    }
    Ok(best.model)
}

/// A power DPP written out set by set, so that neither draws nor scores rest on the code under test.
struct Law {
    items: usize,
    sets: Vec<Vec<usize>>,
    chances: Vec<f64>,
}

impl Law {
    fn new(kernel: &DMatrix<f64>, exponent: f64) -> Self {
        let (items, sets) = (kernel.nrows(), (0..kernel.nrows()).powerset().collect_vec());
        let weights = sets.iter().map(|set| minor(kernel, set).max(0.0).powf(exponent));
        Self { items, chances: weights.collect(), sets }.normalised()
    }

    /// Given that the set has `size` items.
    fn of_size(self, size: usize) -> Self {
        let pairs = self.sets.into_iter().zip(self.chances);
        let (sets, chances) = pairs.filter(|(set, _)| set.len() == size).unzip();
        Self { items: self.items, sets, chances }.normalised()
    }

    fn normalised(mut self) -> Self {
        let total: f64 = self.chances.iter().sum();
        self.chances.iter_mut().for_each(|chance| *chance /= total);
        self
    }

    fn draw(&self, count: usize, rng: &mut impl Rng) -> Result<Baskets> {
        let draws = WeightedIndex::new(&self.chances)?.sample_iter(rng).take(count);
        Ok(Baskets::new(self.items, draws.map(|index| &self.sets[index]))?)
    }

    /// Kullback and Leibler's, from this law to the other.
    fn divergence(&self, other: &Self) -> f64 {
        self.chances.iter().zip(&other.chances).map(|(own, other)| own * (own / other).ln()).sum()
    }

    fn divergence_of(&self, model: &Model) -> Result<f64> {
        let term =
            |(set, own): (&Vec<usize>, &f64)| Ok(own * (own.ln() - model.log_probability(set)?));
        self.sets.iter().zip(&self.chances).map(term).sum()
    }
}

fn read(path: &std::path::Path) -> Result<Baskets> {
    let file = BasketReader::new().read(path)?;
    Ok(Baskets::new(file.names().len(), file.iter())?)
}

/// Judges the default kind and a symmetric one beside the baselines, and draws their ranks.
fn compare(
    name: &str,
    should_rank_better: bool,
    default: &Evaluation,
    symmetric: &Evaluation,
    outcome: &mut Outcome,
) -> Result<Panel> {
    let rankings = [
        ("popularity", default.popularity),
        ("co-occurrence", default.co_occurrence),
        ("symmetric", symmetric.model),
        ("default", default.model),
    ];
    let mut gains = Vec::new();
    let popular = default.popularity.mean_percentile_rank.context("no item could be hidden")?;
    for (who, ranking) in rankings {
        let (rank, auc) =
            ranking.mean_percentile_rank.zip(ranking.auc).context("nothing was ranked")?;
        outcome.note(format!("On {name}, {who}: mean percentile rank {rank:.1}, AUC {auc:.3}."));
        gains.push((who, rank - popular));
    }
    outcome.note(format!(
        "On {name}, held-out log-likelihood: default {:.3}, symmetric {:.3}, independent items {:.3}, \
         and {:.3} given that no basket is empty.",
        default.log_likelihood, symmetric.log_likelihood, default.independent, default.independent_non_empty
    ));
    let beats_popularity = |(who, gain): (&str, f64)| {
        let sentence =
            format!("On {name}, the {who} kind beats popularity: points of mean percentile rank");
        Claim::at_least(sentence, gain, 2.0)
    };
    if should_rank_better {
        outcome.claim(beats_popularity(gains[3]));
    } else {
        let gain = gains[3].1;
        outcome.note(format!(
            "On {name} it misses the goal of 2 points over popularity, with {gain:.2}."
        ));
    }
    outcome.control(beats_popularity(gains[2]));
    outcome.claim(Claim::at_least(
        format!(
            "On {name}, it beats independent items, even given a non-empty basket: nats a basket"
        ),
        default.log_likelihood - default.independent.max(default.independent_non_empty),
        0.0,
    ));
    outcome.record(
        &format!("{name}, the default kind's held-out log-likelihood"),
        2,
        [default.log_likelihood],
    );
    outcome.record(&format!("{name}, popularity's mean percentile rank"), 3, [popular]);
    let title = format!("The next item on {name}: popularity scores {popular:.1}");
    Ok(Panel::new(title, "recommender", "mean percentile rank above popularity")
        .bars("", gains.into_iter().skip(1)))
}
