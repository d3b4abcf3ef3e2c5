//! The counting recommenders that a model has to beat.

use linalg_core::{parallel, simd};

use crate::Baskets;
use crate::evaluate::Scorer;

/// Ranks items by the number of baskets that hold them.
pub(crate) struct Popularity {
    /// Each item's share of the baskets, which is never zero.
    shares: Vec<f64>,
}

impl Popularity {
    pub(crate) fn new(baskets: &Baskets) -> Self {
        Self { shares: baskets.odds().iter().map(|odds| odds / (1.0 + odds)).collect() }
    }
}

impl Scorer for Popularity {
    fn next_items(&self, _: &[usize]) -> Vec<f64> {
        self.shares.clone()
    }

    fn basket(&self, basket: &[usize]) -> f64 {
        basket.iter().map(|&item| self.shares[item].ln()).sum()
    }
}

/// Ranks an item j by the mean, over the basket's items i, of the share of i's baskets that hold j.
pub(crate) struct CoOccurrence<'a> {
    popularity: &'a Popularity,
    counts: Vec<f64>,
    /// For each item, the others that it has met in rising order, and how often.
    neighbours: Vec<Vec<(u32, f32)>>,
}

/// Each item's baskets are joined by this many of average content, which breaks ties and steadies
/// the shares of rare items.
const AVERAGE_BASKETS: f64 = 10.0;

impl<'a> CoOccurrence<'a> {
    pub(crate) fn new(baskets: &Baskets, popularity: &'a Popularity) -> Self {
        let items = baskets.items();
        let mut holders = vec![Vec::new(); items];
        for (index, (basket, _)) in baskets.iter().enumerate() {
            basket.iter().for_each(|&item| holders[item].push(index));
        }
        let chunks =
            parallel::map_ranges(items, items.div_ceil(64), 8 * baskets.pairs(), |chunk| {
                let (mut together, mut met) = (vec![0.0; items], Vec::new());
                let neighbours = chunk.map(|item| {
                    for (basket, count) in holders[item].iter().map(|&index| baskets.get(index)) {
                        for &other in basket {
                            if together[other] == 0.0 {
                                met.push(other);
                            }
                            together[other] += count;
                        }
                    }
                    met.sort_unstable();
                    let entry = |other| (other as u32, std::mem::take(&mut together[other]) as f32);
                    met.drain(..).map(entry).collect()
                });
                neighbours.collect::<Vec<_>>()
            });
        let neighbours = chunks.into_iter().flatten().collect();
        Self { popularity, counts: baskets.item_counts(), neighbours }
    }

    /// The share of the baskets with `given` that also hold `item`.
    fn share(&self, item: usize, given: usize) -> f64 {
        let row = &self.neighbours[given];
        let found = row.binary_search_by_key(&(item as u32), |entry| entry.0);
        let together = found.map_or(0.0, |at| f64::from(row[at].1));
        (together + AVERAGE_BASKETS * self.popularity.shares[item]) * self.weight(given)
    }

    fn weight(&self, given: usize) -> f64 {
        1.0 / (self.counts[given] + AVERAGE_BASKETS)
    }
}

impl Scorer for CoOccurrence<'_> {
    fn next_items(&self, basket: &[usize]) -> Vec<f64> {
        let mut scores = self.popularity.shares.clone();
        let weights: f64 = basket.iter().map(|&given| self.weight(given)).sum();
        simd::scale(&mut scores, AVERAGE_BASKETS * weights);
        for &given in basket {
            let weight = self.weight(given);
            for &(item, together) in &self.neighbours[given] {
                scores[item as usize] += weight * f64::from(together);
            }
        }
        scores
    }

    /// Each item is scored as the next one after the others.
    fn basket(&self, basket: &[usize]) -> f64 {
        if basket.len() < 2 {
            return self.popularity.basket(basket);
        }
        let others = |item| basket.iter().filter(move |&&given| given != item);
        let score = |item| others(item).map(|&given| self.share(item, given)).sum::<f64>();
        basket.iter().map(|&item| score(item).ln()).sum()
    }
}
