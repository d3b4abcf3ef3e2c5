//! What else belongs in a basket.

use crate::baskets::make_set;
use crate::condition::Conditioner;
use crate::minors::Minor;
use crate::{Error, Model};

impl Model {
    /// How many items to recommend, where no number is given.
    pub const DEFAULT_RECOMMENDATIONS: usize = 10;

    /// For each item, the probability that it is the one that completes `basket`, if exactly one
    /// is missing. The basket's own items have zero, and so have all if nothing can be added.
    ///
    /// # Errors
    /// If an item does not exist, or the basket has probability zero.
    pub fn next_item_probabilities(&self, basket: &[usize]) -> Result<Vec<f64>, Error> {
        self.gains(self.next_items(), basket).map(normalized)
    }

    /// The `count` items likeliest to join `basket`, best first, and of equals the lower item
    /// first. There are fewer if no more are possible.
    ///
    /// Each comes with the probability that a basket with these items holds it too, whatever else
    /// it holds. A model [with sizes](Self::with_sizes) gives
    /// [the next item's](Self::next_item_probabilities) instead.
    ///
    /// # Errors
    /// If an item does not exist, the basket has probability zero, or the normaliser cannot be
    /// computed.
    pub fn recommend(&self, basket: &[usize], count: usize) -> Result<Vec<(usize, f64)>, Error> {
        let gains = self.gains(self.recommender()?, basket)?;
        let chances = if self.sizes().is_some() { normalized(gains) } else { gains };
        let possible = chances.into_iter().enumerate().filter(|&(_, chance)| chance > 0.0);
        let mut best: Vec<_> = possible.map(|(item, chance)| (item, chance.min(1.0))).collect();
        let order = |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if count < best.len() {
            best.select_nth_unstable_by(count, order);
            best.truncate(count);
            best.shrink_to_fit();
        }
        best.sort_unstable_by(order);
        Ok(best)
    }

    fn gains(&self, conditioner: &Conditioner, basket: &[usize]) -> Result<Vec<f64>, Error> {
        let mut basket = basket.to_vec();
        make_set(&mut basket, self.items(), 0)?;
        if Minor::new(self.weights()).invert(&basket) == f64::NEG_INFINITY {
            return Err(Error::ImpossibleBasket);
        }
        conditioner.gains(&basket).ok_or(Error::ImpossibleBasket)
    }
}

fn normalized(mut gains: Vec<f64>) -> Vec<f64> {
    // Through the largest, so that the sum cannot overflow.
    let largest = gains.iter().copied().fold(0.0, f64::max);
    if largest > 0.0 {
        let total: f64 = gains.iter().map(|gain| gain / largest).sum();
        gains.iter_mut().for_each(|gain| *gain = *gain / largest / total);
    }
    gains
}
