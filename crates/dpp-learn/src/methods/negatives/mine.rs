//! Making sets that look like baskets, but are not.

use std::collections::HashMap;

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt};

use crate::Baskets;
use crate::minors::Minor;
use crate::weights::Weights;

/// The most negatives for the copies of one basket.
const COPIES: usize = 8;
/// Proposals for one negative, for each item of its basket, before it is given up.
const ATTEMPTS: usize = 50;
/// The proposals among which an explicit negative takes the least likely.
const SHORTLIST: usize = 8;

/// How a negative example is made from a basket of two items or more.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Negatives {
    /// One item gives way to a draw from the current model's next-item law.
    Dynamic,
    /// One item gives way to a popular one that is seldom bought with the rest.
    Explicit,
    /// Every item is drawn by popularity.
    Popular,
}

pub(super) struct Contrast<'b> {
    pub(super) basket: &'b [usize],
    pub(super) negative: Vec<usize>,
    /// Its weight, as a share of all the baskets.
    pub(super) share: f64,
}

pub(super) struct Miner<'b> {
    baskets: &'b Baskets,
    negatives: Negatives,
    counts: Vec<f64>,
    /// How many baskets hold each pair, the lower item first. Only explicit negatives need it.
    pairs: HashMap<(usize, usize), f64>,
}

impl<'b> Miner<'b> {
    pub(super) fn new(baskets: &'b Baskets, negatives: Negatives) -> Self {
        let mut pairs = HashMap::new();
        for (basket, count) in baskets.iter().filter(|_| negatives == Negatives::Explicit) {
            for (place, &j) in basket.iter().enumerate() {
                basket[..place].iter().for_each(|&i| *pairs.entry((i, j)).or_insert(0.0) += count);
            }
        }
        Self { baskets, negatives, counts: baskets.item_counts(), pairs }
    }

    pub(super) fn mine(&self, weights: &Weights, rng: &mut impl Rng) -> Vec<Contrast<'b>> {
        let rates = match self.negatives {
            Negatives::Dynamic => {
                (0..self.counts.len()).map(|item| weights.entry(item, item)).collect()
            }
            _ => self.counts.clone(),
        };
        let Ok(proposals) = WeightedIndex::new(rates) else { return Vec::new() };
        let mut contrasts = Vec::new();
        for (basket, count) in self.baskets.iter().filter(|(basket, _)| basket.len() > 1) {
            let copies = COPIES.min(count as usize);
            let share = count / copies as f64 / self.baskets.len() as f64;
            let negatives =
                (0..copies).filter_map(|_| self.negative(basket, weights, &proposals, rng));
            contrasts.extend(negatives.map(|negative| Contrast { basket, negative, share }));
        }
        contrasts
    }

    fn negative(
        &self,
        basket: &[usize],
        weights: &Weights,
        proposals: &WeightedIndex<f64>,
        rng: &mut impl Rng,
    ) -> Option<Vec<usize>> {
        let mut set = basket.to_vec();
        set.remove(rng.random_range(0..basket.len()));
        let draws =
            (0..ATTEMPTS * basket.len()).map(|_| (proposals.sample(rng), rng.random::<f64>()));
        if self.negatives == Negatives::Popular {
            set.clear();
            for (item, _) in draws {
                if !set.contains(&item) {
                    set.push(item);
                }
                if set.len() == basket.len() {
                    return Some(set);
                }
            }
            return None;
        }
        let mut outsiders = draws.filter(|(item, _)| basket.binary_search(item).is_err());
        let (item, _) = if self.negatives == Negatives::Dynamic {
            // A proposal by its diagonal entry is kept by the share of it that the rest leaves.
            let mut minor = Minor::new(weights);
            let rest = minor.invert(&set);
            outsiders.find(|&(item, coin)| {
                let gain = minor.invert(&[&set[..], &[item]].concat()) - rest;
                coin * weights.entry(item, item) < gain.exp()
            })?
        } else {
            let together = |item: usize| {
                let pairs = set
                    .iter()
                    .filter_map(|&other| self.pairs.get(&(item.min(other), item.max(other))));
                pairs.sum::<f64>() / self.counts[item]
            };
            outsiders.take(SHORTLIST).min_by(|a, b| together(a.0).total_cmp(&together(b.0)))?
        };
        set.push(item);
        Some(set)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Model;
    use crate::methods::checks::{mixed_baskets, rng};
    use crate::methods::matrices::gaussian;

    fn weights() -> Weights {
        Weights { diagonal: vec![0.1; 6], factor: gaussian(6, 2, 1.0, &mut rng(0)), rank: 2 }
    }

    #[test]
    fn a_negative_has_its_baskets_size_and_no_repeat() {
        let baskets = mixed_baskets();
        for negatives in [Negatives::Dynamic, Negatives::Explicit, Negatives::Popular] {
            for Contrast { basket, mut negative, .. } in
                Miner::new(&baskets, negatives).mine(&weights(), &mut rng(1))
            {
                negative.sort_unstable();
                negative.dedup();
                assert_eq!(negative.len(), basket.len());
                let new = negative.iter().filter(|item| !basket.contains(item)).count();
                assert!(new == 1 || negatives == Negatives::Popular);
            }
        }
    }

    #[test]
    fn dynamic_negatives_follow_the_next_item_law() {
        let baskets = Baskets::new(6, [[0, 1]; COPIES]).unwrap();
        let (miner, weights, mut rng) =
            (Miner::new(&baskets, Negatives::Dynamic), weights(), rng(2));
        let mut counts = [0.0; 6];
        let contrasts = (0..2000).flat_map(|_| miner.mine(&weights, &mut rng));
        contrasts
            .filter(|pair| pair.negative[0] == 0)
            .for_each(|pair| counts[pair.negative[1]] += 1.0);
        let statistic = |law: Vec<f64>| {
            let scale = counts.iter().sum::<f64>() / law[2..].iter().sum::<f64>();
            (2..6)
                .map(|item| (counts[item] - scale * law[item]).powi(2) / (scale * law[item]))
                .sum::<f64>()
        };
        let model = Model::from_weights(weights.clone()).unwrap();
        // Chi-square with three degrees of freedom passes 21 once in 10,000 times.
        assert!(statistic(model.next_item_probabilities(&[0]).unwrap()) < 21.0);
        assert!(statistic(model.next_item_probabilities(&[]).unwrap()) > 21.0);
    }

    #[test]
    fn explicit_negatives_are_seldom_seen_together() {
        // Only the items 4 and 5 are never bought with 0 or 1.
        let sets = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [4, 5], [4, 5]];
        let baskets = Baskets::new(6, sets.repeat(COPIES)).unwrap();
        let contrasts = Miner::new(&baskets, Negatives::Explicit).mine(&weights(), &mut rng(3));
        let added: Vec<_> = contrasts
            .iter()
            .filter(|pair| pair.basket == [0, 1])
            .map(|pair| pair.negative[1])
            .collect();
        assert!(added.len() == COPIES && added.iter().all(|&item| item >= 4), "{added:?}");
    }
}
