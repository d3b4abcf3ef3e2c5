use linalg_core::checks::{check_index, check_memory, check_setting, check_some};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use crate::Error;

/// The most items in one basket, whose cost grows with the cube of its size.
pub const MAX_BASKET: usize = 1000;

/// Observed sets of items. Equal baskets are stored once, with their count.
#[derive(Debug, Clone, PartialEq)]
pub struct Baskets {
    items: usize,
    /// The distinct baskets end to end, ordered by size and then by their sorted items.
    members: Vec<usize>,
    /// Where each starts, and where the last ends.
    bounds: Vec<usize>,
    counts: Vec<usize>,
    len: usize,
}

impl Baskets {
    /// Baskets from a catalogue of `items` items, which count from 0. An item named twice in a
    /// basket counts once, and a basket may be empty.
    ///
    /// # Errors
    /// If there is no basket, an item does not exist, or a basket passes [`MAX_BASKET`].
    pub fn new(
        items: usize,
        baskets: impl IntoIterator<Item = impl AsRef<[usize]>>,
    ) -> Result<Self, Error> {
        check_memory(items, 1, "number the items without gaps")?;
        let (mut members, mut bounds, mut set) = (Vec::new(), vec![0], Vec::new());
        for (index, basket) in baskets.into_iter().enumerate() {
            set.clear();
            set.extend_from_slice(basket.as_ref());
            make_set(&mut set, items, index)?;
            members.extend_from_slice(&set);
            bounds.push(members.len());
        }
        Self::merged(items, &members, &bounds)
    }

    /// From checked sets that lie end to end.
    fn merged(items: usize, members: &[usize], bounds: &[usize]) -> Result<Self, Error> {
        let mut sets: Vec<&[usize]> =
            bounds.windows(2).map(|ends| &members[ends[0]..ends[1]]).collect();
        check_some("baskets", sets.len())?;
        sets.sort_unstable_by_key(|&set| (set.len(), set));
        let mut merged = Self {
            items,
            members: Vec::new(),
            bounds: vec![0],
            counts: Vec::new(),
            len: sets.len(),
        };
        for equal in sets.chunk_by(|first, second| first == second) {
            merged.members.extend_from_slice(equal[0]);
            merged.bounds.push(merged.members.len());
            merged.counts.push(equal.len());
        }
        Ok(merged)
    }

    /// The size of the catalogue.
    pub fn items(&self) -> usize {
        self.items
    }

    /// The number of baskets, repeats included.
    #[expect(clippy::len_without_is_empty, reason = "there is always a basket")]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The number of different baskets.
    pub fn distinct(&self) -> usize {
        self.counts.len()
    }

    /// The size of the largest basket.
    pub fn largest(&self) -> usize {
        self.get(self.distinct() - 1).0.len()
    }

    /// A distinct basket's items in rising order, and how often it occurs.
    ///
    /// # Panics
    /// Unless `index` is below [`Self::distinct`].
    #[inline]
    pub fn get(&self, index: usize) -> (&[usize], f64) {
        (&self.members[self.bounds[index]..self.bounds[index + 1]], self.counts[index] as f64)
    }

    /// Each distinct basket with its count, smallest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[usize], f64)> + Clone {
        (0..self.distinct()).map(|index| self.get(index))
    }

    /// For each item, the number of baskets that hold it.
    pub fn item_counts(&self) -> Vec<f64> {
        let mut counts = vec![0.0; self.items];
        for (basket, count) in self.iter() {
            basket.iter().for_each(|&item| counts[item] += count);
        }
        counts
    }

    /// Splits at random into baskets to train on and a share to hold out. Neither is empty.
    ///
    /// # Errors
    /// Unless the share lies between 0 and 1, and there are two baskets.
    pub fn split(&self, held_out_share: f64, seed: u64) -> Result<(Self, Self), Error> {
        let is_share = held_out_share > 0.0 && held_out_share < 1.0;
        check_setting("held-out share", held_out_share, "between 0 and 1", is_share)?;
        if self.len < 2 {
            return Err(Error::TooFewToSplit);
        }
        let mut all: Vec<&[usize]> =
            self.iter().flat_map(|(set, count)| std::iter::repeat_n(set, count as usize)).collect();
        all.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        let held_out = (held_out_share * self.len as f64).round() as usize;
        let (held_out, train) = all.split_at(held_out.clamp(1, self.len - 1));
        Ok((Self::new(self.items, train)?, Self::new(self.items, held_out)?))
    }

    /// The entries of all the distinct baskets' minors: a measure of the work in one pass.
    pub(crate) fn pairs(&self) -> usize {
        self.bounds.windows(2).map(|ends| (ends[1] - ends[0]).pow(2)).sum()
    }

    /// For each item, the odds that a basket holds it. Each count is kept half a basket away from
    /// never and from always.
    pub(crate) fn odds(&self) -> Vec<f64> {
        let odds = |count: f64| count.max(0.5) / (self.len as f64 - count).max(0.5);
        self.item_counts().into_iter().map(odds).collect()
    }
}

/// Sorts the basket at position `index`, drops its repeated items, and checks it.
pub(crate) fn make_set(basket: &mut Vec<usize>, items: usize, index: usize) -> Result<(), Error> {
    basket.sort_unstable();
    basket.dedup();
    basket.last().map_or(Ok(()), |&last| check_index("item", last, items))?;
    if basket.len() > MAX_BASKET {
        return Err(Error::BasketTooLarge { basket: index, size: basket.len() });
    }
    Ok(())
}
